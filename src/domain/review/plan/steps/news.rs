//! What people hear of though there is nothing for them to do.

use super::gone::{Gone, gone};
use super::reviews::Reviews;
use super::undone::Undone;
use crate::domain::asks::step::{Link, Step};
use crate::domain::asks::turn::{Turn, TurnKind};
use crate::domain::asks::why::Why;
use crate::domain::base::account::Account;
use crate::domain::review::plan::ability::absence;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::verdict::State;

/// The author hears when a review changes hands.
pub fn of_hand_overs(facts: &Facts, reviews: &Reviews, undone: &[Undone]) -> Vec<Step> {
    let mut news = Vec::new();
    let Some(owner) = facts.owner() else { return news };
    // A request for a reviewer already says who has gone.
    let is_said = undone.iter().any(|step| step.turn.kind == TurnKind::FindReviewer);
    let can_hear =
        facts.policy.notify_author && !facts.is_stranger(&owner) && absence(facts, &owner).is_none();
    if facts.gate.state != State::Waiting || is_said || !can_hear {
        return news;
    }
    for gone in gone(facts, reviews) {
        let successors = reviews.held.iter().filter(|link| took_over(facts, link, &gone));
        let to = successors.map(|link| link.holder.login.clone()).collect();
        let why = Why::Reassigned { from: gone.login, because: gone.how, to, back_on: gone.back_on };
        let turn = Turn { kind: TurnKind::Reassigned, after: Some(gone.after) };
        news.push(Step::only_for(Link::new(&owner, turn, why)));
    }
    news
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
    let mut asks = facts.ledger.iter().map(|record| &record.ask);
    let had_it_before =
        asks.any(|ask| ask.is_open() && ask.holder.id == link.holder.id && ask.opened_at < gone.at);
    !had_it_before
}

/// Once `max_pings` holds back an ask of the `capped`, the people on both sides of the exchange should know.
pub fn of_ping_pong(facts: &Facts, reviews: &Reviews, capped: &[Account]) -> Vec<Step> {
    if capped.is_empty() {
        return Vec::new();
    }
    let waiting = reviews.unanswered.iter().map(|unanswered| &unanswered.review.by);
    let mut sides: Vec<_> = capped.iter().chain(waiting).chain(&facts.pull.author).collect();
    sides.retain(|side| !facts.is_stranger(*side));
    sides.sort_by_key(|side| side.id);
    sides.dedup_by_key(|side| side.id);
    let why = Why::PingPong { of: capped.iter().map(|holder| holder.login.clone()).collect() };
    let turn = Turn { kind: TurnKind::PingPong, after: None };
    sides.into_iter().map(|side| Step::only_for(Link::new(side, turn.clone(), why.clone()))).collect()
}
