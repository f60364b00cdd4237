//! Who is in a channel, and whether any of them is from outside. Slack's limits are too tight to ask
//! afresh for every message, so answers are kept for a while, or until an event outdates them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::Slack;
use super::api::{archived, decode, next_cursor, not_in_channel};
use super::wire::{Channel, Me, User};
use crate::chat::pace::Deadline;
use crate::chat::{ChatError, Member};
use crate::domain::base::provider::RoomId;
use crate::domain::base::time::Later;
use crate::locks::lock;

const CHANNEL_KEPT: Duration = Duration::from_secs(5);
const USER_KEPT: Duration = Duration::from_mins(30);
/// Of a thousand members each.
const MAX_PAGES: usize = 50;
/// With more unknown members than this, the workspace is listed instead.
const ASKED_SINGLY: usize = 50;
const AT_ONCE: usize = 8;

pub struct Audience {
    pub channel: Channel,
    pub members: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Account {
    pub member: Member,
    pub outsider: bool,
    pub deactivated: bool,
}

/// Each with the time until which it is believed.
#[derive(Default)]
pub struct Memory {
    channels: HashMap<String, (Timestamp, Arc<Audience>)>,
    /// Counts events, so that an answer which one has overtaken is not kept.
    changes: u64,
    users: HashMap<String, (Timestamp, Account)>,
    /// Where a listing of the workspace goes on, after a rate limit or a deadline has cut it short.
    cursor: String,
    listed_until: Timestamp,
}

pub type Remembered = Mutex<Memory>;

impl Slack {
    pub(super) fn forget_channels(&self) {
        let mut memory = lock(&self.memory);
        memory.channels.clear();
        memory.changes += 1;
    }

    /// Returns whether they were known, and have become an outsider or ceased to be one.
    pub(super) fn remember(&self, user: &User, me: &Me) -> bool {
        let account =
            Account { member: user.member(), outsider: user.is_outsider(me), deactivated: user.deleted };
        let (until, outsider) = (self.time.now().later(USER_KEPT), account.outsider);
        let before = lock(&self.memory).users.insert(user.id.clone(), (until, account));
        before.is_some_and(|(_, before)| before.outsider != outsider)
    }

    /// An error unless the bot is in it.
    pub(super) async fn audience(&self, room: &RoomId, by: Deadline) -> Result<Arc<Audience>, ChatError> {
        let now = self.time.now();
        let changes = {
            let mut memory = lock(&self.memory);
            memory.channels.retain(|_, (until, _)| *until > now);
            if let Some((_, audience)) = memory.channels.get(&room.id) {
                return Ok(Arc::clone(audience));
            }
            memory.changes
        };
        let channel = self.channel(&room.id, by).await?;
        if channel.is_archived {
            return Err(archived());
        }
        let members = match &channel.user {
            Some(partner) => [partner.clone()].into(),
            None if channel.is_member == Some(false) => return Err(not_in_channel()),
            None => self.list_members(room, by).await?,
        };
        let (audience, mut memory) = (Arc::new(Audience { channel, members }), lock(&self.memory));
        if memory.changes == changes {
            memory.channels.insert(room.id.clone(), (now.later(CHANNEL_KEPT), Arc::clone(&audience)));
        }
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
        audience: &Audience,
        by: Deadline,
    ) -> Result<Vec<Account>, ChatError> {
        let (me, now) = (self.me(by).await?, self.time.now());
        let unknown = || {
            let memory = lock(&self.memory);
            let is_known = |id: &String| memory.users.get(id).is_some_and(|(until, _)| *until > now);
            audience.members.iter().filter(|id| !is_known(id)).cloned().collect::<Vec<_>>()
        };
        while unknown().len() > ASKED_SINGLY && lock(&self.memory).listed_until <= now {
            let cursor = lock(&self.memory).cursor.clone();
            let page = self.api.read("users.list", &[("limit", "1000"), ("cursor", &cursor)], by).await;
            let page = page.inspect_err(|failure| {
                if failure.is("invalid_cursor") {
                    lock(&self.memory).cursor.clear();
                }
            })?;
            for user in decode::<Vec<User>>(&page["members"])? {
                self.remember(&user, me);
            }
            let mut memory = lock(&self.memory);
            memory.cursor = next_cursor(&page).unwrap_or_default();
            if memory.cursor.is_empty() {
                memory.listed_until = now.later(USER_KEPT);
            }
        }
        let asks: Vec<_> = unknown().into_iter().map(|id| self.ask_about(id, me, by)).collect();
        stream::iter(asks).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        let memory = lock(&self.memory);
        Ok(audience.members.iter().filter_map(|id| Some(memory.users.get(id)?.1.clone())).collect())
    }

    pub(super) async fn is_deactivated(&self, id: &str, by: Deadline) -> Result<bool, ChatError> {
        if lock(&self.memory).users.get(id).is_none_or(|(until, _)| *until <= self.time.now()) {
            self.ask_about(id.to_owned(), self.me(by).await?, by).await?;
        }
        Ok(lock(&self.memory).users.get(id).is_some_and(|(_, account)| account.deactivated))
    }

    async fn ask_about(&self, id: String, me: &Me, by: Deadline) -> Result<(), ChatError> {
        let user = match self.api.read("users.info", &[("user", &id)], by).await {
            // A member whom the workspace cannot see is not one of its own.
            Err(failure) if failure.is("user_not_found") || failure.is("user_not_visible") => {
                User { is_stranger: true, ..User::default() }
            }
            reply => decode(&reply?["user"])?,
        };
        self.remember(&User { id, ..user }, me);
        Ok(())
    }
}
