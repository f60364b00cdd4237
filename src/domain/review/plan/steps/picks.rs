//! Puts names on what is still missing: the smallest set of reviewers that fills the vacancies.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::reviews::Reviews;
use crate::domain::asks::end::End;
use crate::domain::asks::ground::Ground;
use crate::domain::asks::instruction::Says;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::reasons::{Rule, Silence};
use crate::domain::asks::step::{Link, Telling};
use crate::domain::asks::why::{Pick, Why};
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::ids::{Login, UserId};
use crate::domain::base::time::Later;
use crate::domain::review::gate::Need;
use crate::domain::review::plan::ability::{
    current, inability, is_current, is_their_own, is_ungiven, review_turn,
};
use crate::domain::review::plan::facts::Facts;
use crate::domain::review::rank::Ranked;
use crate::domain::review::snapshot::Requested;
use crate::domain::review::verdict::{ReviewState, State};

/// After so many removed requests, somebody plainly wants to choose for themselves.
const MOST_REMOVALS: usize = 2;
/// After so many picks have let it lapse, asking more people would only be noise. A bot's gets one.
const MOST_LAPSES: usize = 2;

/// Which needs a pick is made for.
#[derive(Clone, Copy)]
enum Among {
    /// Teams and code owners.
    NamedGroups,
    Anyone,
}

impl Among {
    fn includes(self, need: &Need) -> bool {
        match self {
            Self::NamedGroups => !need.is_for_anyone(),
            Self::Anyone => need.is_for_anyone(),
        }
    }
}

/// Adds the picks that stand, and new ones. Returns whether it looked among the candidates.
pub fn fill(facts: &Facts, reviews: &mut Reviews) -> bool {
    if !facts.solicits() {
        return false;
    }
    let optional = is_approved_without_picks(facts);
    let picks_more =
        facts.has_use_for_reviewers() && !optional && !is_overruled(&facts.ledger) && !has_given_up(facts);
    let mut has_searched = false;
    // Named groups go first, since whoever serves one also serves a plain count.
    for among in [Among::NamedGroups, Among::Anyone] {
        for (record, pick) in earlier_picks(facts) {
            let account = record.ask.holder.account();
            let would_help = !needs_served(reviews, account.id, among).is_empty();
            let is_untold = record.told_at().is_none();
            if !would_help || (optional && is_untold) || !is_free(facts, reviews, &account) {
                continue;
            }
            // An assignee often comes a moment after the pull request.
            if is_untold && picks_more && !is_assigned(facts, &account) {
                let mut assignees =
                    facts.pull.assignees.iter().filter(|assignee| is_free(facts, reviews, assignee));
                has_searched |= assignees.clone().next().is_some();
                if assignees.any(|assignee| could_serve(facts, reviews, assignee, among)) {
                    continue;
                }
            }
            reviews.give(Link { optional, ..picked(facts, &account, pick.clone()) });
        }
        while picks_more && reviews.needs.iter().any(|need| among.includes(need) && need.missing > 0) {
            has_searched = true;
            let Some(link) = best(facts, reviews, among) else { break };
            reviews.give(link);
        }
    }
    has_searched
}

/// It has its approvals, and no team has been requested since.
fn is_approved_without_picks(facts: &Facts) -> bool {
    let mut of_teams = facts.pull.requests.iter().filter(|request| matches!(request.of, Requested::Team(_)));
    facts.gate.state == State::Ready
        && of_teams.all(|request| facts.gate.is_approved_since(request.at.unwrap_or(facts.pull.created_at)))
}

/// Whether the picks since the last review have let it lapse so often that Standcall makes no more.
pub fn has_given_up(facts: &Facts) -> bool {
    let reviewed_at = facts.pull.reviews.iter().rfind(|review| !review.by.bot).map(|review| review.at);
    let lapses = facts.ledger.iter().filter(|record| {
        let ask = &record.ask;
        ask.item.pick.is_some()
            && ask.ended_as(End::Lapsed)
            && reviewed_at.is_none_or(|at| ask.opened_at >= at)
    });
    lapses.count() >= if facts.is_by_a_bot() { 1 } else { MOST_LAPSES }
}

fn is_named_as_next(facts: &Facts, account: &Account) -> bool {
    facts.ledger.iter().any(|record| record.ask.is_review() && record.ask.names_as_next(account))
}

fn is_assigned(facts: &Facts, account: &Account) -> bool {
    facts.pull.assignees.iter().any(|assignee| assignee.id == account.id)
}

fn has_commented(facts: &Facts, account: &Account) -> bool {
    facts.talk.with(account.id).is_some()
}

fn could_serve(facts: &Facts, reviews: &Reviews, account: &Account, among: Among) -> bool {
    let mut free = facts.candidates.iter().filter(|ranked| !is_full(facts, ranked));
    free.any(|ranked| ranked.account.id == account.id) && !needs_served(reviews, account.id, among).is_empty()
}

pub fn is_overruled(ledger: &[Record]) -> bool {
    removals(ledger).count() >= MOST_REMOVALS
}

/// When each request was removed that has not been made again.
pub fn removals(ledger: &[Record]) -> impl Iterator<Item = Timestamp> {
    let ends = ledger.iter().filter_map(|record| record.ask.ended);
    ends.filter(|ended| ended.how == End::Unrequested).map(|ended| ended.at)
}

fn needs_served<'r>(reviews: &'r Reviews, user: UserId, among: Among) -> Vec<&'r Need> {
    reviews.needs.iter().filter(|need| among.includes(need) && need.is_helped_by(user)).collect()
}

pub fn picked(facts: &Facts, account: &Account, pick: Pick) -> Link {
    Link { pick: Some(pick), ..Link::new(account, review_turn(facts, account.id), Why::Solicited) }
}

/// What sets one candidate before another. Where all of it is equal, the ranking's order stands.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    is_not_assigned: bool,
    /// Their time would run while they wait for the author.
    has_an_open_question: bool,
    was_not_named_as_next: bool,
    has_not_commented: bool,
    is_full: bool,
    /// Among those who are full.
    open_asks: u32,
    is_off_work_in_an_emergency: bool,
    needs_served: Reverse<usize>,
}

fn best(facts: &Facts, reviews: &Reviews, among: Among) -> Option<Link> {
    let mut useful = Vec::new();
    for ranked in facts.candidates.iter().filter(|ranked| is_free(facts, reviews, &ranked.account)) {
        let needs = needs_served(reviews, ranked.account.id, among);
        let is_full = is_full(facts, ranked);
        // Only a team's request goes to somebody who is full, since it must not leave the team.
        let of_team = needs.iter().find(|need| need.rule == Rule::TeamRequest);
        let need = if is_full { of_team } else { of_team.or(needs.first()) };
        let Some(&need) = need else { continue };
        let is_off_work = facts.map.calendar(&ranked.account).opens_at(facts.now) > facts.now;
        let drawbacks = Drawbacks {
            is_not_assigned: !is_assigned(facts, &ranked.account),
            has_an_open_question: reviews.waits_with_a_question(ranked.account.id),
            was_not_named_as_next: !is_named_as_next(facts, &ranked.account),
            has_not_commented: !has_commented(facts, &ranked.account),
            is_full,
            open_asks: if is_full { ranked.open_asks } else { 0 },
            is_off_work_in_an_emergency: is_off_work && facts.is_urgent(),
            needs_served: Reverse(needs.len()),
        };
        useful.push((drawbacks, ranked, need));
    }
    let (drawbacks, ranked, need) = useful.into_iter().min_by(|one, other| one.0.cmp(&other.0))?;
    let mut grounds = Vec::new();
    if !drawbacks.is_not_assigned {
        grounds.push(Ground::Assigned);
    }
    if !drawbacks.has_not_commented {
        grounds.push(Ground::Commented);
    }
    grounds.extend(ranked.grounds.iter().cloned());
    let pick = Pick {
        of: need.of.clone(),
        grounds,
        team_is_full: drawbacks.is_full,
        covers: uncovered(facts, reviews, need),
        ..Pick::new(need.rule)
    };
    Some(picked(facts, &ranked.account, pick))
}

/// A reviewer who would have met this need, but is away and has nobody standing in.
fn uncovered(facts: &Facts, reviews: &Reviews, need: &Need) -> Option<Login> {
    let picks = || reviews.held.iter().filter_map(|link| link.pick.as_ref());
    for reviewer in &facts.gate.reviewers {
        let Account { id, login, .. } = reviewer.account;
        let owes_a_review =
            (reviewer.requested_at.is_some() || reviewer.stale.is_some()) && !reviewer.blocks();
        let is_away = reviews.silences.get(id) == Some(&Silence::Away);
        let is_covered = picks().any(|pick| pick.covers.as_ref() == Some(login));
        if owes_a_review && is_away && !is_covered && need.is_helped_by(*id) {
            return Some(login.clone());
        }
    }
    None
}

pub fn is_full(facts: &Facts, ranked: &Ranked) -> bool {
    if facts.is_urgent() || facts.is_by_a_bot() {
        return false;
    }
    let entity = facts.map.behind(&ranked.account);
    entity.is_ok_and(|entity| ranked.open_asks >= facts.map.max_open_asks(entity, facts.policy))
}

/// `pass to NAME` and `reassign` are picks that a person made, so they hold whatever `solicit` says.
pub fn add_chosen_by_people(facts: &Facts, reviews: &mut Reviews) {
    if facts.gate.state != State::Waiting {
        return;
    }
    let assigned = Pick { assigned: true, ..Pick::new(Rule::Approvals) };
    for record in facts.ledger.iter().filter(|record| is_ungiven(facts, &record.ask)) {
        let Some(pass) = record.pass() else { continue };
        let Act::Pass { to: Some(to) } = &pass.act else { continue };
        let holder = &record.ask.holder;
        let pick = if is_their_own(facts, holder, pass) {
            Pick { passed_by: Some(holder.login.clone()), ..Pick::new(Rule::Approvals) }
        } else {
            assigned.clone()
        };
        add_chosen(facts, reviews, to, pass.at, pick);
    }
    for instruction in facts.instructions {
        let Says::Assign { to, agent } = &instruction.says else { continue };
        if instruction.volunteer().is_some() {
            let pick = Pick { grounds: vec![Ground::Volunteered], ..assigned.clone() };
            add_chosen(facts, reviews, to, instruction.at, pick);
            continue;
        }
        let added_by = instruction.by.as_ref().map(|by| by.login.clone());
        add_chosen(
            facts,
            reviews,
            to,
            instruction.at,
            Pick { added_by, agent: agent.clone(), ..assigned.clone() },
        );
    }
}

fn add_chosen(facts: &Facts, reviews: &mut Reviews, chosen: &Holder, chosen_at: Timestamp, pick: Pick) {
    let account = chosen.account();
    let has_reviewed = facts.gate.latest_review(account.id).is_some_and(|review| review.at >= chosen_at);
    if !has_reviewed && !reviews.involves(account.id) && inability(facts, &account).is_none() {
        let has_it = current(facts, account.id).is_some_and(|record| record.ask.is_open());
        let has_just_offered = pick.grounds.contains(&Ground::Volunteered) && !has_it;
        let telling = if has_just_offered { Telling::AlreadyKnown } else { Telling::Ping };
        reviews.give(Link { telling, ..picked(facts, &account, pick) });
    }
}

/// Earlier picks that are open or were only interrupted, with those who were told first.
pub fn earlier_picks<'f>(facts: &'f Facts) -> Vec<(&'f Record, &'f Pick)> {
    let mut latest_by_holder = HashMap::new();
    for record in facts.ledger.iter().filter(|record| is_current(facts, &record.ask)) {
        latest_by_holder.insert(record.ask.holder.id, record);
    }
    let mut picks = Vec::new();
    for record in latest_by_holder.into_values() {
        let stands = record.ask.ended.is_none_or(|ended| {
            let was_interrupted = matches!(ended.how, End::Draft | End::Closed | End::NotNeeded);
            was_interrupted && facts.now < ended.at.later(facts.policy.horizon)
        });
        if stands && let Some(pick) = &record.ask.item.pick {
            picks.push((record, pick));
        }
    }
    picks.sort_by_key(|(record, _)| {
        (!record.ask.is_open(), record.told_at().is_none(), record.ask.id.clone())
    });
    picks
}

pub fn is_free(facts: &Facts, reviews: &Reviews, account: &Account) -> bool {
    // Somebody whose request was taken back is not who the author wants.
    let was_requested = current(facts, account.id).is_some_and(|record| record.ask.requested_at.is_some());
    let reviewer = facts.gate.reviewer(account.id);
    let has_approved = reviewer.is_some_and(|reviewer| reviewer.review_state() == ReviewState::Approved);
    let has_taken_it = facts.taker().is_some_and(|taker| taker.id == account.id);
    if was_requested || has_approved || has_taken_it || reviews.involves(account.id) {
        return false;
    }
    inability(facts, account).is_none()
}
