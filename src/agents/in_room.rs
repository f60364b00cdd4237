//! An agent, in a room that it is known to be in.

use std::sync::Arc;

use jiff::Timestamp;

use super::Agents;
use crate::chat::{Chats, Directory};
use crate::domain::base::ids::Name;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::fact::{Fact, Key, Predicate, Scope, Source, Witness};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::people::Lens;
use crate::shared::{Caller, Error};
use crate::store::FactQuery;

/// An agent, in a room of the roster that it is known to be in.
pub struct Seat {
    pub lens: Lens,
    pub chats: Arc<Chats>,
    pub agent: Name,
    pub room: RoomId,
}

impl Seat {
    pub fn map(&self) -> &Map {
        self.lens.map()
    }

    pub fn chat(&self) -> Result<&dyn Directory, Error> {
        Ok(self.chats.on(self.room.provider)?)
    }

    pub fn owner(&self) -> Option<&Entity> {
        self.map().person_of(self.map().named(&self.agent).ok()?).ok()
    }

    pub fn is_own(&self, fact: &Fact) -> bool {
        fact.subject == Key::from(&self.agent)
    }

    pub fn entry(
        &self,
        at: Timestamp,
        kind: AuditKind,
        outcome: Outcome,
        reason: Option<Cause>,
    ) -> AuditEntry {
        let (senders, via, room) =
            (vec![self.agent.clone()], Some(self.room.provider), Some(self.room.to_string()));
        AuditEntry { senders, via, room, ..AuditEntry::new(at, kind, outcome, reason) }
    }

    /// A fact about the agent, which stays in this room.
    pub fn says(&self, predicate: Predicate, object: impl ToString, at: Timestamp) -> Fact {
        let witness = Witness::new(Source::Agent, Scope::Room((&self.room).into()), at);
        Witness { by: Some(self.agent.clone()), ..witness }.says(&self.agent, predicate, object)
    }
}

impl Agents {
    pub async fn seat(&self, caller: &Caller, room: &str) -> Result<Seat, Error> {
        let (agent, chats) = (caller.as_agent()?.clone(), self.leader.chats()?);
        let lens = self.people.lens(caller, Some(room)).await?;
        let room = lens.room.as_ref().and_then(Key::room_id).filter(|id| lens.map().room(id).is_some());
        let room = room.ok_or_else(|| {
            Error::Invalid("Standcall is only in the rooms of its roster. `join` finds yours.".into())
        })?;
        Ok(Seat { lens, chats, agent, room })
    }

    /// For what does not go through the relay, which makes the same check.
    pub async fn unless_barred(&self, caller: &Caller, seat: &Seat, kind: AuditKind) -> Result<(), Error> {
        let Some(cause) =
            self.outbox.objection(&seat.lens.context, caller, &Place::Room(seat.room.clone()), None)
        else {
            return Ok(());
        };
        let entry = seat.entry(self.storage.now(), kind, Outcome::Refused, Some(cause));
        self.storage.write(|changes| self.storage.audit(changes, &entry, &[])).await?;
        Err(Error::Unsent(Box::new(entry)))
    }

    /// The facts of one kind that agents have stated in this room.
    pub async fn stated_in(&self, seat: &Seat, predicate: Predicate) -> Result<Vec<Fact>, Error> {
        let mut facts = self.storage.facts(FactQuery::saying(&[predicate])).await?;
        facts.retain(|fact| fact.scope == Scope::Room((&seat.room).into()));
        Ok(facts)
    }
}
