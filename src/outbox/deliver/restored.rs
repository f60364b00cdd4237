//! After a restore, a ping may have gone out already. Its room is searched before it is sent.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::Round;
use crate::chat::{CLOCK_SKEW, ChatError};
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::RoomId;
use crate::domain::base::time::Later;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::notice::{Content, Notice, NoticeLine};
use crate::domain::messaging::said_since::{self, Evidence, Sought, Unrecorded};
use crate::domain::people::routing::Target;
use crate::shared::{Error, new_notice_id};
use crate::store::{Changes, Setting};

/// Every pull request has been read again by then, so a later ping is for a later turn.
const CATCH_UP: Duration = Duration::from_hours(24);
/// Slack gives a message's time to the second.
const TICK: Duration = Duration::from_secs(1);

/// A line that may have been sent between the backup and the restore.
struct Doubt {
    line: NoticeLine,
    since: Timestamp,
    /// Its pull request has changed since the restore, so it is probably news.
    is_stirred: bool,
}

/// A line that was.
struct Found<'a> {
    line: NoticeLine,
    message: &'a Unrecorded,
    hearers: Vec<Target>,
}

impl Round<'_> {
    /// Takes out of a new notice the lines that its room has had, or may have had.
    pub(super) async fn leave_out_what_was_said(&mut self, notice: &mut Notice) -> Result<(), Error> {
        let doubts = self.doubts(notice).await?;
        let Some(since) = doubts.iter().map(|doubt| doubt.since).min() else { return Ok(()) };
        let history = self.unrecorded(&notice.room, since).await?;

        let mut changes = self.outbox.storage.changes();
        let mut left_out = Vec::new();
        let mut found = Vec::new();
        for Doubt { line, since, is_stirred } in doubts {
            let Some(Record { ask, .. }) = self.asks.get(&line.ask) else { continue };
            let recipient = notice.recipient.as_ref();
            let sought = Sought { ask, targets: &notice.targets, recipient, is_bare: line.bare, since };
            let ping = line.ping.clone();
            match history.as_ref().map(|messages| said_since::weigh(&sought, messages)) {
                Ok(Evidence::Said(message, hearers)) => found.push(Found { line, message, hearers }),
                Ok(Evidence::NotSaid) => continue,
                Ok(Evidence::Unsure) | Err(ChatError::HistoryUnreadable) if is_stirred => continue,
                Ok(Evidence::Unsure) | Err(ChatError::HistoryUnreadable) => {
                    self.fail(&mut changes, &line, Outcome::Unknown, Cause::MayHaveHeard);
                }
                Err(error) => self.unsent(&mut changes, &notice.place, &[line], error),
            }
            left_out.push(ping);
        }
        found.sort_by_key(|found| &found.message.id);
        for in_one in found.chunk_by(|one, other| one.message.id == other.message.id) {
            self.adopt(&mut changes, notice, in_one);
        }
        if let Content::Asks(lines) = &mut notice.content {
            lines.retain(|line| !left_out.contains(&line.ping));
        }
        self.commit_if_any(changes).await
    }

    /// A due question is asked again, since its answer is lost too.
    async fn doubts(&self, notice: &Notice) -> Result<Vec<Doubt>, Error> {
        let settings = &self.context.settings;
        let (Some(known_until), Some(restored_at)) =
            (settings.get(Setting::KnownUntil), settings.get(Setting::RestoredAt))
        else {
            return Ok(Vec::new());
        };
        let mut doubts = Vec::new();
        for line in notice.lines().iter().filter(|line| matches!(line.kind, PingKind::Turn | PingKind::News))
        {
            let Some(record @ Record { ask, .. }) = self.asks.get(&line.ask) else { continue };
            let Some((ping, _)) = record.pending() else { continue };
            let mut causes = vec![known_until.earlier(CLOCK_SKEW)];
            causes.extend(said_since::last_told(record).map(|at| at.later(TICK)));
            let mut is_stirred = false;
            match ask.subject.pull() {
                None if ping.created_at > restored_at => continue,
                None => {}
                Some(_) if ping.created_at > restored_at.later(CATCH_UP) => continue,
                Some(key) => {
                    let Some((tracked, ..)) = self.outbox.storage.store.tracked(key).await? else { continue };
                    let pull = tracked.snapshot;
                    // A reviewer's turn follows their own latest review, and an author's follows anybody's.
                    let reviews = pull
                        .reviews
                        .iter()
                        .filter(|review| !ask.is_review() || ask.holder.id == review.by.id);
                    causes.extend(
                        reviews.map(|review| review.at).chain([pull.created_at]).chain(ask.requested_at),
                    );
                    is_stirred = pull.updated_at > restored_at && ping.created_at > restored_at;
                }
            }
            if let Some(since) = causes.into_iter().max().filter(|since| *since < restored_at) {
                doubts.push(Doubt { line: line.clone(), since, is_stirred });
            }
        }
        Ok(doubts)
    }

    /// Oldest first.
    async fn unrecorded(
        &self,
        room: &RoomId,
        since: Timestamp,
    ) -> Result<Result<Vec<Unrecorded>, ChatError>, Error> {
        let own = async { self.chats.on(room.provider)?.own_since(room, since).await }.await;
        let postings = match own {
            Ok(postings) => postings,
            Err(error) => return Ok(Err(error)),
        };
        let mut messages = Vec::new();
        for posting in postings {
            let (id, Some(at)) = (posting.post.id, posting.at) else { continue };
            if self.outbox.storage.store.notice_sent_as(room, &id).await?.is_none() {
                let mentions = posting.post.mentions.into_iter().map(|member| member.id).collect();
                messages.push(Unrecorded::new(id, at, mentions, posting.text.as_ref()));
            }
        }
        messages.sort_by_key(|message| message.at);
        Ok(Ok(messages))
    }

    /// Records as told the lines that were found in one message.
    fn adopt(&mut self, changes: &mut Changes, unsent: &Notice, found: &[Found]) {
        let Some(Found { message, hearers, .. }) = found.first() else { return };
        let mut lines: Vec<_> = found.iter().map(|found| found.line.clone()).collect();
        lines.sort_by_key(|line| message.position_of(&self.asks.get(&line.ask)?.ask));
        let notice = Notice {
            id: new_notice_id(),
            targets: hearers.clone(),
            content: Content::Asks(lines),
            created_at: message.at,
            outcome: Some(Outcome::Confirmed),
            message_id: Some(message.id.clone()),
            ..unsent.clone()
        };
        // On record, it can be answered and is kept up to date. But an edit would drop any other item that it has.
        let subjects: Vec<_> = self.asks_in(&notice).map(|ask| ask.subject).collect();
        if HashSet::<_>::from_iter(&subjects).len() == message.subjects().len() && !message.is_cut_short() {
            changes.add_notice(self.lane, &notice);
        }
        for target in hearers {
            let entry = AuditEntry::new(self.now(), AuditKind::Ask, Outcome::Withheld, Some(Cause::Restored));
            let entry = entry.about(&self.context.map, self.asks_in(&notice)).of(&notice).to(&target.id);
            self.outbox.storage.audit(changes, &entry, &subjects);
        }
        let is_a_guess = notice.detour == Some(Cause::UnknownRecipient);
        for line in notice.lines() {
            self.update(changes, &line.ask, &line.ping, |delivery| {
                if is_a_guess {
                    delivery.record_guess();
                } else {
                    delivery.record_told(hearers, &line.owed, message.at);
                }
            });
        }
        // Somebody else may still be owed it.
        self.wake(self.now());
    }
}
