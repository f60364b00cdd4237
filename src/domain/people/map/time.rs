//! People's time: when they work, when they are away, and when they want their digest.

use jiff::Timestamp;

use super::Map;
use crate::domain::base::account::Identified;
use crate::domain::base::calendar::{Calendar, Leave};
use crate::domain::base::hours::Daily;
use crate::domain::base::ids::Name;
use crate::domain::base::provider::ChatId;
use crate::domain::people::preferences::Preferences;
use crate::domain::people::roster::Entity;

impl Map {
    /// An agent's horizons run on its owner's calendar.
    pub fn calendar(&self, who: &impl Identified) -> Calendar {
        self.behind(who)
            .and_then(|entity| self.person_of(entity))
            .map(|person| self.calendar_of(person))
            .unwrap_or_default()
    }

    /// With all their leave, wherever it was booked.
    pub fn calendar_of(&self, entity: &Entity) -> Calendar {
        entity
            .stated_calendar()
            .with_leave(self.booked_leave(&entity.name).filter(|_| entity.person().is_some()))
    }

    /// What they have booked themselves.
    pub fn booked_leave(&self, name: &Name) -> impl Iterator<Item = Leave> {
        self.learned.preferences.get(name).into_iter().flat_map(|chosen| chosen.leave.iter().copied())
    }

    /// When somebody who is away will be back.
    pub fn back_at(&self, entity: &Entity, now: Timestamp) -> Option<Timestamp> {
        self.calendar_of(entity).back_at(now)
    }

    pub fn preferences(&self, name: &Name) -> Preferences {
        self.learned.preferences.get(name).cloned().unwrap_or_default()
    }

    pub fn profile_zone(&self, id: &ChatId) -> Option<&String> {
        self.learned.profile_zones.get(id)
    }

    pub fn digest_of(&self, entity: &Entity) -> Option<Daily> {
        let stated = entity.person()?.digest;
        self.learned
            .preferences
            .get(&entity.name)
            .map_or(stated, |chosen| chosen.digest.or(stated).filter(|_| !chosen.no_digest))
    }
}

impl Entity {
    /// With the leave that the roster states.
    pub fn stated_calendar(&self) -> Calendar {
        let Some(person) = self.person() else { return Calendar::default() };
        person.calendar.clone().with_leave(person.away_until.map(|until| Leave { from: None, until }))
    }
}
