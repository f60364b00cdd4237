//! Who may do what in a channel. Discord has no endpoint for it, so it is worked out from roles.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use twilight_http::routing::Route;
use twilight_model::channel::ChannelType;
use twilight_model::channel::permission_overwrite::PermissionOverwrite;
use twilight_model::guild::Permissions;
use twilight_model::id::Id;
use twilight_model::id::marker::{GuildMarker, RoleMarker, UserMarker};
use twilight_util::permission_calculator::PermissionCalculator;

use super::rest::{Rest, UNKNOWN_MEMBER, decode, takes_no_messages};
use super::wire::{User, snowflake};
use crate::chat::ChatError;
use crate::chat::pace::Deadline;
use crate::clock::Time;
use crate::locks::lock;

const REMEMBER_FOR: SignedDuration = SignedDuration::from_secs(30);
const PARENTS_KEPT: usize = 10_000;

#[derive(Deserialize)]
pub struct Channel {
    pub id: String,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: ChannelType,
    pub guild_id: Option<Id<GuildMarker>>,
    pub parent_id: Option<String>,
    #[serde(default)]
    permission_overwrites: Vec<PermissionOverwrite>,
    /// Empty unless this is a direct conversation.
    #[serde(default)]
    pub recipients: Vec<User>,
}

#[derive(Deserialize)]
struct Role {
    id: Id<RoleMarker>,
    permissions: Permissions,
}

#[derive(Deserialize)]
struct Member {
    roles: Vec<Id<RoleMarker>>,
}

#[derive(Deserialize)]
struct Guild {
    owner_id: Id<UserMarker>,
}

pub struct Access {
    rest: Arc<Rest>,
    time: Time,
    /// Successful reads by route, with when each was made.
    recent: Mutex<HashMap<Route<'static>, (Timestamp, Value)>>,
    parents: Mutex<HashMap<String, Option<String>>>,
}

impl Access {
    pub fn new(rest: Arc<Rest>, time: Time) -> Self {
        Self { rest, time, recent: Mutex::default(), parents: Mutex::default() }
    }

    pub fn forget(&self) {
        lock(&self.recent).clear();
    }

    pub async fn channel(&self, id: &str, by: Deadline) -> Result<Channel, ChatError> {
        self.read(Route::GetChannel { channel_id: snowflake(id)? }, by).await
    }

    /// A channel in which messages can be posted.
    pub async fn room(&self, id: &str, by: Deadline) -> Result<Channel, ChatError> {
        use ChannelType::{GuildCategory, GuildDirectory, GuildForum, GuildMedia};
        let channel = self.channel(id, by).await?;
        match channel.kind {
            GuildCategory | GuildDirectory | GuildForum | GuildMedia => Err(takes_no_messages()),
            _ => Ok(channel),
        }
    }

    /// The channel that `id` is a thread of. That never changes, so it is asked only once.
    pub async fn parent_of(&self, id: &str, by: Deadline) -> Result<Option<String>, ChatError> {
        if let Some(known) = lock(&self.parents).get(id) {
            return Ok(known.clone());
        }
        let channel = self.channel(id, by).await?;
        let (parent, mut parents) =
            (channel.parent_id.filter(|_| channel.kind.is_thread()), lock(&self.parents));
        if parents.len() >= PARENTS_KEPT {
            parents.clear();
        }
        parents.insert(id.to_owned(), parent.clone());
        Ok(parent)
    }

    /// Whether `user` can see `channel` and has `wanted` there. An error means that it cannot be told.
    pub async fn allows(
        &self,
        channel: &Channel,
        user: Id<UserMarker>,
        wanted: Permissions,
        by: Deadline,
    ) -> Result<bool, ChatError> {
        let Some(guild) = channel.guild_id else { return Ok(true) };
        let guild_id = guild.get();
        let member: Member = match self.rest.get(Route::GetMember { guild_id, user_id: user.get() }, by).await
        {
            Err(failure) if failure.code == Some(UNKNOWN_MEMBER) => return Ok(false),
            member => member?,
        };
        let parent = match &channel.parent_id {
            Some(parent) if channel.kind.is_thread() => Some(self.channel(parent, by).await?),
            _ => None,
        };
        let governing = parent.as_ref().unwrap_or(channel);
        let roles: Vec<Role> = self.read(Route::GetGuildRoles { guild_id }, by).await?;
        let everyone = roles.iter().find(|role| role.id == guild.cast());
        let everyone = everyone.map_or(Permissions::empty(), |role| role.permissions);
        let held = roles.iter().filter(|role| member.roles.contains(&role.id));
        let held: Vec<_> = held.map(|role| (role.id, role.permissions)).collect();
        let granted = PermissionCalculator::new(guild, user, everyone, &held)
            .in_channel(governing.kind, &governing.permission_overwrites);
        if granted.contains(Permissions::VIEW_CHANNEL | wanted) {
            return Ok(true);
        }
        Ok(self.read::<Guild>(Route::GetGuild { guild_id, with_counts: false }, by).await?.owner_id == user)
    }

    async fn read<T: DeserializeOwned>(&self, route: Route<'static>, by: Deadline) -> Result<T, ChatError> {
        let now = self.time.now();
        let is_fresh = |at: &Timestamp| now.duration_since(*at) < REMEMBER_FOR;
        let known = lock(&self.recent).get(&route).filter(|(at, _)| is_fresh(at)).cloned();
        if let Some((_, body)) = known {
            return decode(body);
        }
        let body: Value = self.rest.get(route.clone(), by).await?;
        let value = decode(body.clone())?;
        let mut recent = lock(&self.recent);
        recent.retain(|_, (at, _)| is_fresh(at));
        recent.insert(route, (now, body));
        Ok(value)
    }
}
