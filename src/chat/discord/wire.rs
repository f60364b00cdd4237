//! The few fields of Discord's objects that we read.
//!
//! twilight's own models reject an object that lacks any field, and a receipt must survive that.

use jiff::Timestamp;
use serde::Deserialize;
use twilight_model::id::Id;
use twilight_model::id::marker::{GenericMarker, UserMarker};

use crate::chat::{ChatError, Member, Post};
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;

#[derive(Clone, Deserialize)]
pub struct User {
    pub id: Id<UserMarker>,
    #[serde(default)]
    pub bot: bool,
    username: Option<Untrusted>,
}

impl User {
    pub fn member(&self) -> Member {
        Member { id: chat_id(self.id), bot: self.bot, name: self.username.clone() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Posted {
    pub id: Option<String>,
    pub channel_id: Option<String>,
    pub guild_id: Option<String>,
    pub author: Option<User>,
    pub content: String,
    pub timestamp: Option<String>,
    pub mentions: Vec<User>,
    pub mention_roles: Vec<String>,
    pub mention_everyone: bool,
    pub referenced_message: Option<Box<Posted>>,
}

impl Posted {
    pub fn at(&self) -> Option<Timestamp> {
        self.timestamp.as_deref()?.parse().ok()
    }

    pub fn post(&self) -> Option<Post> {
        Some(Post {
            room: room_id(self.channel_id.clone()?),
            id: self.id.as_deref()?.into(),
            sender: self.author.as_ref()?.member(),
            mentions: self.mentions.iter().map(User::member).collect(),
        })
    }

    pub fn is_by(&self, user: Id<UserMarker>) -> bool {
        self.author.as_ref().is_some_and(|author| author.id == user)
    }
}

pub fn chat_id(user: Id<UserMarker>) -> ChatId {
    ChatId { provider: Provider::Discord, id: user.to_string() }
}

pub fn room_id(channel: String) -> RoomId {
    RoomId { provider: Provider::Discord, id: channel }
}

/// An id as the number that a route takes.
pub fn snowflake(id: &str) -> Result<u64, ChatError> {
    Ok(typed::<GenericMarker>(id)?.get())
}

pub fn typed<T>(id: &str) -> Result<Id<T>, ChatError> {
    id.parse().map_err(|_| ChatError::Rejected("that is not a Discord id".into()))
}
