//! When each reason to wait applies. `asks/pause.rs` says what it then does.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;

use super::facts::Facts;
use super::memory::Condition;
use super::steps::{Steps, answer, picks, reviews};
use crate::domain::asks::ask::Ask;
use crate::domain::asks::cost::Checks;
use crate::domain::asks::instruction::Says;
use crate::domain::asks::ledger::{Ping, Record};
use crate::domain::asks::pause::{Pause, PauseReason, Scope};
use crate::domain::asks::reasons::Rule;
use crate::domain::asks::step::Telling;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::base::account::HolderId;
use crate::domain::base::time::Later;
use crate::domain::review::verdict::State;

const PING_WINDOW: Duration = Duration::from_hours(24);

/// Lists the pauses of the pull request as a whole, and of its reviews.
pub fn update(facts: &mut Facts) {
    let mut pauses = Vec::new();
    for during in facts.downtime {
        pauses.push(Pause::of_everything(PauseReason::Downtime, during.clone()));
    }
    for during in parks(facts) {
        pauses.push(Pause::of_everything(PauseReason::Parked, during));
    }
    if !facts.is_followed() {
        pauses.push(Pause::of_everything(PauseReason::NotInReview, facts.memory.since..Timestamp::MAX));
    }
    if let Some(during) = wait_for_review_bots(facts) {
        pauses.push(Pause { during, why: PauseReason::ReviewBots, applies_to: Scope::Reviews });
    }
    facts.pauses = pauses;

    let reasons = of_reviews(facts);
    facts.memory.pause_reviews(&reasons, facts.now);
    facts.pauses.extend(facts.memory.pauses.iter().cloned());
}

/// Why no review falls due just now.
fn of_reviews(facts: &Facts) -> Vec<PauseReason> {
    let reviews = reviews::of(facts);
    let mut reasons = Vec::new();
    if facts.gate.state == State::Ready && !reviews.awaits_a_resolution() {
        reasons.push(PauseReason::Approved);
    }
    if reviews.has_an_unanswered_block() {
        reasons.push(PauseReason::ChangesRequested);
    }
    if end_of_grace_for_breakage(facts).is_some_and(|end| end <= facts.now) {
        reasons.push(PauseReason::NeedsFixing);
    }
    if answer::label(facts).is_some() {
        reasons.push(PauseReason::Labelled);
    }
    reasons
}

/// People wait until each of `review_bots` has had its say and been answered, but not for long.
fn wait_for_review_bots(facts: &Facts) -> Option<Range<Timestamp>> {
    let is_awaited = facts.talk.review_bots.iter().any(|bot| bot.done_at.is_none());
    if !is_awaited || facts.is_urgent() || facts.gate.state != State::Waiting {
        return None;
    }
    let start = facts.pull.ready_at.unwrap_or(facts.pull.created_at);
    Some(start..start.later(facts.policy.review_bots_wait))
}

/// A check may only be flaky, and its author may be at it already.
pub fn end_of_grace_for_breakage(facts: &Facts) -> Option<Timestamp> {
    Some(facts.memory.since_when(Condition::Broken)?.later(facts.policy.grace))
}

/// Adds the pauses of single pings, once the ledger has them.
pub fn add_for_pings(facts: &mut Facts, steps: &Steps) {
    let mut pauses = Vec::new();
    for record in facts.ledger.iter().filter(|record| record.ask.is_open()) {
        let Some(ping) = record.untold_ping() else { continue };
        let ask = &record.ask;
        let ends = [
            (PauseReason::Away, facts.back_at(&ask.holder)),
            (PauseReason::Grace, end_of_grace(facts, ask, ping)),
            (PauseReason::MayNeedNoAnswer, end_of_quiet(facts, steps, record, ping)),
            (PauseReason::WaitingForChecks, end_of_patience_with_checks(facts, ask, ping)),
            (PauseReason::MaxPings, end_of_cap(facts, ask)),
        ];
        for (why, end) in ends {
            if let Some(end) = end {
                pauses.push(Pause {
                    during: ping.created_at..end,
                    why,
                    applies_to: Scope::Ask(ask.id.clone()),
                });
            }
        }
    }
    facts.pauses.extend(pauses);
}

/// Each time that somebody parked it: until their date, a later word, or a new request.
pub fn parks(facts: &Facts) -> Vec<Range<Timestamp>> {
    let mut parks: Vec<Range<Timestamp>> = Vec::new();
    for instruction in facts.instructions {
        let Says::Park { until } = instruction.says else { continue };
        if let Some(earlier) = parks.last_mut() {
            earlier.end = earlier.end.min(instruction.at);
        }
        let requests_since = facts.memory.unparked.iter().copied().filter(|at| *at > instruction.at);
        parks.push(instruction.at..requests_since.fold(until, Timestamp::min));
    }
    parks
}

fn end_of_quiet(facts: &Facts, steps: &Steps, record: &Record, ping: &Ping) -> Option<Timestamp> {
    let link = steps.held().find(|link| record.is_for(link))?;
    if link.telling != Telling::Quietly || !ping.kind.announces() {
        return None;
    }
    Some(facts.timing(Some(&link.holder.account()), link.turn.kind).horizon_from(ping.created_at))
}

fn end_of_grace(facts: &Facts, ask: &Ask, ping: &Ping) -> Option<Timestamp> {
    if facts.is_urgent() {
        return None;
    }
    let mut activity = Vec::new();
    if waits_for_quiet(ask) {
        activity.push(facts.memory.author_active_at);
    }
    if ask.item.pick.is_some() || ask.turn.kind == TurnKind::FindReviewer {
        // Whoever has removed a request may be about to make another.
        activity.extend(picks::removals(&facts.ledger));
    }
    match ask.item.why {
        Why::ChecksFailing { .. } | Why::Conflicts => {
            activity.extend(facts.memory.since_when(Condition::Broken))
        }
        // Their approval may be a minute away.
        Why::ReviewUnfinished { .. } => activity.push(ping.created_at),
        _ => {}
    }
    Some(activity.into_iter().max()?.later(facts.policy.grace))
}

/// The author may still be pushing or adding reviewers, unless somebody asked for this review.
fn waits_for_quiet(ask: &Ask) -> bool {
    match (&ask.item.why, &ask.item.pick) {
        (Why::ReviewRequested { .. }, _) => false,
        (Why::Solicited, Some(pick)) => {
            pick.rule != Rule::TeamRequest && pick.passed_by.is_none() && !pick.assigned
        }
        (
            Why::NeedsReviewer { .. } | Why::Labelled { .. } | Why::StillADraft { .. } | Why::ThreadAnswered,
            _,
        ) => true,
        _ => ask.is_review(),
    }
}

fn end_of_patience_with_checks(facts: &Facts, ask: &Ask, ping: &Ping) -> Option<Timestamp> {
    let is_unproven = matches!(facts.pull.cost.checks, Checks::Pending | Checks::Failing);
    if !facts.policy.wait_for_checks || !is_unproven || !ask.is_review() {
        return None;
    }
    let counts = |pause: &&Pause| matches!(pause.why, PauseReason::Downtime | PauseReason::Approved);
    let timing = facts.timing_with(Some(&ask.holder.account()), facts.pauses.iter().filter(counts));
    Some(timing.horizon_from(ping.created_at))
}

fn end_of_cap(facts: &Facts, ask: &Ask) -> Option<Timestamp> {
    if ask.turn.kind == TurnKind::PingPong {
        return None;
    }
    capped_until(facts, ask.holder.id)
}

/// While somebody has reached `max_pings`: the time at which they may be pinged again.
pub fn capped_until(facts: &Facts, holder: impl Into<HolderId>) -> Option<Timestamp> {
    let holder = holder.into();
    let counts =
        |record: &&Record| record.ask.holder.id == holder && record.ask.turn.kind != TurnKind::PingPong;
    let pings = facts.ledger.iter().filter(counts).flat_map(|record| &record.pings);
    let told = pings.filter_map(|(_, delivery)| delivery.told_at());
    let mut expiries: Vec<_> = told.map(|told_at| told_at.later(PING_WINDOW)).collect();
    expiries.retain(|expiry| *expiry > facts.now);
    // Asks that shared a notice were one ping.
    expiries.sort();
    expiries.dedup();
    let oldest_that_counts = expiries.len().checked_sub(facts.policy.max_pings as usize)?;
    expiries.get(oldest_that_counts).copied()
}
