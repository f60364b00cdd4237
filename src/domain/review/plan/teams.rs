//! Which teams' pull request it is.

use super::sides::acts_for;
use crate::domain::base::ids::TeamName;
use crate::domain::people::map::Map;
use crate::domain::people::team::Team;
use crate::domain::review::snapshot::{Requested, Snapshot};

/// Those that are or were requested, or own a changed path. With none of those, the author's.
pub fn of<'a>(map: &'a Map, pull: &Snapshot, requested: &[TeamName]) -> Vec<&'a Team> {
    let is_theirs = |team: &&Team| {
        let is_a_code_owner = pull.code_owners.iter().any(|owners| team.is_named_in(&owners.label));
        requested.contains(&team.name)
            || is_a_code_owner
            || team.owned(&pull.repo.name, &pull.paths).is_some()
    };
    let teams: Vec<_> = map.teams().iter().filter(is_theirs).collect();
    match acts_for(map, pull) {
        Some(author) if teams.is_empty() => {
            map.teams().iter().filter(|team| map.is_in(team, author)).collect()
        }
        _ => teams,
    }
}

/// Those whose review is requested or required now, and those that were `earlier`.
pub fn requested(map: &Map, pull: &Snapshot, earlier: &[TeamName]) -> Vec<TeamName> {
    let mut labels: Vec<_> = pull.rules.teams.iter().map(|rule| &rule.team.label).collect();
    for request in &pull.requests {
        if let Requested::Team(team) = &request.of {
            labels.push(&team.label);
        }
    }
    let is_requested =
        |team: &&Team| earlier.contains(&team.name) || labels.iter().any(|label| team.is_named_in(label));
    map.teams().iter().filter(is_requested).map(|team| team.name.clone()).collect()
}
