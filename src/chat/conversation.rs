//! What agents need of a room that they share.

use jiff::Timestamp;

use super::{ChatFuture, Post};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::Untrusted;

pub trait Conversation {
    /// The latest messages of a room or of one of its threads, oldest first.
    fn recent<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        limit: u8,
    ) -> ChatFuture<'a, Vec<Posting>>;

    /// All of the bot's own messages in a room since then, and perhaps some earlier ones, as they read now.
    fn own_since<'a>(&'a self, room: &'a RoomId, since: Timestamp) -> ChatFuture<'a, Vec<Posting>>;

    /// Repeating it changes nothing.
    fn react<'a>(
        &'a self,
        room: &'a RoomId,
        thread: Option<&'a MessageId>,
        to: &'a MessageId,
        emoji: &'a str,
    ) -> ChatFuture<'a, ()>;

    /// Makes sure that there is a thread under `root`.
    fn open_thread<'a>(
        &'a self,
        room: &'a RoomId,
        root: &'a MessageId,
        name: &'a Untrusted,
    ) -> ChatFuture<'a, ()>;

    /// The id of the Discord server that a channel is in.
    fn server_of<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Option<String>>;
}

/// A message, read just now. It is never stored.
pub struct Posting {
    pub post: Post,
    pub at: Option<Timestamp>,
    /// `None` if the provider withholds it, or it cannot be decrypted.
    pub text: Option<Untrusted>,
}
