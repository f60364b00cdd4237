//! The roster file, and whether an ask would reach each of its entries.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::app::Watched;
use super::{Notes, some_of};
use crate::config::{self, Config};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Notify;
use crate::domain::base::words::{counted, shell_word};
use crate::domain::people::disclosure::Secret;
use crate::domain::people::map::{Learned, Map, eligible};
use crate::domain::people::roster::{Entity, Roster};
use crate::domain::people::routing::{Reachability, RouteQuery, direct_to, route};

/// `None` if the file as a whole cannot be read.
pub fn file(config: &Config, notes: &mut Notes) -> Option<Roster> {
    let (roster, faults) = config::roster::last_good::successor(config)
        .map_err(|error| notes.error(error, "correct those first."))
        .ok()?;
    let path = config.roster.display();
    if roster.entities.is_empty() {
        let fix = "add a [[people]] entry for each reviewer, with their github login, a chat id and a reach.";
        notes.fail(format!("{path} lists nobody, so every ask is refused."), fix);
    } else {
        let agents = roster.entities.iter().filter(|entity| entity.agent().is_some()).count();
        let people = match roster.entities.len() - agents {
            1 => "1 person".to_owned(),
            people => format!("{people} people"),
        };
        let (agents, rooms) = (counted(agents as u32, "agent"), counted(roster.rooms.len() as u32, "room"));
        notes.ok(format!("{path} lists {people}, {agents} and {rooms}."));
    }
    for fault in faults {
        notes.error(fault, "");
    }
    if let Some(name) = &config.operator_room
        && !roster.rooms.iter().any(|room| room.name == *name)
    {
        let detail =
            format!("operator_room is \"{name}\", but the roster has no such room, so no alert is sent.");
        notes.fail(detail, format!("add [rooms.{name}], or name another room."));
    }
    let policies = &config.policies;
    for name in policies.alert_rooms().filter(|name| !roster.rooms.iter().any(|room| room.name == **name)) {
        notes.fail(
            format!("alert_room is \"{name}\", but the roster has no such room."),
            format!("add [rooms.{name}], or name another room."),
        );
    }
    let map = Map::new(Arc::new(roster.clone()), Learned::default());
    if policies.base.alert_room.is_none()
        && config.operator_room.is_none()
        && direct_to(&map, &config.operators, &config.providers()).is_empty()
    {
        notes.warn("Nobody is told when a pull request is stuck.", "set `alert_room` under [policy] to a room of the roster, or list somebody who is in the roster in `operators`.");
    }
    Some(roster)
}

pub fn holidays(roster: &Roster, now: Timestamp, notes: &mut Notes) {
    let today = TimeZone::UTC.to_datetime(now).date();
    for file in &roster.holidays.files {
        let path = file.path.display();
        let passed_over = match file.observances {
            0 => String::new(),
            count => format!(" Not taken, as observances or regional days: {}.", counted(count, "event")),
        };
        match file.last_day {
            Some(last) if last >= today => {
                notes.ok(format!("{path} has days off until {}.{passed_over}", last.year()));
            }
            Some(last) => notes.warn(
                format!("The holidays in {path} have run out: the last was on {last}."),
                "export or download the calendar again. `standcall holidays` shows the days that are taken.",
            ),
            None if file.observances > 0 => notes.warn(
                format!("{path} gives no day off.{passed_over}"),
                "use a calendar of public holidays, or list the dates.",
            ),
            // Its fault has been reported.
            None => {}
        }
    }
}

/// Routes an ask to everybody who has a GitHub account, by the rules that the service uses.
pub fn routes(
    config: &Config,
    map: &Map,
    reachability: &Reachability,
    watched: &[Watched],
    notes: &mut Notes,
) {
    let mut reached = 0;
    for entity in map.entities().iter().filter(|entity| eligible(entity).is_ok()) {
        if entity.github.is_none() && entity.github_id.is_none() {
            continue;
        }
        // No account has the id 0, so a login that is not pinned yet is found by its name.
        let holder = Account {
            id: map.user_id(entity).unwrap_or(UserId(0)),
            login: entity.github.clone().unwrap_or_else(|| Login::from("")),
            bot: entity.agent().is_some(),
        };
        let name = &entity.name;
        let usual = RouteQuery::usual(&holder, &config.policies.base);
        match route(map, &usual, reachability) {
            Err(cause) => {
                notes.fail(format!("An ask for {name} would be refused: {}.", cause.problem()), cause.fix());
                continue;
            }
            Ok(route) => {
                reached += 1;
                if let Some(cause) = route.detour {
                    notes.warn(format!("{name} is mentioned in person: {}.", cause.problem()), UNLISTED);
                } else if entity.agent().is_some() || map.notify(entity, usual.policy) != Notify::Person {
                    allowlist(map, map.stand_of(entity).unwrap_or(entity), notes);
                }
            }
        }
        let private = watched.iter().filter(|known| known.repo.private).map(|known| &known.repo.name);
        let bare = |repo: &&_| {
            let route = route(map, &RouteQuery { secret: Some(Secret::Repo(repo)), ..usual }, reachability);
            route.is_ok_and(|route| route.legs.iter().all(|leg| leg.bare))
        };
        let unheard: Vec<_> = private.filter(bare).collect();
        if !unheard.is_empty() {
            notes.warn(
                format!(
                    "{name} would get asks with no name or title for {}: no place in reach may hear of them.",
                    some_of(&unheard)
                ),
                "add an internal room, or a direct message, to the reach.",
            );
        }
    }
    if reached > 0 {
        notes.ok(format!("An ask has a route to {}.", counted(reached, "GitHub account")));
    }
}

const UNLISTED: &str =
    "ask the owner to put Standcall on the Stand's allowlist, then set `allowlisted = true`.";

fn allowlist(map: &Map, stand: &Entity, notes: &mut Notes) {
    let name = &stand.name;
    let test = format!("run `standcall doctor --stand {}`", shell_word(name.as_str()));
    match map.allowlisted(stand) {
        _ if stand.agent().is_none() => {}
        None => notes.warn(
            format!("It is not known whether {name} allows Standcall, so its owner is mentioned too."),
            format!("ask the owner to put Standcall on its allowlist, then {test}."),
        ),
        Some(true) if map.seen_allowing(stand) == Some(false) => {
            let detail =
                format!("{name} bounced its last mention, though the roster says that it allows Standcall.");
            notes.fail(detail, Cause::OffAllowlist.fix());
        }
        Some(_) if map.is_silent(stand) => notes.warn(
            format!("{name} has let a due time pass in silence, so its owner is mentioned too."),
            format!("have its owner check that it is running and that its model works, then {test}."),
        ),
        Some(_) => {}
    }
}
