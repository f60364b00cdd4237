//! A step of the author's, before anybody holds it.

use jiff::Timestamp;

use crate::domain::asks::ask::Ask;
use crate::domain::asks::step::Telling;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::account::Account;
use crate::domain::base::ids::Login;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::pushes::Push;
use crate::domain::review::snapshot::Review;

pub struct Undone {
    pub turn: Turn,
    pub why: Why,
    /// How the author comes to know of it, if they can be asked.
    pub telling: Telling,
    /// It never falls due, and goes to nobody else.
    pub optional: bool,
}

impl Undone {
    pub fn new(turn: Turn, why: Why) -> Self {
        Self { turn, why, telling: Telling::Ping, optional: false }
    }
}

/// The turn that follows the latest of these reviews.
pub fn following<'a>(kind: TurnKind, reviews: impl IntoIterator<Item = &'a Review>) -> Turn {
    let latest = reviews.into_iter().max_by_key(|review| review.at);
    Turn { kind, after: latest.map(|review| After::Review(review.id.clone())) }
}

pub fn logins<'a>(accounts: impl IntoIterator<Item = &'a Account>) -> Vec<Login> {
    let mut logins: Vec<_> = accounts.into_iter().map(|account| account.login.clone()).collect();
    logins.sort_by_key(Login::folded);
    logins
}

/// Those whose approvals stand.
pub fn approvers(facts: &Facts) -> Vec<Login> {
    logins(facts.gate.fresh_approvals().into_iter().map(|review| &review.by))
}

/// A step keeps its turn until the author acts, so that further causes only update its message.
/// `caused_at` is its latest cause, and `has_acted` says whether they have since their latest ask for it.
pub fn continued(
    facts: &Facts,
    turn: Turn,
    caused_at: Option<Timestamp>,
    has_acted: impl Fn(&Ask) -> bool,
) -> Turn {
    let mut asks = facts.ledger.iter().map(|record| &record.ask);
    let Some(last) = asks.rfind(|ask| ask.turn.kind == turn.kind) else { return turn };
    if has_acted(last) {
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

/// Whether a push came after the head of which an ask's holder was told.
pub fn is_pushed_since(facts: &Facts, push: Option<&Push>, ask: &Ask) -> bool {
    let (Some(push), Some(basis)) = (push, &ask.basis) else { return false };
    let mut since = facts.pull.pushes.iter().rev().take_while(|later| later.commit != basis.head);
    since.any(|later| later.commit == push.commit)
}
