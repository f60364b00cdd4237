//! Who is in a channel, and whether any of them is from outside.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Slack;
use super::api::{archived, decode, next_cursor, not_in_channel, not_understood};
use super::memory::{Account, Asked, Audience};
use super::wire::{Channel, Me, User};
use crate::chat::ChatError;
use crate::chat::pace::Deadline;
use crate::domain::base::provider::RoomId;
use crate::locks::lock;

/// Of a thousand members each.
const MAX_PAGES: usize = 50;
/// With more unknown members than this, the workspace is listed instead.
const ASKED_SINGLY: usize = 50;
const AT_ONCE: usize = 8;

impl Slack {
    fn asking(&self) -> Asked {
        lock(&self.memory).asking(self.time.now())
    }

    /// An error unless the bot is in it.
    pub(super) async fn audience(&self, room: &RoomId, by: Deadline) -> Result<Arc<Audience>, ChatError> {
        if let Some(audience) = lock(&self.memory).audience(&room.id, self.time.now()) {
            return Ok(audience);
        }
        let asked = self.asking();
        let channel = self.channel(&room.id, by).await?;
        if channel.is_archived {
            return Err(archived());
        }
        let members = match &channel.user {
            Some(partner) => [partner.clone()].into(),
            None if channel.is_member == Some(false) => return Err(not_in_channel()),
            None => self.list_members(room, by).await?,
        };
        let audience = Arc::new(Audience { channel, members });
        lock(&self.memory).keep_audience(&room.id, &audience, asked);
        Ok(audience)
    }

    pub(super) async fn channel(&self, id: &str, by: Deadline) -> Result<Channel, ChatError> {
        decode(&self.api.read("conversations.info", &[("channel", id)], by).await?["channel"])
    }

    async fn list_members(&self, room: &RoomId, by: Deadline) -> Result<BTreeSet<String>, ChatError> {
        let (mut members, mut cursor) = (BTreeSet::new(), String::new());
        for _ in 0..MAX_PAGES {
            let fields = [("channel", &*room.id), ("limit", "1000"), ("cursor", &*cursor)];
            let page = self.api.read("conversations.members", &fields, by).await?;
            members.extend(decode::<Vec<String>>(&page["members"])?);
            let Some(next) = next_cursor(&page) else { return Ok(members) };
            cursor = next;
        }
        Err(ChatError::Rejected("the channel has too many members to check".into()))
    }

    /// Everybody in it. What was learned before an error is kept, so the next attempt gets further.
    pub(super) async fn accounts(
        &self,
        ids: &BTreeSet<String>,
        by: Deadline,
    ) -> Result<Vec<Account>, ChatError> {
        let (me, now) = (self.me(by).await?, self.time.now());
        let unsure = || -> Vec<&String> {
            let memory = lock(&self.memory);
            ids.iter().filter(|id| !memory.is_sure_of(id, now)).collect()
        };
        while unsure().len() > ASKED_SINGLY {
            let Some(cursor) = lock(&self.memory).unlisted_from(now) else { break };
            self.list_workspace(&cursor, me, by).await?;
        }
        let asks: Vec<_> = unsure().into_iter().map(|id| self.ask_about(id, me, by)).collect();
        stream::iter(asks).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        let memory = lock(&self.memory);
        Ok(ids.iter().filter_map(|id| memory.account(id).cloned()).collect())
    }

    pub(super) async fn account(&self, id: &str, by: Deadline) -> Result<Account, ChatError> {
        if !lock(&self.memory).is_sure_of(id, self.time.now()) {
            self.ask_about(id, self.me(by).await?, by).await?;
        }
        lock(&self.memory).account(id).cloned().ok_or_else(not_understood)
    }

    /// Reads one page.
    async fn list_workspace(&self, cursor: &str, me: &Me, by: Deadline) -> Result<(), ChatError> {
        let asked = self.asking();
        let page = self.api.read("users.list", &[("limit", "1000"), ("cursor", cursor)], by).await;
        let mut memory = lock(&self.memory);
        if page.as_ref().is_err_and(|failure| failure.is("invalid_cursor")) {
            memory.restart_listing();
        }
        let page = page?;
        for user in decode::<Vec<User>>(&page["members"])? {
            memory.keep_account(Account::of(&user, me), asked);
        }
        memory.turn_page(next_cursor(&page), asked);
        Ok(())
    }

    async fn ask_about(&self, id: &str, me: &Me, by: Deadline) -> Result<(), ChatError> {
        let asked = self.asking();
        let user = match self.api.read("users.info", &[("user", id)], by).await {
            // A member whom the workspace cannot see is not one of its own.
            Err(failure) if failure.is("user_not_found") || failure.is("user_not_visible") => {
                User { is_stranger: true, ..User::default() }
            }
            reply => decode(&reply?["user"])?,
        };
        let account = Account::of(&User { id: id.to_owned(), ..user }, me);
        lock(&self.memory).keep_account(account, asked);
        Ok(())
    }
}
