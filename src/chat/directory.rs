//! The bot's rooms, and who is in them.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Chat, ChatError, Conversation};
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;

#[async_trait]
pub trait Directory: Chat + Conversation {
    /// The rooms that the bot is in, or is invited to.
    async fn rooms(&self) -> Result<Vec<Listed>, ChatError>;

    /// Gets the bot into the room that an id or alias names, or finds that it cannot post there.
    async fn join(&self, room: &str) -> Result<Listed, ChatError>;

    /// Takes up an invitation to a direct conversation, on a provider that has them.
    async fn accept(&self, _room: &RoomId) -> Result<(), ChatError> {
        Ok(())
    }

    /// Empty where the provider will not say.
    async fn members(&self, room: &RoomId) -> Result<Vec<Member>, ChatError>;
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
