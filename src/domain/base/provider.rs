//! The chat networks, and the ids that each gives to accounts and rooms.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Provider {
    Matrix,
    Discord,
    Slack,
}

/// What a provider can do, for the rules that depend on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capabilities {
    /// It lists everybody who is in a room.
    pub lists_members: bool,
    /// It says whether outsiders can read a room.
    pub shows_visibility: bool,
    /// One bot can message another directly.
    pub bot_dms: bool,
    /// It finds an account by its e-mail address.
    pub finds_by_email: bool,
}

impl Provider {
    pub fn capabilities(self) -> Capabilities {
        match self {
            Self::Matrix => Capabilities {
                lists_members: true,
                shows_visibility: true,
                bot_dms: true,
                finds_by_email: false,
            },
            Self::Discord => Capabilities {
                lists_members: false,
                shows_visibility: false,
                bot_dms: false,
                finds_by_email: false,
            },
            Self::Slack => Capabilities {
                lists_members: true,
                shows_visibility: true,
                bot_dms: false,
                finds_by_email: true,
            },
        }
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Matrix => "Matrix",
            Self::Discord => "Discord",
            Self::Slack => "Slack",
        }
    }

    /// Why a room that it shows as open hears nothing private.
    pub fn openness(self) -> &'static str {
        match self {
            Self::Matrix | Self::Discord => "anybody can join or read it",
            Self::Slack => "a guest or another organisation can read it",
        }
    }

    /// The only provider that could have given an id which is written without one.
    pub fn of_bare(id: &str) -> Self {
        // A name in capitals is no Slack id: a whole one is longer than most, and has a digit.
        let is_whole = id.len() >= 9 && id.contains(|c: char| c.is_ascii_digit());
        if id.starts_with(['@', '!']) {
            Self::Matrix
        } else if is_whole && is_slack_id(b"UWCGD", id) {
            Self::Slack
        } else {
            Self::Discord
        }
    }
}

/// A chat account: a Matrix user id, a Discord snowflake or a Slack member id, compared exactly.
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
            Provider::Slack => is_slack_id(b"UW", id),
        };
        valid.then(|| Self { provider, id: id.to_owned() })
    }
}

/// As the audit log writes a target.
impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.provider {
            Provider::Matrix => f.write_str(&self.id),
            Provider::Discord | Provider::Slack => write!(f, "user:{}", self.id),
        }
    }
}

/// A Matrix room, or a channel on Discord or Slack, direct conversations included.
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
            Provider::Slack => is_slack_id(b"CGD", id),
        };
        valid.then(|| Self { provider, id: id.to_owned() })
    }
}

impl fmt::Display for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}

/// Where a message goes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Room(RoomId),
    Direct(ChatId),
}

impl Place {
    pub fn provider(&self) -> Provider {
        match self {
            Self::Room(room) => room.provider,
            Self::Direct(with) => with.provider,
        }
    }
}

/// An account's or a room's id, out of the mention or the link that it was copied as.
pub fn bare_id(typed: &str) -> String {
    let typed = typed.trim();
    if let Some(mention) = typed.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
        let id = mention.split('|').next().unwrap_or_default();
        return if id.contains(':') { id } else { id.trim_start_matches(['@', '!', '#']) }.to_owned();
    }
    match typed
        .strip_prefix("https://")
        .and_then(|link| link.split('?').next()?.trim_end_matches('/').rsplit('/').next())
    {
        Some(last) => {
            let escapes = [("%40", "@"), ("%21", "!"), ("%3A", ":"), ("%3a", ":")];
            escapes.into_iter().fold(last.to_owned(), |id, (escape, sign)| id.replace(escape, sign))
        }
        None => typed.to_owned(),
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

fn is_slack_id(kinds: &[u8], id: &str) -> bool {
    (3..=32).contains(&id.len())
        && id.bytes().next().is_some_and(|kind| kinds.contains(&kind))
        && id.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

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
