//! Puts a plan into words for the maintainer: the verdict.

use crate::domain::review::snapshot::Status;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::Situation;
use super::flags::findings;
use super::memory::Memory;
use super::turns::{Held, Turns, inability, is_current};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Reason;
use crate::domain::base::account::Account;
use crate::domain::base::ids::AskId;
use crate::domain::review::gate::Gate;
use crate::domain::review::verdict::{Holding, Parked, ParkedFor, Participant, ReviewState, Verdict};

pub fn verdict(
    at: &Situation,
    memory: &Memory,
    gate: &Gate,
    turns: &Turns,
    ledger: &[Record],
    waits: &HashMap<AskId, Silence>,
    idle: bool,
) -> Verdict {
    let pull = at.pull;
    let holding = || turns.held.iter().filter(|held| held.turn.kind.holds());
    let is_author = |account: &Account| pull.author.as_ref().is_some_and(|author| author.id == account.id);
    // Somebody who was picked and has let go is listed too, with the reason.
    let asked = ledger.iter().filter(|record| {
        is_current(gate, &record.ask) && record.ask.ended.is_some_and(|ended| ended.how.is_letting_go())
    });
    let mut others: Vec<_> = holding()
        .map(|held| held.by.clone())
        .chain(asked.map(|record| record.ask.holder.account()))
        .collect();
    let mut seen = HashSet::new();
    others.retain(|account| {
        gate.reviewer(account.id).is_none() && !is_author(account) && seen.insert(account.id)
    });
    let everyone = (gate.reviewers.iter().map(|reviewer| (reviewer.account, reviewer.review_state())))
        .chain(others.iter().map(|account| (account, ReviewState::Pending)))
        .chain(pull.author.iter().map(|author| (author, ReviewState::Author)));
    let open_ask = |held: &Held| {
        ledger
            .iter()
            .rfind(|Record { ask, .. }| ask.holder.id == held.by.id && ask.turn == held.turn && ask.is_open())
    };

    let silence = |account: &Account| {
        let Some(held) = holding().find(|held| held.by.id == account.id) else {
            let usual = if gate.state.has_holders() { Silence::NotTheirTurn } else { Silence::NotInReview };
            let let_go = || {
                inability(at, gate, ledger, account)
                    .filter(|_| gate.state.has_holders() && !is_author(account))
            };
            return Some(turns.silences.get(&account.id).copied().or_else(let_go).unwrap_or(usual));
        };
        match open_ask(held) {
            None => Some(held.unasked.map_or(Silence::IdleBacklog, |(why, _)| why)),
            Some(record) if record.announcement().is_some_and(|(_, delivery)| delivery.told_at.is_some()) => {
                Some(Silence::AlreadyTold)
            }
            Some(record) if record.trouble().is_some() => None,
            Some(_) if at.policy.dry_run => Some(Silence::DryRun),
            Some(Record { ask, .. }) => waits.get(&ask.id).copied().or(ask.backlog.map(|_| Silence::Backlog)),
        }
    };
    let participants: Vec<_> = everyone
        .map(|(account, review_state)| Participant {
            account: account.clone(),
            review_state,
            silence: silence(account),
        })
        .collect();

    let chosen = memory.parked_until(at).map(|until| Parked { until, reason: ParkedFor::Date });
    let with_github = memory.github_due(at).filter(|due| !at.has_passed(*due)).map(|until| Parked {
        until,
        reason: if pull.stack_base.is_some() { ParkedFor::Stack } else { ParkedFor::GitHub },
    });
    let with_bot = turns.awaits_bot.map(|until| Parked { until, reason: ParkedFor::ReviewBot });
    let parked = chosen.or(with_github.or(with_bot).filter(|_| holding().all(|held| held.optional)));
    let mut findings = findings(at, memory, gate, turns, ledger, &participants, idle);
    findings.retain(|finding| gate.state.has_holders() && !(chosen.is_some() && finding.kind.flags()));

    Verdict {
        merged: at.pull.status == Status::Merged,
        repo: pull.repo.name.clone(),
        number: pull.number,
        title: pull.title.clone(),
        url: pull.url.clone(),
        private: pull.repo.private,
        author: pull.author.as_ref().map(|author| author.login.clone()),
        head: pull.head.clone(),
        state: gate.state,
        approvals: gate.approvals.clone(),
        vacancies: turns.vacancies(),
        findings,
        holders: holding()
            .map(|held| {
                let reason = Reason::from(&held.why);
                let due = held.unasked.map_or_else(|| open_ask(held)?.ask.horizon, |(_, until)| until);
                Holding { login: held.by.login.clone(), reason, due: due.filter(|due| *due < Timestamp::MAX) }
            })
            .collect(),
        parked: parked.filter(|_| gate.state.has_holders()),
        participants,
        cost: pull.cost,
    }
}
