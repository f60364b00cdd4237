//! Where an alert goes.

use std::collections::HashSet;

use super::Outbox;
use crate::domain::asks::alert::Alert;
use crate::domain::base::ids::RoomName;
use crate::domain::base::policy::Policy;
use crate::domain::base::provider::Place;
use crate::domain::base::subject::{PullKey, SubjectRef};
use crate::domain::people::disclosure::{Secret, may_hear};
use crate::domain::people::map::Map;
use crate::domain::people::routing::direct_to;
use crate::shared::Error;

impl Outbox {
    /// A stuck pull request goes to its teams' rooms, or else to its `alert_room`, the operator's room or each operator.
    pub(super) fn places_for(&self, map: &Map, alert: &Alert, team_rooms: Vec<Place>) -> Vec<Place> {
        let policy = alert.pull().map(|subject| self.policies.for_subject(subject, alert.branch()));
        match policy {
            Some(policy) if policy.dry_run => Vec::new(),
            Some(_) if !team_rooms.is_empty() => team_rooms,
            Some(policy) if alert.is_about_a_stuck_pull() => self.places_for_flags(map, &policy),
            // It may be all that is ever said of that pull request.
            Some(_) if matches!(alert, Alert::NotTold { .. }) => self.room_or_operators(map),
            None if self.policies.is_all_a_dry_run() => Vec::new(),
            _ => Vec::from_iter(self.operator_place(map)),
        }
    }

    /// For an alert on a stuck pull request, the rooms of its teams that may hear which it is.
    pub(super) async fn team_rooms_for(&self, map: &Map, alert: &Alert) -> Result<Vec<Place>, Error> {
        let Some(SubjectRef::Pull(pull)) = alert.pull() else { return Ok(Vec::new()) };
        if !alert.is_about_a_stuck_pull() || map.teams().is_empty() {
            return Ok(Vec::new());
        }
        let store = &self.storage.store;
        let Some(known) = store.repo_named(&pull.repo).await? else { return Ok(Vec::new()) };
        let row = store.pull(PullKey { repo: known.repo.id, number: pull.number }).await?;
        let rooms = map.rooms_of(&row.map(|row| row.verdict.teams).unwrap_or_default());
        let secret = known.repo.private.then_some(Secret::Repo(&known.repo.name));
        let places = rooms.into_iter().map(|room| Place::Room(room.id.clone()));
        Ok(places.filter(|place| may_hear(map, place, secret, &HashSet::new())).collect())
    }

    /// Whether it hears of what is stuck whatever team's that is.
    pub(super) fn is_for_everybody(&self, room: &RoomName) -> bool {
        self.operator_room.as_ref() == Some(room) || self.policies.alert_rooms().contains(room)
    }

    /// Whether anybody would hear of a stuck pull request in a repository with no policy of its own.
    pub async fn reports_flags(&self) -> Result<bool, Error> {
        Ok(!self.places_for_flags(&self.map.context().await?.map, &self.policies.base()).is_empty())
    }

    pub(super) fn operator_place(&self, map: &Map) -> Option<Place> {
        room_named(map, self.operator_room.as_ref())
    }

    fn places_for_flags(&self, map: &Map, policy: &Policy) -> Vec<Place> {
        match room_named(map, policy.alert_room.as_ref()) {
            Some(room) => vec![room],
            None => self.room_or_operators(map),
        }
    }

    fn room_or_operators(&self, map: &Map) -> Vec<Place> {
        if let Some(room) = self.operator_place(map) {
            return vec![room];
        }
        direct_to(map, &self.operators, &self.map.providers()).into_iter().map(Place::Direct).collect()
    }
}

fn room_named(map: &Map, name: Option<&RoomName>) -> Option<Place> {
    Some(Place::Room(map.room_named(name?)?.id.clone()))
}
