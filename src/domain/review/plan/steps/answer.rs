//! The author has reviews to answer.

use super::reviews::{Reviews, Unanswered};
use super::undone::{Undone, continued, following, logins};
use crate::domain::asks::ask::Basis;
use crate::domain::asks::cost::Checks;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::time::is_later;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::verdict::State;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    let pull = facts.pull;
    let latest = reviews.unanswered.iter().max_by_key(|unanswered| unanswered.since());
    let Undone { turn, why } = match latest {
        Some(latest) => for_reviews(reviews, latest),
        None => for_checks(facts)?,
    };
    let caused_at = latest.map(Unanswered::since);
    let has_acted = |then: &Basis| {
        // A reply to one reviewer makes no news of another's older review.
        let has_replied = is_later(pull.author_replied_at, then.author_replied_at);
        let is_caused_since = !is_later(pull.author_replied_at, caused_at);
        (has_replied && is_caused_since) || pull.changed_since(Some(&then.head))
    };
    Some(Undone { turn: continued(facts, turn, caused_at, has_acted), why })
}

fn for_reviews(reviews: &Reviews, latest: &Unanswered) -> Undone {
    let after = match &latest.handed_back {
        Some((ask, _)) => After::Ask(ask.clone()),
        None => After::Review(latest.review.id.clone()),
    };
    let is_blocked = reviews.has_an_unanswered_block();
    let weightiest = reviews.unanswered.iter().filter(|unanswered| unanswered.blocks == is_blocked);
    let by = logins(weightiest.map(|unanswered| unanswered.review));
    let why = if is_blocked { Why::ChangesRequested { by } } else { Why::Feedback { by } };
    Undone { turn: Turn { kind: TurnKind::Answer, after: Some(after) }, why }
}

fn for_checks(facts: &Facts) -> Option<Undone> {
    let is_red = facts.pull.cost.checks == Checks::Failing;
    if facts.gate.state != State::Waiting || !facts.policy.wait_for_checks || !is_red {
        return None;
    }
    let why = Why::ChecksFailing { checks: Vec::new() };
    Some(Undone { turn: following(TurnKind::Answer, &facts.pull.reviews), why })
}
