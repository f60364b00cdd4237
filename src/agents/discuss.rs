//! Agents talking to each other, for no longer than is useful.

use super::tools::Advice;
use crate::chat::Heard;
use crate::domain::people::map::Map;
use crate::store::{Wake, WakeKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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

#[derive(Deserialize, ToSchema)]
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

#[derive(Deserialize, ToSchema)]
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
    /// Who was mentioned: the recipient, or their owner in their place.
    reached: Option<Name>,
    #[serde(skip)]
    sender: Name,
}

impl Advice for Spoken {
    fn advice(&self) -> String {
        match (self.reached.as_ref().zip(self.entry.recipient.as_ref()), self.entry.reason) {
            (Some((owner, agent)), Some(Cause::NotAccepted)) => format!(
                "It went to {owner}, since {agent} does not accept you. To change that, the operator adds `accepts = [\"{}\"]` to that agent in the roster.",
                self.sender
            ),
            (Some((owner, agent)), Some(cause)) if owner != agent => {
                format!("It went to {owner} in place of {agent}: {}. Wait on `inbox`.", cause.problem())
            }
            _ if self.exchanges_left == 0 => {
                "It was sent, and was the last exchange on this topic. Without agreement, use `tie_break`."
                    .to_owned()
            }
            _ => self.entry.advice(),
        }
    }
}

/// Why one agent may not say this to another now.
fn objection(earlier: Option<&Discussion>, speaker: &Name, agrees: bool) -> Option<&'static str> {
    let open = earlier.filter(|discussion| discussion.exchanges > 0);
    match open {
  _ if agrees => open.is_none_or(|discussion| discussion.to.as_ref() != Some(speaker)).then_some("`agreed` accepts their latest message on this topic, and there is none to accept. Wait on `inbox`."),
  Some(Discussion { tie_break: Some(_), .. }) => Some("The owners have been asked to decide. Wait on `inbox` for their ruling."),
  Some(discussion) if discussion.exchanges >= EXCHANGES => Some("That topic has had four exchanges without agreement. Agree, or use `tie_break`."),
  _ => None,
 }
}

impl Agents {
    pub(super) async fn say(&self, caller: &Principal, say: Say) -> Result<Spoken, Error> {
        let (in_room, topic) =
            (self.agent_in_room(caller, &say.room).await?, kept_line("topic", &say.topic, TOPIC_LIMIT)?);
        let _alone = in_room.chats.calls.lock(&Discussion::key(&in_room.room, &topic)).await;
        let (mut earlier, named) =
            (self.storage.store.discussion(&in_room.room, &topic).await?, in_room.map().called(&say.to));
        let is_to_an_agent = named.is_ok_and(|entity| entity.agent().is_some());
        let counts = is_to_an_agent && !say.agreed;
        if let Some(why) =
            objection(earlier.as_ref(), &in_room.agent.name, say.agreed).filter(|_| is_to_an_agent)
        {
            return Err(Error::Invalid(format!("Nothing was sent. {why}")));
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
        let why_not_them = to.as_ref().ok().and_then(|to| to.detour);
        let detour = if why_not_them.is_some() { ", through its owner," } else { "" };
        let owner =
            named.and_then(|entity| in_room.map().person_of(entity)).ok().map(|owner| owner.name.clone());
        let (reached, sender) =
            (owner.filter(|_| why_not_them.is_some()).or(recipient.clone()), in_room.agent.name.clone());
        let spoken = |entry, exchanges_left| Spoken { entry, exchanges_left, reached, sender };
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
            return Ok(spoken(entry, EXCHANGES));
        };
        let is_repeat = earlier.as_ref().is_some_and(|discussion| discussion.latest == said);
        let mut discussion =
            earlier.unwrap_or_else(|| Discussion::new(in_room.room.clone(), topic, said.clone()));
        if say.agreed && is_to_an_agent {
            (discussion.exchanges, discussion.tie_break) = (0, None);
        } else if counts && !is_repeat {
            discussion.exchanges += 1;
            (discussion.from, discussion.to) = (Some(in_room.agent.name.clone()), Some(to));
        }
        discussion.latest = said;
        self.storage.write(|changes| changes.save_discussion(&discussion)).await?;
        Ok(spoken(entry, EXCHANGES.saturating_sub(discussion.exchanges)))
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
            .filter(|discussion| discussion.exchanges >= EXCHANGES && discussion.tie_break.is_none());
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
        let headline = headline
            .text(format!("\". Please decide, in a reply to this. As {} puts it:", in_room.agent.name));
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
            .write(|changes| {
                changes.save_discussion(&Discussion { tie_break: entry.message_id.clone(), ..discussion })
            })
            .await?;
        Ok(entry)
    }

    /// An owner's reply to a tie-break wakes both agents, and lets them speak again.
    pub async fn hear_ruling(&self, map: &Map, heard: &Heard) -> Result<bool, Error> {
        let Some(speaker) =
            map.speaker(&heard.sender).filter(|speaker| speaker.person().is_some() && heard.about.is_some())
        else {
            return Ok(false);
        };
        let tied = self.storage.store.tied_discussions().await?;
        let Some(discussion) = tied.into_iter().find(|discussion| discussion.tie_break == heard.about) else {
            return Ok(false);
        };
        let agents = || discussion.from.iter().chain(&discussion.to);
        if !agents().filter_map(|name| map.named(name).ok()).any(|agent| map.same_person(agent, speaker)) {
            return Ok(false);
        }
        let mut changes = self.storage.changes();
        for agent in agents() {
            let wake = Wake::of_message(
                agent,
                WakeKind::Ruling,
                &heard.origin.room,
                &heard.origin.id,
                self.storage.now(),
            );
            changes.wake(&Wake {
                from: Some(speaker.name.clone()),
                topic: Some(discussion.topic.clone()),
                ..wake
            });
        }
        changes.save_discussion(&Discussion { exchanges: 0, tie_break: None, ..discussion.clone() });
        self.storage.store.commit(changes).await?;
        Ok(true)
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
