//! What follows from an attempt, for the notice and for its pings.

use std::time::Duration;

use super::Round;
use super::choose::alert_not_told;
use crate::chat::{ChatError, Receipt};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ledger::PingKind;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Place;
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::{Content, Notice, NoticeLine, RetryState};
use crate::retry;
use crate::shared::Error;
use crate::store::{Changes, Lane};

impl Round<'_> {
    /// The provider has the message. Whatever its receipt says, it is never sent again.
    pub(super) async fn delivered(&mut self, mut notice: Notice, receipt: &Receipt) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        let first_target = notice.targets.first().map(|target| &target.id);
        let (outcome, cause) = notice.judge(&receipt.proof(), first_target);
        notice.message_id = receipt.message_id.clone();
        notice.retry = None;
        notice.outcome = Some(outcome);
        self.log(&mut changes, &notice, |target| notice.judge(&receipt.proof(), target));
        if let Content::Bulletins(sent) = &mut notice.content {
            sent.clear();
        }
        changes.save_notice(self.lane, &notice);
        self.context.note_health(&mut changes, &notice.room, None);
        match cause {
            Some(cause) if !outcome.is_told() => self.went_astray(&mut changes, &notice, outcome, cause),
            _ => self.arrived(&mut changes, &notice),
        }
        // The next round sees whether an ask changed while this was on its way.
        self.wake(self.now());
        self.commit(changes).await?;
        if self.context.is_down(notice.room.provider) {
            self.context = self.outbox.map.context().await?;
            self.outbox.storage.retry_unsent().await?;
        }
        Ok(())
    }

    fn arrived(&mut self, changes: &mut Changes, notice: &Notice) {
        self.outbox.wake_targets(changes, &self.context.map, notice, None);
        if let Lane::Holder(holder) = self.lane {
            let pulls = self.asks_in(notice).filter_map(|ask| ask.subject.pull());
            changes.count_notice(holder, pulls.map(|pull| pull.repo));
        }
        let is_a_guess = notice.detour == Some(Cause::UnknownRecipient);
        for line in notice.lines() {
            // A question goes out when a due time has passed.
            if line.kind == PingKind::Question
                && let Some(record) = self.asks.get(&line.ask)
                && let Some(stand) = record.unanswering_stand(&self.context.map)
                && !self.context.map.is_silent(stand)
            {
                changes.set_silent(stand, true);
            }
            self.update(changes, &line.ask, &line.ping, |delivery| {
                if is_a_guess {
                    delivery.record_guess();
                } else {
                    delivery.record_told(&notice.targets, &line.owed, notice.created_at);
                }
            });
        }
    }

    fn went_astray(&mut self, changes: &mut Changes, notice: &Notice, outcome: Outcome, cause: Cause) {
        for line in notice.lines() {
            self.update(changes, &line.ask, &line.ping, |delivery| {
                delivery.record_astray(outcome, cause, notice.created_at);
            });
        }
        for ask in self.asks_in(notice) {
            alert_not_told(changes, ask, outcome, cause);
        }
    }

    /// The message may or may not be in the room.
    pub(super) async fn record_unknown(
        &mut self,
        mut notice: Notice,
        error: &ChatError,
    ) -> Result<(), Error> {
        tracing::warn!(notice = %notice.id, %error, "it is not known whether a message was sent");
        let is_first_doubt = notice.retry.is_none();
        let were_tries_spent = notice.retry.is_some_and(RetryState::is_spent);
        let retry = self.next_retry(notice.retry, error);
        let is_last_try = retry.is_spent() && !were_tries_spent;
        notice.retry = Some(retry);

        let mut changes = self.outbox.storage.changes();
        changes.save_notice(self.lane, &notice);
        let cause = match error {
            _ if !retry.is_spent() => Cause::NoReply,
            ChatError::RateLimited(_) => Cause::RateLimited,
            _ if error.passes() => Cause::Unreachable,
            _ => Cause::HistoryUnreadable,
        };
        if cause.is_an_outage() {
            self.context.raise(&mut changes, &Alert::Provider { provider: notice.room.provider, cause });
        }
        if is_first_doubt || is_last_try {
            self.log(&mut changes, &notice, |_| (Outcome::Unknown, Some(cause)));
        }
        if is_last_try {
            for ask in self.asks_in(&notice) {
                alert_not_told(&mut changes, ask, Outcome::Unknown, cause);
            }
        }
        let now = self.now();
        for line in notice.lines() {
            self.in_doubt.insert(line.ping.clone());
            self.update(&mut changes, &line.ask, &line.ping, |delivery| {
                delivery.record_failure(Outcome::Unknown, cause, now);
            });
        }
        self.commit(changes).await
    }

    /// One more attempt that settled nothing, with the time for the next.
    pub(super) fn next_retry(&mut self, earlier: Option<RetryState>, error: &ChatError) -> RetryState {
        let next = RetryState::after(earlier, self.now(), |failures| self.delay_after(error, failures));
        self.wake_if(next.retry_at);
        next
    }

    /// The message certainly is not in the room, so its pings are free to go in another.
    pub(super) async fn discard(&mut self, notice: Notice, error: &ChatError) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        changes.discard_notice(&notice.id);
        let was_in_doubt = notice.retry.is_some();
        if was_in_doubt {
            self.log(&mut changes, &notice, |_| (Outcome::Failed, Some(Cause::NoReply)));
        }
        for line in notice.lines() {
            self.update(&mut changes, &line.ask, &line.ping, |delivery| {
                delivery.clear_trouble_if(Outcome::Unknown);
            });
        }
        self.context.note_health(&mut changes, &notice.room, Some(error));
        match &notice.content {
            Content::Alerts(alerts) => {
                changes.set_sent(self.lane, alerts, false);
                self.put_off(error);
            }
            Content::Digest(_) | Content::Standup(_) | Content::Card(_) => self.put_off(error),
            Content::Bulletins(bulletins) => {
                for bulletin in bulletins {
                    changes.add_bulletin(bulletin);
                }
                self.put_off(error);
            }
            Content::Asks(_) | Content::Relayed => {
                self.unsent(&mut changes, &notice.place, notice.lines(), error);
            }
        }
        self.commit(changes).await
    }

    /// Once the retries are spent, or if the room will not have them, unaddressed messages wait for the next sweep.
    pub(super) fn put_off(&mut self, error: &ChatError) {
        self.has_failed = true;
        if let Some(delay) = self.delay_after(error, self.lease.failures + 1) {
            self.wake(self.now().later(delay));
        }
    }

    /// Closes a place that will not have the message, or times another try at one that may.
    pub(super) fn unsent(
        &mut self,
        changes: &mut Changes,
        place: &Place,
        lines: &[NoticeLine],
        error: &ChatError,
    ) {
        let provider = place.provider();
        if !error.passes() {
            if *error == ChatError::Unauthorized {
                self.context.raise(changes, &Alert::Provider { provider, cause: error.cause() });
            }
            self.checks.close(place.clone(), error);
            return;
        }
        tracing::warn!(%provider, %error, "a message was not sent");
        let now = self.now();
        let is_rate_limited = matches!(error, ChatError::RateLimited(_));
        let cause = if is_rate_limited { Cause::RateLimited } else { Cause::Unreachable };
        // One for them all, so that they share a notice again.
        let jitter = retry::jitter(self.lease.job, now);
        for (position, line) in lines.iter().enumerate() {
            let Some((_, delivery)) = self.asks.get(&line.ask).and_then(|record| record.pending()) else {
                continue;
            };
            let delay = |failures| retry::delay(failures, error.wait(), jitter);
            if let Some(retry) = delivery.next_retry(now, is_rate_limited, delay) {
                self.wake(retry.at);
                self.update(changes, &line.ask, &line.ping, |delivery| delivery.set_retry(Some(retry)));
                continue;
            }
            if position == 0 {
                self.context.raise(changes, &Alert::Provider { provider, cause });
            }
            self.fail(changes, line, Outcome::Failed, cause);
        }
    }

    /// The ping rests until the next sweep.
    pub(super) fn fail(&mut self, changes: &mut Changes, line: &NoticeLine, outcome: Outcome, cause: Cause) {
        let Some(record) = self.asks.get(&line.ask) else { return };
        let Some((_, mut delivery)) = record.pending().cloned() else { return };
        if self.give_up(changes, &record.ask, &mut delivery, outcome, cause) {
            alert_not_told(changes, &record.ask, outcome, cause);
        }
        self.update(changes, &line.ask, &line.ping, |stored| *stored = delivery);
    }

    /// `None` if another try would not help, or none is left.
    fn delay_after(&self, error: &ChatError, failures: u32) -> Option<Duration> {
        if !error.passes() {
            return None;
        }
        retry::delay(failures, error.wait(), retry::jitter(self.lease.job, self.now()))
    }
}
