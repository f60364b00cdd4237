//! Acts on what the stages decide: gathers the pings that go out, and records why the others do not.

use super::Round;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::delivery::{Delivery, Retry};
use crate::domain::base::ids::{AskId, PingId};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Place;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::batch::{Batch, Batches};
use crate::domain::messaging::hold::Hold;
use crate::domain::messaging::pending::Pending;
use crate::domain::messaging::stages::{self, Decision, Facts};
use crate::domain::review::reading::{Origin, Read};
use crate::outbox::survey::{RoundFacts, Survey};
use crate::shared::Error;
use crate::store::Changes;

impl Round<'_> {
    pub(super) async fn choose(&mut self) -> Result<Vec<Batch>, Error> {
        let Some((mut pings, facts)) = self.survey().await? else { return Ok(Vec::new()) };
        self.look_at_their_rooms(&mut pings, &facts).await?;

        let now = facts.now;
        let mut batches = Batches::new(facts.calendar.opens_at(now) <= now);
        let mut changes = self.outbox.storage.changes();
        let mut has_alerted = false;
        for (pending, decision) in pings.iter().zip(stages::decide(&pings, facts)) {
            self.wake_if(decision.hold().and_then(Hold::until));
            match decision {
                Decision::Early(_) => {}
                Decision::Held(hold) => self.hold_back(&mut changes, pending, hold, &mut has_alerted),
                Decision::Along(_) | Decision::Send => {
                    let context = &self.context;
                    let due =
                        pending.record.due_if_told(now, &context.map, &pending.policy, &context.downtime);
                    batches.add(pending, due, decision == Decision::Send);
                    self.update(&mut changes, &pending.ask().id, &pending.ping.id, |delivery| {
                        delivery.clear_trouble_if(Outcome::Withheld);
                    });
                }
            }
        }
        self.commit_if_any(changes).await?;
        Ok(batches.due())
    }

    /// `None` if no ping is pending.
    async fn survey(&self) -> Result<Option<(Vec<Pending>, Facts)>, Error> {
        let survey = Survey {
            storage: &self.outbox.storage,
            context: &self.context,
            policies: &self.outbox.policies,
            reachability: &self.checks.reachability,
        };
        let pings = survey.pending(self.asks.values());
        let Some(first) = pings.first() else { return Ok(None) };
        let round = RoundFacts {
            is_swept: self.is_swept,
            in_doubt: self.in_doubt.clone(),
            started_at: Some(self.outbox.started_at),
        };
        let facts = survey.facts(&first.ask().holder, &pings, round).await?;
        Ok(Some((pings, facts)))
    }

    /// Routes the pings that could go now by what chat says of their rooms. Chat is left alone until one is due.
    async fn look_at_their_rooms(&mut self, pings: &mut [Pending], facts: &Facts) -> Result<(), Error> {
        if !pings.iter().any(|pending| stages::by_timing(pending, facts) == Decision::Send) {
            return Ok(());
        }
        for pending in pings {
            if matches!(stages::by_timing(pending, facts), Decision::Early(_)) {
                continue;
            }
            if !pending.policy.dry_run {
                self.check_rooms(pending.ask(), pending.ping.kind).await?;
            }
            pending.route = self.route(pending.ask(), pending.ping.kind);
        }
        Ok(())
    }

    /// Records what follows from holding back a ping that is due.
    fn hold_back(&mut self, changes: &mut Changes, pending: &Pending, hold: Hold, has_alerted: &mut bool) {
        let ask = pending.ask();
        let mut delivery = pending.delivery.clone();
        match hold {
            Hold::OthersFirst { until } => {
                delivery.set_retry(Some(Retry { failures: 0, since: until, at: until }));
            }
            Hold::ToldEnough => delivery.finish(),
            Hold::NoRoute(outcome, cause) => {
                let is_news = self.give_up(changes, ask, &mut delivery, outcome, cause);
                // It may have been logged in a dry run that has ended since. No alert is sent twice.
                let may_be_unsaid = is_news || self.is_swept;
                // One alert stands for a whole backlog.
                let is_covered = *has_alerted && ask.backlog.is_some();
                if may_be_unsaid && !is_covered && !pending.policy.dry_run {
                    alert_not_told(changes, ask, outcome, cause);
                    *has_alerted = true;
                }
            }
            Hold::DryRun => {
                if delivery.record_failure(Outcome::Withheld, Cause::DryRun, self.now()) {
                    self.log_withheld(changes, pending);
                }
            }
            Hold::Unread { .. } => {
                changes.mark_urgent(ask.subject, Some(&Read::new(Origin::Refresh)));
                delivery.clear_trouble();
            }
            // It has a way and only waits its turn, so what was wrong no longer is.
            _ => delivery.clear_trouble(),
        }
        self.update(changes, &ask.id, &pending.ping.id, |stored| *stored = delivery);
    }

    /// A dry run logs whom it would have mentioned, and where.
    fn log_withheld(&self, changes: &mut Changes, pending: &Pending) {
        let Ok(route) = &pending.route else { return };
        let ask = pending.ask();
        for leg in &route.legs {
            for target in &leg.targets {
                let mut entry =
                    AuditEntry::new(self.now(), AuditKind::Ask, Outcome::Withheld, Some(Cause::DryRun))
                        .about(&self.context.map, [ask])
                        .to(&target.id);
                if let Place::Room(room) = &leg.place {
                    entry.room = Some(room.to_string());
                }
                self.outbox.storage.audit(changes, &entry, &[ask.subject]);
            }
        }
    }

    /// Logs once for each ask and reason, and returns whether this was that once.
    pub(super) fn give_up(
        &self,
        changes: &mut Changes,
        ask: &Ask,
        delivery: &mut Delivery,
        outcome: Outcome,
        cause: Cause,
    ) -> bool {
        delivery.set_retry(None);
        let is_news = delivery.record_failure(outcome, cause, self.now());
        if is_news {
            let entry = AuditEntry::new(self.now(), AuditKind::Ask, outcome, Some(cause));
            self.outbox.storage.audit(changes, &entry.about(&self.context.map, [ask]), &[ask.subject]);
        }
        is_news
    }

    /// Changes a ping's delivery, here and in the store. The planner hears if it matters to a verdict.
    pub(super) fn update(
        &mut self,
        changes: &mut Changes,
        ask: &AskId,
        ping: &PingId,
        change: impl FnOnce(&mut Delivery),
    ) {
        let Some(record) = self.asks.get_mut(ask) else { return };
        let Some((_, delivery)) = record.pings.iter_mut().find(|(stored, _)| stored.id == *ping) else {
            return;
        };
        let before = delivery.clone();
        change(delivery);
        if *delivery != before {
            changes.save_delivery(ping, delivery);
        }
        if !delivery.plans_like(&before) {
            changes.replan(record.ask.subject);
        }
    }
}

/// An outage has one alert of its own, however many pings it holds up.
pub(super) fn alert_not_told(changes: &mut Changes, ask: &Ask, outcome: Outcome, cause: Cause) {
    if !cause.is_an_outage() {
        changes.raise_about(ask.subject, &Alert::not_told(ask, outcome, cause));
    }
}
