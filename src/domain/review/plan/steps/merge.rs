//! It has its approvals, and is to be merged or made fit for that.

use super::reviews::Reviews;
use super::undone::{Undone, continued, continued_through_pushes, following, logins};
use crate::domain::asks::ask::Basis;
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::memory::Condition;
use crate::domain::review::snapshot::Snapshot;
use crate::domain::review::verdict::State;

pub fn fix_step(facts: &Facts, _: &Reviews) -> Option<Undone> {
    let why = refusal(facts)?;
    let turn = following(TurnKind::Fix, facts.gate.fresh_approvals());
    Some(Undone { turn: continued_through_pushes(facts, turn), why })
}

pub fn merge_step(facts: &Facts, _: &Reviews) -> Option<Undone> {
    let pull = facts.pull;
    if facts.gate.state != State::Ready || refusal(facts).is_some() || is_with_github(pull) {
        return None;
    }
    let approvals = facts.gate.fresh_approvals();
    let turn = following(TurnKind::Merge, approvals.iter().copied());
    let caused_at = pull.reviews.last().map(|review| review.at);
    let has_pushed = |then: &Basis| pull.changed_since(Some(&then.head));
    Some(Undone {
        turn: continued(facts, turn, caused_at, has_pushed),
        why: Why::ReadyToMerge { by: logins(approvals), author_is: None },
    })
}

/// Why a pull request that is ready cannot merge.
pub fn refusal(facts: &Facts) -> Option<Why> {
    if facts.gate.state != State::Ready {
        return None;
    }
    if let Some(why) = obstacle(facts.pull) {
        return Some(why);
    }
    if !facts.has_passed(facts.horizon_of(Condition::WithGithub)?) {
        return None;
    }
    let refusal = if facts.pull.stack_base.is_some() { MergeRefusal::Stacked } else { MergeRefusal::Stalled };
    Some(Why::MergeRefused { refusal })
}

/// Why GitHub would not merge it, its approvals aside.
fn obstacle(pull: &Snapshot) -> Option<Why> {
    if pull.cost.conflicts {
        return Some(Why::Conflicts);
    }
    if !pull.merging.failed_checks.is_empty() {
        return Some(Why::ChecksFailing { checks: pull.merging.failed_checks.clone() });
    }
    pull.merging.refusal.map(|refusal| Why::MergeRefused { refusal })
}

/// Its checks are running, GitHub will merge it by itself, or it goes with what is below it in a stack.
pub fn is_with_github(pull: &Snapshot) -> bool {
    obstacle(pull).is_none() && (pull.merging.pending || pull.merging.automatic || pull.stack_base.is_some())
}
