//! The reviews that somebody has let go.

use jiff::Timestamp;
use jiff::civil::Date;

use super::reviews::Reviews;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::turn::After;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::Login;
use crate::domain::base::text::small_digest;
use crate::domain::review::gate::Reviewer;
use crate::domain::review::plan::ability::current;
use crate::domain::review::plan::facts::Facts;

pub struct Gone {
    pub login: Login,
    pub how: End,
    pub at: Timestamp,
    pub back_on: Option<Date>,
    /// The away reviewer whom they stood in for.
    pub covered: Option<Login>,
    /// Tells it from every other hand-over on the pull request.
    pub after: After,
}

pub fn gone(facts: &Facts, reviews: &Reviews) -> Vec<Gone> {
    let let_go = facts.ledger.iter().filter_map(|record| after_being_told(facts, reviews, record));
    let away = facts.gate.reviewers.iter().filter_map(|reviewer| before_being_told(facts, reviewer));
    let_go.chain(away).collect()
}

fn told<'f>(facts: &'f Facts, reviewer: HolderId) -> Option<&'f Record> {
    current(facts, reviewer).filter(|record| record.told_at().is_some())
}

fn after_being_told(facts: &Facts, reviews: &Reviews, record: &Record) -> Option<Gone> {
    let ask = &record.ask;
    let is_their_latest = told(facts, ask.holder.id)?.ask.id == ask.id;
    if !is_their_latest || reviews.involves(ask.holder.id) || ask.item.why.is_blocking() {
        return None;
    }
    let account = ask.holder.account();
    let ended = ask.ended?;
    // Whoever removed a request knows of it.
    if !ended.how.is_letting_go() || ended.how == End::Unrequested {
        return None;
    }
    Some(Gone {
        login: account.login.clone(),
        how: ended.how,
        at: ended.at,
        back_on: facts.back_on(&account),
        covered: ask.item.pick.as_ref().and_then(|pick| pick.covers.clone()),
        after: After::Ask(ask.id.clone()),
    })
}

/// They were away already when their review was requested.
fn before_being_told(facts: &Facts, reviewer: &Reviewer) -> Option<Gone> {
    let account = reviewer.account;
    if reviewer.blocks() || told(facts, account.id.into()).is_some() {
        return None;
    }
    let requested_at = reviewer.requested_at?;
    Some(Gone {
        login: account.login.clone(),
        how: End::Away,
        at: requested_at,
        back_on: Some(facts.back_on(account)?),
        covered: None,
        after: After::Absence(small_digest(&format!("{} {requested_at}", account.id))),
    })
}
