//! Reviews that have changed hands, and what the author hears of that.

use jiff::Timestamp;
use jiff::civil::Date;

use super::Situation;
use super::steps::Undone;
use super::turns::{Held, Turns, absence, current};
use crate::domain::asks::ask::{Turn, TurnKind};
use crate::domain::asks::end::{End, Ended};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Why;
use crate::domain::base::account::Account;
use crate::domain::base::ids::Login;
use crate::domain::base::text::small_digest;
use crate::domain::review::gate::{Gate, Reviewer};
use crate::domain::review::verdict::State;

/// A review that somebody has let go.
pub struct Gone {
    pub login: Login,
    pub how: End,
    at: Timestamp,
    back_on: Option<Date>,
    /// The away reviewer whom they stood in for.
    covered: Option<Login>,
    /// Tells it from every other hand-over on the pull request.
    key: String,
}

pub fn gone(at: &Situation, gate: &Gate, ledger: &[Record], turns: &Turns) -> Vec<Gone> {
    let told = |user| current(gate, ledger, user).filter(|record| record.told_at().is_some());
    let asks = ledger.iter().map(|record| &record.ask).filter(|ask| {
        let user = ask.holder.account().id;
        told(user).is_some_and(|record| record.ask.id == ask.id)
            && !turns.involves(user)
            && !ask.item.why.is_blocking()
    });
    let let_go = asks.filter_map(|ask| {
        let account = ask.holder.account();

        let absent = || Some(Ended { at: at.now, how: ending_for(absence(at, gate, ledger, &account)?)? });
        // Whoever removed a request knows of it.
        let Ended { at: ended_at, how } = ask
            .ended
            .or_else(absent)
            .filter(|ended| ended.how.is_letting_go() && ended.how != End::Unrequested)?;
        Some(Gone {
            login: account.login.clone(),
            how,
            at: ended_at,
            back_on: at.back_on(&account),
            covered: ask.item.pick.as_ref().and_then(|pick| pick.covers.clone()),
            key: ask.id.to_string(),
        })
    });
    let never_asked =
        gate.reviewers.iter().filter(|reviewer| !reviewer.blocks() && told(reviewer.account.id).is_none());
    let away = never_asked.filter_map(|Reviewer { account, requested_at, .. }| {
        let (requested_at, back_on) = ((*requested_at)?, at.back_on(account)?);
        let key = small_digest(&format!("{} {requested_at}", account.id)).to_string();
        Some(Gone {
            login: account.login.clone(),
            how: End::Away,
            at: requested_at,
            back_on: Some(back_on),
            covered: None,
            key,
        })
    });
    let_go.chain(away).collect()
}

/// How an ask ends when its holder can no longer act.
pub fn ending_for(silence: Silence) -> Option<End> {
    match silence {
        Silence::Away => Some(End::Away),
        Silence::Inactive | Silence::LeftRoster => Some(End::Left),
        Silence::Muted => Some(End::Passed),
        _ => None,
    }
}

pub fn news(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    steps: &[Undone],
    gone: &[Gone],
) -> Vec<Held> {
    // A request for a reviewer already says who has gone.
    let is_said = steps.iter().any(|step| step.turn.kind == TurnKind::FindReviewer);
    let hears = |owner: &Account| {
        let can_hear = absence(at, gate, ledger, owner).is_none();
        gate.state == State::Waiting
            && !is_said
            && at.policy.notify_author
            && !at.is_stranger(owner)
            && can_hear
    };
    let Some(owner) = at.owner().filter(hears) else { return Vec::new() };
    let news = |gone: &Gone| {
        let held_before = |held: &Held| {
            ledger.iter().any(|Record { ask, .. }| {
                ask.is_open() && ask.holder.id == held.by.id && ask.opened_at < gone.at
            })
        };
        let took_over = |held: &&Held| {
            held.pick.as_ref().is_some_and(|pick| match pick.covers.as_ref().or(pick.passed_by.as_ref()) {
                Some(from) if gone.covered.as_ref() != Some(from) => *from == gone.login,
                _ => !held_before(held),
            })
        };
        let to = turns.held.iter().filter(took_over).map(|held| held.by.login.clone()).collect();
        let why = Why::Reassigned { from: gone.login.clone(), because: gone.how, to, back_on: gone.back_on };
        Held::new(&owner, Turn { kind: TurnKind::Reassigned, after: Some(gone.key.clone()) }, why)
    };
    gone.iter().map(news).collect()
}
