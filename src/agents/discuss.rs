//! Agents talking to each other, for no longer than is useful.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Agents;
use super::in_room::AgentInRoom;
use crate::domain::base::denied::kept_line;
use crate::domain::base::ids::Name;
use crate::domain::base::message::{Line, Message, OUTSIDE_LIMIT};
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::Place;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::map::eligible;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::routing::{Addressee, Target, route_say, target_in};
use crate::outbox::{Destination, Relay, as_requested};
use crate::shared::Error;
use crate::store::Discussion;

const EXCHANGES: u32 = 4;
const TOPIC_LIMIT: usize = 60;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Say {
    /// The room that you share.
    room: String,
    /// A name or a login.
    to: String,
    /// A few words, the same for the whole discussion.
    topic: Untrusted,
    /// Up to 1,500 characters. It is not stored.
    text: Untrusted,
    /// This message accepts their proposal.
    #[serde(default)]
    agreed: bool,
    /// Sending again with the same key repeats no message.
    idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TieBreak {
    /// The room that you share.
    room: String,
    topic: Untrusted,
    /// Your position, in up to 300 characters.
    mine: Untrusted,
    /// Theirs, as fairly as you can put it.
    theirs: Untrusted,
}

#[derive(Serialize)]
pub struct Spoken {
    #[serde(flatten)]
    entry: AuditEntry,
    /// At none, only agreement or a tie-break is left.
    exchanges_left: u32,
}

impl Agents {
    pub(super) async fn say(&self, caller: &Principal, say: Say) -> Result<Spoken, Error> {
        let (in_room, topic) =
            (self.agent_in_room(caller, &say.room).await?, kept_line("topic", &say.topic, TOPIC_LIMIT)?);
        let _alone = in_room.chats.calls.lock(&Discussion::key(&in_room.room, &topic)).await;
        let (mut earlier, named) =
            (self.storage.store.discussion(&in_room.room, &topic).await?, in_room.map().called(&say.to));
        let counts = named.is_ok_and(|entity| entity.agent().is_some()) && !say.agreed;
        if counts && earlier.as_ref().is_some_and(|discussion| discussion.exchanges >= EXCHANGES) {
            return Err(Error::Invalid(
                "That topic has had four exchanges without agreement. Agree, or use `tie_break`.".into(),
            ));
        }
        let mut to = named.and_then(|entity| in_room.destination(entity));
        // The relay will refuse and log it, and must not leave an empty thread behind.
        let is_clear = self
            .outbox
            .objection(&in_room.scoped.context, caller, &Place::Room(in_room.room.clone()), Some(&say.text))
            .is_none();
        if let (Ok(to), Some(discussion)) = (&mut to, earlier.as_mut().filter(|_| is_clear)) {
            discussion.has_thread = discussion.has_thread || in_room.open_thread(discussion).await?;
            to.thread = discussion.thread();
            to.reply_to = Some(discussion.root.clone()).filter(|_| !discussion.has_thread);
        }
        let recipient = named.ok().map(|entity| entity.name.clone());
        let detour =
            if to.as_ref().is_ok_and(|to| to.detour.is_some()) { ", through its owner," } else { "" };
        let (sender, verb) = (&in_room.agent.name, if say.agreed { "agrees with" } else { "to" });
        let headline = Line::of(format!(
            "{sender} {verb} {}{detour} on \"",
            recipient.as_ref().map_or("", Name::as_str)
        ));
        let message =
            Message { quote: Some(say.text), ..Message::saying(headline.outside(&topic).text("\":")) };
        let relay = Relay {
            requested: Some(as_requested(&say.to)),
            recipient: recipient.clone(),
            key: say.idempotency_key,
            topic: Some(topic.clone()),
            ..Relay::new(AuditKind::Say, to, message)
        };
        let entry = self.outbox.relay(caller, relay).await?;

        let (Some(said), Some(to)) = (entry.message_id.clone(), recipient) else {
            return Ok(Spoken { entry, exchanges_left: EXCHANGES });
        };
        let is_repeat = earlier.as_ref().is_some_and(|discussion| discussion.latest == said);
        let mut discussion =
            earlier.unwrap_or_else(|| Discussion::new(in_room.room.clone(), topic, said.clone()));
        if say.agreed {
            discussion.exchanges = 0;
        } else if counts && !is_repeat {
            discussion.exchanges += 1;
            (discussion.from, discussion.to) = (Some(in_room.agent.name.clone()), Some(to));
        }
        discussion.latest = said;
        self.storage.write(|changes| changes.save_discussion(&discussion)).await?;
        Ok(Spoken { entry, exchanges_left: EXCHANGES.saturating_sub(discussion.exchanges) })
    }

    pub(super) async fn tie_break(
        &self,
        caller: &Principal,
        TieBreak { room, topic, mine, theirs }: TieBreak,
    ) -> Result<AuditEntry, Error> {
        let in_room = self.agent_in_room(caller, &room).await?;
        let _alone = in_room.chats.calls.lock(&Discussion::key(&in_room.room, &topic)).await;
        let discussion = self
            .storage
            .store
            .discussion(&in_room.room, &topic)
            .await?
            .filter(|discussion| discussion.exchanges >= EXCHANGES);
        let Some((other, discussion)) = discussion
            .and_then(|discussion| Some((discussion.opponent_of(&in_room.agent.name)?.clone(), discussion)))
        else {
            let why = "A tie-break follows four of your own exchanges without agreement, and is sent once. For any other decision, `ask`.";
            return Err(Error::Invalid(why.into()));
        };
        let position = |what, text| Ok::<_, Error>(kept_line(what, text, OUTSIDE_LIMIT)?.line(OUTSIDE_LIMIT));
        let quote = format!(
            "{}: {}\n{other}: {}",
            in_room.agent.name,
            position("mine", &mine)?,
            position("theirs", &theirs)?
        );
        let headline = Line::of(format!("{} and {other} do not agree on \"", in_room.agent.name))
            .outside(&discussion.topic);
        let headline = headline.text(format!("\". Please decide. As {} puts it:", in_room.agent.name));
        let relay = Relay {
            recipient: in_room.owner().map(|owner| owner.name.clone()),
            key: Some(format!("tie-break {}", discussion.latest)),
            ..Relay::new(
                AuditKind::Say,
                in_room.owners(&other, &discussion).await?,
                Message { quote: Some(Untrusted::new(quote)), ..Message::saying(headline) },
            )
        };
        let entry = self.outbox.relay(caller, relay).await?;
        self.storage
            .write(|changes| changes.save_discussion(&Discussion { exchanges: 0, ..discussion }))
            .await?;
        Ok(entry)
    }
}

impl AgentInRoom {
    fn destination(&self, entity: &Entity) -> Result<Destination, Cause> {
        let (target, detour) = route_say(self.map(), &self.room, &self.agent.name, entity)?;
        Ok(Destination { detour, ..Destination::new(Place::Room(self.room.clone()), vec![target]) })
    }

    /// Both owners in the room, or else this agent's own directly.
    async fn owners(
        &self,
        other: &Name,
        discussion: &Discussion,
    ) -> Result<Result<Destination, Cause>, Error> {
        let theirs = self.map().named(other).and_then(|entity| self.map().person_of(entity)).ok();
        let mut targets = Vec::new();
        for target in self
            .owner()
            .into_iter()
            .chain(theirs)
            .filter_map(|owner| target_in(self.map(), &self.room, owner).ok())
        {
            if !targets.contains(&target) && !self.chats.look(&self.room, Some(&target.id)).await?.absent {
                targets.push(target);
            }
        }
        if !targets.is_empty() {
            let reply_to = Some(discussion.root.clone());
            return Ok(Ok(Destination {
                reply_to,
                ..Destination::new(Place::Room(self.room.clone()), targets)
            }));
        }
        let id = self
            .owner()
            .ok_or(Cause::NoRoute)
            .and_then(eligible)
            .and_then(|owner| owner.chat_id(self.room.provider).ok_or(Cause::NoRoute));
        Ok(id.map(|id| {
            Destination::new(
                Place::Direct(id.clone()),
                vec![Target { id: id.clone(), addressee: Addressee::Person }],
            )
        }))
    }

    /// Where the bot may not make threads, a reply will do.
    async fn open_thread(&self, discussion: &Discussion) -> Result<bool, Error> {
        match self.chat()?.open_thread(&self.room, &discussion.root, &discussion.topic).await {
            Err(error) if error.passes() => Err(error.into()),
            opened => Ok(opened.is_ok()),
        }
    }
}
