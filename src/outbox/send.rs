//! The one way into chat, for notices and for a caller's words alike: guard, store, send.

use super::Outbox;
use crate::chat::{ChatError, Chats, DEADLINE, Outgoing, Receipt};
use crate::domain::base::message::Message;
use crate::domain::base::time::Later;
use crate::domain::messaging::attempt::{Attempt, next_attempt, still_landing};
use crate::domain::messaging::notice::Notice;
use crate::shared::Error;
use crate::store::{Changes, LEASE};

impl Outbox {
    /// `store` adds what records the notice, and whatever else must still hold. Nothing is sent unless
    /// that is committed, by the leader, in time for the call to end within a lease.
    pub(super) async fn send_once(
        &self,
        chats: &Chats,
        notice: &mut Notice,
        message: Message,
        store: impl FnOnce(&mut Changes, &Notice),
    ) -> Result<Result<Receipt, ChatError>, Error> {
        if self.stopping.is_cancelled() || self.map.context().await?.is_paused() {
            return Err(Error::CalledOff);
        }
        notice.attempted_at = self.storage.now();
        let mut changes = self.storage.changes();
        self.leader.fence(chats, &mut changes)?;
        store(&mut changes, notice);
        self.storage.store.commit(changes).await?;
        if self.storage.now().later(DEADLINE) > notice.attempted_at.later(LEASE) {
            return Err(Error::CalledOff);
        }
        Ok(async { chats.on(notice.room.provider)?.send(&Outgoing::of(notice, message)).await }.await)
    }

    /// Looks for a notice in its room. `None` proves that it is not there, and never will be.
    pub(super) async fn search(
        &self,
        chats: &Chats,
        notice: &Notice,
        message: Message,
    ) -> Result<Option<Receipt>, ChatError> {
        let wait = still_landing(notice, self.storage.now());
        let found =
            chats.on(notice.room.provider)?.find(&Outgoing::of(notice, message), notice.created_at).await?;
        match (found, wait) {
            (None, Some(wait)) => Err(ChatError::RateLimited(wait)),
            (found, _) => Ok(found),
        }
    }

    pub(super) fn next_attempt(&self, chats: &Chats, notice: &Notice, swept: bool) -> Attempt {
        let now = self.storage.now();
        let deduplicated =
            chats.on(notice.room.provider).is_ok_and(|chat| chat.deduplicates(notice.created_at, now));
        next_attempt(notice, now, deduplicated, swept)
    }
}
