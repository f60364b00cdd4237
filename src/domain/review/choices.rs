//! Who may park, mute or take a pull request, and whom it may be passed to.

use jiff::Timestamp;

use super::plan::acts_for;
use super::snapshot::Snapshot;
use super::verdict::{State, Verdict};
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
    match (choice, holder.clone().or(author.clone())) {
        _ if verdict.state == State::Closed => Err(Declined::NothingOpen),
        (Choice::AddReviewer(_), _) => author.map(Some).ok_or(Declined::NothingOpen),
        (Choice::Take, _) => holder.map(Some).ok_or(Declined::NothingToTake),
        (Choice::Mute, by) => by.or(participant).map(Some).ok_or(Declined::NothingOpen),
        (_, Some(by)) => Ok(Some(by)),
        _ if actor.is_operator() => Ok(None),
        _ if participant.is_some() => Err(Declined::NotTheirsToPark),
        _ => Err(Declined::NothingOpen),
    }
}

/// Why the planner would not give `to` what `ask` is for, or a review if there is no ask.
pub fn objection(
    map: &Map,
    pull: &Snapshot,
    verdict: &Verdict,
    ask: Option<&Ask>,
    to: &Account,
    now: Timestamp,
) -> Option<&'static str> {
    let entity = map.behind(to).ok()?;
    let is_side_of = |other: &Account| map.behind(other).is_ok_and(|other| map.same_person(other, entity));
    let is_review = ask.is_none_or(Ask::is_review);
    let silence = verdict
        .participants
        .iter()
        .find(|participant| participant.account.id == to.id)
        .and_then(|participant| participant.silence);
    let reviews = verdict
        .holders
        .iter()
        .any(|holder| holder.login == to.login && holder.reason.step() == Some(Step::Review));
    Some(match silence {
        _ if pull.author.iter().chain(acts_for(map, pull)).any(is_side_of) => "it is their own pull request",
        _ if ask.is_some_and(|ask| ask.holder.id == to.id) || (is_review && reviews) => {
            "it is theirs already"
        }
        _ if map.back_at(entity, now).is_some() => "they are away",
        _ if is_review && verdict.state != State::Waiting => "it needs no more reviews",
        Some(Silence::Muted) => "they have muted it",
        Some(
            Silence::Passed
            | Silence::Lapsed
            | Silence::Reassigned
            | Silence::Unreached
            | Silence::Unrequested
            | Silence::Covered,
        ) => "they have let go of it before, so request their review on GitHub",
        Some(Silence::Approved) if is_review => "they have approved it already",
        Some(Silence::WaitingForAuthor) if is_review => "they have reviewed it, and wait for the author",
        _ => return None,
    })
}
