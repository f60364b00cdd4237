//! A step of the author's, before anybody holds it.

use jiff::Timestamp;

use crate::domain::asks::ask::Basis;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::ids::Login;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::snapshot::Review;

pub struct Undone {
    pub turn: Turn,
    pub why: Why,
}

/// The turn that follows the latest of these reviews.
pub fn following<'a>(kind: TurnKind, reviews: impl IntoIterator<Item = &'a Review>) -> Turn {
    let latest = reviews.into_iter().max_by_key(|review| review.at);
    Turn { kind, after: latest.map(|review| After::Review(review.id.clone())) }
}

pub fn logins<'a>(reviews: impl IntoIterator<Item = &'a Review>) -> Vec<Login> {
    let mut logins: Vec<_> = reviews.into_iter().map(|review| review.by.login.clone()).collect();
    logins.sort_by_key(Login::folded);
    logins
}

/// A step keeps its turn until the author acts, so that further reviews only update its message.
/// `caused_at` is its latest cause, and `has_acted` compares with how things stood when they were told.
pub fn continued(
    facts: &Facts,
    turn: Turn,
    caused_at: Option<Timestamp>,
    has_acted: impl Fn(&Basis) -> bool,
) -> Turn {
    let mut asks = facts.ledger.iter().map(|record| &record.ask);
    let Some(last) = asks.rfind(|ask| ask.turn.kind == turn.kind) else { return turn };
    if last.basis.as_ref().is_some_and(has_acted) {
        return turn;
    }
    if let Some(ended) = last.ended {
        let has_a_new_cause = caused_at.is_some_and(|caused_at| caused_at > ended.at);
        if has_a_new_cause || !ended.how.is_letting_go() {
            return turn;
        }
    }
    last.turn.clone()
}

/// The same, for a step that any review may cause and that no push answers.
pub fn continued_through_pushes(facts: &Facts, turn: Turn) -> Turn {
    continued(facts, turn, facts.pull.reviews.last().map(|review| review.at), |_| false)
}
