//! Typed ids, so that one kind can never stand in for another.

use std::fmt;

use serde::Deserialize;
use utoipa::ToSchema;

use super::personal::serialize_with_name;

macro_rules! number_id {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, ToSchema)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        serialize_with_name!($name);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

macro_rules! text_id {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, ToSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        serialize_with_name!($name);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    )*};
}

number_id! {
    /// One installation of the GitHub App.
    InstallationId;
    /// A repository, across renames and transfers.
    RepoId;
    /// A GitHub account, across renames.
    UserId;
}

text_id! {
    /// What a GitHub account is called today. A bot's ends in `[bot]`.
    Login;
    /// What a repository is called today: `owner/name`.
    RepoName;
    /// A full commit hash.
    CommitId;
    /// A digest of a commit's diff against the base, line numbers aside.
    ChangeId;
    /// A review's GraphQL node id.
    ReviewId;
    /// A plain comment's node id, or that of the review which a comment came with.
    RemarkId;
    /// A digest of what a sweep can see cheaply.
    Fingerprint;
    /// The canonical name of a person or agent.
    Name;
    /// The roster's name for a room.
    RoomName;
    /// The roster's name for a team.
    TeamName;
    /// A provider's id for a message.
    MessageId;
    /// One person's turn on one subject.
    AskId;
    /// One reason to wake the holder of an ask.
    PingId;
    /// One chat message: 16 random lower-case letters and digits. It is the Matrix transaction id
    /// and the Discord nonce, and the message carries it.
    NoticeId;
}

impl Login {
    /// As people write one, with or without its `@`. `None` if no account could have it.
    pub fn typed(text: &str) -> Option<Self> {
        let login = text.trim().trim_start_matches('@');
        let stem = login.strip_suffix("[bot]").unwrap_or(login);
        let plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        (plain && (1..=100).contains(&stem.len())).then(|| login.into())
    }

    /// GitHub compares logins without case.
    pub fn folded(&self) -> Self {
        Self(self.0.to_ascii_lowercase())
    }
}

impl RepoName {
    /// Whether it could stand on one side of the slash.
    pub fn is_part(text: &str) -> bool {
        !text.trim_matches('.').is_empty()
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    }

    pub fn owner_and_name(&self) -> (&str, &str) {
        self.0.split_once('/').unwrap_or((&self.0, ""))
    }
}

impl From<&ReviewId> for RemarkId {
    fn from(id: &ReviewId) -> Self {
        id.as_str().into()
    }
}

impl CommitId {
    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}
