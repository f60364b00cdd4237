//! Which of a holder's pings go out now. Each stage passes a ping, or holds it back and says why.
//!
//! The sender acts on these decisions, and `explain` prints them. A new reason to hold a ping back is a
//! function in one of the two lists, and a [`Hold`].

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::hold::Hold;
use super::pending::Pending;
use crate::domain::asks::ask::Share;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::ids::PingId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::subject::Subject;
use crate::domain::base::time::Later;

type Stage = fn(&Pending, &Facts) -> Option<Hold>;

/// Whether it is time. These come first, and need no look at chat.
const TIMING: &[Stage] = &[paused, in_doubt, resting, not_ready, settling, bots_once_a_day];

/// Whether it can go, and whether it is its turn.
const SENDING: &[Stage] =
    &[others_first, told_enough, no_route, dry_run, sweep_first, backlog, unread, off_hours];

const OTHERS_FIRST: Duration = Duration::from_mins(1);
const SWEEP_CHECK: Duration = Duration::from_secs(2);
const READ_PATIENCE: Duration = Duration::from_secs(30);

/// What is known about the holder and the service, read before any stage runs.
pub struct Facts {
    pub now: Timestamp,
    pub calendar: Calendar,
    pub is_paused: bool,
    /// A sweep has come, or something else that may have healed a fault.
    pub is_swept: bool,
    /// Pings in a notice that may or may not be in its room.
    pub in_doubt: HashSet<PingId>,
    /// When they last had a notice that named a bot's pull request.
    pub bots_told_at: Option<Timestamp>,
    /// The sweep that found their backlog is still finding more.
    pub is_backlog_growing: bool,
    /// How many more asks of each share they may be given from the backlog.
    pub backlog_allowance: HashMap<Share, u32>,
    /// Pull requests that may have changed unseen, while the service was down.
    pub unread: HashSet<Subject>,
    /// When the service started, if that was moments ago.
    pub just_started_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    /// It is not time yet.
    Early(Hold),
    /// It is not due, but goes in a notice that another ping causes.
    Along(Hold),
    /// It is due, and does not go.
    Held(Hold),
    Send,
}

impl Decision {
    pub fn hold(self) -> Option<Hold> {
        match self {
            Self::Early(hold) | Self::Along(hold) | Self::Held(hold) => Some(hold),
            Self::Send => None,
        }
    }
}

/// One decision for each of a holder's pings. Those that come first get the backlog's allowance.
pub fn decide(pings: &[Pending], mut facts: Facts) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for pending in pings {
        let decision = decide_one(pending, &facts);
        let goes = matches!(decision, Decision::Send | Decision::Along(_));
        if goes
            && pending.is_unreleased()
            && let Some(allowance) = facts.backlog_allowance.get_mut(&pending.ask().share())
        {
            *allowance = allowance.saturating_sub(1);
        }
        decisions.push(decision);
    }
    keep_together(pings, &mut decisions, &facts);
    decisions
}

/// What piled up before a start, or during a dry run, is one notice. So it waits while some of it is being read.
fn keep_together(pings: &[Pending], decisions: &mut [Decision], facts: &Facts) {
    let Some(started_at) = facts.just_started_at else { return };
    let is_being_read =
        |decision: &Decision| matches!(decision, Decision::Held(Hold::Sweep { .. } | Hold::Unread { .. }));
    if !decisions.iter().any(is_being_read) {
        return;
    }
    for (pending, decision) in pings.iter().zip(decisions) {
        if *decision == Decision::Send && pending.ping.created_at <= started_at {
            *decision = Decision::Held(Hold::Together { until: facts.now.later(SWEEP_CHECK) });
        }
    }
}

/// The decision as far as time alone makes it. Only what passes is worth a look at chat.
pub fn by_timing(pending: &Pending, facts: &Facts) -> Decision {
    match first_hold(TIMING, pending, facts) {
        Some(hold) if hold.lets_it_go_along() => Decision::Along(hold),
        Some(hold) => Decision::Early(hold),
        None => Decision::Send,
    }
}

fn decide_one(pending: &Pending, facts: &Facts) -> Decision {
    let timing = by_timing(pending, facts);
    match (timing, first_hold(SENDING, pending, facts)) {
        (Decision::Send, Some(hold)) => Decision::Held(hold),
        // Nothing is refused or logged before it is due.
        (Decision::Along(not_due), Some(_)) => Decision::Early(not_due),
        _ => timing,
    }
}

fn first_hold(stages: &[Stage], pending: &Pending, facts: &Facts) -> Option<Hold> {
    stages.iter().find_map(|stage| stage(pending, facts))
}

fn paused(_: &Pending, facts: &Facts) -> Option<Hold> {
    facts.is_paused.then_some(Hold::Paused)
}

/// Nothing more is sent while an earlier attempt may have arrived.
fn in_doubt(pending: &Pending, facts: &Facts) -> Option<Hold> {
    facts.in_doubt.contains(&pending.ping.id).then_some(Hold::InDoubt)
}

/// Finding out whether some faults have healed takes calls to the provider, so that is left to the sweeps.
fn resting(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let trouble = pending.delivery.trouble()?;
    let was_turned_away = matches!(trouble.outcome, Outcome::Failed | Outcome::Mismatch);
    let takes_a_call = was_turned_away || trouble.cause == Cause::NotInRoom;
    let has_another_try = facts.is_swept || pending.delivery.retry().is_some();
    (takes_a_call && !has_another_try).then_some(Hold::Resting)
}

/// The planner, or a retry, has set a later time.
fn not_ready(pending: &Pending, facts: &Facts) -> Option<Hold> {
    (pending.ready_at() > facts.now).then_some(Hold::NotReady { until: pending.due_at() })
}

/// It waits out `settle`, in case more follows.
fn settling(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let until = pending.due_at();
    (until > facts.now).then_some(Hold::Settling { until })
}

/// After the day's one notice of bots' pull requests, others only go along with something else.
fn bots_once_a_day(pending: &Pending, facts: &Facts) -> Option<Hold> {
    if !pending.is_batched() {
        return None;
    }
    let until = facts.calendar.next_morning(facts.bots_told_at?);
    (until > facts.now).then_some(Hold::BotsBatched { until })
}

/// What kept a report of trouble back may have kept other pings back too. They go first, and may make it untrue.
fn others_first(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let is_tried_anew = facts.is_swept && pending.delivery.has_failed() && pending.delivery.retry().is_none();
    let reports_trouble = pending.ask().item.why.reports_trouble();
    (is_tried_anew && reports_trouble).then_some(Hold::OthersFirst { until: facts.now.later(OTHERS_FIRST) })
}

/// Everybody who can be reached has had it.
fn told_enough(pending: &Pending, _: &Facts) -> Option<Hold> {
    let delivery = &pending.delivery;
    let is_enough = match &pending.route {
        Ok(route) => route.addressees().into_iter().all(|addressee| delivery.has_told(addressee)),
        Err(_) => delivery.told_at().is_some(),
    };
    is_enough.then_some(Hold::ToldEnough)
}

/// Somebody who only seems to be the holder is tried once.
fn no_route(pending: &Pending, _: &Facts) -> Option<Hold> {
    match &pending.route {
        Err((outcome, cause)) => Some(Hold::NoRoute(*outcome, *cause)),
        Ok(route) if route.is_a_guess() && pending.delivery.was_guessed() => {
            Some(Hold::NoRoute(Outcome::Refused, Cause::UnknownRecipient))
        }
        Ok(_) => None,
    }
}

fn dry_run(pending: &Pending, _: &Facts) -> Option<Hold> {
    pending.policy.dry_run.then_some(Hold::DryRun)
}

/// A backlog waits for the rest of its sweep, so that the newest really go first.
fn sweep_first(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let waits = pending.is_unreleased() && facts.is_backlog_growing;
    waits.then_some(Hold::Sweep { until: facts.now.later(SWEEP_CHECK) })
}

/// A backlog is released `max_open_asks` at a time.
fn backlog(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let allowance = facts.backlog_allowance.get(&pending.ask().share()).copied().unwrap_or(0);
    (pending.is_unreleased() && allowance == 0).then_some(Hold::Backlog)
}

/// Its turn may have ended while the service was down.
fn unread(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let is_unread = facts.unread.contains(&pending.ask().subject);
    is_unread.then_some(Hold::Unread { until: facts.now.later(READ_PATIENCE) })
}

/// Only a person is left to tell, and they are not at work.
fn off_hours(pending: &Pending, facts: &Facts) -> Option<Hold> {
    let route = pending.route.as_ref().ok()?;
    let until = facts.calendar.opens_at(facts.now);
    let is_at_work = until <= facts.now;
    let wakes_nobody = route.legs.iter().all(|leg| pending.targets_on(leg, is_at_work).is_empty());
    wakes_nobody.then_some(Hold::OffHours { until })
}
