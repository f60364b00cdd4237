//! Which part of a team's stand-up a pull request belongs in.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use super::verdict::{State, Verdict};
use crate::domain::asks::summary::Part;
use crate::domain::base::ids::{Login, TeamName};
use crate::domain::base::time::Later;

const OLD_DRAFT: Duration = Duration::from_hours(7 * 24);

/// For a pull request that is the team's, or that a member wrote. `members` are in lower case, and `since` is
/// when it entered its state.
pub fn part_of(
    verdict: &Verdict,
    since: Timestamp,
    team: &TeamName,
    members: &BTreeSet<Login>,
    now: Timestamp,
) -> Option<Part> {
    let is_with_a_member = verdict.holders.iter().any(|holder| members.contains(&holder.login.folded()));
    let is_with_nobody = verdict.holders.is_empty() && verdict.parked.is_none();
    match verdict.state {
        State::Closed if verdict.merged => Some(Part::Merged),
        State::Draft if since.later(OLD_DRAFT) <= now => Some(Part::OldDraft),
        State::Closed | State::Draft | State::Ignored => None,
        _ if is_with_a_member => Some(Part::OnTheTeam),
        _ if is_with_nobody && verdict.teams.contains(team) => Some(Part::OnTheTeam),
        _ => Some(Part::OnOthers),
    }
}
