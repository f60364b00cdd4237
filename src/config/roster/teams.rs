//! Reads `[teams.NAME]`. A name that fits nobody costs the team only that name.

use jiff::tz::TimeZone;

use super::fault::{Consequence, RosterFault};
use super::keys;
use crate::config::document::{Apart, At};
use crate::config::error::{Place, Problem, nearest, quoted};
use crate::config::values::NAME_LIMIT;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::ids::{Name, RoomName};
use crate::domain::people::roster::{Entity, Roster};
use crate::domain::people::team::Team;

const MOST_TEAMS: usize = 1000;
const SUGGESTED_FROM: usize = 1000;

pub(super) fn read(
    tables: Vec<(String, Apart<keys::Team>)>,
    roster: &Roster,
    faults: &mut Vec<RosterFault>,
) -> Vec<Team> {
    let mut teams = Vec::new();
    for (name, keys) in tables {
        let mut reader = Reader { roster, subject: format!("team {}", quoted(&name)), faults };
        let team = reader.team(name, keys, &teams);
        teams.extend(team);
    }
    teams
}

struct Reader<'a> {
    roster: &'a Roster,
    subject: String,
    faults: &'a mut Vec<RosterFault>,
}

impl Reader<'_> {
    fn team(&mut self, name: String, keys: Apart<keys::Team>, earlier: &[Team]) -> Option<Team> {
        let Apart { place, value: keys, problems } = keys;
        for problem in problems {
            self.faults.push(RosterFault::new(Some(&self.subject), problem, Consequence::TeamDoesWithout));
        }
        if let Some((cause, fix)) = objection(&name, &keys, earlier) {
            let problem = Problem::new(place, cause, fix);
            self.faults.push(RosterFault::new(Some(&self.subject), problem, Consequence::LeftOut));
            return None;
        }
        let room = keys.room.and_then(|room| self.room(room));
        if keys.standup.is_some() && room.is_none() {
            self.report(
                &place,
                "it has a stand-up, but no room".to_owned(),
                "add `room`, with the NAME of a [rooms.NAME] header.",
            );
        }
        Some(Team {
            name: name.into(),
            github: keys.github.and_then(|typed| self.on_github(typed)),
            members: self.people("members", keys.members),
            room,
            lead: keys.lead.and_then(|lead| self.person("lead", lead)),
            owns: keys.owns.unwrap_or_default(),
            horizon: keys.horizon.map(|period| period.0),
            on_call: self.people("on_call", keys.on_call),
            standup: keys.standup,
            calendar: Calendar::new(keys.timezone.unwrap_or(TimeZone::UTC), None)
                .with_holidays(self.roster.holidays.everybodys.clone()),
        })
    }

    fn on_github(&mut self, At { place, value: typed }: At<String>) -> Option<String> {
        let name = typed.trim().trim_start_matches('@').to_lowercase();
        let is_a_slug = |part: &str| {
            !part.is_empty()
                && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        };
        if name.split_once('/').is_some_and(|(organization, slug)| is_a_slug(organization) && is_a_slug(slug))
        {
            return Some(name);
        }
        let cause = format!("github is {}, but a team is an organisation and a slug", quoted(&typed));
        self.report(&place, cause, r#"write it as in a mention, such as "acme/platform"."#);
        None
    }

    fn room(&mut self, At { place, value: name }: At<RoomName>) -> Option<RoomName> {
        if self.roster.rooms.iter().any(|room| room.name == name) {
            return Some(name);
        }
        let known = self.roster.rooms.iter().map(|room| room.name.as_str());
        let fix = suggestion(name.as_str(), known, "use the NAME of a [rooms.NAME] header.");
        self.report(&place, format!("room is {}, but there is no such room", quoted(name.as_str())), &fix);
        None
    }

    fn people(&mut self, key: &str, typed: Option<Vec<At<Name>>>) -> Vec<Name> {
        typed.into_iter().flatten().filter_map(|name| self.person(key, name)).collect()
    }

    /// By their name or their login, in any case.
    fn person(&mut self, key: &str, At { place, value: typed }: At<Name>) -> Option<Name> {
        let people = || self.roster.entities.iter().filter(|entity| entity.person().is_some());
        let folded = typed.as_str().trim_start_matches('@').to_lowercase();
        let goes_by_it = |entity: &&Entity| {
            let is_their_login =
                entity.github.as_ref().is_some_and(|login| login.folded().as_str() == folded);
            is_their_login || entity.name.as_str().to_lowercase() == folded
        };
        if let Some(person) =
            people().find(|entity| entity.name == typed).or_else(|| people().find(goes_by_it))
        {
            return Some(person.name.clone());
        }
        let known = people().map(|entity| entity.name.as_str());
        let fix = suggestion(typed.as_str(), known, "use the name of a [[people]] entry.");
        self.report(
            &place,
            format!("{key} has {}, but there is no such person", quoted(typed.as_str())),
            &fix,
        );
        None
    }

    fn report(&mut self, place: &Place, cause: String, fix: &str) {
        let problem = Problem::new(place.clone(), cause, fix);
        self.faults.push(RosterFault::new(Some(&self.subject), problem, Consequence::TeamDoesWithout));
    }
}

/// Why there can be no such team, and the fix.
fn objection(name: &str, keys: &keys::Team, earlier: &[Team]) -> Option<(&'static str, &'static str)> {
    if name.is_empty() || name.chars().count() > NAME_LIMIT || name.contains(char::is_control) {
        return Some((
            "its name is empty, too long or not one line",
            "give it a short name, like [teams.platform].",
        ));
    }
    if earlier.iter().any(|team| team.name.as_str().to_lowercase() == name.to_lowercase()) {
        return Some(("another team has that name, in other letter case", "make them one, or rename it."));
    }
    if earlier.len() >= MOST_TEAMS {
        return Some(("a roster can have 1,000 teams", "leave out those that review nothing."));
    }
    if keys.github.is_none() && keys.members.is_none() {
        return Some((
            "it has no members",
            r#"add `github = "acme/platform"`, or `members = ["Ada Example"]`."#,
        ));
    }
    None
}

fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    match nearest(typed, known.take(SUGGESTED_FROM)) {
        Some(known) => format!("did you mean {}?", quoted(known)),
        None => otherwise.to_owned(),
    }
}
