//! Reading a channel back, and reacting in it.

use jiff::Timestamp;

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
            // A thread comes oldest first, so its latest messages are on its last page.
            for _ in 0..MAX_PAGES {
                let (page, next) =
                    self.history(room, thread, &[("limit", "200"), ("cursor", &cursor)], by).await?;
                postings.extend(page.iter().filter_map(|posted| posting(posted, room)));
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

    fn own_since<'a>(&'a self, room: &'a RoomId, since: Timestamp) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
            let by = Deadline::start();
            let me = self.me(by).await?;
            let oldest = format!("{}.000000", (since.as_second() - 1).max(0));
            let mut cursor = String::new();
            let mut postings = Vec::new();
            for _ in 0..MAX_PAGES {
                let fields = [("oldest", &*oldest), ("limit", "200"), ("cursor", &*cursor)];
                let (page, next) = self.history(room, None, &fields, by).await?;
                let own = page.iter().filter(|posted| posted.is_by(me));
                postings.extend(own.filter_map(|posted| posting(posted, room)));
                let Some(next) = next else { return Ok(postings) };
                cursor = next;
            }
            Err(ChatError::HistoryUnreadable)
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

fn posting(posted: &Posted, room: &RoomId) -> Option<Posting> {
    let text = Some(Untrusted::new(as_typed(&posted.text)));
    Some(Posting { post: posted.post(room)?, at: posted.at(), text })
}
