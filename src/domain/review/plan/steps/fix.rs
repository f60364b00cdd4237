//! A required check is red, it conflicts, or GitHub will not merge it for another reason.

use super::reviews::Reviews;
use super::undone::{Undone, continued, is_pushed_since};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::cost::Checks;
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::text::Untrusted;
use crate::domain::review::conversation::is_bot;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::holds::{hold, is_held_by_choice};
use crate::domain::review::plan::memory::Condition;
use crate::domain::review::pushes::Push;
use crate::domain::review::snapshot::Snapshot;
use crate::domain::review::verdict::State;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    let why = breakage(facts).or_else(|| refusal(facts))?;
    let is_for_threads = matches!(why, Why::MergeRefused { refusal: MergeRefusal::OpenThreads, .. });
    if is_for_threads && (reviews.needs_an_answer() || reviews.awaits_a_resolution()) {
        return None;
    }
    Some(Undone::new(turn(facts, &why), why))
}

/// A failure after the author has acted is a new turn. A check that only flaps on one head is not.
fn turn(facts: &Facts, why: &Why) -> Turn {
    let is_thrown_out = matches!(why, Why::MergeRefused { refusal: MergeRefusal::ThrownOut, .. });
    if is_thrown_out && let Some(&thrown_out_at) = facts.pull.merging.ejections.last() {
        let turn = Turn { kind: TurnKind::Fix, after: Some(After::Event(thrown_out_at)) };
        return continued(facts, turn, Some(thrown_out_at), |ask| thrown_out_at > ask.opened_at);
    }
    // A bot that rebases every day would otherwise start afresh every day.
    let is_a_persons = |push: &&Push| push.by.as_ref().is_none_or(|by| !is_bot(by, facts.policy, facts.map));
    let push = facts.pull.pushes.iter().rfind(is_a_persons);
    let turn = Turn { kind: TurnKind::Fix, after: push.map(|push| After::Push(push.commit.clone())) };
    let has_tried = |ask: &Ask| match why {
        Why::ChecksFailing { .. } => is_pushed_since(facts, push, ask),
        // Anything else that lasts through a push is still the same failure.
        _ => ask.ended.zip(push).is_some_and(|(ended, push)| push.at > ended.at),
    };
    continued(facts, turn, facts.pull.reviews.last().map(|review| review.at), has_tried)
}

/// What is the author's to fix during the review as well.
pub fn breakage(facts: &Facts) -> Option<Why> {
    let pull = facts.pull;
    let is_held = is_held_by_choice(facts);
    match facts.gate.state {
        State::Waiting => {}
        State::Ready if !is_held => {}
        _ => return None,
    }
    if pull.cost.conflicts {
        return Some(Why::Conflicts);
    }
    let keeps_reviewers_waiting = facts.gate.state == State::Waiting
        && facts.policy.wait_for_checks
        && pull.cost.checks == Checks::Failing;
    let is_red = !pull.merging.failed_checks.is_empty() || keeps_reviewers_waiting;
    (is_red && !is_held).then(|| Why::ChecksFailing { checks: pull.merging.failed_checks.clone() })
}

/// Why a pull request that has its approvals, and is meant to be merged, cannot be.
pub fn refusal(facts: &Facts) -> Option<Why> {
    if facts.gate.state != State::Ready || is_held_by_choice(facts) {
        return None;
    }
    if let Some(why) = breakage(facts) {
        return Some(why);
    }
    let merging = &facts.pull.merging;
    let has_stalled = facts.horizon_of(Condition::WithGithub).is_some_and(|due| facts.has_passed(due));
    let refusal = merging.refusal.or(has_stalled.then_some(MergeRefusal::Stalled))?;
    Some(Why::MergeRefused { refusal, unreported: merging.unreported.clone() })
}

/// Its checks are running, or GitHub will merge it by itself.
pub fn is_with_github(pull: &Snapshot) -> bool {
    let merging = &pull.merging;
    let has_an_obstacle =
        pull.cost.conflicts || !merging.failed_checks.is_empty() || merging.refusal.is_some();
    !has_an_obstacle && (merging.pending || merging.automatic)
}

/// Whether nothing but a press of the button is missing, as far as GitHub goes.
pub fn is_clear_to_merge(facts: &Facts) -> bool {
    let is_waiting = hold(facts).is_some() || is_with_github(facts.pull);
    facts.gate.state == State::Ready && !is_waiting && refusal(facts).is_none()
}

/// The required ones first.
pub fn red_checks(pull: &Snapshot) -> Vec<Untrusted> {
    pull.merging.failed_checks.iter().chain(&pull.merging.failed_optional).cloned().collect()
}
