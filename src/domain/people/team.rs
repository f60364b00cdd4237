//! A team, as the roster states it.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Date, date};

use super::owned::Owned;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::hours::Daily;
use crate::domain::base::ids::{Name, RepoName, RoomName, TeamName};

/// The Monday of a week in which the first of every rota is on call.
const FIRST_WEEK: Date = date(2024, 1, 1);

#[derive(Clone, Debug)]
pub struct Team {
    pub name: TeamName,
    /// `organization/slug`, in lower case. Its members on GitHub are members too.
    pub github: Option<String>,
    pub members: Vec<Name>,
    pub room: Option<RoomName>,
    pub lead: Option<Name>,
    pub owns: Vec<Owned>,
    /// For its members, on its pull requests.
    pub horizon: Option<Duration>,
    /// A week each, from Monday.
    pub on_call: Vec<Name>,
    pub standup: Option<Daily>,
    /// Its time zone, and everybody's holidays.
    pub calendar: Calendar,
}

impl Team {
    /// The entry of `owns` that covers one of these paths.
    pub fn owned(&self, repo: &RepoName, paths: &[String]) -> Option<&Owned> {
        self.owns.iter().find(|owned| paths.iter().any(|path| owned.covers(repo, path)))
    }

    /// Whether it is among those that a request or a CODEOWNERS line names, as in `ada, acme/auth`.
    pub fn is_named_in(&self, label: &str) -> bool {
        let Some(github) = &self.github else { return false };
        label.split(", ").any(|named| named.eq_ignore_ascii_case(github))
    }

    /// Whoever is on call now, and then those of the weeks to come.
    pub fn rota(&self, now: Timestamp) -> impl Iterator<Item = &Name> {
        let weeks = self.calendar.today(now).duration_since(FIRST_WEEK).as_hours().div_euclid(7 * 24);
        let first = weeks.rem_euclid(self.on_call.len().max(1) as i64) as usize;
        self.on_call[first..].iter().chain(&self.on_call[..first])
    }
}
