//! How a message names people and times to those who will read it.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::map::Map;
use crate::domain::base::ids::Login;
use crate::domain::base::words::{day, listed};

#[derive(Clone)]
pub struct Voice<'a> {
    /// `None` where outsiders may read, who are told logins and nothing from the map.
    pub map: Option<&'a Map>,
    pub zone: TimeZone,
    /// When it was first said. An edit keeps to that, so that only news changes its words.
    pub said_at: Timestamp,
}

impl Voice<'_> {
    /// For GitHub, the API and the tools.
    pub fn for_anybody(said_at: Timestamp) -> Self {
        Self { map: None, zone: TimeZone::UTC, said_at }
    }

    pub fn name(&self, login: &Login) -> String {
        let person = self.map.and_then(|map| map.person_with(login));
        person.map_or_else(|| login.to_string(), |person| person.name.to_string())
    }

    pub fn names(&self, logins: &[Login]) -> String {
        listed(&logins.iter().map(|login| self.name(login)).collect::<Vec<_>>())
    }

    /// `Wednesday 10:00`. UTC is named, since it is also the zone of those who have given none.
    pub fn time(&self, at: Timestamp) -> String {
        let local = self.zone.to_datetime(at);
        let zone = if self.zone == TimeZone::UTC { " UTC" } else { "" };
        format!("{} {}{zone}", self.day(local.date()), local.strftime("%H:%M"))
    }

    /// By its name within a week, and otherwise by its date.
    pub fn day(&self, date: Date) -> String {
        let today = self.zone.to_datetime(self.said_at).date();
        let is_near = date.duration_since(today).as_hours().abs() < 7 * 24;
        if is_near { date.strftime("%A").to_string() } else { day(date) }
    }

    pub fn day_of(&self, at: Timestamp) -> String {
        self.day(self.zone.to_datetime(at).date())
    }
}
