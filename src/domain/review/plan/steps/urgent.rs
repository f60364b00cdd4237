//! Urgent work reaches somebody at once, or its author hears that it cannot.

use jiff::Timestamp;

use super::picks::{earlier_picks, is_free, picked};
use super::reviews::Reviews;
use super::undone::following;
use crate::domain::asks::ground::Ground;
use crate::domain::asks::reasons::Rule;
use crate::domain::asks::step::{Link, Step};
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::{Pick, Return, Why};
use crate::domain::base::account::Account;
use crate::domain::base::policy::Notify;
use crate::domain::people::team::Team;
use crate::domain::review::plan::ability::current;
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::verdict::State;

/// Gives it to whoever is on call, unless somebody who has it can be told now. Returns whether it looked
/// among the candidates.
pub fn add_on_call(facts: &Facts, reviews: &mut Reviews) -> bool {
    if !is_waiting(facts) || !facts.solicits() {
        return false;
    }
    let earlier = earlier_picks(facts);
    for (record, pick) in &earlier {
        let account = record.ask.holder.account();
        if is_for_being_on_call(pick) && is_free(facts, reviews, &account) {
            reviews.give(picked(facts, &account, (*pick).clone()));
            return false;
        }
    }
    let told_picks = earlier.iter().filter(|(record, _)| record.ask.is_open() && record.told_at().is_some());
    let mut holders =
        reviews.held.iter().map(|link| &link.holder).chain(told_picks.map(|(record, _)| &record.ask.holder));
    let is_seen_to = holders.any(|holder| can_be_told_now(facts, &holder.account()))
        || reviews.needs_an_answer()
        || facts.gate.fresh_approvals().iter().any(|approval| is_on_call(facts, &approval.by));
    if is_seen_to || !facts.has_use_for_reviewers() || facts.teams.iter().all(|team| team.on_call.is_empty())
    {
        return false;
    }
    if let Some(link) = facts.teams.iter().find_map(|team| first_of_rota(facts, reviews, team)) {
        reviews.give(link);
    }
    true
}

/// The next in the rota stands in for somebody who cannot take it.
fn first_of_rota(facts: &Facts, reviews: &Reviews, team: &Team) -> Option<Link> {
    for name in team.rota(facts.now) {
        let is_them =
            |account: &&Account| facts.map.behind(*account).is_ok_and(|entity| entity.name == *name);
        let Some(account) = facts.candidates.iter().map(|ranked| &ranked.account).find(is_them) else {
            continue;
        };
        if is_free(facts, reviews, account) {
            let grounds = vec![Ground::OnCall { team: team.name.clone() }];
            return Some(picked(facts, account, Pick { grounds, ..Pick::new(Rule::Approvals) }));
        }
    }
    None
}

pub fn of_nobody_at_work(facts: &Facts, reviews: &Reviews, author: &Account) -> Option<Step> {
    let is_heard = |link: &Link| {
        let has_heard = current(facts, link.holder.id).is_some_and(|record| {
            record.is_announced() && record.ask.basis.as_ref().is_some_and(|basis| basis.urgent)
        });
        has_heard || is_at_any_hour(facts, link) || can_be_told_now(facts, &link.holder.account())
    };
    if !is_waiting(facts)
        || reviews.held.is_empty()
        || reviews.needs_an_answer()
        || reviews.held.iter().any(is_heard)
    {
        return None;
    }
    let zone = facts.map.calendar(author).zone().clone();
    let mut returns = Vec::new();
    for link in &reviews.held {
        let at = zone.to_datetime(at_work_from(facts, &link.holder.account()));
        returns.push(Return { login: link.holder.login.clone(), at });
    }
    returns.sort_by_key(|one| one.at);
    let turn = following(TurnKind::NobodyAtWork, &facts.pull.reviews);
    Some(Step::only_for(Link::new(author, turn, Why::NobodyAtWork { returns })))
}

/// Whoever is on call is woken, and so is an author who must do something about its review.
pub fn is_at_any_hour(facts: &Facts, link: &Link) -> bool {
    if !is_waiting(facts) {
        return false;
    }
    match link.turn.kind {
        TurnKind::Review => {
            link.pick.as_ref().is_some_and(is_for_being_on_call) || is_on_call(facts, &link.holder.account())
        }
        TurnKind::FindReviewer | TurnKind::NobodyAtWork => true,
        _ => false,
    }
}

fn is_waiting(facts: &Facts) -> bool {
    facts.is_urgent() && facts.gate.state == State::Waiting && !facts.memory.backlog
}

fn is_on_call(facts: &Facts, account: &Account) -> bool {
    let Ok(entity) = facts.map.behind(account) else { return false };
    facts.teams.iter().any(|team| team.rota(facts.now).next() == Some(&entity.name))
}

fn is_for_being_on_call(pick: &Pick) -> bool {
    pick.grounds.iter().any(|ground| matches!(ground, Ground::OnCall { .. }))
}

/// A Stand has no hours.
fn can_be_told_now(facts: &Facts, account: &Account) -> bool {
    let map = facts.map;
    let has_a_stand = map.behind(account).is_ok_and(|entity| {
        let listens = map.stand_of(entity).is_ok_and(|stand| map.allowlisted(stand) != Some(false));
        listens && map.notify(entity, facts.policy) != Notify::Person
    });
    has_a_stand || is_on_call(facts, account) || at_work_from(facts, account) <= facts.now
}

fn at_work_from(facts: &Facts, account: &Account) -> Timestamp {
    facts.map.calendar(account).opens_at(facts.now)
}
