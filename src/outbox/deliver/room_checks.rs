//! What one round learns about places by looking, and routing in the light of it.

use std::collections::{HashMap, HashSet};

use super::Round;
use crate::chat::ChatError;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::PingKind;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Place, RoomId};
use crate::domain::messaging::batch::outcome_of;
use crate::domain::people::routing::{Reachability, Route, RouteQuery, route};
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
}

impl Round<'_> {
    /// By what is known so far.
    pub(super) fn route(&self, ask: &Ask, kind: PingKind) -> Result<Route, (Outcome, Cause)> {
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
        if self.checks.unseen.contains_key(room) || !self.checks.looked.insert((room.clone(), who.cloned())) {
            return Ok(());
        }
        match self.chats.look(room, who).await {
            Ok(sight) => {
                let reachability = &mut self.checks.reachability;
                reachability
                    .absent
                    .extend(who.filter(|_| sight.absent).map(|who| (room.clone(), who.clone())));
                reachability
                    .unproven
                    .extend(who.filter(|_| !sight.present).map(|who| (room.clone(), who.clone())));
                reachability.public.extend(sight.public.then(|| room.clone()));
            }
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
}
