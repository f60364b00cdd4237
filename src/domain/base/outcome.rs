//! What became of a message, and why.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::provider::Provider;

/// What is known to have happened. None of these claims that anybody read the message.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Outcome {
    /// It has a message id in the intended place, and the target is known to be there.
    Confirmed,
    /// The provider accepted it, without such evidence.
    Unconfirmed,
    /// The provider named another room or recipient.
    Mismatch,
    /// Standcall would not send it.
    Refused,
    /// It certainly was not sent.
    Failed,
    /// It may have been sent.
    Unknown,
    /// It would have been sent, but for a dry run or a restore.
    Withheld,
}

impl Outcome {
    pub fn is_told(self) -> bool {
        matches!(self, Self::Confirmed | Self::Unconfirmed)
    }
}

/// Why a message went nowhere, or not the usual way.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Cause {
    UnknownRecipient,
    AmbiguousRecipient,
    InvalidId,
    FaultyEntry,
    Inactive,
    NotRelayEligible,
    NoStand,
    OffAllowlist,
    NotAccepted,
    NoOutreach,
    NotInRoom,
    NoRoute,
    EmptyText,
    TooLong,
    LooksSecret,
    KeyReused,
    Paused,
    DryRun,
    Restored,
    MayHaveHeard,
    Unauthorized,
    Forbidden,
    RateLimited,
    Unreachable,
    Rejected,
    NoReply,
    HistoryUnreadable,
    WrongRecipient,
    WrongRoom,
    RoomUpgraded,
    RoomArchived,
    NoSuchRoom,
    NoSuchAccount,
    Deactivated,
    AppSettings,
}

impl Cause {
    /// What is wrong, and what to do about it. Logs, alerts, pages and commands all use these words.
    pub fn explain(self) -> (&'static str, &'static str) {
        match self {
            Self::UnknownRecipient => {
                ("they are not in the map", "Add them to the roster, or correct the name or login there.")
            }
            Self::AmbiguousRecipient => (
                "more than one roster entry matches",
                "Give each entry its own name, login and ids, and set `stand` for someone who owns several agents.",
            ),
            Self::InvalidId => (
                "their roster entry has a malformed id",
                "Correct the id; `standcall doctor` shows the line.",
            ),
            Self::FaultyEntry => {
                ("their roster entry has a fault", "Correct it; `standcall doctor` shows the line.")
            }
            Self::Inactive => {
                ("the recipient is marked inactive", "Remove `active = false` from the roster entry.")
            }
            Self::NotRelayEligible => {
                ("the recipient takes no relayed messages", "Remove `relay = false` from the roster entry.")
            }
            Self::NoStand => (
                "they have no Stand",
                "Add their agent to the roster, or set `notify = \"either\"` for them.",
            ),
            Self::OffAllowlist => (
                "Standcall is not on their Stand's allowlist",
                "Ask the owner to allow Standcall and set `allowlisted = true`, or give the owner a `reach`.",
            ),
            Self::NotAccepted => (
                "their Stand does not accept that sender",
                "Go through its owner, who can let the sender through by saying `accept NAME` to Standcall.",
            ),
            Self::NoOutreach => (
                "that would reach outside the organisation",
                "Use an internal room, or ask the operator for a token with the scope outreach.",
            ),
            Self::NotInRoom => (
                "the recipient is in none of the rooms in their `reach`",
                "Invite them, or add a room that they are in.",
            ),
            Self::NoRoute => (
                "there is no place to reach the recipient",
                "Give the roster entry a `reach`, and an id on that provider, which must be configured.",
            ),
            Self::EmptyText => ("the text is empty", "Say something."),
            Self::TooLong => ("the text does not fit in one message", "Shorten it."),
            Self::LooksSecret => (
                "the text looks like it holds a token or a private key",
                "Say where the secret is kept instead.",
            ),
            Self::KeyReused => {
                ("the idempotency key was used for another recipient", "Use a new key for each message.")
            }
            Self::Paused => ("sending is paused", "Run `standcall resume`."),
            Self::DryRun => ("this is a dry run", "Go live on the Settings page, or set `dry_run = false`."),
            Self::Restored => ("they had been told before the database was restored", "Nothing."),
            Self::MayHaveHeard => (
                "the database was restored, and chat does not show whether they were told before that",
                "Let the bot read the room's history. If it can already, tell them yourself or `reassign`.",
            ),
            Self::Unauthorized => (
                "the provider rejected the bot's token",
                "Put a working token in the configuration, or on the Settings page.",
            ),
            Self::Forbidden => (
                "the bot may not post there",
                "Invite the bot and let it post, or have the recipient accept direct messages.",
            ),
            Self::RateLimited => (
                "the provider is limiting the bot's rate",
                "Nothing: Standcall waits for as long as it is asked to, and then goes on.",
            ),
            Self::Unreachable => ("the provider could not be reached", "Check its address and its status."),
            Self::Rejected => (
                "the provider rejected the message",
                "See the log for its answer; a moderation rule may apply.",
            ),
            Self::NoReply => {
                ("the provider gave no clear answer", "Nothing: Standcall checks before it sends again.")
            }
            Self::HistoryUnreadable => (
                "the message may have been sent, and the bot cannot look",
                "Let the bot read the room's history.",
            ),
            Self::WrongRecipient => (
                "the provider named somebody else",
                "Check the id in the roster, and who is in that conversation.",
            ),
            Self::RoomUpgraded => (
                "the room has been upgraded, and its members have moved on",
                "Check who can read the new room, invite the bot to it, and put its id in the roster.",
            ),
            Self::RoomArchived => {
                ("the channel is archived", "Unarchive it, or put another channel's id in the roster.")
            }
            Self::NoSuchRoom => (
                "there is no such channel, or it takes no messages",
                "Put the id of a text channel in the roster.",
            ),
            Self::NoSuchAccount => ("the provider knows no such account", "Correct their id in the roster."),
            Self::Deactivated => (
                "their chat account is deactivated",
                "If they have left, set `active = false` in their roster entry. If not, give it their new id.",
            ),
            Self::AppSettings => (
                "the chat app lacks a scope or a setting",
                "Make the app's settings match its manifest, and install it again. `standcall doctor` names a missing scope.",
            ),
            Self::WrongRoom => {
                ("the provider named another room", "Check the room's id, and any proxy in between.")
            }
        }
    }

    /// It holds up every message on a provider, whoever that is for.
    pub fn is_an_outage(self) -> bool {
        matches!(self, Self::Unreachable | Self::RateLimited | Self::Unauthorized)
    }

    pub fn problem(self) -> &'static str {
        self.explain().0
    }

    pub fn fix(self) -> &'static str {
        self.explain().1
    }

    /// The fix, where it is known whose answer this was. Only a homeserver's limits are the operator's to raise.
    pub fn fix_on(self, provider: Provider) -> &'static str {
        if self == Self::RateLimited && provider == Provider::Matrix {
            return "Wait, or raise the bot's limit on the homeserver.";
        }
        self.fix()
    }
}
