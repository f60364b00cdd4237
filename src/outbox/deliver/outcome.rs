//! What follows from an attempt: for the notice, for its pings, and in the audit log.

use std::collections::BTreeSet;

use super::Round;
use crate::chat::{ChatError, Receipt};
use crate::domain::asks::alert::Alert;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Place};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::notice::{Content, Notice, NoticeLine, RetryState};
use crate::retry;
use crate::shared::Error;
use crate::store::{Changes, Lane};

impl Round<'_> {
    /// The provider has the message. Whatever its receipt says, it is never sent again.
    pub(super) async fn delivered(&mut self, mut notice: Notice, receipt: &Receipt) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        (notice.message_id, notice.retry) = (receipt.message_id.clone(), None);
        let (outcome, cause) =
            notice.judge(&receipt.proof(), notice.targets.first().map(|target| &target.id));
        notice.outcome = Some(outcome);
        self.log(&mut changes, &notice, |target| notice.judge(&receipt.proof(), target));
        if let Content::Bulletins(sent) = &mut notice.content {
            sent.clear();
        }
        if outcome.is_told() {
            self.outbox.wake_targets(&mut changes, &self.context.map, &notice, None);
            if let Lane::Holder(holder) = self.lane {
                changes.count_notice(
                    holder,
                    self.asks_in(&notice).filter_map(|ask| Some(ask.subject.pull()?.repo)),
                );
            }
        }
        changes.save_notice(self.lane, &notice);
        self.context.note_health(&mut changes, &notice.room, None);

        for line in notice.lines() {
            self.update(&mut changes, &line.ask, &line.ping, |delivery| match cause {
                Some(cause) if !outcome.is_told() => {
                    delivery.record_failure(outcome, cause, notice.created_at);
                    delivery.done = true;
                }
                Some(Cause::UnknownRecipient) => delivery.guessed = true,
                _ => {
                    delivery.tell(notice.targets.iter().map(|target| target.addressee), notice.created_at);
                    delivery.done = line.owed.iter().all(|role| delivery.told.contains(role));
                }
            });
        }
        if let Some(cause) = cause.filter(|_| !outcome.is_told()) {
            self.asks_in(&notice).for_each(|ask| changes.raise(&Alert::not_told(ask, outcome, cause)));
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

    /// The message may or may not be in the room.
    pub(super) async fn record_unknown(
        &mut self,
        mut notice: Notice,
        error: &ChatError,
    ) -> Result<(), Error> {
        tracing::warn!(notice = %notice.id, %error, "it is not known whether a message was sent");
        let (mut changes, first) = (self.outbox.storage.changes(), notice.retry.is_none());
        let was_flagged = notice.retry.is_some_and(|retry| retry.retry_at.is_none());
        let retry = self.next_retry(notice.retry, error);
        notice.retry = Some(retry);
        changes.save_notice(self.lane, &notice);

        let flagged = retry.retry_at.is_none();
        let cause = if flagged || was_flagged { Cause::HistoryUnreadable } else { Cause::NoReply };
        if first || (flagged && !was_flagged) {
            self.log(&mut changes, &notice, |_| (Outcome::Unknown, Some(cause)));
        }
        if flagged && !was_flagged {
            self.asks_in(&notice)
                .for_each(|ask| changes.raise(&Alert::not_told(ask, Outcome::Unknown, cause)));
        }
        for line in notice.lines() {
            self.unresolved.insert(line.ping.clone());
            let now = self.now();
            self.update(&mut changes, &line.ask, &line.ping, |delivery| {
                delivery.record_failure(Outcome::Unknown, cause, now);
            });
        }
        self.commit(changes).await
    }

    /// One more attempt that settled nothing, with the time for the next.
    pub(super) fn next_retry(&mut self, earlier: Option<RetryState>, error: &ChatError) -> RetryState {
        let delay =
            |failures| retry::delay(failures, error.wait(), fastrand::f64()).filter(|_| error.passes());
        let next = RetryState::after(earlier, self.now(), delay);
        next.retry_at.into_iter().for_each(|at| self.wake(at));
        next
    }

    /// The message certainly is not in the room, so its pings are free to go in another.
    pub(super) async fn discard(&mut self, notice: Notice, error: &ChatError) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        changes.discard_notice(&notice.id);
        if notice.retry.is_some() {
            self.log(&mut changes, &notice, |_| (Outcome::Failed, Some(Cause::NoReply)));
        }
        for line in notice.lines() {
            self.update(&mut changes, &line.ask, &line.ping, |delivery| {
                delivery.trouble.take_if(|trouble| trouble.outcome == Outcome::Unknown);
            });
        }
        self.context.note_health(&mut changes, &notice.room, Some(error));
        match &notice.content {
            Content::Alerts(alerts) => {
                changes.set_sent(self.lane, alerts, false);
                self.put_off(error);
            }
            Content::Digest(_) => self.put_off(error),
            Content::Bulletins(bulletins) => {
                bulletins.iter().for_each(|bulletin| changes.add_bulletin(bulletin));
                self.put_off(error);
            }
            _ => self.unsent(&mut changes, &notice.place, notice.lines(), error),
        }
        self.commit(changes).await
    }

    /// Closes a place that will not have the message, or times another try at one that may.
    pub(super) fn unsent(
        &mut self,
        changes: &mut Changes,
        place: &Place,
        lines: &[NoticeLine],
        error: &ChatError,
    ) {
        if !error.passes() {
            if *error == ChatError::Unauthorized {
                self.context
                    .raise(changes, &Alert::Provider { provider: place.provider(), cause: error.cause() });
            }
            return self.checks.close(place.clone(), error);
        }
        tracing::warn!(provider = %place.provider(), %error, "a message was not sent");
        let (now, limited) = (self.now(), matches!(error, ChatError::RateLimited(_)));
        let jitter = fastrand::f64();
        for line in lines {
            let Some((_, delivery)) = self.asks.get(&line.ask).and_then(|record| record.pending()) else {
                continue;
            };
            match delivery.next_retry(now, limited, |failures| retry::delay(failures, error.wait(), jitter)) {
                Some(retry) => {
                    self.wake(retry.at);
                    self.update(changes, &line.ask, &line.ping, |delivery| delivery.retry = Some(retry));
                }
                None => {
                    let cause = if limited { Cause::RateLimited } else { Cause::Unreachable };
                    if line.ping == lines[0].ping {
                        self.context.raise(changes, &Alert::Provider { provider: place.provider(), cause });
                    }
                    self.fail(changes, std::slice::from_ref(line), Outcome::Failed, cause);
                }
            }
        }
    }

    /// These pings rest until the next sweep.
    pub(super) fn fail(
        &mut self,
        changes: &mut Changes,
        lines: &[NoticeLine],
        outcome: Outcome,
        cause: Cause,
    ) {
        for line in lines {
            let Some(record) = self.asks.get(&line.ask) else { continue };
            let Some((_, mut delivery)) = record.pending().cloned() else { continue };
            self.give_up(changes, &record.ask, &mut delivery, (outcome, cause), true);
            self.update(changes, &line.ask, &line.ping, |stored| *stored = delivery);
        }
    }

    /// One entry for each target, or one for a message that is addressed to nobody.
    fn log(
        &self,
        changes: &mut Changes,
        notice: &Notice,
        judge: impl Fn(Option<&ChatId>) -> (Outcome, Option<Cause>),
    ) {
        let entry = |kind, target| {
            let (outcome, cause) = judge(target);
            AuditEntry::new(self.now(), kind, outcome, cause)
        };
        if matches!(notice.content, Content::Alerts(_) | Content::Digest(_)) {
            let kind = if matches!(notice.content, Content::Alerts(_)) {
                AuditKind::Alert
            } else {
                AuditKind::Digest
            };
            let subjects = notice.listed().iter().map(ToString::to_string).collect();
            self.outbox.storage.audit(changes, &AuditEntry { subjects, ..entry(kind, None).of(notice) }, &[]);
        }
        if let Content::Bulletins(bulletins) = &notice.content {
            let senders = Vec::from_iter(
                bulletins.iter().map(|bulletin| bulletin.sender.clone()).collect::<BTreeSet<_>>(),
            );
            self.outbox.storage.audit(
                changes,
                &AuditEntry { senders, ..entry(AuditKind::Publish, None).of(notice) },
                &[],
            );
        }
        let pulls: Vec<_> = self.asks_in(notice).map(|ask| ask.subject).collect();
        for target in &notice.targets {
            let entry =
                entry(AuditKind::Ask, Some(&target.id)).about(&self.context.map, self.asks_in(notice));
            self.outbox.storage.audit(changes, &entry.of(notice).to(&target.id), &pulls);
        }
    }
}
