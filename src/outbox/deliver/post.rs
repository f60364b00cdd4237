//! Sending a notice at most once: it is stored before its first attempt, and an attempt with no clear
//! answer is settled before anything else is sent for its asks.

use std::sync::Arc;

use super::Round;
use crate::chat::{ChatError, Receipt};
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::base::ids::MessageId;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::base::text::digest;
use crate::domain::messaging::attempt::Attempt;
use crate::domain::messaging::batch::Batch;
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::people::routing::Addressee;
use crate::shared::{Error, new_notice_id};
use crate::store::{Changes, LEASE, Lane};

/// How many of a notice's asks are searched for an answer to reply to.
const THREADED: usize = 10;

impl Round<'_> {
    pub(super) async fn post(&mut self, batch: Batch) -> Result<(), Error> {
        let Batch { place, targets, detour, lines, .. } = batch;
        let room = match &place {
            Place::Room(room) => self.checks.unseen.get(room).cloned().map_or(Ok(Some(room.clone())), Err),
            Place::Direct(with) => self.chats.direct(with).await,
        };
        let mut changes = self.outbox.storage.changes();
        match room {
            Ok(Some(room)) => {
                let mut notice = Notice::new(new_notice_id(), place, room, Content::Asks(lines), self.now());
                let holder =
                    self.asks_in(&notice).next().and_then(|ask| self.context.map.behind(&ask.holder).ok());
                notice.recipient = holder.map(|entity| entity.name.clone());
                (notice.targets, notice.detour) = (targets, detour);
                notice.reply_to = self.last_answer(&notice).await?;
                return self.send_new(notice).await;
            }
            Ok(None) => self.fail(&mut changes, &lines, Outcome::Mismatch, Cause::WrongRecipient),
            Err(error) => self.unsent(&mut changes, &place, &lines, &error),
        }
        self.commit(changes).await
    }

    /// The Stand's latest answer in that room on one of these pull requests.
    async fn last_answer(&self, notice: &Notice) -> Result<Option<MessageId>, Error> {
        let Some(stand) = notice.targets.iter().find(|target| target.addressee == Addressee::Stand) else {
            return Ok(None);
        };
        let mut latest = None;
        for ask in self.asks_in(notice).take(THREADED) {
            let responses = self
                .outbox
                .storage
                .store
                .ledger(ask.subject)
                .await?
                .into_iter()
                .flat_map(|record| record.responses);
            let answers = responses.filter(|response| response.act != Act::Bounce).filter_map(|response| {
                let said =
                    response.said.filter(|said| said.speaker == stand.id && said.room == notice.room)?;
                Some((response.at, said.message?))
            });
            latest = latest.into_iter().chain(answers).max_by_key(|(at, _)| *at);
        }
        Ok(latest.map(|(_, message)| message))
    }

    pub(super) async fn send_new(&mut self, mut notice: Notice) -> Result<(), Error> {
        let chats = Arc::clone(&self.chats);
        let _turn = chats.turn_in(&notice.room).await;
        notice.created_at = self.now();
        notice.shown = digest(&self.message(&notice).plain());
        let sent =
            self.attempt(&mut notice, |changes, lane, notice| changes.add_notice(lane, notice)).await?;
        match sent {
            Ok(receipt) => self.delivered(notice, &receipt).await,
            Err(error @ ChatError::Unknown(_)) => self.record_unknown(notice, &error).await,
            Err(error) => self.discard(notice, &error).await,
        }
    }

    /// Sends it only if its pings are still wanted, and the lane is still ours.
    async fn attempt(
        &mut self,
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
            notice.lines().iter().for_each(|line| changes.still_wanted(&line.ping));
            changes.hold(self.lease, LEASE);
        };
        self.outbox.send_once(&self.chats, notice, message, store).await
    }

    /// Finds out whether a notice is in its room: by sending it again while that is the same send,
    /// and otherwise by looking.
    pub(super) async fn resolve_unknown(&mut self, mut notice: Notice) -> Result<(), Error> {
        let attempt = self.outbox.next_attempt(&self.chats, &notice, self.again);
        if let Attempt::Wait(until) = attempt {
            until.into_iter().for_each(|at| self.wake(at));
            self.unresolved.extend(notice.lines().iter().map(|line| line.ping.clone()));
            return Ok(());
        }
        let stands = attempt == Attempt::Send && self.still_stands(&notice).await?;
        let chats = Arc::clone(&self.chats);
        let _turn = chats.turn_in(&notice.room).await;
        let found = if stands && self.outbox.next_attempt(&chats, &notice, self.again) == Attempt::Send {
            let sent =
                self.attempt(&mut notice, |changes, lane, notice| changes.save_notice(lane, notice)).await?;
            // This refusal says nothing of the first attempt.
            sent.map(Some)
                .map_err(|error| if error.passes() { error } else { ChatError::Unknown(error.to_string()) })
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
        if let Content::Alerts(alerts) = &notice.content {
            let is_its_place =
                |alert| self.outbox.places_for(&self.context.map, alert).contains(&notice.place);
            return Ok(
                alerts.iter().all(is_its_place) && self.is_in_sight(&notice.place, &notice.room).await?
            );
        }
        if let Content::Digest(_) = notice.content {
            return Ok(
                self.is_digest_place(&notice.place) && self.is_in_sight(&notice.place, &notice.room).await?
            );
        }
        if let Content::Bulletins(bulletins) = &notice.content {
            return Ok(self.is_in_sight(&notice.place, &notice.room).await?
                && bulletins.iter().all(|bulletin| self.may_publish(bulletin)));
        }
        for line in notice.lines() {
            let pending = |record: &&Record| record.pending().is_some_and(|(ping, _)| ping.id == line.ping);
            let Some(ask) = self.asks.get(&line.ask).filter(pending).map(|record| record.ask.clone()) else {
                return Ok(false);
            };
            self.check_rooms(&ask, line.kind).await?;
            let Ok(route) = self.route(&ask, line.kind) else { return Ok(false) };
            if !notice.fits(line, &route) || self.policy(&ask).dry_run {
                return Ok(false);
            }
        }
        self.is_in_sight(&notice.place, &notice.room).await
    }

    /// Whether it is known, as of now, who reads `room`.
    pub(super) async fn is_in_sight(&mut self, place: &Place, room: &RoomId) -> Result<bool, Error> {
        match place {
            Place::Room(_) => self.look(room, None).await?,
            Place::Direct(with) => match self.chats.direct(with).await {
                Ok(Some(direct)) if direct == *room => {}
                Ok(_) => drop(
                    self.checks
                        .unseen
                        .insert(room.clone(), ChatError::Rejected("it is no longer private".into())),
                ),
                Err(error) => drop(self.checks.unseen.insert(room.clone(), error)),
            },
        }
        Ok(!self.checks.unseen.contains_key(room))
    }
}
