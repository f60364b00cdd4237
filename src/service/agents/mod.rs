//! What agents can do. Each is a thin use of the map, the ledger or the relay.

mod asks;
mod claims;
mod discuss;
mod inbox;
mod look_up;
mod presence;
mod publish;
mod read_back;
pub mod tools;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::presence::Joined;
use super::map::{Caller, Lens};
use super::{Chats, Error, Service};
use crate::chat::Directory;
use crate::domain::base::ids::Name;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::people::fact::{Fact, Key, Predicate, Scope, Source, Witness};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::store::FactQuery;

/// An agent, in a room of the roster that it is known to be in.
struct Seat {
    lens: Lens,
    chats: Arc<Chats>,
    agent: Name,
    room: RoomId,
}

impl Seat {
    fn map(&self) -> &Map {
        self.lens.map()
    }

    fn chat(&self) -> Result<&dyn Directory, Error> {
        Ok(self.chats.on(self.room.provider)?)
    }

    fn owner(&self) -> Option<&Entity> {
        self.map().person_of(self.map().named(&self.agent).ok()?).ok()
    }

    fn is_own(&self, fact: &Fact) -> bool {
        fact.subject == Key::from(&self.agent)
    }

    fn entry(&self, at: Timestamp, kind: AuditKind, outcome: Outcome, reason: Option<Cause>) -> AuditEntry {
        let (senders, via, room) =
            (vec![self.agent.clone()], Some(self.room.provider), Some(self.room.to_string()));
        AuditEntry { senders, via, room, ..AuditEntry::new(at, kind, outcome, reason) }
    }

    /// A fact about the agent, which stays in this room.
    fn says(&self, predicate: Predicate, object: impl ToString, at: Timestamp) -> Fact {
        let witness = Witness::new(Source::Agent, Scope::Room((&self.room).into()), at);
        Witness { by: Some(self.agent.clone()), ..witness }.says(&self.agent, predicate, object)
    }
}

impl Service {
    async fn seat(&self, caller: &Caller, room: &str) -> Result<Seat, Error> {
        let (agent, chats) = (caller.as_agent()?.clone(), self.chats()?);
        let lens = self.lens(caller, Some(room)).await?;
        let room = lens.room.as_ref().and_then(Key::room_id).filter(|id| lens.map().room(id).is_some());
        let room = room.ok_or_else(|| {
            Error::Invalid("Standcall is only in the rooms of its roster. `join` finds yours.".into())
        })?;
        Ok(Seat { lens, chats, agent, room })
    }

    /// For what does not go through the relay, which makes the same check.
    async fn unless_barred(&self, caller: &Caller, seat: &Seat, kind: AuditKind) -> Result<(), Error> {
        let Some(cause) = self.objection(&seat.lens.context, caller, &Place::Room(seat.room.clone()), None)
        else {
            return Ok(());
        };
        let entry = seat.entry(self.time.now(), kind, Outcome::Refused, Some(cause));
        self.write(|changes| self.audit(changes, &entry, &[])).await?;
        Err(Error::Unsent(Box::new(entry)))
    }

    /// The facts of one kind that agents have stated in this room.
    async fn stated_in(&self, seat: &Seat, predicate: Predicate) -> Result<Vec<Fact>, Error> {
        let mut facts = self.facts(FactQuery::saying(&[predicate])).await?;
        facts.retain(|fact| fact.scope == Scope::Room((&seat.room).into()));
        Ok(facts)
    }
}
