//! What one round learns about places by looking, and routing in the light of it.

use std::collections::{HashMap, HashSet};

use super::Round;
use crate::chat::{ChatError, Sight};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::PingKind;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::{ChatId, Place, RoomId};
use crate::domain::messaging::pending::{Routed, outcome_of};
use crate::domain::people::routing::{Reachability, RouteQuery, route};
use crate::shared::Error;

pub struct RoomChecks {
    pub reachability: Reachability,
    /// Rooms that could not be looked at. Nothing goes to one, since who reads it is not known.
    pub unseen: HashMap<RoomId, ChatError>,
    /// What the latest place to be closed gave as its reason.
    closed_by: Option<Cause>,
    looked: HashSet<(RoomId, Option<ChatId>)>,
}

impl RoomChecks {
    pub fn of(reachability: Reachability) -> Self {
        Self { reachability, unseen: HashMap::new(), closed_by: None, looked: HashSet::new() }
    }

    pub fn close(&mut self, place: Place, error: &ChatError) {
        tracing::warn!(provider = %place.provider(), %error, "a message was turned away");
        self.reachability.closed.push(place);
        self.closed_by = Some(error.cause());
    }

    fn note(&mut self, room: &RoomId, who: Option<&ChatId>, sight: Sight) {
        if sight.public {
            self.reachability.public.insert(room.clone());
        }
        let Some(who) = who else { return };
        if sight.absent {
            self.reachability.absent.insert((room.clone(), who.clone()));
        }
        if sight.deactivated {
            self.closed_by = Some(Cause::Deactivated);
        }
        if !sight.present {
            self.reachability.unproven.insert((room.clone(), who.clone()));
        }
    }
}

impl Round<'_> {
    /// By what is known so far.
    pub(super) fn route(&self, ask: &Ask, kind: PingKind) -> Routed {
        let routed = route(
            &self.context.map,
            &RouteQuery::of(ask, kind, &self.policy(ask)),
            &self.checks.reachability,
        );
        routed.map_err(|cause| outcome_of(cause, self.checks.closed_by))
    }

    /// Looks into each room that the route would use, until the route no longer changes.
    pub(super) async fn check_rooms(&mut self, ask: &Ask, kind: PingKind) -> Result<(), Error> {
        loop {
            let before = self.checks.looked.len();
            for leg in self.route(ask, kind).map(|route| route.legs).unwrap_or_default() {
                let Place::Room(room) = &leg.place else { continue };
                for target in &leg.targets {
                    self.look(room, Some(&target.id)).await?;
                }
            }
            if self.checks.looked.len() == before {
                return Ok(());
            }
        }
    }

    pub(super) async fn look(&mut self, room: &RoomId, who: Option<&ChatId>) -> Result<(), Error> {
        if self.checks.unseen.contains_key(room) {
            return Ok(());
        }
        let is_first_look = self.checks.looked.insert((room.clone(), who.cloned()));
        if !is_first_look {
            return Ok(());
        }
        match self.chats.look(room, who).await {
            Ok(sight) => self.checks.note(room, who, sight),
            Err(error) => {
                if !error.passes() {
                    self.checks.close(Place::Room(room.clone()), &error);
                    let mut changes = self.outbox.storage.changes();
                    self.context.note_health(&mut changes, room, Some(&error));
                    self.commit(changes).await?;
                }
                self.checks.unseen.insert(room.clone(), error);
            }
        }
        Ok(())
    }

    /// Finds out who reads `room` as of now. If that cannot be known, the room is noted as unseen.
    pub(super) async fn look_at_place(&mut self, place: &Place, room: &RoomId) -> Result<(), Error> {
        let Place::Direct(with) = place else { return self.look(room, None).await };
        let error = match self.chats.direct(with).await {
            Ok(Some(direct)) if direct == *room => return Ok(()),
            Ok(_) => ChatError::Rejected("it is no longer private".into()),
            Err(error) => error,
        };
        self.checks.unseen.insert(room.clone(), error);
        Ok(())
    }

    /// `None` for a direct conversation that is with somebody else.
    pub(super) async fn room_of(&self, place: &Place) -> Result<Option<RoomId>, ChatError> {
        match place {
            Place::Direct(with) => self.chats.direct(with).await,
            Place::Room(room) => match self.checks.unseen.get(room) {
                Some(error) => Err(error.clone()),
                None => Ok(Some(room.clone())),
            },
        }
    }

    /// The room for a message that mentions nobody, once it is known who reads it. Otherwise the lane is put off.
    pub(super) async fn open(&mut self, place: &Place) -> Result<Option<RoomId>, Error> {
        if let Place::Room(room) = place {
            self.look(room, None).await?;
        }
        match self.room_of(place).await {
            Ok(room) => Ok(room),
            Err(error) => {
                self.put_off(&error);
                Ok(None)
            }
        }
    }
}
