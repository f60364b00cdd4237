//! Puts a plan into words for the maintainer: the verdict, and alerts.

use std::collections::HashMap;

use super::Situation;
use super::asks::unasked;
use super::schedule::capped_until;
use super::turns::Turns;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::TurnKind;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Reason;
use crate::domain::base::account::Account;
use crate::domain::base::ids::AskId;
use crate::domain::base::subject::SubjectRef;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::{Requested, Review};
use crate::domain::review::verdict::{Finding, Holding, Participant, ReviewState, State, Verdict};

pub fn verdict(
    at: &Situation,
    gate: &Gate,
    turns: &Turns,
    ledger: &[Record],
    waits: &HashMap<AskId, Silence>,
    idle: bool,
) -> Verdict {
    let pull = at.pull;
    let holding = || turns.held.iter().filter(|held| held.turn.kind.holds());
    let picked =
        holding().filter(|held| held.turn.kind == TurnKind::Review && gate.reviewer(held.by.id).is_none());
    let everyone = (gate.reviewers.iter().map(|reviewer| (reviewer.account, reviewer.review_state())))
        .chain(picked.map(|held| (&held.by, ReviewState::Pending)))
        .chain(pull.author.iter().map(|author| (author, ReviewState::Author)));

    let silence = |account: &Account| {
        let Some(held) = holding().find(|held| held.by.id == account.id) else {
            let usual = if gate.state.has_holders() { Silence::NotTheirTurn } else { Silence::NotInReview };
            return Some(turns.silences.get(&account.id).copied().unwrap_or(usual));
        };
        let record =
            ledger.iter().rfind(|record| record.ask.holder.id == account.id && record.ask.turn == held.turn);
        match record.filter(|record| record.ask.is_open()) {
            None => unasked(at, held).or(Some(Silence::IdleBacklog)),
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

    Verdict {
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
        findings: if gate.state.has_holders() {
            findings(at, gate, turns, ledger, &participants, idle)
        } else {
            Vec::new()
        },
        holders: holding()
            .map(|held| Holding { login: held.by.login.clone(), reason: Reason::from(&held.why) })
            .collect(),
        participants,
        cost: pull.cost,
    }
}

fn findings(
    at: &Situation,
    gate: &Gate,
    turns: &Turns,
    ledger: &[Record],
    everyone: &[Participant],
    idle: bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if gate.state == State::Waiting && !turns.is_on_somebody() {
        findings.push(Finding { kind: FindingKind::QueuedOnNobody, detail: why_nobody(at, gate, turns) });
    }
    findings.extend(gate.findings());

    let troubled =
        ledger.iter().filter(|record| record.ask.is_open() && record.ask.is_review()).filter_map(|record| {
            Some(format!("{} was not told: {}", record.ask.holder.login, record.trouble()?.cause.problem()))
        });
    let stuck = turns.stuck.iter().filter_map(|review| {
        Some(format!(
            "{} requested changes and cannot act: {}",
            review.by.login,
            turns.silences.get(&review.by.id)?
        ))
    });
    let unwoken = turns.held.iter().filter(|held| idle && held.turn.kind == TurnKind::Review);
    let unwoken = unwoken.map(|held| format!("{} was not told: {}", held.by.login, Silence::IdleBacklog));
    findings.extend(
        troubled
            .chain(stuck)
            .chain(unwoken)
            .map(|detail| Finding { kind: FindingKind::HolderNotTold, detail }),
    );

    let capped = everyone
        .iter()
        .map(|it| &it.account)
        .filter(|account| capped_until(at, ledger, account.id).is_some());
    findings.extend(capped.map(|account| Finding {
        kind: FindingKind::PingPong,
        detail: format!("{} has been pinged {} times in 24 hours", account.login, at.policy.max_pings),
    }));
    findings
}

fn why_nobody(at: &Situation, gate: &Gate, turns: &Turns) -> String {
    let involved =
        gate.reviewers.iter().filter(|reviewer| reviewer.requested_at.is_some() || reviewer.blocks());
    let unable = involved.filter_map(|reviewer| {
        Some(format!("{} cannot act ({})", reviewer.account.login, turns.silences.get(&reviewer.account.id)?))
    });
    let groups = at.pull.requests.iter().filter_map(|request| match &request.of {
        Requested::Account(_) => None,
        Requested::Team(team) => Some(format!("nobody is picked for {}", team.label)),
        Requested::Unreachable => Some("a request names nobody who can be asked".to_owned()),
    });
    let reasons: Vec<_> = unable.chain(groups).collect();
    if reasons.is_empty() { "no review is requested of anybody".to_owned() } else { reasons.join("; ") }
}

pub fn alerts(at: &Situation, turns: &Turns, idle: bool) -> Vec<Alert> {
    let stuck = turns.stuck.iter().filter(|_| !idle && !at.policy.dry_run);
    let alert = |review: &&Review| Alert::Stuck {
        pull: SubjectRef::Pull(at.pull.reference()),
        private: at.pull.repo.private,
        url: at.pull.url.clone(),
        blocker: review.by.login.clone(),
        review: review.id.clone(),
    };
    stuck.map(alert).collect()
}
