//! Notes what has changed since the last plan, and since when things have been as they are.

use jiff::Timestamp;

use super::facts::Facts;
use super::holds::hold;
use super::memory::{Activity, Condition};
use super::pauses::parks;
use super::steps::{fix, reviews};
use crate::domain::review::verdict::State;

pub fn observe(facts: &mut Facts) {
    let pull = facts.pull;
    let is_backlog = facts.is_first_sight && facts.memory.backlog;
    // On a first sight, GitHub's own time is all there is to go by.
    let changed_at = if is_backlog { pull.updated_at.min(facts.now) } else { facts.now };

    let known_request = facts.memory.activity.as_ref().and_then(|activity| activity.requested_at);
    let new_request = request_after(facts, known_request);
    if new_request.is_some_and(|requested_at| ends_a_park(facts, requested_at)) {
        facts.memory.unpark(facts.now);
    }
    let activity = Some(Activity {
        head: pull.head.clone(),
        status: pull.status,
        replied_at: facts.talk.author_spoke_at,
        // A request that a review has used up is no activity of the author's.
        requested_at: new_request.or(known_request),
    });
    if facts.memory.activity != activity {
        facts.memory.activity = activity;
        facts.memory.author_active_at = changed_at;
    }

    let is_ready = facts.gate.state == State::Ready;
    let is_held = hold(facts).is_some();
    let conditions = [
        (Condition::WithGithub, is_ready && !is_held && fix::is_with_github(pull)),
        (Condition::Held, is_ready && is_held),
        (Condition::Broken, fix::breakage(facts).is_some()),
        (Condition::BotAnswered, reviews::has_an_answered_bot(facts)),
        (Condition::OwnerAway, facts.owner().is_some_and(|owner| facts.back_at(&owner).is_some())),
    ];
    for (condition, is_so) in conditions {
        facts.memory.watch(condition, is_so, changed_at);
    }

    if facts.memory.state != Some(facts.gate.state) {
        facts.memory.state = Some(facts.gate.state);
        facts.memory.since = changed_at;
    }
}

/// Notes which reviews are with writers, so that losing write access can be told from never having had it.
pub fn observe_writers(facts: &mut Facts) {
    let Some(writers) = facts.writers else { return };
    let reviews =
        facts.ledger.iter().map(|record| &record.ask).filter(|ask| ask.is_open() && ask.is_review());
    let of_writers = reviews.filter(|ask| writers.iter().any(|writer| ask.holder.id == writer.id));
    facts.memory.held_by_writers = of_writers.map(|ask| ask.id.clone()).collect();
}

fn request_after(facts: &Facts, known: Option<Timestamp>) -> Option<Timestamp> {
    let latest = facts.pull.requests.iter().filter_map(|request| request.at).max()?;
    known.is_none_or(|known| latest > known).then_some(latest)
}

fn ends_a_park(facts: &Facts, requested_at: Timestamp) -> bool {
    parks(facts).last().is_some_and(|park| park.start <= requested_at && facts.now < park.end)
}
