//! Which pings go out now, where, and together with which others.

use std::collections::HashMap;
use std::time::Duration;

use super::Round;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::{Ask, Share, TurnKind};
use crate::domain::asks::delivery::{Delivery, Retry};
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::asks::pause::{Pause, PauseReason};
use crate::domain::asks::timing::Timing;
use crate::domain::base::ids::{AskId, PingId};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Place;
use crate::domain::base::time::Later;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::batch::{Batch, Ready, is_unreleased, ready, roles};
use crate::domain::people::routing::{Addressee, Route};
use crate::domain::review::reading::{Origin, Read};
use crate::shared::Error;
use crate::store::{Changes, Setting};

/// How long after a start a ping waits for a look at what happened while the service was down.
const CATCH_UP: Duration = Duration::from_mins(2);
const OTHERS_FIRST: Duration = Duration::from_mins(1);
const READ_PATIENCE: Duration = Duration::from_secs(30);
/// How long a backlog waits for the rest of its sweep, so that the newest really go first.
const SWEEP_PATIENCE: Duration = Duration::from_mins(10);
/// No two working days are further apart than this.
const LONGEST_BREAK: Duration = Duration::from_hours(14 * 24);
const SWEEP_CHECK: Duration = Duration::from_secs(2);

impl Round<'_> {
    /// Also records each ping that cannot go out, with the reason.
    pub(super) async fn choose(&mut self) -> Result<Vec<Batch>, Error> {
        let (mut all, next) = ready(self.sendable(), self.now(), self.again);
        next.into_iter().for_each(|at| self.wake(at));
        self.hold_back_bots(&mut all).await?;
        if !all.iter().any(|ready| ready.due) {
            return Ok(Vec::new());
        }
        let (mut batches, mut changes) = (Vec::new(), self.outbox.storage.changes());
        let mut room = self.room_for_backlog(&all).await?;
        let mut alerted = false;
        for ready in &all {
            let dry_run = self.policy(&ready.ask).dry_run;
            if !dry_run {
                self.check_rooms(&ready.ask, ready.ping.kind).await?;
            }
            let mut delivery = ready.delivery.clone();
            if self.again
                && ready.ask.item.why.reports_trouble()
                && delivery.trouble.is_some_and(|trouble| trouble.outcome == Outcome::Failed)
                && delivery.retry.is_none()
            {
                // What kept this back may have kept the others back too. They go first, and may make it untrue.
                let at = self.now().later(OTHERS_FIRST);
                self.update(&mut changes, &ready.ask.id, &ready.ping.id, |stored| {
                    stored.retry = Some(Retry { failures: 0, since: at, at })
                });
                self.wake(at);
                continue;
            }
            let routed = self.route(&ready.ask, ready.ping.kind);
            match routed.and_then(|route| {
                if route.is_a_guess() && delivery.guessed {
                    Err((Outcome::Refused, Cause::UnknownRecipient))
                } else {
                    Ok(route)
                }
            }) {
                Ok(route) if roles(&route).iter().all(|role| delivery.told.contains(role)) => {
                    delivery.done = true
                }
                Err(_) if delivery.told_at.is_some() => delivery.done = true,
                // The record of telling them may be what the backup lacks.
                Ok(_)
                    if ready.ask.subject.pull().is_none()
                        && self.is_restored_since(ready.ping.created_at) =>
                {
                    delivery = Delivery::adopted(self.now());
                    let entry =
                        AuditEntry::new(self.now(), AuditKind::Ask, Outcome::Withheld, Some(Cause::Restored));
                    self.outbox.storage.audit(
                        &mut changes,
                        &entry.about(&self.context.map, [&ready.ask]),
                        &[ready.ask.subject],
                    );
                }
                Ok(route) if !dry_run => {
                    let room = room.entry(ready.ask.share()).or_default();
                    let held_back =
                        ready.ask.backlog.is_some() && self.asks[&ready.ask.id].told_at().is_none();
                    let goes = !(held_back && *room == 0)
                        && self.add(&mut batches, &mut changes, ready, &route).await?;
                    *room -= u32::from(goes && held_back);
                    // What was wrong no longer is, even if the ping must still wait its turn.
                    delivery.trouble.take_if(|trouble| !goes || trouble.outcome == Outcome::Withheld);
                }
                _ if !ready.due => {}
                Ok(route) => self.withhold(&mut changes, &ready.ask, &mut delivery, &route),
                Err((outcome, cause)) => {
                    // One alert stands for a whole backlog.
                    let alert = !(dry_run || (alerted && ready.ask.backlog.is_some()));
                    alerted |= self.give_up(&mut changes, &ready.ask, &mut delivery, (outcome, cause), alert);
                }
            }
            self.update(&mut changes, &ready.ask.id, &ready.ping.id, |stored| *stored = delivery);
        }
        if !changes.is_empty() {
            self.commit(changes).await?;
        }
        batches.retain(|batch| batch.due);
        Ok(batches)
    }

    /// Those with a ping to send that is in no notice of unknown fate.
    fn sendable(&self) -> impl Iterator<Item = &Record> {
        self.asks
            .values()
            .filter(|record| record.pending().is_some_and(|(ping, _)| !self.unresolved.contains(&ping.id)))
    }

    /// After the day's one notice of bots' pull requests, others only go along with something else.
    async fn hold_back_bots(&mut self, all: &mut [Ready]) -> Result<(), Error> {
        let mut batched: Vec<_> =
            all.iter_mut().filter(|ready| ready.due && ready.is_batched(&self.policy(&ready.ask))).collect();
        let Some(holder) = batched.first().map(|ready| &ready.ask.holder) else { return Ok(()) };
        let last = self
            .outbox
            .storage
            .store
            .last_notice_of_bots(holder.id, self.now().earlier(LONGEST_BREAK))
            .await?;
        let next = last.map(|last| self.context.map.calendar(holder).next_morning(last));
        if let Some(next) = next.filter(|next| *next > self.now()) {
            batched.iter_mut().for_each(|ready| ready.due = false);
            self.wake(next);
        }
        Ok(())
    }

    /// How many more backlog asks of each share the holder may be given.
    async fn room_for_backlog(&mut self, all: &[Ready]) -> Result<HashMap<Share, u32>, Error> {
        let mut room = HashMap::new();
        let Some(Ready { ask, ping, .. }) = all.iter().find(|ready| ready.ask.backlog.is_some()) else {
            return Ok(room);
        };
        let (store, now, policy) = (&self.outbox.storage.store, self.now(), self.policy(ask));
        if now < ping.created_at.later(SWEEP_PATIENCE) && store.is_sweeping(now).await? {
            self.wake(now.later(SWEEP_CHECK));
            return Ok(room);
        }
        let map = &self.context.map;
        let limit =
            map.behind(&ask.holder).map_or(policy.max_open_asks, |entity| map.max_open_asks(entity, &policy));
        for share in [Share::Reviews, Share::Others, Share::Bots] {
            let unreleased =
                self.sendable().filter(|record| is_unreleased(record) && record.ask.share() == share).count()
                    as u32;
            let held = store.open_asks(ask.holder.id, share).await?.saturating_sub(unreleased);
            room.insert(share, limit.saturating_sub(held));
        }
        Ok(room)
    }

    /// Puts a ping in the batch for each leg of its route. Returns whether it is in any.
    async fn add(
        &mut self,
        batches: &mut Vec<Batch>,
        changes: &mut Changes,
        ready: &Ready,
        route: &Route,
    ) -> Result<bool, Error> {
        let Ready { ask, delivery, .. } = ready;
        let Some(runs) = self.horizon_runs(changes, ask).await? else { return Ok(false) };
        let now = self.now();
        let calendar = self.context.map.calendar(&ask.holder);
        let at_work = calendar.opens_at(now);
        let downtime = self.context.downtime.iter().cloned();
        let pauses: Vec<_> =
            downtime.map(|during| Pause::of_everything(PauseReason::Downtime, during)).collect();
        let timing = Timing::new(calendar, ask.item.span(&self.policy(ask)), &pauses);
        // A reminder leaves the horizon where it was.
        let horizon = (runs && ready.ping.kind != PingKind::Reminder)
            .then(|| timing.horizon_from(delivery.told_at.unwrap_or(now)));
        if at_work > now
            && roles(route).iter().any(|role| *role == Addressee::Person && !delivery.told.contains(role))
        {
            self.wake(at_work);
        }
        Ok(ready.join(batches, route, horizon, at_work <= now))
    }

    /// Whether a horizon runs on an ask. `None` while its pull request has to be read again first.
    async fn horizon_runs(&mut self, changes: &mut Changes, ask: &Ask) -> Result<Option<bool>, Error> {
        let Some(key) = ask.subject.pull() else { return Ok(Some(ask.turn.kind == TurnKind::Request)) };
        let Some(pull) = self.outbox.storage.store.pull(key).await? else { return Ok(None) };
        let (now, started_at) = (self.now(), self.outbox.started_at);
        if self.is_restored_since(pull.read_at)
            || (pull.read_at < started_at && now < started_at.later(CATCH_UP))
        {
            changes.mark_urgent(ask.subject, Some(&Read::new(Origin::Refresh)));
            self.wake(now.later(READ_PATIENCE));
            return Ok(None);
        }
        Ok(Some(pull.verdict.state.has_holders() && ask.turn.kind.holds() && !ask.item.traits.on_hold))
    }

    fn is_restored_since(&self, then: jiff::Timestamp) -> bool {
        self.context.settings.get(Setting::RestoredAt).is_some_and(|at| then < at)
    }

    /// A dry run logs whom it would have mentioned, and where.
    fn withhold(&self, changes: &mut Changes, ask: &Ask, delivery: &mut Delivery, route: &Route) {
        if !delivery.record_failure(Outcome::Withheld, Cause::DryRun, self.now()) {
            return;
        }
        for (leg, target) in
            route.legs.iter().flat_map(|leg| leg.targets.iter().map(move |target| (leg, target)))
        {
            let entry = AuditEntry::new(self.now(), AuditKind::Ask, Outcome::Withheld, Some(Cause::DryRun));
            let room = if let Place::Room(room) = &leg.place { Some(room.to_string()) } else { None };
            let entry = AuditEntry { room, ..entry.about(&self.context.map, [ask]).to(&target.id) };
            self.outbox.storage.audit(changes, &entry, &[ask.subject]);
        }
    }

    /// Logs once for each ask and reason, and returns whether this was that once.
    pub(super) fn give_up(
        &self,
        changes: &mut Changes,
        ask: &Ask,
        delivery: &mut Delivery,
        (outcome, cause): (Outcome, Cause),
        alert: bool,
    ) -> bool {
        delivery.retry = None;
        let news = delivery.record_failure(outcome, cause, self.now());
        if news {
            let entry = AuditEntry::new(self.now(), AuditKind::Ask, outcome, Some(cause));
            self.outbox.storage.audit(changes, &entry.about(&self.context.map, [ask]), &[ask.subject]);
            if alert && !cause.is_an_outage() {
                changes.raise(&Alert::not_told(ask, outcome, cause));
            }
        }
        news
    }

    /// Changes a ping's delivery, here and in the store. The planner hears if it matters to a verdict.
    pub(super) fn update(
        &mut self,
        changes: &mut Changes,
        ask: &AskId,
        ping: &PingId,
        change: impl FnOnce(&mut Delivery),
    ) {
        let Some(Record { ask, pings, .. }) = self.asks.get_mut(ask) else { return };
        let Some((_, delivery)) = pings.iter_mut().find(|(stored, _)| stored.id == *ping) else { return };
        let before = delivery.clone();
        change(delivery);
        if *delivery != before {
            changes.save_delivery(ping, delivery);
        }
        if (Delivery { retry: before.retry, ..delivery.clone() }) != before {
            changes.replan(ask.subject);
        }
    }
}
