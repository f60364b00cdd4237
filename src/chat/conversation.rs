//! What agents need of a room that they share.

use async_trait::async_trait;
use jiff::Timestamp;

use super::{ChatError, Post};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

#[async_trait]
pub trait Conversation {
    /// The latest messages of a room or of one of its threads, oldest first.
    async fn recent(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        limit: u8,
    ) -> Result<Vec<Posting>, ChatError>;

    /// Repeating it changes nothing.
    async fn react(
        &self,
        room: &RoomId,
        thread: Option<&MessageId>,
        to: &MessageId,
        emoji: &str,
    ) -> Result<(), ChatError>;

    /// Makes sure that there is a thread under `root`.
    async fn open_thread(&self, room: &RoomId, root: &MessageId, name: &Untrusted) -> Result<(), ChatError>;

    /// The id of the Discord server that a channel is in.
    async fn server_of(&self, room: &RoomId) -> Result<Option<String>, ChatError>;
}

/// A message, read just now. It is never stored.
pub struct Posting {
    pub post: Post,
    pub at: Option<Timestamp>,
    /// `None` if the provider withholds it, or it cannot be decrypted.
    pub text: Option<Untrusted>,
}
