//! How long each step has lasted, whoever held it.

use jiff::Timestamp;

use super::facts::Facts;
use super::memory::Clock;
use crate::domain::asks::turn::{Turn, TurnKind};
use crate::domain::base::account::Account;

/// A step that has lasted so many horizons is overdue, whoever has kept it.
const MOST_HORIZONS: u32 = 3;

/// Starts a clock for each step that has begun, and stops those of the steps that are over.
pub fn run(facts: &mut Facts, under_way: Vec<Turn>) {
    let now = facts.now;
    let began = if facts.is_first_sight { facts.pull.updated_at.min(now) } else { now };
    let mut clocks = Vec::new();
    for clock in &facts.memory.clocks {
        let left_at = clock.left_at.unwrap_or(now);
        let is_forgotten = facts.timing(None, clock.turn.kind).horizon_from(left_at) <= now;
        if !is_forgotten {
            clocks.push(Clock { left_at: Some(left_at), ..clock.clone() });
        }
    }
    for turn in under_way {
        let since = clocks.iter().find(|clock| clock.turn == turn).map_or(began, |clock| clock.since);
        clocks.retain(|clock| clock.turn.kind != turn.kind);
        clocks.push(Clock { turn, since, left_at: None });
    }
    facts.memory.clocks = clocks;
}

/// When a step will have lasted too long, by the calendar of whoever holds it now.
pub fn overdue_at(facts: &Facts, clock: &Clock, holder: Option<&Account>) -> Timestamp {
    let kind = clock.turn.kind;
    let timing = facts.timing(holder, kind).through_leave();
    let is_authors = !matches!(kind, TurnKind::Review | TurnKind::Merge);
    let is_outsiders = is_authors && facts.owner().is_some_and(|owner| facts.is_outsider(&owner));
    let span = if is_outsiders { facts.policy.outsider_horizon.into() } else { timing.span };
    timing.after(clock.since, span.times(MOST_HORIZONS))
}
