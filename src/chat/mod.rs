//! Chat providers, behind one trait. Each escapes and sizes a neutral message, and makes exactly
//! one attempt at what it is asked to do.

mod allowance;
mod chats;
mod conversation;
mod defuse;
mod directory;
mod discord;
mod event;
mod fence;
#[cfg(test)]
mod gallery;
mod gap;
mod http;
mod layout;
mod matrix;
mod pace;
pub mod registry;
mod slack;
mod websocket;

use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::{mpsc, watch};

pub use self::allowance::Favour;
pub use self::chats::Chats;
pub use self::conversation::{Conversation, Posting};
pub use self::directory::{Directory, Listed, Member, Profile};
pub use self::event::{Edit, Event, Heard, Incoming, Origin, Post, Said};
pub use self::gap::Spot;
pub use self::matrix::Matrix;
pub use self::slack::Slack;
use crate::domain::base::ids::{MessageId, NoticeId};
use crate::domain::base::message::Message;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::messaging::notice::{Notice, Proof};

/// No call to a provider outlasts this.
pub const DEADLINE: Duration = Duration::from_secs(10);
/// How far our clock may be ahead of a provider's.
pub const CLOCK_SKEW: Duration = Duration::from_mins(5);

/// A call to a provider. It is boxed by hand, because under `async_trait`'s lifetime bounds the compiler
/// proves all of matrix-sdk `Send` anew for each method, which takes minutes.
pub type ChatFuture<'a, T> = BoxFuture<'a, Result<T, ChatError>>;

pub trait Chat: Send + Sync {
    /// Stays connected until dropped: joins `rooms`, and reports what people say.
    fn listen(
        &self,
        rooms: watch::Receiver<Vec<RoomId>>,
        events: mpsc::Sender<Incoming>,
    ) -> BoxFuture<'_, ()>;

    /// Fills in what it takes a request to learn about where something was said. A listener makes no
    /// such request, since every room would wait for it.
    fn locate<'a>(&'a self, _heard: &'a mut Heard) -> ChatFuture<'a, ()> {
        Box::pin(async move { Ok(()) })
    }

    /// Why a listener that is connected still does not hear everything.
    fn deafness(&self) -> Option<ChatError> {
        None
    }

    /// What was said to the bot since then, in a room or under one of its messages, oldest first. It is
    /// empty where the listener is given that by itself.
    fn missed<'a>(
        &'a self,
        _room: &'a RoomId,
        _thread: Option<&'a MessageId>,
        _since: Timestamp,
    ) -> ChatFuture<'a, Vec<Heard>> {
        Box::pin(async move { Ok(Vec::new()) })
    }

    /// The bot's own account, which also proves that its token works.
    fn whoami(&self) -> ChatFuture<'_, ChatId>;

    /// What can be told about `who` in `room` before mentioning them there.
    fn look<'a>(&'a self, room: &'a RoomId, who: Option<&'a ChatId>) -> ChatFuture<'a, Sight>;

    /// What the bot itself may not do in a room that it is in.
    fn lacks<'a>(&'a self, room: &'a RoomId) -> ChatFuture<'a, Vec<Ability>>;

    /// Finds or opens the direct conversation with `who`. The caller checks whom it is with.
    fn open_direct<'a>(&'a self, who: &'a ChatId) -> ChatFuture<'a, Direct>;

    fn send<'a>(&'a self, outgoing: &'a Outgoing) -> ChatFuture<'a, Receipt>;

    /// Whether sending again at `now` is still the same send as one that began at `first_attempt`.
    fn deduplicates(&self, first_attempt: Timestamp, now: Timestamp) -> bool;

    /// Looks in the room for a send that began at `since`. `None` proves that it is not there.
    fn find<'a>(&'a self, outgoing: &'a Outgoing, since: Timestamp) -> ChatFuture<'a, Option<Receipt>>;

    /// Replaces a message's text. An edit wakes nobody, and carries no Stand's id. `people` are
    /// the persons whom it mentioned, who stay shown where a provider can do that in silence.
    fn edit<'a>(
        &'a self,
        room: &'a RoomId,
        id: &'a MessageId,
        message: &'a Message,
        people: &'a [ChatId],
    ) -> ChatFuture<'a, ()>;

    /// Answers something that was heard, mentioning nobody.
    fn answer<'a>(&'a self, origin: &'a Origin, message: &'a Message) -> ChatFuture<'a, ()>;
}

#[derive(Clone, Debug)]
pub struct Outgoing {
    pub id: NoticeId,
    pub room: RoomId,
    /// Who is woken. Empty for a message that is addressed to nobody.
    pub mentions: Vec<ChatId>,
    /// If that message is gone, this one is sent all the same.
    pub reply_to: Option<MessageId>,
    /// The first message of the thread that it goes to.
    pub thread: Option<MessageId>,
    pub message: Message,
}

impl Outgoing {
    pub fn of(notice: &Notice, message: Message) -> Self {
        let Notice { id, room, reply_to, thread, .. } = notice.clone();
        Self { id, room, mentions: notice.mentions(), reply_to, thread, message }
    }
}

/// What a provider's reply proves about a message that it accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    pub message_id: Option<MessageId>,
    /// The room that the provider says it is in.
    pub room: Option<RoomId>,
    /// Everyone it is known to have reached: a mentioned member, or a direct message's recipient.
    pub reached: Vec<ChatId>,
    /// It pinged a role or the whole room.
    pub broadcast: bool,
}

impl Receipt {
    pub fn proof(&self) -> Proof<'_> {
        Proof {
            has_message_id: self.message_id.is_some(),
            room: self.room.as_ref(),
            reached: &self.reached,
            broadcast: self.broadcast,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sight {
    /// They are proven not to be in the room.
    pub absent: bool,
    /// They are proven to be in it.
    pub present: bool,
    /// Their account is deactivated, which makes them absent from every room.
    pub deactivated: bool,
    /// Anyone may join or read the room.
    pub public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ability {
    Post,
    ReadHistory,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Direct {
    pub room: RoomId,
    /// Everyone in it or invited to it, apart from the bot.
    pub with: Vec<ChatId>,
}

/// Why a call failed. Only `Unknown` leaves open whether a message was sent.
/// No variant holds a secret or the text of a message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ChatError {
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    #[error("not reachable: {0}")]
    Unavailable(String),
    #[error("no clear answer: {0}")]
    Unknown(String),
    #[error("the token was rejected")]
    Unauthorized,
    /// The bot is not in the room, may not post there, or the person takes no direct messages.
    #[error("not allowed there: {0}")]
    Forbidden(Refusal),
    #[error("the bot may not read the room's history")]
    HistoryUnreadable,
    #[error("the text is longer than one message may be")]
    TooLong,
    /// Asking again will not help: a message that is gone, a locked thread, a moderation rule.
    #[error("rejected: {0}")]
    Rejected(String),
    /// Only a listener reports this: messages can be sent, but no answer is heard.
    #[error("{why}")]
    Deaf { why: String, fix: &'static str },
}

/// Why a place is closed to the bot: the cause, which has the fix, and the particulars.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{why}")]
pub struct Refusal {
    cause: Cause,
    why: String,
}

impl ChatError {
    fn no_socket(why: &str) -> Self {
        Self::Deaf {
            why: format!("its WebSocket is down ({why})"),
            fix: "Check the provider's status, and that this machine's firewall or proxy lets WebSockets through. \
                  Standcall keeps trying.",
        }
    }

    /// For what letting the bot in, or letting it post, would mend.
    fn forbidden(why: impl Into<String>) -> Self {
        Self::closed(Cause::Forbidden, why)
    }

    fn closed(cause: Cause, why: impl Into<String>) -> Self {
        Self::Forbidden(Refusal { cause, why: why.into() })
    }

    /// A room that another has replaced is closed like any in which the bot may not post.
    fn upgraded(successor: Option<RoomId>) -> Self {
        let to = successor.map(|room| format!(" to {room}")).unwrap_or_default();
        Self::closed(Cause::RoomUpgraded, format!("the room has been upgraded{to}"))
    }

    pub fn cause(&self) -> Cause {
        match self {
            Self::RateLimited(_) => Cause::RateLimited,
            Self::Unavailable(_) | Self::Deaf { .. } => Cause::Unreachable,
            Self::Unknown(_) => Cause::NoReply,
            Self::Unauthorized => Cause::Unauthorized,
            Self::Forbidden(refusal) => refusal.cause,
            Self::HistoryUnreadable => Cause::HistoryUnreadable,
            Self::TooLong => Cause::TooLong,
            Self::Rejected(_) => Cause::Rejected,
        }
    }

    /// Whether the same call may work in a moment, with nobody doing anything.
    pub fn passes(&self) -> bool {
        matches!(self, Self::RateLimited(_) | Self::Unavailable(_) | Self::Unknown(_))
    }

    /// How long the provider asked to be left alone.
    pub fn wait(&self) -> Duration {
        if let Self::RateLimited(wait) = self { *wait } else { Duration::ZERO }
    }
}

/// Whether a request can leave a message behind, which decides what a lost reply means.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Posts,
}

impl Effect {
    fn unanswered(self, why: impl Into<String>) -> ChatError {
        match self {
            Self::Reads => ChatError::Unavailable(why.into()),
            Self::Posts => ChatError::Unknown(why.into()),
        }
    }
}

/// The innermost error, which names the fault. The outer ones may quote an address or a body.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
