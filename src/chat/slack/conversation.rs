//! Reading a channel back, and reacting in it.

use async_trait::async_trait;

use super::wire::{Posted, as_typed, name_of};
use super::{MAX_PAGES, Slack};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Conversation, Posting};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

#[async_trait]
impl Conversation for Slack {
    async fn recent(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        limit: u8,
    ) -> Result<Vec<Posting>, ChatError> {
        let (by, mut cursor, mut postings) = (Deadline::start(), String::new(), Vec::new());
        let posting = |posted: Posted| {
            let text = Some(Untrusted::new(as_typed(&posted.text)));
            Some(Posting { post: posted.post(room)?, at: posted.at(), text })
        };
        // A thread comes oldest first, so its latest messages are on its last page.
        for _ in 0..MAX_PAGES {
            let (page, next) =
                self.history(room, thread, &[("limit", "200"), ("cursor", &cursor)], by).await?;
            postings.extend(page.into_iter().filter_map(posting));
            match next.filter(|_| thread.is_some() || postings.len() < usize::from(limit)) {
                Some(next) => cursor = next,
                None => break,
            }
        }
        postings.sort_by(|one, other| one.post.id.cmp(&other.post.id));
        postings.dedup_by(|one, other| one.post.id == other.post.id);
        Ok(postings.split_off(postings.len().saturating_sub(limit.into())))
    }

    async fn react(
        &self,
        room: &RoomId,
        _: Option<&MessageId>,
        to: &MessageId,
        emoji: &str,
    ) -> Result<(), ChatError> {
        let name = name_of(emoji)
            .ok_or_else(|| ChatError::Rejected("that emoji has no known name on Slack".into()))?;
        let fields = [("channel", &*room.id), ("timestamp", to.as_str()), ("name", name)];
        match self.api.post("reactions.add", &fields, Deadline::start()).await {
            Err(failure) if !failure.is("already_reacted") => Err(failure.into()),
            _ => Ok(()),
        }
    }

    /// Its first reply makes one.
    async fn open_thread(&self, _: &RoomId, _: &MessageId, _: &Untrusted) -> Result<(), ChatError> {
        Ok(())
    }

    async fn server_of(&self, _: &RoomId) -> Result<Option<String>, ChatError> {
        Ok(None)
    }
}
