//! Turns `roster.toml` into a [`Roster`]. A fault costs only the entries that it concerns.

mod checks;
pub(super) mod comments;
pub mod edit;
pub mod edit_teams;
mod export;
mod fault;
pub mod form;
mod ical;
mod keys;
pub mod last_good;
mod teams;
#[cfg(test)]
mod tests;
mod time_off;

use std::path::Path;

use jiff::tz::TimeZone;

pub use self::export::entry_text;
use self::fault::Consequence;
pub use self::fault::RosterFault;
use self::time_off::HolidayReader;
#[cfg(test)]
pub(super) use self::time_off::{Booked, Holiday};
use super::document::{Apart, At, Document, Table};
use super::error::{ConfigError, Place, Problem, quoted};
use super::values::NAME_LIMIT;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::ids::{Name, UserId};
use crate::domain::people::roster::{Agent, Disabled, Entity, Kind, Person, Room, Roster};

pub const SIZE_LIMIT: u64 = 16 << 20;

#[cfg(test)]
pub fn load(path: &Path) -> Result<(Roster, Vec<RosterFault>), ConfigError> {
    parse(path, text_of(path)?)
}

pub fn text_of(path: &Path) -> Result<String, ConfigError> {
    super::read_text(path, SIZE_LIMIT).map_err(|error| {
        error.fix_if_missing(
            "create it, with a [[people]] entry for each reviewer (an empty file will do for a start), \
             or set `roster` in standcall.toml to where it is.",
        )
    })
}

/// As if the file at `path` held this text. An error means that it cannot be used at all. Faults come in
/// the order of the file.
fn parse(path: &Path, text: String) -> Result<(Roster, Vec<RosterFault>), ConfigError> {
    let homes = vec![
        ("in a [[people]] entry", keys::Person::keys()),
        ("in an [[agents]] entry", keys::Agent::keys()),
        ("in a [[people]] or [[agents]] entry", keys::Entity::keys()),
        ("under a [rooms.NAME] header", keys::Room::keys()),
        ("under a [teams.NAME] header", keys::Team::keys()),
    ];
    let document = Document::new(path, text, homes);
    let file = document.read::<keys::File, keys::File>()?;
    let problems = document.problems();
    if problems.iter().any(loses_a_list) {
        return Err(ConfigError { problems, missing: false });
    }
    let left_out = |problem| RosterFault::new(None, problem, Consequence::LeftOut);
    let mut faults: Vec<_> = problems.into_iter().map(left_out).collect();

    let mut holidays = HolidayReader::new(file.holidays);
    let rooms = file.rooms.map_or_else(Vec::new, |rooms| rooms.0);
    let declared = rooms.iter().map(|(name, _)| name.clone()).collect();
    let rooms =
        rooms.into_iter().filter_map(|(name, keys)| room(name, keys, &holidays, &mut faults)).collect();
    let rooms = checks::distinct_rooms(rooms, &mut faults);

    let mut entries = Vec::new();
    entries.extend(
        file.people
            .into_iter()
            .flatten()
            .filter_map(|keys| entry(keys, |keys| person(keys, &mut holidays), &mut faults)),
    );
    let holidays = holidays.finish(&mut faults);
    entries.extend(file.agents.into_iter().flatten().filter_map(|keys| entry(keys, agent, &mut faults)));
    checks::disable_repeats(&mut entries, &mut faults);
    checks::resolve_reach(&mut entries, &rooms, &declared, &mut faults);
    checks::check_stands(&entries, &mut faults);

    let entities = entries.into_iter().map(|entry| entry.entity).collect();
    let mut roster = Roster { rooms, entities, teams: Vec::new(), holidays };
    roster.teams = teams::read(file.teams.map_or_else(Vec::new, |teams| teams.0), &roster, &mut faults);
    faults.sort_by_key(|fault| fault.place.line);
    Ok((roster, faults))
}

#[cfg(test)]
pub(super) fn schema() -> serde_json::Value {
    <keys::File as super::schema::Described>::schema()
}

/// An entity, and what the checks between entries need to know about its lines.
struct Entry {
    entity: Entity,
    place: Place,
    /// What no other entry may have: the key, and its value as it is compared.
    claims: Vec<At<(&'static str, String)>>,
    reach: Vec<At<String>>,
    /// A person's `stand`, or an agent's `owner`.
    link: Option<At<Name>>,
}

impl Entry {
    fn fault(&self, place: &Place, cause: String, consequence: Consequence, fix: String) -> RosterFault {
        RosterFault::new(
            Some(self.entity.name.as_str()),
            Problem::new(place.clone(), cause, fix),
            consequence,
        )
    }
}

fn room(
    name: String,
    keys: Apart<keys::Room>,
    holidays: &HolidayReader,
    faults: &mut Vec<RosterFault>,
) -> Option<At<Room>> {
    let Apart { place, value: keys, mut problems } = keys;
    let mut report = |cause, fix| problems.push(Problem::new(place.clone(), cause, fix));
    if name.is_empty() || name.chars().count() > NAME_LIMIT || name.contains(char::is_control) {
        report("its name is empty, too long or not one line", "give it a short name, like [rooms.reviews].");
    }
    let ids = [keys.matrix.map(|id| id.0), keys.discord.map(|id| id.0), keys.slack.map(|id| id.0)];
    let mut ids = ids.into_iter().flatten();
    let id = ids.next();
    if let Some((one, other)) = id.as_ref().zip(ids.next()) {
        let cause = format!("it has both a {} and a {} id", one.provider, other.provider);
        problems.push(Problem::new(place.clone(), cause, "make it two rooms, with one id each."));
    }
    if id.is_none() && !problems.iter().any(is_about_an_id) {
        let fix = r#"add `matrix = "!abc:example.org"`, or `discord` or `slack` with a channel id."#;
        problems.push(Problem::new(place.clone(), "it has no id", fix));
    }
    if !problems.is_empty() {
        let subject = format!("room {}", quoted(&name));
        faults.extend(
            problems
                .into_iter()
                .map(|problem| RosterFault::new(Some(&subject), problem, Consequence::LeftOut)),
        );
        return None;
    }
    let room = Room {
        name: name.into(),
        id: id?,
        audience: keys.audience?,
        purpose: keys.purpose,
        repos: keys.repos,
        digest: keys.digest.map(|daily| {
            (
                daily,
                Calendar::new(keys.timezone.unwrap_or(TimeZone::UTC), None)
                    .with_holidays(holidays.everybodys.clone()),
            )
        }),
    };
    Some(At { place, value: room })
}

fn entry<K>(
    keys: Apart<(keys::Entity, K)>,
    kind: impl FnOnce(K) -> (Kind, Option<At<Name>>),
    faults: &mut Vec<RosterFault>,
) -> Option<Entry> {
    let Apart { place, value: (keys, own_keys), problems } = keys;
    let Some(name) = keys.name else {
        faults.extend(
            problems.into_iter().map(|problem| RosterFault::new(None, problem, Consequence::LeftOut)),
        );
        return None;
    };
    let disabled = if problems.iter().any(is_about_an_id) {
        Some(Disabled::InvalidId)
    } else {
        (!problems.is_empty()).then_some(Disabled::Faulty)
    };
    let subject = Some(name.value.as_str());
    faults.extend(
        problems.into_iter().map(|problem| RosterFault::new(subject, problem, Consequence::Disabled)),
    );

    let claim = |key, place: &Place, value| At { place: place.clone(), value: (key, value) };
    let claims = [
        Some(claim("name", &name.place, name.value.to_string())),
        keys.github.as_ref().map(|login| claim("github", &login.place, login.value.folded().to_string())),
        keys.github_id.as_ref().map(|id| claim("github_id", &id.place, id.value.0.to_string())),
        keys.matrix.as_ref().map(|id| claim("matrix", &id.place, id.value.0.id.clone())),
        keys.discord.as_ref().map(|id| claim("discord", &id.place, id.value.0.id.clone())),
        keys.slack.as_ref().map(|id| claim("slack", &id.place, id.value.0.id.clone())),
    ];
    let (kind, link) = kind(own_keys);
    let entity = Entity {
        name: name.value,
        kind,
        github: keys.github.map(|login| login.value),
        github_id: keys.github_id.map(|id| UserId(id.value.0)),
        chat_ids: keys
            .matrix
            .map(|id| id.value.0)
            .into_iter()
            .chain(keys.discord.map(|id| id.value.0))
            .chain(keys.slack.map(|id| id.value.0))
            .collect(),
        reach: Vec::new(),
        exclusive: keys.exclusive.unwrap_or(false),
        active: keys.active.unwrap_or(true),
        relay: keys.relay.unwrap_or(true),
        disabled,
    };
    let claims = claims.into_iter().flatten().collect();
    Some(Entry { entity, place, claims, reach: keys.reach.unwrap_or_default(), link })
}

fn person(keys: keys::Person, holidays: &mut HolidayReader) -> (Kind, Option<At<Name>>) {
    let person = Person {
        role: keys.role.unwrap_or_default(),
        notify: keys.notify,
        stand: keys.stand.as_ref().map(|name| name.value.clone()),
        owns: keys.owns.unwrap_or_default(),
        timezone: keys.timezone.clone(),
        calendar: Calendar::new(keys.timezone.unwrap_or(TimeZone::UTC), keys.hours)
            .with_holidays(holidays.with(keys.holidays))
            .with_leave(keys.away.into_iter().flatten().filter_map(|booked| booked.0)),
        digest: keys.digest,
        away_until: keys.away_until,
        max_open_asks: keys.max_open_asks.map(|count| count.0),
    };
    (Kind::Person(person), keys.stand)
}

fn agent(keys: keys::Agent) -> (Kind, Option<At<Name>>) {
    let owner = keys.owner.as_ref().map(|name| name.value.clone());
    (
        Kind::Agent(Agent {
            owner,
            allowlisted: keys.allowlisted,
            accepts: keys.accepts.unwrap_or_default(),
            personality: keys.personality,
            works_for_assignee: keys.works_for_assignee.unwrap_or(false),
        }),
        keys.owner,
    )
}

fn is_about_an_id(problem: &Problem) -> bool {
    matches!(problem.key, Some("github" | "github_id" | "matrix" | "discord" | "slack"))
}

/// A misspelt header hides every entry under it, and their asks would end as if they had all left.
fn loses_a_list(problem: &Problem) -> bool {
    problem.is_stray_header || matches!(problem.key, Some("people" | "agents" | "rooms"))
}
