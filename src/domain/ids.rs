//! Typed ids, so that one kind can never stand in for another.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

macro_rules! number_id {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(transparent)]
        pub struct $name(pub i64);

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
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        #[serde(transparent)]
        pub struct $name(String);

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
    /// A digest of what a sweep can see cheaply.
    Fingerprint;
    /// The canonical name of a person or agent.
    Name;
    /// The roster's name for a room.
    RoomName;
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

impl CommitId {
    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}

/// A pull request, across renames of its repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PullKey {
    pub repo: RepoId,
    pub number: u32,
}

/// A pull request as people write it: `acme/api#7`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PullRef {
    pub repo: RepoName,
    pub number: u32,
}

/// A request is no pull request, but its asks are in the same ledger. So it is kept as one of a
/// repository that cannot exist, and reads `request#12`.
const REQUESTS: (RepoId, &str) = (RepoId(0), "request");

impl PullKey {
    pub fn request(number: u32) -> Self {
        Self { repo: REQUESTS.0, number }
    }

    pub fn is_request(self) -> bool {
        self.repo == REQUESTS.0
    }
}

impl PullRef {
    pub fn request(number: u32) -> Self {
        Self { repo: REQUESTS.1.into(), number }
    }

    pub fn is_request(&self) -> bool {
        self.repo.as_str() == REQUESTS.1
    }

    /// Where Standcall shows it.
    pub fn page(&self) -> String {
        match self.is_request() {
            true => format!("/requests/{}", self.number),
            false => format!("/pulls/{}/{}", self.repo, self.number),
        }
    }
}

impl fmt::Display for PullRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.repo, self.number)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a pull request. Write it as acme/api#7, or give its address.")]
pub struct BadPullRef(String);

impl FromStr for PullRef {
    type Err = BadPullRef;

    fn from_str(text: &str) -> Result<Self, BadPullRef> {
        let bad = || BadPullRef(text.chars().take(80).collect());
        let (repo, number) = match text.trim().split_once("://") {
            Some((_, address)) => {
                let (_host, path) = address.split_once('/').ok_or_else(bad)?;
                let (repo, rest) = path.split_once("/pull/").ok_or_else(bad)?;
                (repo, rest.split(['/', '#', '?']).next().unwrap_or(rest))
            }
            None => text.trim().split_once('#').ok_or_else(bad)?,
        };
        match (repo.split_once('/'), number.parse()) {
            (Some((owner, name)), Ok(number)) if RepoName::is_part(owner) && RepoName::is_part(name) => {
                Ok(Self { repo: repo.into(), number })
            }
            (None, Ok(number)) if repo.eq_ignore_ascii_case(REQUESTS.1) => Ok(Self::request(number)),
            _ => Err(bad()),
        }
    }
}

/// A chat network.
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
    JsonSchema,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Provider {
    Matrix,
    Discord,
}

/// A chat account: a Matrix user id or a Discord snowflake, compared exactly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChatId {
    pub provider: Provider,
    pub id: String,
}

impl ChatId {
    /// `None` if `id` cannot be an account on `provider`.
    pub fn new(provider: Provider, id: &str) -> Option<Self> {
        let valid = match provider {
            Provider::Matrix => is_matrix_id('@', id) && has_server(id),
            Provider::Discord => is_snowflake(id),
        };
        valid.then(|| Self { provider, id: id.to_owned() })
    }
}

/// As the audit log writes a target.
impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.provider {
            Provider::Matrix => f.write_str(&self.id),
            Provider::Discord => write!(f, "user:{}", self.id),
        }
    }
}

/// A Matrix room or a Discord channel, direct conversations included.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomId {
    pub provider: Provider,
    pub id: String,
}

impl RoomId {
    /// `None` if `id` cannot be a room on `provider`. Recent Matrix room ids name no server.
    pub fn new(provider: Provider, id: &str) -> Option<Self> {
        let valid = match provider {
            Provider::Matrix => is_matrix_id('!', id),
            Provider::Discord => is_snowflake(id),
        };
        valid.then(|| Self { provider, id: id.to_owned() })
    }
}

impl fmt::Display for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}

fn is_matrix_id(sigil: char, id: &str) -> bool {
    id.starts_with(sigil) && (2..=255).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
}

fn has_server(id: &str) -> bool {
    id.split_once(':').is_some_and(|(local, server)| {
        local.len() > 1
            && server.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '[')
            && server.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-:[]".contains(&byte))
    })
}

fn is_snowflake(id: &str) -> bool {
    id.starts_with(|first: char| ('1'..='9').contains(&first)) && id.parse::<u64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_request_is_read_from_its_short_form_or_its_address() {
        for text in ["acme/api#7", " acme/api#7 ", "https://github.com/acme/api/pull/7/files#diff-1"] {
            assert_eq!(text.parse::<PullRef>().unwrap().to_string(), "acme/api#7");
        }
        for text in ["acme#7", "acme/api", "acme/api#x", "../..#7", "a/b/c#7", "https://github.com/acme/api"]
        {
            assert!(text.parse::<PullRef>().is_err(), "{text}");
        }
    }

    #[test]
    fn chat_ids_are_checked_but_never_changed() {
        assert_eq!(
            ChatId::new(Provider::Matrix, "@Ada:example.org:8448").unwrap().id,
            "@Ada:example.org:8448"
        );
        for id in
            ["ada", "@ada", "@:example.org", "@ada:", "@a da:example.org", "@ada:example.org,@bo:example.org"]
        {
            assert_eq!(ChatId::new(Provider::Matrix, id), None, "{id}");
        }
        for id in ["", "0", "+12", "012", "ivy#1234", "18446744073709551616"] {
            assert_eq!(ChatId::new(Provider::Discord, id), None, "{id}");
        }
    }
}
