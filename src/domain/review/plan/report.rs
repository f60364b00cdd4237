//! Puts a plan into words for the maintainer: the verdict.

use std::collections::HashMap;

use jiff::Timestamp;

use super::ability::{inability, is_ungiven};
use super::facts::Facts;
use super::findings::{findings, is_stuck};
use super::holds::hold;
use super::memory::Condition;
use super::steps::{Steps, fix};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::pause::PauseReason;
use crate::domain::asks::reasons::{MergeHold, Silence};
use crate::domain::asks::step::{Link, Telling};
use crate::domain::asks::why::Reason;
use crate::domain::base::account::Account;
use crate::domain::base::ids::AskId;
use crate::domain::review::snapshot::Status;
use crate::domain::review::verdict::{Holding, Parked, ParkedFor, Participant, ReviewState, State, Verdict};

/// `waits` says what each waiting ask waits for.
pub fn verdict(facts: &Facts, steps: &Steps, waits: &HashMap<AskId, Silence>) -> Verdict {
    let pull = facts.pull;
    let mut participants = Vec::new();
    for (account, review_state) in everyone(facts, steps) {
        let silence = match steps.to_do().find(|link| link.holder.id == account.id) {
            Some(link) => silence_of_holder(facts, link, waits),
            None => Some(silence_of_bystander(facts, steps, &account, review_state)),
        };
        participants.push(Participant { account, review_state, silence });
    }
    let findings = findings(facts, steps, &participants);
    Verdict {
        stuck: is_stuck(facts, steps, &findings),
        teams: facts.teams.iter().map(|team| team.name.clone()).collect(),
        red_checks: fix::red_checks(pull),
        merged: pull.status == Status::Merged,
        repo: pull.repo.name.clone(),
        number: pull.number,
        branch: Some(pull.ruling_branch().to_owned()),
        title: pull.title.clone(),
        url: pull.url.clone(),
        private: pull.repo.private,
        author: pull.author.as_ref().map(|author| author.login.clone()),
        head: pull.head.clone(),
        state: facts.gate.state,
        approvals: facts.gate.approvals.clone(),
        vacancies: steps.reviews.vacancies(),
        findings,
        holders: steps.to_do().map(|link| holding(facts, link)).collect(),
        parked: parked(facts, steps),
        participants,
        cost: pull.cost,
    }
}

/// The reviewers, those who commented, the other holders and the picks who have let go, and then the author.
fn everyone(facts: &Facts, steps: &Steps) -> Vec<(Account, ReviewState)> {
    let reviewers = facts.gate.reviewers.iter();
    let mut everyone: Vec<_> =
        reviewers.map(|reviewer| (reviewer.account.clone(), reviewer.review_state())).collect();
    for exchange in &facts.talk.exchanges {
        if facts.gate.reviewer(exchange.with.id).is_none() {
            everyone.push((exchange.with.clone(), ReviewState::Commented));
        }
    }
    let asks = facts.ledger.iter().map(|record| &record.ask);
    let let_go = asks.filter(|ask| is_ungiven(facts, ask) && ask.was_let_go()).map(|ask| &ask.holder);
    for holder in steps.to_do().map(|link| &link.holder).chain(let_go) {
        let is_author = facts.pull.author.as_ref().is_some_and(|author| holder.id == author.id);
        let is_listed = everyone.iter().any(|(account, _)| holder.id == account.id);
        if !is_author && !is_listed {
            everyone.push((holder.account(), ReviewState::Pending));
        }
    }
    everyone.extend(facts.pull.author.clone().map(|author| (author, ReviewState::Author)));
    everyone
}

fn open_ask<'f>(facts: &'f Facts, link: &Link) -> Option<&'f Record> {
    facts.record(link.holder.id, &link.turn).filter(|record| record.ask.is_open())
}

/// Why no ping is on its way to somebody who has a step.
fn silence_of_holder(facts: &Facts, link: &Link, waits: &HashMap<AskId, Silence>) -> Option<Silence> {
    if let Telling::Unasked { why, .. } = link.telling {
        return Some(why);
    }
    let Some(record) = open_ask(facts, link) else { return Some(Silence::IdleBacklog) };
    if record.is_announced() {
        return Some(Silence::AlreadyTold);
    }
    if record.trouble().is_some() {
        return None;
    }
    if facts.policy.dry_run {
        return Some(Silence::DryRun);
    }
    let in_backlog = record.ask.backlog.is_some().then_some(Silence::Backlog);
    waits.get(&record.ask.id).copied().or(in_backlog)
}

fn silence_of_bystander(
    facts: &Facts,
    steps: &Steps,
    account: &Account,
    review_state: ReviewState,
) -> Silence {
    if let Some(silence) = steps.reviews.silences.get(&account.id) {
        return *silence;
    }
    if !facts.gate.state.has_holders() {
        return Silence::NotInReview;
    }
    if review_state == ReviewState::Author {
        return Silence::NotTheirTurn;
    }
    inability(facts, account).unwrap_or(Silence::NotTheirTurn)
}

fn holding(facts: &Facts, link: &Link) -> Holding {
    let due = match link.telling {
        Telling::Unasked { until, .. } => until,
        _ => open_ask(facts, link).and_then(|record| record.ask.horizon),
    };
    let ask = open_ask(facts, link).map(|record| &record.ask);
    let pause = ask.and_then(|ask| facts.pauses.iter().find(|pause| pause.holds_up(ask, facts.now)));
    Holding {
        paused: pause.map(|pause| pause.why),
        login: link.holder.login.clone(),
        reason: Reason::from(&link.why),
        due: due.filter(|due| *due < Timestamp::MAX),
    }
}

fn parked(facts: &Facts, steps: &Steps) -> Option<Parked> {
    if !facts.is_followed() {
        return None;
    }
    let until = |until, reason| Some(Parked { until: Some(until), reason });
    if let Some(park) = facts.pause(PauseReason::Parked) {
        return until(park.during.end, ParkedFor::Date);
    }
    if steps.to_do().any(|link| !link.optional) {
        return None;
    }
    if facts.gate.state == State::Ready
        && let Some(hold) = hold(facts)
    {
        let reason = if hold == MergeHold::Stacked { ParkedFor::Stack } else { ParkedFor::Hold };
        return Some(Parked { until: None, reason });
    }
    if let Some(due) = facts.horizon_of(Condition::WithGithub)
        && !facts.has_passed(due)
    {
        return until(due, ParkedFor::GitHub);
    }
    let end_of_wait = facts.pause(PauseReason::ReviewBots).map(|pause| pause.during.end);
    until(steps.reviews.awaits_bot.or(end_of_wait)?, ParkedFor::ReviewBot)
}
