//! Whether somebody can take a step on this pull request, and why not.

use jiff::Timestamp;

use super::facts::Facts;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::end::End;
use crate::domain::asks::instruction::{Instruction, Says};
use crate::domain::asks::ledger::{Record, Response};
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::base::account::{Account, Holder, HolderId};
use crate::domain::base::ids::UserId;
use crate::domain::base::outcome::Cause;
use crate::domain::base::time::is_later;
use crate::domain::review::conversation::{Mark, is_bot};

/// A reviewer's turn follows their latest review, or a remark that they have made since.
pub fn review_turn(facts: &Facts, reviewer: impl Into<HolderId>) -> Turn {
    let reviewer = reviewer.into();
    let review = facts.gate.latest_review(reviewer);
    let remark = reviewer.user().and_then(|user| latest_remark(facts, user));
    let after = match remark {
        Some(remark) if is_later(Some(remark.at), review.map(|review| review.at)) => {
            Some(After::Remark(remark.id.clone()))
        }
        _ => review.map(|review| After::Review(review.id.clone())),
    };
    Turn { kind: TurnKind::Review, after }
}

pub fn latest_remark<'a>(facts: &Facts<'a>, user: UserId) -> Option<&'a Mark> {
    let exchange = facts.talk.with(user)?;
    match &exchange.unanswered {
        Some(unanswered) => Some(&unanswered.latest),
        None => exchange.answer.as_ref().map(|answer| &answer.to),
    }
}

/// Whether an ask is for a review whose holder has neither given it nor made a remark since.
pub fn is_current(facts: &Facts, ask: &Ask) -> bool {
    ask.turn == review_turn(facts, ask.holder.id)
}

/// Whether an ask is for a review that its holder has not given. A mere comment undoes no pass.
pub fn is_ungiven(facts: &Facts, ask: &Ask) -> bool {
    if !ask.is_review() {
        return false;
    }
    match (&ask.turn.after, facts.gate.latest_review(ask.holder.id)) {
        (_, None) => true,
        (Some(After::Review(followed)), Some(latest)) => *followed == latest.id,
        (Some(After::Remark(_)), Some(latest)) => ask.opened_at >= latest.at,
        _ => false,
    }
}

/// The latest ask for the review that somebody has yet to give.
pub fn current<'f>(facts: &'f Facts, reviewer: impl Into<HolderId>) -> Option<&'f Record> {
    let reviewer = reviewer.into();
    facts.ledger.iter().rfind(|record| record.ask.holder.id == reviewer && is_ungiven(facts, &record.ask))
}

/// Why somebody can take no step at all, if they cannot.
pub fn absence(facts: &Facts, account: &Account) -> Option<Silence> {
    match facts.map.behind(account) {
        Err(_) if is_bot(account, facts.policy, facts.map) => return Some(Silence::UnmappedBot),
        Err(Cause::UnknownRecipient) if was_in_the_map(facts, account.id) => {
            return Some(Silence::LeftRoster);
        }
        Ok(entity) if !entity.active || facts.map.is_deactivated(entity) => return Some(Silence::Inactive),
        _ => {}
    }
    if has_muted(facts, account.id) {
        return Some(Silence::Muted);
    }
    if facts.back_at(account).is_some() {
        return Some(Silence::Away);
    }
    None
}

/// Why somebody cannot review, if they cannot.
pub fn inability(facts: &Facts, account: &Account) -> Option<Silence> {
    if let Some(silence) = absence(facts, account) {
        return Some(silence);
    }
    if facts.gate.latest_review(account.id).is_some_and(|review| !review.can_write) {
        return Some(Silence::NoWriteAccess);
    }
    if facts.ledger.iter().any(|record| stands_in_for(facts, &record.ask, account)) {
        return Some(Silence::Covered);
    }
    let ask = &current(facts, account.id)?.ask;
    let how = ask.ended?.how;
    let requested_at = facts.gate.requested_at(account.id);
    let is_requested_again = match how {
        End::Unrequested => requested_at.is_some(),
        _ => is_later(requested_at, ask.requested_at),
    };
    if is_requested_again { None } else { how.excuse() }
}

/// How an ask ends when its holder can no longer act.
pub fn ending_for_absence(facts: &Facts, account: &Account) -> Option<End> {
    match absence(facts, account)? {
        Silence::Away => Some(End::Away),
        Silence::Inactive | Silence::LeftRoster => Some(End::Left),
        Silence::Muted => Some(End::Passed),
        _ => None,
    }
}

pub fn has_lost_write_access(facts: &Facts, ask: &Ask) -> bool {
    let had_it = ask.item.pick.is_some() || facts.memory.held_by_writers.contains(&ask.id);
    had_it && facts.writers.is_some_and(|writers| writers.iter().all(|writer| ask.holder.id != writer.id))
}

/// A holder who could not be told for a whole horizon no longer stands in anybody's way.
pub fn is_unheard(facts: &Facts, record: &Record) -> bool {
    if record.trouble().is_none() {
        return false;
    }
    let timing = facts.timing(Some(&record.ask.holder.account()), record.ask.turn.kind);
    timing.stopped_for.is_none() && record.horizon(&timing).is_some_and(|horizon| facts.has_passed(horizon))
}

/// Whether the holder or their Stand said it, and not an operator.
pub fn is_their_own(facts: &Facts, holder: &Holder, response: &Response) -> bool {
    match (facts.map.behind(holder), facts.map.named(&response.by)) {
        (Ok(holder), Ok(speaker)) => facts.map.same_person(holder, speaker),
        _ => response.by.as_str() == holder.login.as_str(),
    }
}

fn was_in_the_map(facts: &Facts, user: UserId) -> bool {
    let mut theirs = facts.ledger.iter().filter(|record| record.ask.holder.id == user);
    theirs.any(|record| {
        let was_told = record.pings.iter().any(|(_, delivery)| !delivery.hearers().is_empty());
        was_told || record.ask.item.pick.is_some()
    })
}

/// Whether they have muted it since their review was last requested.
fn has_muted(facts: &Facts, user: UserId) -> bool {
    let is_their_mute = |instruction: &&Instruction| {
        matches!(instruction.says, Says::Mute | Says::Unmute)
            && instruction.by.as_ref().is_some_and(|by| by.id == user)
    };
    let latest = facts.instructions.iter().rfind(is_their_mute);
    let Some(mute) = latest.filter(|latest| latest.says == Says::Mute) else { return false };
    let theirs = facts.ledger.iter().filter(|record| record.ask.holder.id == user);
    let mut requests =
        theirs.filter_map(|record| record.ask.requested_at).chain(facts.gate.requested_at(user));
    requests.all(|requested_at| requested_at <= mute.at)
}

/// Whether an ask covers for somebody who was away, and who has not been involved anew since.
fn stands_in_for(facts: &Facts, ask: &Ask, away: &Account) -> bool {
    let covers = ask.item.pick.as_ref().and_then(|pick| pick.covers.as_ref());
    if covers != Some(&away.login) || ask.was_let_go() {
        return false;
    }
    let is_since = |at: Timestamp| at > ask.opened_at;
    let is_requested_since = facts.gate.requested_at(away.id).is_some_and(is_since);
    let has_reviewed_since = facts.gate.latest_review(away.id).is_some_and(|review| is_since(review.at));
    !is_requested_since && !has_reviewed_since
}
