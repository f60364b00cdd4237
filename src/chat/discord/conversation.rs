//! Reading a channel back, and its reactions and threads. A thread is a channel with its first message's id.

use async_trait::async_trait;
use reqwest::Method;
use serde_json::json;
use twilight_model::id::marker::MessageMarker;

use super::wire::{Posted, snowflake};
use super::{Discord, messages};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Conversation, Effect, Posting, defuse};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

const HAS_THREAD: u64 = 160_004;

#[async_trait]
impl Conversation for Discord {
    async fn recent(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        limit: u8,
    ) -> Result<Vec<Posting>, ChatError> {
        let by = Deadline::start();
        if !self.reads_history(room, by).await? {
            return Err(ChatError::HistoryUnreadable);
        }
        let mut page: Vec<Posted> =
            self.rest.get(&format!("{}?limit={limit}", messages(room, thread)?), by).await?;
        if let Some(root) = thread.filter(|_| page.len() < usize::from(limit)) {
            // The thread outlives its first message.
            page.extend(self.rest.get::<Posted>(&format!("{}/{root}", messages(room, None)?), by).await.ok());
        }
        let posting = |posted: Posted| {
            let text = (!posted.content.is_empty()).then(|| Untrusted::new(&*posted.content));
            Some(Posting {
                post: posted.post()?,
                at: posted.timestamp.as_deref().and_then(|at| at.parse().ok()),
                text,
            })
        };
        Ok(page.into_iter().rev().filter_map(posting).collect())
    }

    async fn react(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        to: &MessageId,
        emoji: &str,
    ) -> Result<(), ChatError> {
        let message = snowflake::<MessageMarker>(to.as_str())?;
        let emoji: String = url::form_urlencoded::byte_serialize(emoji.as_bytes()).collect();
        let place = messages(room, thread.filter(|root| *root != to))?;
        let path = format!("{place}/{message}/reactions/{emoji}/@me");
        self.rest.call(Method::PUT, &path, None, Effect::Posts, Deadline::start()).await?;
        Ok(())
    }

    async fn open_thread(&self, room: &RoomId, root: &MessageId, name: &Untrusted) -> Result<(), ChatError> {
        let path =
            format!("{}/{}/threads", messages(room, None)?, snowflake::<MessageMarker>(root.as_str())?);
        let body = json!({ "name": defuse::mentions_and_links(&name.line(40)) });
        match self.rest.call(Method::POST, &path, Some(&body), Effect::Reads, Deadline::start()).await {
            Err(failure) if failure.code != Some(HAS_THREAD) => Err(failure.into()),
            _ => Ok(()),
        }
    }

    async fn server_of(&self, room: &RoomId) -> Result<Option<String>, ChatError> {
        Ok(self.access.channel(&room.id, Deadline::start()).await?.guild_id.map(|id| id.to_string()))
    }
}
