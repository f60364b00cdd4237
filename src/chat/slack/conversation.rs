//! Reading a channel back, and reacting in it.

use super::wire::{Posted, as_typed, name_of};
use super::{MAX_PAGES, Slack};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture, Conversation, Posting};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

impl Conversation for Slack {
    fn recent<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        limit: u8,
    ) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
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
        })
    }

    fn react<'a>(
        &'a self,
        room: &'a RoomId,
        _: Option<&'a MessageId>,
        to: &'a MessageId,
        emoji: &'a str,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let name = name_of(emoji)
                .ok_or_else(|| ChatError::Rejected("that emoji has no known name on Slack".into()))?;
            let fields = [("channel", &*room.id), ("timestamp", to.as_str()), ("name", name)];
            match self.api.post("reactions.add", &fields, Deadline::start()).await {
                Err(failure) if !failure.is("already_reacted") => Err(failure.into()),
                _ => Ok(()),
            }
        })
    }

    /// Its first reply makes one.
    fn open_thread<'a>(&'a self, _: &'a RoomId, _: &'a MessageId, _: &'a Untrusted) -> ChatFuture<'a, ()> {
        Box::pin(async move { Ok(()) })
    }

    fn server_of<'a>(&'a self, _: &'a RoomId) -> ChatFuture<'a, Option<String>> {
        Box::pin(async move { Ok(None) })
    }
}
