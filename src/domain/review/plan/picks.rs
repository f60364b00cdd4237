//! Puts names on what is still missing: the smallest set of reviewers that fills the vacancies.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::Situation;
use super::candidates::is_by_a_bot;
use super::horizon::is_their_own;
use super::turns::{Held, Turns, current, inability, is_current, is_optional, review_turn};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::reasons::{Rule, Silence};
use crate::domain::asks::remark::Says;
use crate::domain::asks::why::{Pick, Why};
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::base::time::Later;
use crate::domain::review::gate::{Gate, Need};
use crate::domain::review::rank::Ranked;
use crate::domain::review::snapshot::Requested;
use crate::domain::review::verdict::{ReviewState, State};

/// After so many removed requests, somebody plainly wants to choose for themselves.
const MOST_REMOVALS: usize = 2;

/// Adds the picks that stand to `turns`, and new ones with `picks_more`. Returns whether it looked among the candidates.
pub fn fill(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &mut Turns,
    solicits: bool,
    picks_more: bool,
) -> bool {
    if gate.state == State::Waiting {
        hand_over(at, gate, ledger, turns);
    }
    if !solicits {
        return false;
    }
    let mut team_requests =
        at.pull.requests.iter().filter(|request| matches!(request.of, Requested::Team(_)));
    let optional = team_requests.all(|request| is_optional(gate, request.at.unwrap_or(at.pull.created_at)))
        && gate.state == State::Ready;
    let picks_more = picks_more && !optional && !is_overruled(ledger);
    let mut searched = false;
    // Named groups go first, since whoever serves one also serves a plain count.
    for for_anyone in [false, true] {
        for (record, pick) in earlier_picks(at, gate, ledger) {
            let account = record.ask.holder.account();
            let is_wanted = !needs_of(turns, account.id, for_anyone).is_empty()
                && (!optional || record.told_at().is_some());
            if is_wanted && is_free(at, gate, ledger, turns, &account) {
                turns.give(Held { optional, ..picked(gate, &account, pick.clone()) });
            }
        }
        while picks_more
            && turns.needs.iter().any(|need| need.is_for_anyone() == for_anyone && need.missing > 0)
        {
            searched = true;
            let Some(held) = best(at, gate, ledger, turns, for_anyone) else { break };
            turns.give(held);
        }
    }
    searched
}

pub fn is_overruled(ledger: &[Record]) -> bool {
    removals(ledger).count() >= MOST_REMOVALS
}

/// When each request was removed that has not been made again.
pub fn removals(ledger: &[Record]) -> impl Iterator<Item = Timestamp> {
    ledger
        .iter()
        .filter_map(|record| record.ask.ended)
        .filter(|ended| ended.how == End::Unrequested)
        .map(|ended| ended.at)
}

fn needs_of<'a>(turns: &'a Turns, user: UserId, for_anyone: bool) -> Vec<&'a Need> {
    turns.needs.iter().filter(|need| need.is_for_anyone() == for_anyone && need.is_helped_by(user)).collect()
}

fn picked(gate: &Gate, account: &Account, pick: Pick) -> Held {
    Held { pick: Some(pick), ..Held::new(account, review_turn(gate, account.id), Why::Solicited) }
}

/// The first of those who serve the most needs, which keeps the ranking's order.
fn best(at: &Situation, gate: &Gate, ledger: &[Record], turns: &Turns, for_anyone: bool) -> Option<Held> {
    let free = at.candidates.iter().filter(|ranked| is_free(at, gate, ledger, turns, &ranked.account));
    let useful = free.filter_map(|ranked| {
        let needs = needs_of(turns, ranked.account.id, for_anyone);
        let of_team = needs.iter().find(|need| need.rule == Rule::TeamRequest);
        let need = *of_team.or(needs.first().filter(|_| !is_full(at, ranked)))?;
        Some((ranked, need, needs.len()))
    });
    let (ranked, need, _) = useful.min_by_key(|(ranked, _, served)| {
        let is_off = at.is_urgent() && at.map.calendar(&ranked.account).opens_at(at.now) > at.now;
        (is_full(at, ranked).then_some(ranked.open_asks), is_off, Reverse(*served))
    })?;
    let is_uncovered = |login: &Login| {
        turns
            .held
            .iter()
            .filter_map(|held| held.pick.as_ref())
            .all(|pick| pick.covers.as_ref() != Some(login))
    };
    let covers = gate.reviewers.iter().find(|reviewer| {
        let (user, is_due) =
            (reviewer.account.id, reviewer.requested_at.is_some() || reviewer.stale.is_some());
        is_due
            && !reviewer.blocks()
            && turns.silences.get(&user) == Some(&Silence::Away)
            && need.is_helped_by(user)
            && is_uncovered(&reviewer.account.login)
    });
    let pick = Pick {
        of: need.of.clone(),
        grounds: ranked.grounds.clone(),
        team_is_full: is_full(at, ranked),
        covers: covers.map(|reviewer| reviewer.account.login.clone()),
        ..Pick::new(need.rule)
    };
    Some(picked(gate, &ranked.account, pick))
}

pub fn is_full(at: &Situation, ranked: &Ranked) -> bool {
    let is_capped = !at.is_urgent() && !is_by_a_bot(at.map, at.pull);
    is_capped
        && at
            .map
            .behind(&ranked.account)
            .is_ok_and(|entity| ranked.open_asks >= at.map.max_open_asks(entity, at.policy))
}

/// Who would be picked if this holder let go.
pub fn successor(
    at: &Situation,
    gate: &Gate,
    ledger: &[Record],
    turns: &Turns,
    of: &Record,
) -> Option<Login> {
    if of.ask.item.why.is_blocking() || is_overruled(ledger) {
        return None;
    }
    let mut needs = gate.needs.clone();
    let others = gate
        .reviewers
        .iter()
        .map(|reviewer| reviewer.account.id)
        .chain(turns.held.iter().map(|held| held.by.id));
    for user in others.filter(|user| of.ask.holder.id != *user && turns.involves(*user)) {
        needs.iter_mut().for_each(|need| need.expect(user));
    }
    let need = needs
        .iter()
        .filter(|need| need.is_helped_by(of.ask.holder.account().id))
        .min_by_key(|need| need.is_for_anyone())?;
    let able = at.candidates.iter().filter(|ranked| {
        need.is_helped_by(ranked.account.id) && is_free(at, gate, ledger, turns, &ranked.account)
    });
    let next = able
        .filter(|ranked| need.rule == Rule::TeamRequest || !is_full(at, ranked))
        .min_by_key(|ranked| is_full(at, ranked).then_some(ranked.open_asks))?;
    Some(next.account.login.clone())
}

/// `pass to NAME` and `reassign` are picks that a person made, so they hold whatever `solicit` says.
fn hand_over(at: &Situation, gate: &Gate, ledger: &[Record], turns: &mut Turns) {
    let assigned = Pick { assigned: true, ..Pick::new(Rule::Approvals) };
    let passes = ledger.iter().filter(|record| is_current(gate, &record.ask)).filter_map(|record| {
        let (pass, holder) = (record.pass()?, &record.ask.holder);
        let Act::Pass { to: Some(to) } = &pass.act else { return None };
        let passed = Pick { passed_by: Some(holder.login.clone()), ..Pick::new(Rule::Approvals) };
        Some((to, pass.at, if is_their_own(at, holder, pass) { passed } else { assigned.clone() }))
    });
    let remarks = at.remarks.iter().filter_map(|remark| match &remark.says {
        Says::Assign { to } => Some((
            to,
            remark.at,
            Pick { added_by: remark.by.as_ref().map(|by| by.login.clone()), ..assigned.clone() },
        )),
        _ => None,
    });
    for (to, since, pick) in passes.chain(remarks) {
        let to = &to.account();
        let reviewed = gate
            .reviewer(to.id)
            .and_then(|reviewer| reviewer.latest)
            .is_some_and(|review| review.at >= since);
        if !reviewed && !turns.involves(to.id) && inability(at, gate, ledger, to).is_none() {
            turns.give(picked(gate, to, pick));
        }
    }
}

/// Earlier picks that are open or were only interrupted, with those who were told first.
fn earlier_picks<'a>(at: &Situation, gate: &Gate, ledger: &'a [Record]) -> Vec<(&'a Record, &'a Pick)> {
    let latest: HashMap<_, _> = ledger
        .iter()
        .filter(|record| is_current(gate, &record.ask))
        .map(|record| (record.ask.holder.id, record))
        .collect();
    let mut records: Vec<_> = latest.into_values().collect();
    records.retain(|record| {
        record.ask.ended.is_none_or(|ended| {
            matches!(ended.how, End::Draft | End::Closed | End::NotNeeded)
                && at.now < ended.at.later(at.policy.horizon)
        })
    });
    records.sort_by_key(|record| (!record.ask.is_open(), record.told_at().is_none(), record.ask.id.clone()));
    records.into_iter().filter_map(|record| Some((record, record.ask.item.pick.as_ref()?))).collect()
}

fn is_free(at: &Situation, gate: &Gate, ledger: &[Record], turns: &Turns, account: &Account) -> bool {
    // Somebody whose request was taken back is not who the author wants.
    let unrequested =
        current(gate, ledger, account.id).is_some_and(|record| record.ask.requested_at.is_some());
    let approved =
        gate.reviewer(account.id).is_some_and(|reviewer| reviewer.review_state() == ReviewState::Approved);
    let has_taken_it = at.taker().is_some_and(|taker| taker.id == account.id);
    !turns.involves(account.id)
        && !has_taken_it
        && !unrequested
        && !approved
        && inability(at, gate, ledger, account).is_none()
}
