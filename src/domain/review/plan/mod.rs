//! From a snapshot and the ledger to a verdict and the next ledger.
//!
//! `steps/` says what has to be done and who could do it, and `pauses.rs` what it waits for. The lifecycle in
//! `asks/follow.rs` does the rest.

mod ability;
mod alerts;
mod candidates;
mod clocks;
mod drafts;
mod facts;
mod findings;
mod holds;
mod leads;
mod memory;
mod observe;
mod out_of_chat;
mod pauses;
mod report;
mod sides;
mod steps;
mod talk;
mod teams;
mod telling;
#[cfg(test)]
pub mod tests;
mod wake;

use std::collections::BTreeSet;

use jiff::Timestamp;

pub use self::candidates::{Work, Writer, candidates};
use self::facts::Facts;
pub use self::facts::Situation;
pub use self::memory::Memory;
pub use self::sides::{acts_for, is_one_side};
use super::gate::Gate;
use super::snapshot::Snapshot;
use super::verdict::{State, Verdict};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::ids::{CommitId, Login};
use crate::domain::base::policy::Policy;

pub struct Plan {
    pub verdict: Verdict,
    pub memory: Memory,
    pub ledger: Vec<Record>,
    pub alerts: Vec<Alert>,
    /// Picks whose review should be requested on GitHub.
    pub requests: Vec<Login>,
    /// When time alone could change the plan.
    pub wake_at: Option<Timestamp>,
    /// It needs somebody whom it could not find.
    pub is_vacant: bool,
    pub wants_candidates: Option<Search>,
}

/// What a plan looked among the candidates for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    /// Somebody to ask now.
    ToPick,
    /// Only somebody to name in a question, as who would be next.
    ToName,
}

pub fn plan(situation: &Situation, memory: Memory, ledger: Vec<Record>) -> Plan {
    let talk = talk::talk(situation, &ledger);
    let renewals = talk::renewals(situation, &talk, &ledger);
    let gate = Gate::with_renewals(situation.pull, situation.policy, &renewals);
    let mut facts = Facts::new(situation, &gate, &talk, memory, ledger);
    observe::observe(&mut facts);

    // What is due depends on the pauses, and they on who has let go.
    pauses::update(&mut facts);
    telling::fall_due(&mut facts);
    pauses::update(&mut facts);

    let mut steps = steps::all(&mut facts);
    steps.all.extend(leads::news(&facts, &steps));
    telling::follow(&mut facts, &steps);
    let waits = telling::schedule(&mut facts, &steps);

    observe::observe_writers(&mut facts);

    let verdict = report::verdict(&facts, &steps, &waits);
    let alerts = alerts::raise(&mut facts, &verdict, &steps.reviews);
    facts.memory.out_of_chat = out_of_chat::author(&facts, &steps);
    facts.memory.next_due = wake::next_due(&facts, &steps);
    let lacks_reviewers = gate.state == State::Waiting && verdict.vacancies > 0;
    Plan {
        requests: wake::requests(&facts),
        wake_at: wake::wake_at(&facts, &steps),
        is_vacant: lacks_reviewers || steps.orphans().next().is_some(),
        wants_candidates: search(&facts, &steps),
        verdict,
        alerts,
        memory: facts.memory,
        ledger: facts.ledger,
    }
}

fn search(facts: &Facts, steps: &steps::Steps) -> Option<Search> {
    if steps.has_searched {
        return Some(Search::ToPick);
    }
    (facts.has_an_open_question() && facts.solicits()).then_some(Search::ToName)
}

/// The commits whose diffs a plan would compare, the head among them. Empty if there are none.
pub fn commits_to_compare(pull: &Snapshot, policy: &Policy, ledger: &[Record]) -> BTreeSet<CommitId> {
    let gate = Gate::of(pull, policy);
    let mut commits = BTreeSet::new();
    if matches!(gate.state, State::Closed | State::Ignored) {
        return commits;
    }
    for reviewer in &gate.reviewers {
        for review in reviewer.latest.iter().chain(&reviewer.decisive) {
            if review.can_write {
                commits.extend(review.commit.clone());
            }
        }
    }
    for record in ledger {
        if let Some(basis) = &record.ask.basis
            && a_push_would_matter(&gate, record)
        {
            commits.insert(basis.head.clone());
        }
    }
    commits.remove(&pull.head);
    if !commits.is_empty() {
        commits.insert(pull.head.clone());
    }
    commits
}

/// Whether a change to the code would be news to an ask's holder, or would end their turn.
fn a_push_would_matter(gate: &Gate, record: &Record) -> bool {
    let ask = &record.ask;
    let Some(basis) = &ask.basis else { return false };
    if ask.ended_as(End::Answered) {
        return false;
    }
    match ask.turn.kind {
        TurnKind::Review => {
            let is_requested_anew = basis.predates_request(gate.requested_at(ask.holder.id));
            basis.for_reply || record.was_handed_back() || ask.ended_as(End::Fine) || is_requested_anew
        }
        TurnKind::Answer | TurnKind::Merge => true,
        _ => false,
    }
}
