//! The author has remarks to answer, or a label says that it waits for them.

use jiff::Timestamp;

use super::fix::{is_clear_to_merge, red_checks};
use super::reviews::Reviews;
use super::undone::{Undone, approvers, continued, is_pushed_since, logins};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::step::Telling;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::labels;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::is_later;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::verdict::State;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    let label = label(facts);
    let remarks = reviews.unanswered.iter().map(|unanswered| &unanswered.remarks.latest);
    let Some(latest) = remarks.max_by_key(|remark| remark.at) else { return Some(for_label(facts, label?)) };

    let is_quiet = label.is_none() && !reviews.calls_for_a_ping();
    if is_quiet && is_clear_to_merge(facts) {
        // The merge step speaks of these comments itself.
        return None;
    }
    // With no ask to continue, each further remark would start the time of a bot or an outsider afresh.
    let is_asked =
        facts.owner().is_some_and(|owner| !facts.is_a_lone_bot(&owner) && !facts.is_outsider(&owner));
    let firsts = reviews.unanswered.iter().map(|unanswered| &unanswered.remarks.first);
    let cause = if is_asked { latest } else { firsts.min_by_key(|remark| remark.at)? };
    Some(Undone {
        turn: turn(facts, Some(After::Remark(cause.id.clone())), Some(latest.at)),
        why: why(facts, reviews),
        telling: if is_quiet { Telling::Quietly } else { Telling::Ping },
        optional: label.is_none() && !reviews.needs_an_answer(),
    })
}

/// The one of `author_labels` that it has.
pub fn label<'a>(facts: &Facts<'a>) -> Option<&'a String> {
    if !facts.gate.state.has_holders() {
        return None;
    }
    labels::first_match(&facts.policy.author_labels, &facts.pull.labels)
}

fn for_label(facts: &Facts, label: &str) -> Undone {
    let pull = facts.pull;
    let labelled_at = pull.labelled.get(label).map(|deed| deed.at);
    let why = Why::Labelled { label: Untrusted::new(label), red_checks: red_checks(pull) };
    Undone::new(turn(facts, labelled_at.map(After::Event), labelled_at), why)
}

fn turn(facts: &Facts, after: Option<After>, caused_at: Option<Timestamp>) -> Turn {
    let spoke_at = facts.talk.author_spoke_at;
    let has_acted = |ask: &Ask| {
        // A reply to one reviewer makes no news of another's older remark.
        let has_replied = ask.basis.as_ref().is_some_and(|then| is_later(spoke_at, then.author_replied_at));
        let is_caused_since = !is_later(spoke_at, caused_at);
        (has_replied && is_caused_since) || is_pushed_since(facts, facts.talk.code_changed.as_ref(), ask)
    };
    continued(facts, Turn { kind: TurnKind::Answer, after }, caused_at, has_acted)
}

pub fn why(facts: &Facts, reviews: &Reviews) -> Why {
    if reviews.has_an_unanswered_block() {
        let blocks = reviews.unanswered.iter().filter(|unanswered| unanswered.blocks);
        return Why::ChangesRequested { by: logins(blocks.map(|unanswered| unanswered.by)) };
    }
    Why::Feedback {
        by: logins(reviews.unanswered.iter().map(|unanswered| unanswered.by)),
        comments: reviews.unanswered.iter().map(|unanswered| unanswered.remarks.count).sum(),
        approved_by: if facts.gate.state == State::Ready { approvers(facts) } else { Vec::new() },
    }
}
