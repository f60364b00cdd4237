//! From a snapshot and the ledger to a verdict and the next ledger.
//!
//! The parts run in this order: horizons and passes, the reviewers' turns, picks, the author's steps and
//! who holds them, the asks that all these come to, when each may ping, and what is flagged.

mod asks;
mod candidates;
mod flags;
mod handover;
mod horizon;
mod ladder;
mod memory;
mod picks;
mod report;
mod schedule;
mod situation;
mod steps;
#[cfg(test)]
mod tests;
mod time;
mod turns;

use std::collections::BTreeSet;

use jiff::Timestamp;

pub use self::candidates::{Work, acts_for, candidates};
use self::ladder::Ladder;
pub use self::memory::Memory;
pub use self::situation::Situation;
use super::gate::Gate;
use super::snapshot::Snapshot;
use super::verdict::{State, Verdict};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::TurnKind;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::Record;
use crate::domain::base::ids::{CommitId, Login, PingId};
use crate::domain::base::policy::{Policy, Solicit};
use crate::domain::base::time::Later;

pub struct Plan {
    pub verdict: Verdict,
    pub memory: Memory,
    pub ledger: Vec<Record>,
    /// Pings that tell nobody anything new, and are taken as told.
    pub adopted: Vec<PingId>,
    pub alerts: Vec<Alert>,
    /// Picks whose review should be requested on GitHub.
    pub requests: Vec<Login>,
    /// When time alone could change the plan.
    pub wake_at: Option<Timestamp>,
    /// It needs somebody whom it could not find.
    pub is_vacant: bool,
    /// It looked for somebody among the candidates.
    pub wants_candidates: bool,
}

pub fn plan(at: &Situation, mut memory: Memory, mut ledger: Vec<Record>) -> Plan {
    let gate = Gate::of(at.pull, at.policy);
    memory.observe(at, &gate);
    let idle = memory.backlog && at.pull.updated_at.later(at.policy.ignore_idle_after) <= at.now;
    // Whether a horizon runs depends on the turns, and the turns on what has expired.
    let was_blocked = turns::of_reviewers(at, &memory, &gate, &ledger).waits_for_a_block();
    memory.hold_reviews(was_blocked, at.now);

    let questioned = horizon::expire(at, &memory, &gate, &mut ledger);
    let mut turns = turns::of_reviewers(at, &memory, &gate, &ledger);
    memory.hold_reviews(turns.waits_for_a_block(), at.now);
    let solicits = gate.state.has_holders() && at.policy.solicit != Solicit::Off && !idle;
    let picks_more = solicits && !turns.waits_for_a_block() && memory.parked_until(at).is_none();
    let mut searched = picks::fill(at, &gate, &ledger, &mut turns, solicits, picks_more);

    let gone = handover::gone(at, &gate, &ledger, &turns);
    let steps = steps::undone(at, &memory, &gate, &ledger, &turns, &gone);
    memory.time_steps(at, &gate, &turns, &steps);
    let news = handover::news(at, &gate, &ledger, &turns, &steps, &gone);
    let ladder = Ladder { at, memory: &memory, gate: &gate, ledger: &ledger, solicits };
    searched |= ladder.assign(&steps, &mut turns);
    turns.held.extend(news);

    let adopted = asks::reconcile(at, &gate, &turns, idle, &mut memory, &mut ledger);
    let ladder = Ladder { at, memory: &memory, gate: &gate, ledger: &ledger, solicits };
    let successor = |record: &Record| match record.ask.turn.kind {
        TurnKind::Review if solicits => picks::successor(at, &gate, &ledger, &turns, record),
        TurnKind::Review => None,
        _ => ladder.successor(&steps, &turns, &record.ask),
    };
    let next: Vec<_> = questioned.iter().map(|&position| (position, successor(&ledger[position]))).collect();
    next.into_iter().for_each(|(position, next)| ledger[position].ask.item.next = next);
    let waits = schedule::pings(at, &memory, &gate, &mut ledger);

    let verdict = report::verdict(at, &memory, &gate, &turns, &ledger, &waits, idle);
    let alerts = flags::alerts(at, &mut memory, &verdict, &turns, idle);
    memory.next_due = schedule::next_due(at, &memory, &turns);
    Plan {
        requests: schedule::requests(at, &ledger),
        wake_at: schedule::wake_at(at, &memory, &gate, &turns, &ledger),
        is_vacant: (gate.state == State::Waiting && verdict.vacancies > 0) || !turns.orphans.is_empty(),
        wants_candidates: searched || (solicits && !questioned.is_empty()),
        verdict,
        alerts,
        adopted,
        memory,
        ledger,
    }
}

/// The commits whose diffs a plan would compare, the head among them. Empty if there are none.
pub fn commits_to_compare(pull: &Snapshot, policy: &Policy, ledger: &[Record]) -> BTreeSet<CommitId> {
    let gate = Gate::of(pull, policy);
    if matches!(gate.state, State::Closed | State::Ignored) {
        return BTreeSet::new();
    }
    let reviews = gate.reviewers.iter().flat_map(|reviewer| [reviewer.latest, reviewer.decisive]).flatten();
    let reviewed = reviews.filter(|review| review.can_write).filter_map(|review| review.commit.as_ref());
    let could_be_news = |record: &&Record| {
        let ask = &record.ask;
        let requested_at = gate.reviewer(ask.holder.id).and_then(|reviewer| reviewer.requested_at);
        ask.ended.is_none_or(|ended| ended.how != End::Answered)
            && match ask.turn.kind {
                TurnKind::Review => {
                    ask.basis.for_reply || record.was_handed_back() || requested_at > ask.basis.requested_at
                }
                kind => matches!(kind, TurnKind::Answer | TurnKind::Merge),
            }
    };
    let pinged = ledger.iter().filter(could_be_news).map(|record| &record.ask.basis.head);
    let mut commits: BTreeSet<_> =
        reviewed.chain(pinged).filter(|commit| **commit != pull.head).cloned().collect();
    if !commits.is_empty() {
        commits.insert(pull.head.clone());
    }
    commits
}
