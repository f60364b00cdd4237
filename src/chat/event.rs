//! What a listener reports.

use jiff::Timestamp;
use secrecy::SecretString;
use tokio::sync::oneshot;

use super::{ChatError, Member};
use crate::domain::base::choice::Action;
use crate::domain::base::control::Pressed;
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;

/// How many characters are kept from each end of a long text. A command is one short line, and a
/// bounce is known by how it starts and ends.
const TEXT_ENDS: usize = 400;

pub struct Incoming {
    pub event: Event,
    /// Answered once what the event leads to is stored. If it is dropped, the provider is asked for
    /// the event again.
    pub stored: Option<oneshot::Sender<()>>,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// Somebody else spoke to the bot or reacted to a message.
    Heard(Heard),
    /// Somebody else said something to the room at large. It matters only from a Stand that was asked there.
    Overheard(Heard),
    Edited(Edit),
    Deleted {
        room: RoomId,
        message: MessageId,
    },
    /// Who is in this room has changed, the bot included.
    Membership(RoomId),
    /// One member has joined or left.
    Member {
        room: RoomId,
        member: Member,
        joined: bool,
    },
    /// Somebody else posted. What they wrote is left out.
    Posted(Post),
    /// Somebody has invited the bot to a direct conversation. It comes again until it is accepted.
    Invited {
        room: RoomId,
        by: ChatId,
    },
    /// An account may have been deactivated, or be back.
    Accounts,
    /// The listener is back, and will not be given what was said without it.
    Gap,
    /// The listener connected, or could not.
    Connection(Result<(), ChatError>),
}

impl Event {
    pub fn room(&self) -> Option<&RoomId> {
        match self {
            Self::Heard(heard) | Self::Overheard(heard) => Some(&heard.origin.room),
            Self::Edited(Edit { room, .. }) | Self::Deleted { room, .. } => Some(room),
            Self::Posted(post) => Some(&post.room),
            Self::Membership(room) | Self::Member { room, .. } | Self::Invited { room, .. } => Some(room),
            Self::Accounts | Self::Gap | Self::Connection(_) => None,
        }
    }

    /// Whose doing it is. Changes to a room are nobody's, which keeps them in order among themselves.
    pub fn sender(&self) -> Option<&ChatId> {
        match self {
            Self::Heard(heard) | Self::Overheard(heard) => Some(&heard.sender),
            Self::Edited(edit) => Some(&edit.sender),
            Self::Posted(post) => Some(&post.sender.id),
            Self::Invited { by, .. } => Some(by),
            Self::Membership(_)
            | Self::Member { .. }
            | Self::Deleted { .. }
            | Self::Accounts
            | Self::Gap
            | Self::Connection(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Post {
    pub room: RoomId,
    pub id: MessageId,
    pub sender: Member,
    pub mentions: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub origin: Origin,
    pub sender: ChatId,
    /// The provider marks the sender as a bot, or the message as automated.
    pub automated: bool,
    /// The message that this replies or reacts to.
    pub about: Option<MessageId>,
    /// It mentions the bot, is a slash command, or is in a direct conversation.
    pub addressed: bool,
    pub said: Said,
}

impl Heard {
    /// A person typed it where only the bot reads.
    pub fn is_a_direct_message(&self) -> bool {
        self.origin.direct && !self.automated && matches!(self.said, Said::Text(_))
    }
}

/// Somebody else's message, as it reads now.
#[derive(Clone, Debug)]
pub struct Edit {
    pub room: RoomId,
    pub message: MessageId,
    pub sender: ChatId,
    pub addressed: bool,
    pub said: Said,
}

impl From<Heard> for Edit {
    fn from(Heard { origin, sender, addressed, said, .. }: Heard) -> Self {
        Self { room: origin.room, message: origin.id, sender, addressed, said }
    }
}

#[derive(Clone, Debug)]
pub enum Said {
    /// Without quoted reply text or a leading mention of the bot. A slash command arrives as the
    /// words that one would type: `pass acme/api#7 to Bo Example`.
    Text(Untrusted),
    Reaction(String),
    /// A button on a notice.
    Press(Action),
    /// They opened the app's own page in their client, which the answer fills.
    Visit,
    /// The provider keeps the text from the bot. This says how to be heard.
    Withheld(&'static str),
}

impl Said {
    /// By the id of a button, or of a line of a menu.
    pub(super) fn pressed(id: &str) -> Option<Self> {
        Some(match Pressed::from_id(id)? {
            Pressed::Action(action) => Self::Press(action),
            Pressed::Words(command) => Self::text(command),
        })
    }

    /// Without the middle of a long text, so that a queue of them stays small.
    pub(super) fn text(text: &str) -> Self {
        let text = text.trim();
        let head = text.char_indices().nth(TEXT_ENDS).map(|(at, _)| at);
        let tail = text.char_indices().nth_back(TEXT_ENDS).map(|(at, _)| at);
        Self::Text(Untrusted::new(match head.zip(tail).filter(|(head, tail)| head < tail) {
            Some((head, tail)) => format!("{}…{}", &text[..head], &text[tail..]),
            None => text.to_owned(),
        }))
    }
}

/// Where an answer goes.
#[derive(Clone, Debug)]
pub struct Origin {
    pub room: RoomId,
    /// Unique for each event, and the same if the provider delivers it again.
    pub id: MessageId,
    /// The message that an answer is shown under: what was said, or what was reacted to.
    pub under: Option<MessageId>,
    /// The thread that it was said in, on a provider where that is not known from `under`.
    pub thread: Option<MessageId>,
    /// The room is a direct conversation between the sender and the bot.
    pub direct: bool,
    /// A slash command's token. Only its sender sees the answer.
    pub interaction: Option<SecretString>,
    /// Much more from its sender is waiting. Answering it all would use up the bot's rate limit, so
    /// this one is obeyed in silence.
    pub flooded: bool,
    /// When it was typed, if nothing was listening then. It cannot be about what came later.
    pub missed_at: Option<Timestamp>,
}

impl Origin {
    pub fn new(room: RoomId, id: MessageId) -> Self {
        Self {
            room,
            id,
            under: None,
            thread: None,
            direct: false,
            interaction: None,
            flooded: false,
            missed_at: None,
        }
    }

    pub fn could_be_about(&self, what_began_at: Timestamp) -> bool {
        self.missed_at.is_none_or(|said_at| what_began_at <= said_at)
    }
}
