//! Whether each team has members whom Standcall can see, and a room that may hear of its work.

use super::Notes;
use super::app::{UNREACHED, Watched};
use crate::domain::base::account::Account;
use crate::domain::base::words::counted;
use crate::domain::people::disclosure::is_internal;
use crate::domain::people::map::Map;
use crate::domain::people::team::Team;
use crate::github::Error;

pub async fn check(map: &Map, watched: &[Watched], notes: &mut Notes) {
    for team in map.teams() {
        if let Some(on_github) = members_on_github(team, watched, notes).await {
            count_members(map, team, &on_github, notes);
        }
        if let Some(room) = map.room_of(team)
            && !is_internal(map, &room.id)
            && watched.iter().any(|watched| watched.repo.private)
        {
            notes.warn(
                format!(
                    "The team {} gets no card for a private repository, because its room {} is not internal.",
                    team.name, room.name
                ),
                "give it a room that only your own people and agents read.",
            );
        }
    }
}

/// `None` if they cannot be read, which has then been said.
async fn members_on_github(team: &Team, watched: &[Watched], notes: &mut Notes) -> Option<Vec<Account>> {
    let Some(github) = &team.github else { return Some(Vec::new()) };
    // Why nothing at all is watched has been said.
    if watched.is_empty() {
        return None;
    }
    let unseen = format!("The team {} gets no members from {github}", team.name);
    let organization = github.split('/').next().unwrap_or_default();
    let is_there =
        |watched: &&Watched| watched.repo.name.owner_and_name().0.eq_ignore_ascii_case(organization);
    let Some(Watched { client, .. }) = watched.iter().find(is_there) else {
        notes.fail(
            format!("{unseen}: Standcall watches no repository of {organization}."),
            "correct `github`, or install the App there and list it in github.allow.",
        );
        return None;
    };
    match client.team_members(github).await {
        Ok(members) => return Some(members),
        Err(Error::Gone) => notes.fail(
            format!("{unseen}: GitHub has no such team."),
            "copy its name from the end of the team's address on GitHub.",
        ),
        Err(Error::Forbidden(_)) => notes.fail(
            format!("{unseen}: the App may not see them."),
            "grant the App the permission members: read, or list them under `members`.",
        ),
        Err(error) => notes.error(format!("{unseen}: {error}"), UNREACHED),
    }
    None
}

fn count_members(map: &Map, team: &Team, on_github: &[Account], notes: &mut Notes) {
    let mut known: Vec<_> = team.members.iter().collect();
    let mut strangers = Vec::new();
    for account in on_github {
        match map.behind(account) {
            Ok(entity) if known.contains(&&entity.name) => {}
            Ok(entity) => known.push(&entity.name),
            Err(_) => strangers.push(&account.login),
        }
    }
    let name = &team.name;
    if !strangers.is_empty() {
        let detail = format!(
            "The team {name} has members who are not in the map, and are never picked: {}.",
            super::some_of(&strangers)
        );
        let fix = "add them on the People page.";
        if known.is_empty() { notes.fail(detail, fix) } else { notes.warn(detail, fix) }
    } else if known.is_empty() {
        notes.fail(
            format!("The team {name} has no members, so nobody can be picked for it."),
            "add some to its team on GitHub, or list them under `members`.",
        );
    } else {
        notes.ok(format!("The team {name} has {}.", counted(known.len() as u32, "member")));
    }
}
