//! Which pings are ready, and which of them share a message.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::notice::{Notice, NoticeLine};
use crate::domain::asks::ask::{Ask, Traits};
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::ledger::{Ping, PingKind, Record};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::policy::{Bots, Policy};
use crate::domain::base::provider::Place;
use crate::domain::base::subject::PullKey;
use crate::domain::base::words::moment;
use crate::domain::people::map::Map;
use crate::domain::people::routing::{Addressee, Leg, Route, Target};

/// One message to be.
pub struct Batch {
    pub place: Place,
    pub targets: Vec<Target>,
    pub detour: Option<Cause>,
    pub lines: Vec<NoticeLine>,
    /// One of its pings is due. The others are only taken along.
    pub due: bool,
}

/// A ping that waits for nothing but `settle`, if for that.
pub struct Ready {
    pub ask: Ask,
    pub ping: Ping,
    pub delivery: Delivery,
    pub due: bool,
}

/// The backlog comes last, newest first. `swept` says that something may have healed. Also gives when the next falls due.
pub fn ready<'a>(
    records: impl Iterator<Item = &'a Record>,
    now: Timestamp,
    swept: bool,
) -> (Vec<Ready>, Option<Timestamp>) {
    let (mut ready, mut later) = (Vec::new(), Vec::new());
    for record in records {
        let Some((ping, delivery)) = record.pending() else {
            continue;
        };
        // Finding out whether these have healed takes calls to the provider.
        let resting = delivery.trouble.is_some_and(|trouble| {
            matches!(trouble.outcome, Outcome::Failed | Outcome::Mismatch)
                || trouble.cause == Cause::NotInRoom
        });
        if resting && delivery.retry.is_none() && !swept {
            continue;
        }
        let after_retry = |at: Timestamp| delivery.retry.map_or(at, |retry| retry.at.max(at));
        let due_at = after_retry(ping.due_at);
        later.extend((due_at > now).then_some(due_at));
        if after_retry(ping.ready_at) <= now {
            let (ask, ping, delivery) = (record.ask.clone(), ping.clone(), delivery.clone());
            ready.push(Ready { ask, ping, delivery, due: due_at <= now });
        }
    }
    ready.sort_by_key(|Ready { ask, .. }| {
        (ask.item.traits.by_bot, ask.backlog.map(Reverse), ask.opened_at, ask.subject)
    });
    (bottom_first(ready), later.into_iter().min())
}

/// Moves each pull request that another builds on ahead of that one.
fn bottom_first(ready: Vec<Ready>) -> Vec<Ready> {
    let places: HashMap<_, _> = ready
        .iter()
        .enumerate()
        .filter_map(|(place, ready)| Some((ready.ask.subject.pull()?, place)))
        .collect();
    let (mut left, mut ordered): (Vec<_>, _) = (ready.into_iter().map(Some).collect(), Vec::new());
    for top in 0..left.len() {
        let (mut stack, mut place) = (Vec::new(), Some(top));
        while let Some(ready) = place.and_then(|place| left[place].take()) {
            let below = ready.ask.subject.pull().zip(ready.ask.item.cost.stacked_on);
            place = below.and_then(|(pull, number)| places.get(&PullKey { number, ..pull }).copied());
            stack.push(ready);
        }
        ordered.extend(stack.into_iter().rev());
    }
    ordered
}

/// What a ping that could go out by `route` is waiting for, in words.
pub fn waits_for(
    record: &Record,
    route: &Route,
    policy: &Policy,
    map: &Map,
    is_paused: bool,
    now: Timestamp,
) -> Option<String> {
    let (ping, delivery) = record.pending().filter(|(_, delivery)| delivery.trouble.is_none())?.clone();
    let calendar = map.calendar(&record.ask.holder);
    let (local, at_work) = (|at| moment(at, calendar.zone()), calendar.opens_at(now));
    let is_for_a_person =
        roles(route).iter().all(|role| *role == Addressee::Person || delivery.told.contains(role));
    let ready = Ready { ask: record.ask.clone(), ping, delivery, due: true };
    Some(if is_paused {
        "`standcall resume`".to_owned()
    } else if ready.ping.due_at > now {
        local(ready.ping.due_at)
    } else if is_for_a_person && at_work > now {
        format!("their working hours, from {}", local(at_work))
    } else if is_unreleased(record) {
        "room among their open asks".to_owned()
    } else if ready.is_batched(policy) {
        "their next notice, or their next working day".to_owned()
    } else {
        "its turn to be sent".to_owned()
    })
}

/// Part of a backlog, and not yet told.
pub fn is_unreleased(record: &Record) -> bool {
    record.ask.backlog.is_some() && record.told_at().is_none()
}

impl Ready {
    /// It goes with their next notice, or else with the day's one notice of bots' pull requests.
    pub fn is_batched(&self, policy: &Policy) -> bool {
        let Traits { by_bot, urgent, .. } = self.ask.item.traits;
        by_bot
            && !urgent
            && policy.bots == Bots::Batch
            && self.delivery.told_at.is_none()
            && self.ping.kind != PingKind::Reminder
    }

    /// Puts it in the batch for each leg of its route. A Stand has no hours. Returns whether it is in any.
    pub fn join(
        &self,
        batches: &mut Vec<Batch>,
        route: &Route,
        horizon: Option<Timestamp>,
        is_at_work: bool,
    ) -> bool {
        let Self { ask, ping, delivery, due } = self;
        let mut added = false;
        for leg in &route.legs {
            let mut targets = leg.targets.clone();
            targets.retain(|target| !delivery.told.contains(&target.addressee));
            targets.retain(|target| is_at_work || target.addressee == Addressee::Stand);
            if targets.is_empty() {
                continue;
            }
            added = true;
            let (ask, kind, bare) = (ask.id.clone(), ping.kind, leg.bare);
            let line = NoticeLine { ask, ping: ping.id.clone(), kind, bare, horizon, owed: roles(route) };
            match batches.iter_mut().find(|batch| batch.place == leg.place && batch.targets == targets) {
                Some(batch) => {
                    batch.lines.push(line);
                    batch.due |= due;
                }
                None => {
                    let (place, detour) = (leg.place.clone(), route.detour);
                    batches.push(Batch { place, targets, detour, lines: vec![line], due: *due });
                }
            }
        }
        added
    }
}

impl Notice {
    /// Whether a line would still go where this took it. It may hold only some of a leg's targets, since a
    /// person's hours can hold theirs back.
    pub fn fits(&self, line: &NoticeLine, route: &Route) -> bool {
        let has_them = |leg: &Leg| {
            leg.place == self.place && self.targets.iter().all(|target| leg.targets.contains(target))
        };
        roles(route) == line.owed && route.legs.iter().any(has_them)
    }
}

/// Having no route left because places turned the message away is a failure, not a refusal.
pub fn outcome_of(no_route: Cause, closed_by: Option<Cause>) -> (Outcome, Cause) {
    match (no_route, closed_by) {
        (Cause::NoRoute | Cause::NotInRoom | Cause::OffAllowlist | Cause::NotAccepted, Some(why)) => {
            (Outcome::Failed, why)
        }
        _ => (Outcome::Refused, no_route),
    }
}

pub fn roles(route: &Route) -> Vec<Addressee> {
    route.legs.iter().flat_map(|leg| &leg.targets).map(|target| target.addressee).collect()
}
