//! What people hear of though there is nothing for them to do.

use std::time::Duration;

use jiff::Timestamp;

use super::gone::{Gone, gone};
use super::reviews::Reviews;
use super::undone::Undone;
use crate::domain::asks::step::{Link, Step};
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::account::Account;
use crate::domain::base::time::Later;
use crate::domain::review::conversation::How;
use crate::domain::review::plan::ability::{absence, is_their_own};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::plan::holds::hold;
use crate::domain::review::plan::memory::Condition;
use crate::domain::review::verdict::State;

const LONG_HOLD: Duration = Duration::from_hours(30 * 24);

pub fn can_hear(facts: &Facts, account: &Account) -> bool {
    !facts.is_stranger(account) && absence(facts, account).is_none()
}

pub fn author_who_can_hear(facts: &Facts) -> Option<Account> {
    facts.owner().filter(|owner| facts.policy.notify_author && can_hear(facts, owner))
}

/// An approver hears when the author has answered their thread with words alone, and left it open.
pub fn of_replies(facts: &Facts, reviews: &Reviews) -> Vec<Step> {
    let mut news = Vec::new();
    if !facts.gate.state.has_holders() || facts.memory.backlog {
        return news;
    }
    for approval in facts.gate.fresh_approvals() {
        let Some(exchange) = facts.talk.with(approval.by.id) else { continue };
        let Some(answer) = &exchange.answer else { continue };
        let is_a_reply = answer.how == How::Comment && answer.at > approval.at && exchange.open_threads > 0;
        let is_recent =
            facts.now < facts.timing(Some(&approval.by), TurnKind::Replied).horizon_from(answer.at);
        if is_a_reply && is_recent && !reviews.involves(approval.by.id) && can_hear(facts, &approval.by) {
            let turn = Turn { kind: TurnKind::Replied, after: Some(After::Remark(answer.to.id.clone())) };
            news.push(Step::only_for(Link::new(&approval.by, turn, Why::ThreadAnswered)));
        }
    }
    news
}

/// When the author is asked whether a merge that is on hold is still wanted.
pub fn long_hold_at(facts: &Facts) -> Option<Timestamp> {
    Some(facts.memory.since_when(Condition::Held)?.later(LONG_HOLD))
}

pub fn of_a_long_hold(facts: &Facts) -> Option<Step> {
    let asked_at = long_hold_at(facts)?;
    if !facts.has_passed(asked_at) {
        return None;
    }
    let turn = Turn { kind: TurnKind::StillHeld, after: Some(After::Event(asked_at)) };
    let why = Why::StillHeld { hold: hold(facts)? };
    Some(Step::only_for(Link::new(&author_who_can_hear(facts)?, turn, why)))
}

/// The author hears when a review changes hands.
pub fn of_hand_overs(facts: &Facts, reviews: &Reviews, undone: &[Undone]) -> Vec<Step> {
    let mut news = Vec::new();
    let Some(owner) = author_who_can_hear(facts) else { return news };
    // A request for a reviewer already says who has gone.
    let is_said = undone.iter().any(|step| step.turn.kind == TurnKind::FindReviewer);
    if facts.gate.state != State::Waiting || is_said {
        return news;
    }
    for gone in gone(facts, reviews) {
        if is_their_own_doing(facts, &owner, &gone) {
            continue;
        }
        let successors = reviews.held.iter().filter(|link| took_over(facts, link, &gone));
        let to = successors.map(|link| link.holder.login.clone()).collect();
        let why = Why::Reassigned { from: gone.login, because: gone.how, to, back_on: gone.back_on };
        let turn = Turn { kind: TurnKind::Reassigned, after: Some(gone.after) };
        news.push(Step::only_for(Link::new(&owner, turn, why)));
    }
    news
}

fn is_their_own_doing(facts: &Facts, author: &Account, gone: &Gone) -> bool {
    let mut let_go = facts.ledger.iter().filter(|record| gone.after == After::Ask(record.ask.id.clone()));
    let_go.any(|record| record.pass().is_some_and(|pass| is_their_own(facts, &author.into(), pass)))
}

fn took_over(facts: &Facts, link: &Link, gone: &Gone) -> bool {
    match &link.pick {
        Some(pick) => {
            if let Some(predecessor) = pick.covers.as_ref().or(pick.passed_by.as_ref())
                && gone.covered.as_ref() != Some(predecessor)
            {
                return *predecessor == gone.login;
            }
        }
        None if gone.covered.as_ref() == Some(&link.holder.login) => return true,
        None => return false,
    }
    let had_it_before = facts.ledger.iter().any(|record| {
        let is_older = record.pings.first().is_some_and(|(ping, _)| ping.created_at < gone.at);
        record.is_for(link) && record.ask.is_open() && is_older
    });
    !had_it_before
}

/// Once `max_pings` holds back an ask of the `capped`, the people on both sides of the exchange should know.
pub fn of_ping_pong(facts: &Facts, reviews: &Reviews, capped: &[Account]) -> Vec<Step> {
    if capped.is_empty() {
        return Vec::new();
    }
    let waiting = reviews.unanswered.iter().map(|unanswered| unanswered.by);
    let mut sides: Vec<_> = capped.iter().chain(waiting).chain(&facts.pull.author).collect();
    sides.retain(|side| !facts.is_stranger(*side));
    sides.sort_by_key(|side| side.id);
    sides.dedup_by_key(|side| side.id);
    let why = Why::PingPong { of: capped.iter().map(|holder| holder.login.clone()).collect() };
    let turn = Turn { kind: TurnKind::PingPong, after: None };
    sides.into_iter().map(|side| Step::only_for(Link::new(side, turn.clone(), why.clone()))).collect()
}
