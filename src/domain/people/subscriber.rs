//! Who has asked for a digest, and when theirs is due.

use super::map::Map;
use super::roster::{Entity, Room};
use super::team::Team;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::hours::Daily;
use crate::domain::base::time::Later;
use jiff::Timestamp;
use std::time::Duration;

/// A digest that is later than this is left out, since it is no longer the morning.
const LATEST: Duration = Duration::from_hours(3);

pub struct Subscriber<'a> {
    pub reader: Reader<'a>,
    daily: Daily,
    calendar: Calendar,
}

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Room(&'a Room),
    Person(&'a Entity),
    /// Its digest is its stand-up.
    Team(&'a Team),
}

impl Map {
    pub fn subscribers(&self) -> impl Iterator<Item = Subscriber<'_>> {
        let rooms = self.rooms().iter().filter_map(|room| {
            let (daily, calendar) = room.digest.clone()?;
            Some(Subscriber { reader: Reader::Room(room), daily, calendar })
        });
        let teams = self.teams().iter().filter_map(|team| {
            Some(Subscriber {
                reader: Reader::Team(team),
                daily: team.standup?,
                calendar: team.calendar.clone(),
            })
        });
        rooms.chain(teams).chain(
            self.entities()
                .iter()
                .filter_map(|entity| Some(Subscriber::person(self, entity, self.digest_of(entity)?))),
        )
    }
}

impl<'a> Subscriber<'a> {
    pub fn person(map: &Map, entity: &'a Entity, daily: Daily) -> Self {
        Self { reader: Reader::Person(entity), daily, calendar: map.calendar_of(entity) }
    }

    pub fn key(&self) -> String {
        match self.reader {
            Reader::Room(room) => format!("room {}", room.name),
            Reader::Team(team) => format!("team {}", team.name),
            Reader::Person(entity) => format!("person {}", entity.name),
        }
    }

    /// Their hour, if it has just come and they are not away.
    pub fn due(&self, now: Timestamp) -> Option<Timestamp> {
        let recent = self.calendar.occurrences(self.daily, now).take_while(|at| *at <= now).last();
        recent.filter(|at| now < at.later(LATEST) && self.calendar.back_at(now).is_none())
    }

    pub fn next(&self, now: Timestamp) -> Option<Timestamp> {
        self.calendar.occurrences(self.daily, now).find(|at| *at > now)
    }
}
