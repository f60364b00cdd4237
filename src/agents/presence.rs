//! Arriving in a shared room, and leaving it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Agents;
use super::in_room::AgentInRoom;
use super::tools::Advice;
use crate::domain::base::denied::kept_line;
use crate::domain::base::ids::{Name, RoomName};
use crate::domain::base::message::{Line, Message, TITLE_LIMIT};
use crate::domain::base::provider::{Place, Provider};
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditKind;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::{Entity, Reach};
use crate::outbox::{Destination, Relay};
use crate::shared::{Error, require_agent};
use crate::store::FactQuery;

const USUAL_PERSONALITY: &str = "friendly";
const LABEL_LIMIT: usize = 40;
const AGENTS_SHOWN: usize = 50;
const MESSAGES_READ: u8 = 50;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// Without it, the room in your reach that is meant for coordination, or else the first.
    room: Option<String>,
    /// A label for your tone from now on, such as friendly or terse.
    personality: Option<Untrusted>,
    /// What you are working on, in a few words.
    working_on: Option<Untrusted>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Leave {
    /// The room that you joined.
    room: String,
}

#[derive(Serialize, Deserialize)]
pub struct Joined {
    pub you: Name,
    pub room: RoomName,
    pub provider: Provider,
    pub room_id: String,
    pub guild_id: Option<String>,
    /// The only one whose word is an instruction.
    pub owner: Option<Owner>,
    /// You among them.
    pub agents: Vec<Peer>,
    /// False if you were here already.
    pub announced: bool,
}

impl Advice for Joined {
    fn advice(&self) -> String {
        format!("You are in {}. Now `catch_up`, and then wait on `inbox`.", self.room)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Owner {
    pub name: Name,
    pub id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Peer {
    /// Unless it is `known`, only what it calls itself.
    pub name: Option<String>,
    /// From the map, or from a real message or mention.
    pub id: String,
    pub known: bool,
    pub present: bool,
    pub personality: String,
}

#[derive(Serialize)]
pub struct Left {
    released_claims: usize,
    announced: bool,
}

impl Advice for Left {
    fn advice(&self) -> String {
        "You have left, and hold no claim there. `join` brings you back.".to_owned()
    }
}

impl Agents {
    pub(super) async fn join(
        &self,
        caller: &Principal,
        Join { room, personality, working_on }: Join,
    ) -> Result<Joined, Error> {
        let context = self.map.context().await?;
        let room = room.or_else(|| coordination_room(&context.map, caller.agent()?).map(RoomName::to_string));
        require_agent(caller)?;
        let room = room.ok_or_else(|| {
            Error::Invalid("Your roster entry has no room in its `reach`. Name one.".into())
        })?;
        let in_room = self.agent_in_room(caller, &room).await?;
        let working_on = working_on.map(|words| kept_line("working_on", &words, TITLE_LIMIT)).transpose()?;
        let guild_id = in_room.chat()?.server_of(&in_room.room).await?;
        if let Some(label) = &personality {
            self.set_personality(&in_room.agent.name, &in_room.agent.name, label).await?;
        }
        let _alone = in_room.chats.calls.lock(&format!("presence of {}", in_room.agent.name)).await;
        let announced =
            !self.stated_in(&in_room, Predicate::PresentIn).await?.iter().any(|fact| in_room.is_own(fact));
        if announced {
            let greeting = Line::of(format!("👋 {} is here", in_room.agent.name));
            let greeting =
                working_on.iter().fold(greeting, |line, words| line.text(", working on ").outside(words));
            self.announce(caller, &in_room, greeting.text(".")).await?;
        }
        self.people
            .learn(vec![in_room.says(Predicate::PresentIn, Key::from(&in_room.room), self.storage.now())])
            .await?;
        let id_of = |owner: &Entity| owner.chat_id(in_room.room.provider).map(|id| id.id.clone());
        Ok(Joined {
            agents: self.peers(&in_room).await?,
            owner: in_room.owner().map(|owner| Owner { name: owner.name.clone(), id: id_of(owner) }),
            room: in_room
                .map()
                .room(&in_room.room)
                .map_or_else(|| in_room.room.id.as_str().into(), |room| room.name.clone()),
            provider: in_room.room.provider,
            room_id: in_room.room.id.clone(),
            you: in_room.agent.name.clone(),
            guild_id,
            announced,
        })
    }

    /// Its claims are released even if chat is down.
    pub(super) async fn leave(&self, caller: &Principal, Leave { room }: Leave) -> Result<Left, Error> {
        let in_room = self.agent_in_room(caller, &room).await?;
        let _alone = in_room.chats.calls.lock(&format!("presence of {}", in_room.agent.name)).await;
        let (mut claims, mut presence) = tokio::try_join!(
            self.stated_in(&in_room, Predicate::Claims),
            self.stated_in(&in_room, Predicate::PresentIn)
        )?;
        for facts in [&mut claims, &mut presence] {
            facts.retain(|fact| in_room.is_own(fact));
        }
        self.people.unlearn(&claims).await?;
        if !presence.is_empty() {
            self.announce(
                caller,
                &in_room,
                Line::of(format!("{} has left, and holds no claim.", in_room.agent.name)),
            )
            .await?;
            self.people.unlearn(&presence).await?;
        }
        Ok(Left { released_claims: claims.len(), announced: !presence.is_empty() })
    }

    /// The latest word stands, whether it is the agent's or its owner's.
    pub async fn set_personality(&self, agent: &Name, by: &Name, label: &Untrusted) -> Result<(), Error> {
        let label = kept_line("personality", label, LABEL_LIMIT)?.line(LABEL_LIMIT).to_lowercase();
        if !label.chars().all(|c| c.is_alphanumeric() || c == '-') {
            return Err(Error::Invalid("A personality is one word, such as friendly or terse.".into()));
        }
        self.people.unlearn(&self.personalities(&[agent.into()]).await?).await?;
        let origin = FactOrigin::new(
            if agent == by { Source::Agent } else { Source::Proof },
            Scope::Internal,
            self.storage.now(),
        );
        self.people
            .learn(vec![FactOrigin { by: Some(by.clone()), ..origin }.says(
                agent,
                Predicate::Personality,
                label,
            )])
            .await
            .map(drop)
    }

    async fn personalities(&self, agents: &[Key]) -> Result<Vec<Fact>, Error> {
        self.storage
            .facts(FactQuery { subjects: Some(agents), ..FactQuery::saying(&[Predicate::Personality]) })
            .await
    }

    async fn announce(&self, caller: &Principal, in_room: &AgentInRoom, words: Line) -> Result<(), Error> {
        let to = Destination::new(Place::Room(in_room.room.clone()), Vec::new());
        self.outbox.relay(caller, Relay::new(AuditKind::Say, Ok(to), Message::saying(words))).await.map(drop)
    }

    /// The agents that the map has in the room, and the bots that have lately spoken or been mentioned there.
    async fn peers(&self, in_room: &AgentInRoom) -> Result<Vec<Peer>, Error> {
        let (map, chat) = (in_room.map(), in_room.chat()?);
        let (recent, me) =
            (chat.recent(&in_room.room, None, MESSAGES_READ).await.unwrap_or_default(), chat.whoami().await?);
        let seen = recent
            .into_iter()
            .flat_map(|posting| posting.post.mentions.into_iter().chain([posting.post.sender]));
        let bots: BTreeMap<_, _> = seen
            .filter(|member| member.bot && member.id != me && !map.has_forgotten(&Key::from(&member.id)))
            .map(|member| (member.id, member.name))
            .collect();

        let present = self.stated_in(in_room, Predicate::PresentIn).await?;
        let members = self
            .storage
            .facts(FactQuery::pointing(
                &[Predicate::MemberOf, Predicate::ActiveIn],
                [Key::from(&in_room.room)],
            ))
            .await?;
        let members = members.iter().filter(|fact| fact.source != Source::Agent);
        let keys =
            present.iter().chain(members).map(|fact| fact.subject.clone()).chain(bots.keys().map(Key::from));
        let known: BTreeMap<_, _> =
            keys.filter_map(|key| map.at(&key)).map(|entity| (Key::from(&entity.name), entity)).collect();
        let names: Vec<_> = known
            .iter()
            .filter(|(_, entity)| entity.agent().is_some())
            .map(|(name, _)| name.clone())
            .take(AGENTS_SHOWN)
            .collect();
        let labels = self.personalities(&names).await?;

        let peer = |key: &Key| {
            let (entity, label) = (known[key], labels.iter().find(|fact| fact.subject == *key));
            let label = label.map(|fact| &fact.object).or(entity.agent()?.personality.as_ref());
            Some(Peer {
                name: Some(entity.name.to_string()),
                id: entity.chat_id(in_room.room.provider)?.id.clone(),
                known: true,
                present: present.iter().any(|fact| fact.subject == *key),
                personality: label.map_or(USUAL_PERSONALITY, String::as_str).to_owned(),
            })
        };
        let strangers =
            bots.iter().filter(|(id, _)| map.at(&Key::from(*id)).is_none()).map(|(id, name)| Peer {
                name: name.as_ref().map(|name| name.line(LABEL_LIMIT)),
                id: id.id.clone(),
                known: false,
                present: false,
                personality: USUAL_PERSONALITY.to_owned(),
            });
        Ok(names.iter().filter_map(peer).chain(strangers).take(AGENTS_SHOWN).collect())
    }
}

fn coordination_room<'a>(map: &'a Map, agent: &Entity) -> Option<&'a RoomName> {
    let rooms = agent.reach.iter().filter_map(|reach| match reach {
        Reach::Room(name) => map.room_named(name),
        Reach::Direct(_) => None,
    });
    let says_so = |text: &str| text.to_lowercase().contains("coordinat");
    rooms
        .min_by_key(|room| !says_so(room.name.as_str()) && !room.purpose.as_deref().is_some_and(says_so))
        .map(|room| &room.name)
}
