//! An agent, in a room that it is known to be in.

use std::sync::Arc;

use jiff::Timestamp;

use super::Agents;
use crate::chat::{Chats, Directory};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::people::ScopedMap;
use crate::shared::{Error, require_agent};
use crate::store::FactQuery;

/// An agent, in a room of the roster that it is known to be in.
pub struct AgentInRoom {
    pub scoped: ScopedMap,
    pub chats: Arc<Chats>,
    pub agent: Entity,
    pub room: RoomId,
}

impl AgentInRoom {
    pub fn map(&self) -> &Map {
        self.scoped.map()
    }

    pub fn chat(&self) -> Result<&dyn Directory, Error> {
        Ok(self.chats.on(self.room.provider)?)
    }

    pub fn owner(&self) -> Option<&Entity> {
        self.map().person_of(&self.agent).ok()
    }

    pub fn is_own(&self, fact: &Fact) -> bool {
        fact.subject == Key::from(&self.agent.name)
    }

    pub fn entry(
        &self,
        at: Timestamp,
        kind: AuditKind,
        outcome: Outcome,
        reason: Option<Cause>,
    ) -> AuditEntry {
        let (senders, via, room) =
            (vec![self.agent.name.clone()], Some(self.room.provider), Some(self.room.to_string()));
        AuditEntry { senders, via, room, ..AuditEntry::new(at, kind, outcome, reason) }
    }

    /// A fact about the agent, which stays in this room.
    pub fn says(&self, predicate: Predicate, object: impl ToString, at: Timestamp) -> Fact {
        let origin = FactOrigin::new(Source::Agent, Scope::Room((&self.room).into()), at);
        FactOrigin { by: Some(self.agent.name.clone()), ..origin }.says(&self.agent.name, predicate, object)
    }
}

impl Agents {
    pub async fn agent_in_room(&self, caller: &Principal, room: &str) -> Result<AgentInRoom, Error> {
        let (agent, chats) = (require_agent(caller)?.clone(), self.leader.chats()?);
        let scoped = self.people.scoped_map(caller, Some(room)).await?;
        let room =
            scoped.hearing.room.as_ref().and_then(Key::room_id).filter(|id| scoped.map().room(id).is_some());
        let room = room.ok_or_else(|| {
            Error::Invalid("Standcall is only in the rooms of its roster. `join` finds yours.".into())
        })?;
        Ok(AgentInRoom { scoped, chats, agent, room })
    }

    /// For what does not go through the relay, which makes the same check.
    pub async fn unless_barred(
        &self,
        caller: &Principal,
        in_room: &AgentInRoom,
        kind: AuditKind,
    ) -> Result<(), Error> {
        let Some(cause) =
            self.outbox.objection(&in_room.scoped.context, caller, &Place::Room(in_room.room.clone()), None)
        else {
            return Ok(());
        };
        let entry = in_room.entry(self.storage.now(), kind, Outcome::Refused, Some(cause));
        self.storage.write(|changes| self.storage.audit(changes, &entry, &[])).await?;
        Err(Error::Unsent(Box::new(entry)))
    }

    /// The facts of one kind that agents have stated in this room.
    pub async fn stated_in(&self, in_room: &AgentInRoom, predicate: Predicate) -> Result<Vec<Fact>, Error> {
        let mut facts = self.storage.facts(FactQuery::saying(&[predicate])).await?;
        facts.retain(|fact| fact.scope == Scope::Room((&in_room.room).into()));
        Ok(facts)
    }
}
