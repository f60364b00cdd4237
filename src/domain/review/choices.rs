//! Who may park, mute or take a pull request, and whom it may be passed to.

use jiff::Timestamp;

use super::plan::{acts_for, is_one_side};
use super::snapshot::Snapshot;
use super::verdict::{Holding, State, Verdict};
use crate::domain::asks::answer::Declined;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Silence;
use crate::domain::asks::why::Step;
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::choice::Choice;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;

/// The account that an instruction is made for. `None` is an operator with no part in it.
/// `own` are the actor's open asks there. To anybody with no say, it looks as if there were nothing.
pub fn instructor(
    actor: &Principal,
    choice: &Choice,
    own: &[Record],
    pull: &Snapshot,
    verdict: &Verdict,
    map: &Map,
) -> Result<Option<Holder>, Declined> {
    let is_theirs = |account: &&Account| actor.holds(account.id.into());
    let holder = own.first().map(|record| record.ask.holder.clone());
    let author = pull.author.iter().chain(acts_for(map, pull)).find(is_theirs).map(Holder::from);
    let participant =
        verdict.participants.iter().map(|participant| &participant.account).find(is_theirs).map(Holder::from);
    if verdict.state == State::Closed {
        return Err(Declined::NothingOpen);
    }
    let by = match choice {
        Choice::AddReviewer(_) => author.ok_or(Declined::NothingOpen)?,
        Choice::Take => holder.ok_or(Declined::NothingToTake)?,
        Choice::Mute => holder.or(author).or(participant).ok_or(Declined::NothingOpen)?,
        _ => match holder.or(author) {
            Some(by) => by,
            None if actor.is_operator() => return Ok(None),
            None if participant.is_some() => return Err(Declined::NotTheirsToPark),
            None => return Err(Declined::NothingOpen),
        },
    };
    Ok(Some(by))
}

/// Or whoever its author acts for.
pub fn is_its_author(actor: &Principal, pull: &Snapshot, map: &Map) -> bool {
    pull.author.iter().chain(acts_for(map, pull)).any(|author| actor.holds(author.id.into()))
}

/// Why `to` cannot be given what `ask` is for, or a review if there is no ask, as the last verdict has it.
pub fn objection(
    map: &Map,
    pull: &Snapshot,
    verdict: &Verdict,
    ask: Option<&Ask>,
    to: &Account,
    now: Timestamp,
) -> Option<&'static str> {
    let entity = map.behind(to).ok()?;
    let is_review = ask.is_none_or(Ask::is_review);
    if pull.author.iter().chain(acts_for(map, pull)).any(|author| is_one_side(map, author, to)) {
        return Some("it is their own pull request");
    }
    let is_their_review =
        |holder: &Holding| holder.login == to.login && holder.reason.step() == Some(Step::Review);
    let has_a_review = verdict.holders.iter().any(is_their_review);
    if ask.is_some_and(|ask| ask.holder.id == to.id) || (is_review && has_a_review) {
        return Some("it is theirs already");
    }
    if map.back_at(entity, now).is_some() {
        return Some("they are away");
    }
    if is_review && verdict.state != State::Waiting {
        return Some("it needs no more reviews");
    }
    let participant = verdict.participants.iter().find(|participant| participant.account.id == to.id)?;
    match participant.silence? {
        Silence::Muted => Some("they have muted it"),
        Silence::Passed
        | Silence::Lapsed
        | Silence::Reassigned
        | Silence::Unreached
        | Silence::Unrequested
        | Silence::NoWriteAccess
        | Silence::Covered => Some("they have let go of it before, so request their review on GitHub"),
        Silence::Approved if is_review => Some("they have approved it already"),
        Silence::WaitingForAuthor if is_review => Some("they have reviewed it, and wait for the author"),
        _ => None,
    }
}
