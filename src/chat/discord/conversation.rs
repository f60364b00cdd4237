//! Reading a channel back, and its reactions and threads. A thread is a channel with its first message's id.

use jiff::Timestamp;
use serde_json::json;
use twilight_http::request::channel::reaction::RequestReactionType;
use twilight_http::routing::Route;

use super::wire::{Posted, snowflake};
use super::{Discord, MAX_PAGES, PAGE, channel_of, history, snowflake_at};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, ChatFuture, Conversation, Effect, Posting, defuse};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

const HAS_THREAD: u64 = 160_004;

impl Conversation for Discord {
    fn recent<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        limit: u8,
    ) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
            let by = Deadline::start();
            if !self.reads_history(room, by).await? {
                return Err(ChatError::HistoryUnreadable);
            }
            let mut page: Vec<Posted> =
                self.rest.get(history(channel_of(room, thread)?, None, limit.into()), by).await?;
            if let Some(root) = thread.filter(|_| page.len() < usize::from(limit)) {
                // The thread outlives its first message.
                let first = Route::GetMessage {
                    channel_id: channel_of(room, None)?,
                    message_id: snowflake(root.as_str())?,
                };
                page.extend(self.rest.get::<Posted>(first, by).await.ok());
            }
            Ok(page.iter().rev().filter_map(posting).collect())
        })
    }

    fn own_since<'a>(&'a self, room: &'a RoomId, since: Timestamp) -> ChatFuture<'a, Vec<Posting>> {
        Box::pin(async move {
            let by = Deadline::start();
            // Without the permission, Discord answers with an empty list rather than an error.
            self.access.forget();
            if !self.reads_history(room, by).await? {
                return Err(ChatError::HistoryUnreadable);
            }
            let me = self.me(by).await?;
            let mut after = snowflake_at(since);
            let mut postings = Vec::new();
            for _ in 0..MAX_PAGES {
                let page: Vec<Posted> =
                    self.rest.get(history(channel_of(room, None)?, Some(after), PAGE), by).await?;
                postings.extend(page.iter().filter(|posted| posted.is_by(me)).filter_map(posting));
                if page.len() < usize::from(PAGE) {
                    return Ok(postings);
                }
                after =
                    page.iter().filter_map(|posted| posted.id.as_ref()?.parse().ok()).fold(after, u64::max);
            }
            Err(ChatError::HistoryUnreadable)
        })
    }

    fn react<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        to: &'a MessageId,
        emoji: &'a str,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let route = Route::CreateReaction {
                channel_id: channel_of(room, thread.filter(|root| *root != to))?,
                message_id: snowflake(to.as_str())?,
                emoji: &RequestReactionType::Unicode { name: emoji },
            };
            self.rest.call(route, None, Effect::Posts, Deadline::start()).await?;
            Ok(())
        })
    }

    fn open_thread<'a>(
        &'a self,
        room: &'a RoomId,
        root: &'a MessageId,
        name: &'a Untrusted,
    ) -> ChatFuture<'a, ()> {
        Box::pin(async move {
            let route = Route::CreateThreadFromMessage {
                channel_id: channel_of(room, None)?,
                message_id: snowflake(root.as_str())?,
            };
            let body = json!({ "name": defuse::mentions_and_links(&name.line(40)) });
            match self.rest.call(route, Some(&body), Effect::Reads, Deadline::start()).await {
                Err(failure) if failure.code != Some(HAS_THREAD) => Err(failure.into()),
                _ => Ok(()),
            }
        })
    }

    fn server_of<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Option<String>> {
        Box::pin(async move {
            Ok(self.access.channel(&room.id, Deadline::start()).await?.guild_id.map(|id| id.to_string()))
        })
    }
}

fn posting(posted: &Posted) -> Option<Posting> {
    let text = (!posted.content.is_empty()).then(|| Untrusted::new(&*posted.content));
    Some(Posting { post: posted.post()?, at: posted.at(), text })
}
