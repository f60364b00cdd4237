//! Sending a notice at most once: it is stored before its first attempt, and an attempt with no clear
//! answer is settled before anything else is sent for its asks.

use std::sync::Arc;

use super::Round;
use crate::chat::{ChatError, Receipt};
use crate::domain::asks::ledger::Act;
use crate::domain::base::ids::MessageId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::digest;
use crate::domain::messaging::attempt::Attempt;
use crate::domain::messaging::batch::Batch;
use crate::domain::messaging::notice::{Content, Notice, NoticeLine};
use crate::domain::people::routing::Addressee;
use crate::shared::{Error, new_notice_id};
use crate::store::{Changes, LEASE, Lane};

/// How many of a notice's asks are searched for an answer to reply to.
const THREADED: usize = 10;

impl Round<'_> {
    pub(super) async fn post(&mut self, batch: Batch) -> Result<(), Error> {
        let room = self.room_of(&batch.place).await;
        let mut changes = self.outbox.storage.changes();
        match room {
            Ok(Some(room)) => return self.post_in(room, batch).await,
            Ok(None) => {
                for line in &batch.lines {
                    self.fail(&mut changes, line, Outcome::Mismatch, Cause::WrongRecipient);
                }
            }
            Err(error) => self.unsent(&mut changes, &batch.place, &batch.lines, &error),
        }
        self.commit(changes).await
    }

    async fn post_in(&mut self, room: RoomId, mut batch: Batch) -> Result<(), Error> {
        if batch.targets.iter().any(|target| target.addressee == Addressee::Stand) {
            self.add_heads(&mut batch.lines).await?;
        }
        let mut notice =
            Notice::new(new_notice_id(), batch.place, room, Content::Asks(batch.lines), self.now());
        let holder = self.asks_in(&notice).next().and_then(|ask| self.context.map.behind(&ask.holder).ok());
        notice.recipient = holder.map(|entity| entity.name.clone());
        notice.targets = batch.targets;
        notice.detour = batch.detour;
        self.leave_out_what_was_said(&mut notice).await?;
        if notice.lines().is_empty() {
            return Ok(());
        }
        notice.reply_to = self.last_answer(&notice).await?;
        self.send_new(notice).await
    }

    async fn add_heads(&self, lines: &mut [NoticeLine]) -> Result<(), Error> {
        for line in lines {
            if let Some(pull) = self.asks.get(&line.ask).and_then(|record| record.ask.subject.pull()) {
                line.head = self.outbox.storage.store.pull(pull).await?.map(|row| row.verdict.head);
            }
        }
        Ok(())
    }

    /// The Stand's latest answer in that room on one of these pull requests.
    async fn last_answer(&self, notice: &Notice) -> Result<Option<MessageId>, Error> {
        let Some(stand) = notice.targets.iter().find(|target| target.addressee == Addressee::Stand) else {
            return Ok(None);
        };
        let mut answers = Vec::new();
        for ask in self.asks_in(notice).take(THREADED) {
            let ledger = self.outbox.storage.store.readable_ledger(ask.subject).await?;
            for response in ledger.into_iter().flat_map(|record| record.responses) {
                let Some(said) = response.said else { continue };
                let is_theirs_here = said.speaker == stand.id && said.room == notice.room;
                if is_theirs_here
                    && response.act != Act::Bounce
                    && let Some(message) = said.message
                {
                    answers.push((response.at, message));
                }
            }
        }
        Ok(answers.into_iter().max_by_key(|(at, _)| *at).map(|(_, message)| message))
    }

    pub(super) async fn send_new(&mut self, mut notice: Notice) -> Result<(), Error> {
        let chats = Arc::clone(&self.chats);
        let _turn = chats.turn_in(&notice.room).await;
        notice.created_at = self.now();
        notice.shown = digest(&self.message(&notice).plain());
        let store = |changes: &mut Changes, lane, notice: &Notice| {
            changes.add_notice(lane, notice);
            if let Content::Alerts(alerts) = &notice.content {
                for (place, alert) in alerts.iter().enumerate() {
                    let subject = alert.pull().and_then(|named| self.listed.subject(named));
                    changes.follow_alert(&notice.id, place, alert, subject);
                }
            }
        };
        let sent = self.attempt(&mut notice, store).await?;
        match sent {
            Ok(receipt) => self.delivered(notice, &receipt).await,
            Err(error @ ChatError::Unknown(_)) => self.record_unknown(notice, &error).await,
            Err(error) => self.discard(notice, &error).await,
        }
    }

    /// Sends it only if its pings are still wanted, and the lane is still ours.
    async fn attempt(
        &self,
        notice: &mut Notice,
        store: impl FnOnce(&mut Changes, Lane, &Notice),
    ) -> Result<Result<Receipt, ChatError>, Error> {
        let message = self.message(notice);
        if digest(&message.plain()) != notice.shown {
            // Either attempt may be the one that the room shows.
            notice.shown.clear();
        }
        let store = |changes: &mut Changes, notice: &Notice| {
            store(changes, self.lane, notice);
            for line in notice.lines() {
                changes.still_wanted(&line.ping);
            }
            changes.hold(self.lease, LEASE);
        };
        self.outbox.send_once(&self.chats, notice, message, store).await
    }

    /// Finds out whether a notice is in its room: by sending it again while that is the same send,
    /// and otherwise by looking.
    pub(super) async fn resolve_unknown(&mut self, mut notice: Notice) -> Result<(), Error> {
        let attempt = self.outbox.next_attempt(&self.chats, &notice, self.is_swept);
        if let Attempt::Wait(until) = attempt {
            self.wake_if(until);
            self.in_doubt.extend(notice.lines().iter().map(|line| line.ping.clone()));
            return Ok(());
        }
        let stands = attempt == Attempt::Send && self.still_stands(&notice).await?;
        let chats = Arc::clone(&self.chats);
        let _turn = chats.turn_in(&notice.room).await;
        // Waiting for the room may have used up the time in which it is the same send.
        let may_resend = stands && self.outbox.next_attempt(&chats, &notice, self.is_swept) == Attempt::Send;
        let found = if may_resend {
            match self.attempt(&mut notice, |changes, lane, notice| changes.save_notice(lane, notice)).await?
            {
                Ok(receipt) => Ok(Some(receipt)),
                Err(error) if error.passes() => Err(error),
                // This refusal says nothing of the first attempt.
                Err(error) => Err(ChatError::Unknown(error.to_string())),
            }
        } else {
            self.outbox.search(&chats, &notice, self.message(&notice)).await
        };
        match found {
            Ok(Some(receipt)) => self.delivered(notice, &receipt).await,
            Ok(None) => self.discard(notice, &ChatError::Unknown("it is not in the room".into())).await,
            Err(error) => self.record_unknown(notice, &error).await,
        }
    }

    /// Whether a new notice would go to the same place and people, and could say as much.
    async fn still_stands(&mut self, notice: &Notice) -> Result<bool, Error> {
        let is_its_place = match &notice.content {
            Content::Alerts(alerts) => self.alerts_still_go_to(&notice.place, alerts).await?,
            Content::Digest(_) | Content::Standup(_) => self.is_digest_place(&notice.place),
            Content::Card(_) => self.is_card_wanted(notice),
            Content::Asks(_) => self.pings_still_go_there(notice).await?,
            Content::Bulletins(_) | Content::Relayed => true,
        };
        if !is_its_place {
            return Ok(false);
        }
        self.look_at_place(&notice.place, &notice.room).await?;
        if self.checks.unseen.contains_key(&notice.room) {
            return Ok(false);
        }
        if let Content::Bulletins(bulletins) = &notice.content {
            return Ok(bulletins.iter().all(|bulletin| self.may_publish(bulletin)));
        }
        Ok(true)
    }

    async fn pings_still_go_there(&mut self, notice: &Notice) -> Result<bool, Error> {
        for line in notice.lines() {
            let Some(record) = self.asks.get(&line.ask) else { return Ok(false) };
            let is_pending = record.pending().is_some_and(|(ping, _)| ping.id == line.ping);
            if !is_pending {
                return Ok(false);
            }
            let ask = record.ask.clone();
            self.check_rooms(&ask, line.kind).await?;
            let Ok(route) = self.route(&ask, line.kind) else { return Ok(false) };
            if !notice.fits(line, &route) || self.policy(&ask).dry_run {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
