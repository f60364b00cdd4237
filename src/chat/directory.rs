//! The bot's rooms, and who is in them.

use serde::{Deserialize, Serialize};

use super::{Chat, ChatFuture, Conversation};
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;

pub trait Directory: Chat + Conversation {
    /// The rooms that the bot is in, or is invited to.
    fn rooms(&self) -> ChatFuture<'_, Vec<Listed>>;

    /// Gets the bot into the room that an id or alias names, or finds that it cannot post there.
    fn join<'a>(&'a self, room: &'a str) -> ChatFuture<'a, Listed>;

    /// Takes up an invitation to a direct conversation, on a provider that has them.
    fn accept<'a>(&'a self, _room: &'a RoomId) -> ChatFuture<'a, ()> {
        Box::pin(async move { Ok(()) })
    }

    /// Whether the provider marks this account as a guest, or as another organisation's.
    fn is_guest<'a>(&'a self, _who: &'a ChatId) -> ChatFuture<'a, bool> {
        Box::pin(async move { Ok(false) })
    }

    /// What the provider says of these accounts. Empty where it says nothing.
    fn profiles<'a>(&'a self, _ids: &'a [ChatId]) -> ChatFuture<'a, Vec<Profile>> {
        Box::pin(async move { Ok(Vec::new()) })
    }

    /// Empty where the provider will not say.
    fn members<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Member>>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub id: RoomId,
    pub name: Option<Untrusted>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub id: ChatId,
    /// The provider marks them as a bot.
    pub bot: bool,
    /// What they call themselves, which proves nothing.
    pub name: Option<Untrusted>,
}

pub struct Profile {
    pub id: ChatId,
    pub deactivated: bool,
    /// Its name in the time zone database.
    pub zone: Option<String>,
}
