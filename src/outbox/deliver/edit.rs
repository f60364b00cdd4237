//! Keeps a sent notice true, without waking anybody.

use super::Round;
use crate::chat::ChatError;
use crate::domain::base::ids::MessageId;
use crate::domain::base::message::Message;
use crate::domain::base::outcome::Outcome;
use crate::domain::base::text::digest;
use crate::domain::messaging::notice::Notice;
use crate::domain::people::routing::Addressee;
use crate::shared::Error;

impl Round<'_> {
    /// `marks` is how often the notice had been marked as out of date when its asks were read.
    pub(super) async fn edit(&mut self, mut notice: Notice, marks: i64) -> Result<(), Error> {
        let is_dry_run =
            self.asks_in(&notice).any(|ask| self.policy(ask).dry_run) || self.is_a_dry_card(&notice);
        if is_dry_run || self.outbox.stopping.is_cancelled() {
            return Ok(());
        }
        if let Some(retry) = notice.retry
            && !retry.is_due(self.now(), self.is_swept)
        {
            self.wake_if(retry.retry_at);
            return Ok(());
        }
        let edited = self.rewrite(&mut notice).await?;
        let mut changes = self.outbox.storage.changes();
        if let Err(error) = &edited
            && error.passes()
        {
            // An edit whose reply was lost may show.
            notice.shown.clear();
            notice.retry = Some(self.next_retry(notice.retry, error));
        } else {
            if let Err(error) = edited {
                tracing::warn!(notice = %notice.id, %error, "a message cannot be brought up to date");
            }
            notice.retry = None;
            changes.count_stale(&notice.id, -marks);
        }
        changes.save_notice(self.lane, &notice);
        self.commit(changes).await
    }

    async fn rewrite(&mut self, notice: &mut Notice) -> Result<Result<(), ChatError>, Error> {
        let Some(id) = notice.message_id.clone() else { return Ok(Ok(())) };
        let has_arrived = notice.outcome.is_some_and(Outcome::is_told);
        if !has_arrived || digest(&self.message(notice).plain()) == notice.shown {
            return Ok(Ok(()));
        }
        let has_secrets =
            self.asks_in(notice).any(|ask| ask.item.private) || self.secret_of_card(notice).is_some();
        if has_secrets {
            self.look_at_place(&notice.place, &notice.room).await?;
            if let Some(error) = self.checks.unseen.get(&notice.room) {
                return Ok(Err(error.clone()));
            }
        }
        // The look may have changed what the room may hear.
        let message = self.message(notice);
        let edited = self.replace_text(notice, &id, &message).await;
        if edited.is_ok() {
            notice.shown = digest(&message.plain());
        }
        Ok(edited)
    }

    async fn replace_text(
        &self,
        notice: &Notice,
        id: &MessageId,
        message: &Message,
    ) -> Result<(), ChatError> {
        let people = notice.targets.iter().filter(|target| target.addressee == Addressee::Person);
        let people: Vec<_> = people.map(|target| target.id.clone()).collect();
        let _turn = self.chats.turn_in(&notice.room).await;
        self.chats.on(notice.room.provider)?.edit(&notice.room, id, message, &people).await
    }
}
