//! It has its approvals, and is to be merged.

use super::answer;
use super::fix::{is_clear_to_merge, red_checks};
use super::reviews::Reviews;
use super::undone::{Undone, approvers, continued, following};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::step::Telling;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::review::plan::facts::Facts;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    if !is_clear_to_merge(facts) || reviews.calls_for_a_ping() || answer::label(facts).is_some() {
        return None;
    }
    let pull = facts.pull;
    let turn = following(TurnKind::Merge, facts.gate.fresh_approvals());
    let caused_at = pull.reviews.last().map(|review| review.at);
    let has_pushed = |ask: &Ask| ask.basis.as_ref().is_some_and(|then| pull.changed_since(Some(&then.head)));
    let why = if reviews.unanswered.is_empty() { ready(facts, None) } else { answer::why(facts, reviews) };
    Some(Undone {
        telling: if has_just_heard_of_the_approval(facts) { Telling::AlreadyKnown } else { Telling::Ping },
        ..Undone::new(continued(facts, turn, caused_at, has_pushed), why)
    })
}

/// `author_is` says why it is not the author who is asked.
pub fn ready(facts: &Facts, author_is: Option<Silence>) -> Why {
    Why::ReadyToMerge { by: approvers(facts), author_is, red_checks: red_checks(facts.pull) }
}

/// The author's last ping said "approved, with comments to answer", and nothing else kept it from merging after that.
fn has_just_heard_of_the_approval(facts: &Facts) -> bool {
    let Some(owner) = facts.owner() else { return false };
    let Some(approval) = facts.gate.fresh_approvals().first().copied() else { return false };
    let mut told = facts.ledger.iter().filter(|record| {
        let kind = record.ask.turn.kind;
        record.ask.holder.id == owner.id
            && matches!(kind, TurnKind::Answer | TurnKind::Fix)
            && record.is_announced()
    });
    let Some(last) = told.next_back() else { return false };
    let said_so = matches!(&last.ask.item.why, Why::Feedback { approved_by, .. } if !approved_by.is_empty())
        && last.last_told_at().is_some_and(|told_at| told_at >= approval.at);
    let ended_at = |ask: &Ask| ask.ended.map_or(facts.now, |ended| ended.at);
    let was_fixed_later =
        told.any(|fix| fix.ask.turn.kind == TurnKind::Fix && ended_at(&fix.ask) > ended_at(&last.ask));
    let timing = facts.timing(Some(&owner), TurnKind::Merge);
    said_so
        && !was_fixed_later
        && last.ask.ended.is_none_or(|ended| facts.now < timing.horizon_from(ended.at))
}
