//! Keeps a sent notice true, without waking anybody.

use super::Round;
use crate::chat::ChatError;
use crate::domain::base::text::digest;
use crate::domain::messaging::notice::Notice;
use crate::domain::people::routing::Addressee;
use crate::shared::Error;

impl Round<'_> {
    /// `marks` is how often the notice had been marked as out of date when its asks were read.
    pub(super) async fn edit(&mut self, mut notice: Notice, marks: i64) -> Result<(), Error> {
        let held =
            self.asks_in(&notice).any(|ask| self.policy(ask).dry_run) || self.outbox.stopping.is_cancelled();
        if held || !self.is_time_for(notice.retry) {
            return Ok(());
        }
        let outcome = self.rewrite(&mut notice).await?;
        let mut changes = self.outbox.storage.changes();
        match outcome {
            Err(error) if error.passes() => {
                // An edit whose reply was lost may show.
                notice.shown.clear();
                notice.retry = Some(self.next_retry(notice.retry, &error));
            }
            outcome => {
                if let Err(error) = outcome {
                    tracing::warn!(notice = %notice.id, %error, "a message cannot be brought up to date");
                }
                notice.retry = None;
                changes.count_stale(&notice.id, -marks);
            }
        }
        changes.save_notice(self.lane, &notice);
        self.commit(changes).await
    }

    async fn rewrite(&mut self, notice: &mut Notice) -> Result<Result<(), ChatError>, Error> {
        let id =
            notice.message_id.clone().filter(|_| notice.outcome.is_some_and(|outcome| outcome.is_told()));
        let Some(id) = id.filter(|_| digest(&self.message(notice).plain()) != notice.shown) else {
            return Ok(Ok(()));
        };
        let has_secrets = self.asks_in(notice).any(|ask| ask.item.private);
        if has_secrets && !self.is_in_sight(&notice.place, &notice.room).await? {
            return Ok(self.checks.unseen.get(&notice.room).cloned().map_or(Ok(()), Err));
        }
        let message = self.message(notice);
        let people = notice.targets.iter().filter(|target| target.addressee == Addressee::Person);
        let people: Vec<_> = people.map(|target| target.id.clone()).collect();
        let _turn = self.chats.turn_in(&notice.room).await;
        let edited =
            async { self.chats.on(notice.room.provider)?.edit(&notice.room, &id, &message, &people).await }
                .await;
        Ok(edited.map(|()| notice.shown = digest(&message.plain())))
    }
}
