//! What a heading means, however a team has worded it.

use crate::domain::base::provider::Provider;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Name,
    GitHub,
    /// Without a provider, each id shows its own.
    Chat(Option<Provider>),
    Stand,
    Room,
    Allowlisted,
    Role,
}

/// Words that only say that a column holds an account.
const FILLERS: [&str; 7] = ["username", "userid", "user", "member", "account", "handle", "id"];

impl Column {
    pub fn under(heading: &str) -> Option<Self> {
        let mut words: String = heading.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        if matches!(words.as_str(), "login" | "username" | "mxid") {
            return Some(if words == "mxid" { Self::Chat(Some(Provider::Matrix)) } else { Self::GitHub });
        }
        while let Some(rest) = FILLERS.iter().find_map(|filler| words.strip_suffix(filler)) {
            words.truncate(rest.len());
        }
        Some(match words.as_str() {
            "name" | "fullname" | "displayname" | "realname" | "person" => Self::Name,
            "github" | "gh" | "githublogin" | "githubname" | "githubprofile" | "githuburl" => Self::GitHub,
            "chat" => Self::Chat(None),
            "stand" | "agent" | "standmatrix" | "standdiscord" | "standslack" => Self::Stand,
            "room" | "channel" | "homechannel" => Self::Room,
            "allowlisted" => Self::Allowlisted,
            "role" => Self::Role,
            provider => Self::Chat(Some(provider.parse().ok()?)),
        })
    }

    /// Of several headings with one meaning, the lowest is meant: `github` beside `github_id` or `username`.
    pub fn distance(self, heading: &str) -> u8 {
        let heading = heading.to_lowercase();
        match self {
            _ if Self::is_own(&heading) => 0,
            Self::GitHub if !heading.starts_with('g') => 3,
            Self::GitHub => 1 + u8::from(heading.ends_with("id")),
            _ => 2 - u8::from(heading.ends_with("id")),
        }
    }

    /// Whether it is Standcall's own word for a column.
    pub fn is_own(heading: &str) -> bool {
        ["name", "github", "stand", "room", "allowlisted", "role"].contains(&heading)
            || heading.parse::<Provider>().is_ok()
    }

    /// What its values must be.
    pub fn form(self) -> &'static str {
        match self {
            Self::Name => "a name",
            Self::GitHub => "a login",
            Self::Allowlisted => "yes or no",
            Self::Role => "internal, customer, external_collaborator or unknown",
            Self::Room => "a room of the roster, or a room's whole id",
            Self::Chat(_) | Self::Stand => {
                "a whole id, not a name. A spreadsheet spoils long numbers unless their column is text"
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_read_by_its_meaning() {
        for heading in
            ["github", "GitHub ID", "GitHub Username", "github_login", "Git Hub user name", "Login"]
        {
            assert_eq!(Column::under(heading), Some(Column::GitHub), "{heading}");
        }
        assert_eq!(Column::under("Slack member ID"), Some(Column::Chat(Some(Provider::Slack))));
        assert_eq!([Column::under("ID"), Column::under("E-mail"), Column::under("")], [None; 3]);
    }
}
