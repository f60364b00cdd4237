//! Puts what was said on GitHub together with what was answered in chat: `not mine` and `fine`.

use super::facts::Situation;
use super::sides;
use crate::domain::asks::ledger::{Act, Record, Response};
use crate::domain::base::ids::CommitId;
use crate::domain::base::policy::StaleWhen;
use crate::domain::review::conversation::{Exchange, HandBack, Setting, Talk};
use crate::domain::review::gate::Renewal;
use crate::domain::review::snapshot::{ReviewKind, Snapshot};

pub fn talk(situation: &Situation, ledger: &[Record]) -> Talk {
    let Situation { pull, policy, map, instructions, .. } = *situation;
    let reviews = ledger.iter().filter(|record| record.ask.is_review());
    let picked: Vec<_> = reviews.filter_map(|record| record.ask.holder.id.user()).collect();
    let mut handed_back = Vec::new();
    for (record, response) in answered(ledger, &Act::NotMine) {
        handed_back.push(HandBack {
            by: record.ask.holder.account(),
            as_reviewer: record.ask.is_review(),
            id: record.ask.id.as_str().into(),
            at: response.at,
            head: head_when_answered(pull, record),
        });
    }
    let acts_for_author = sides::owner(map, policy, pull, instructions).map(|owner| owner.id);
    Talk::of(pull, &Setting { policy, map, picked: &picked, acts_for_author, handed_back: &handed_back })
}

/// The changes that approvers have accepted without approving again.
pub fn renewals(situation: &Situation, talk: &Talk, ledger: &[Record]) -> Vec<Renewal> {
    let mut renewals = Vec::new();
    for (record, response) in answered(ledger, &Act::Fine) {
        let head = head_when_answered(situation.pull, record);
        renewals.push(Renewal { by: record.ask.holder.account().id, at: response.at, head });
    }
    if situation.policy.stale != StaleWhen::Head {
        renewals.extend(talk.exchanges.iter().filter_map(|exchange| fix_of_nits(situation.pull, exchange)));
    }
    renewals
}

/// The push that answers the remarks which somebody left standing when they approved.
fn fix_of_nits(pull: &Snapshot, exchange: &Exchange) -> Option<Renewal> {
    let by = exchange.with.id;
    let approval =
        pull.reviews.iter().rfind(|review| review.by.id == by && review.kind == ReviewKind::Approved)?;
    let answer = exchange.answer.as_ref()?;
    let was_settled_already = answer.at <= approval.at;
    let is_about_later_code = answer.to.at > approval.at
        && pull.head_at(answer.to.at).is_some_and(|head| pull.differs(approval.commit.as_ref(), head));
    if was_settled_already || is_about_later_code {
        return None;
    }
    Some(Renewal { by, at: approval.at, head: exchange.fixed_in.clone()? })
}

fn answered<'l>(ledger: &'l [Record], act: &Act) -> Vec<(&'l Record, &'l Response)> {
    ledger.iter().filter_map(|record| Some((record, record.response(act)?))).collect()
}

/// The plan that ends such an ask leaves the head of that moment in its basis.
fn head_when_answered(pull: &Snapshot, record: &Record) -> CommitId {
    match &record.ask.basis {
        Some(basis) if !record.ask.is_open() => basis.head.clone(),
        _ => pull.head.clone(),
    }
}
