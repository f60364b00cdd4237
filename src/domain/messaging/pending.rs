//! The pings that are still to go out to one holder, in the order in which a notice lists them.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use crate::domain::asks::ask::Ask;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::ledger::{Ping, PingKind, Record};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::policy::{Bots, Policy};
use crate::domain::base::subject::PullKey;
use crate::domain::people::routing::{Addressee, Leg, Route, Target};

/// A way to the holder, or why there is none.
pub type Routed = Result<Route, (Outcome, Cause)>;

/// One ping, with all that the stages ask about it.
pub struct Pending {
    pub record: Record,
    pub ping: Ping,
    pub delivery: Delivery,
    pub policy: Policy,
    pub route: Routed,
}

impl Pending {
    pub fn ask(&self) -> &Ask {
        &self.record.ask
    }

    /// From here on another ask's notice may take it along.
    pub fn ready_at(&self) -> Timestamp {
        self.after_its_retry(self.ping.ready_at)
    }

    pub fn due_at(&self) -> Timestamp {
        self.after_its_retry(self.ping.due_at)
    }

    fn after_its_retry(&self, at: Timestamp) -> Timestamp {
        self.delivery.retry().map_or(at, |retry| retry.at.max(at))
    }

    /// Part of a backlog, and not yet told.
    pub fn is_unreleased(&self) -> bool {
        self.ask().backlog.is_some() && self.record.told_at().is_none()
    }

    /// It goes with their next notice, or else with the day's one notice of bots' pull requests.
    pub fn is_batched(&self) -> bool {
        let traits = &self.ask().item.traits;
        let is_routine = traits.by_bot && !traits.urgent;
        let is_untold = self.delivery.told_at().is_none();
        self.policy.bots == Bots::Batch && is_routine && is_untold && self.ping.kind != PingKind::Reminder
    }

    /// Those on a leg who have not had it, and may be woken now. A Stand has no hours.
    pub fn targets_on(&self, leg: &Leg, is_at_work: bool) -> Vec<Target> {
        let mut targets = leg.targets.clone();
        targets.retain(|target| !self.delivery.has_told(target.addressee));
        let may_be_woken = is_at_work || self.ask().item.traits.at_any_hour;
        targets.retain(|target| may_be_woken || target.addressee == Addressee::Stand);
        targets
    }
}

/// People's work comes before bots', and a backlog after the rest, newest first.
pub fn in_order(mut pings: Vec<Pending>) -> Vec<Pending> {
    pings.sort_by_key(|pending| {
        let ask = pending.ask();
        (ask.item.traits.by_bot, ask.backlog.map(Reverse), ask.opened_at, ask.subject)
    });
    bottom_first(pings)
}

/// Moves each pull request that another builds on ahead of that one.
fn bottom_first(pings: Vec<Pending>) -> Vec<Pending> {
    let mut positions = HashMap::new();
    for (position, pending) in pings.iter().enumerate() {
        if let Some(pull) = pending.ask().subject.pull() {
            positions.insert(pull, position);
        }
    }
    let position_below = |ask: &Ask| {
        let below = PullKey { repo: ask.subject.pull()?.repo, number: ask.item.cost.stacked_on? };
        positions.get(&below).copied()
    };

    let mut left: Vec<_> = pings.into_iter().map(Some).collect();
    let mut ordered = Vec::new();
    for top in 0..left.len() {
        let mut stack = Vec::new();
        let mut next = Some(top);
        while let Some(position) = next
            && let Some(pending) = left[position].take()
        {
            next = position_below(pending.ask());
            stack.push(pending);
        }
        ordered.extend(stack.into_iter().rev());
    }
    ordered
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
