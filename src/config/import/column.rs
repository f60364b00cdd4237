//! What a heading means, however a team has worded it.

use crate::domain::base::provider::Provider;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Name,
    GitHub,
    /// Without a provider, each id shows its own.
    Chat(Option<Provider>),
    Stand,
    Room,
    Allowlisted,
    Role,
    /// Of the account, such as `Deactivated`.
    Status,
}

/// Words that only say that a column holds an account.
const FILLERS: [&str; 7] = ["username", "userid", "user", "member", "account", "handle", "id"];

impl Column {
    pub fn under(heading: &str) -> Option<Self> {
        let mut words = letters_of(heading);
        while let Some(rest) = FILLERS.iter().find_map(|filler| words.strip_suffix(filler)) {
            words.truncate(rest.len());
        }
        Some(match words.as_str() {
            "name" | "fullname" | "displayname" | "realname" | "person" => Self::Name,
            "mx" => Self::Chat(Some(Provider::Matrix)),
            // Only GitHub calls an account that.
            "login" => Self::GitHub,
            "github" | "gh" | "githublogin" | "githubname" | "githubprofile" | "githuburl" => Self::GitHub,
            "chat" => Self::Chat(None),
            "stand" | "agent" | "standmatrix" | "standdiscord" | "standslack" => Self::Stand,
            "room" | "channel" | "homechannel" => Self::Room,
            "allowlisted" => Self::Allowlisted,
            "role" => Self::Role,
            "status" => Self::Status,
            provider => Self::Chat(Some(provider.parse().ok()?)),
        })
    }

    /// Of several headings with one meaning, the lowest is meant: `github` beside `github_id` or `login`.
    pub fn distance(self, heading: &str) -> u8 {
        let heading = heading.to_lowercase();
        match self {
            _ if Self::is_own(&heading) => 0,
            Self::Name if heading.starts_with("display") => 3,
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
            Self::Name | Self::Status => "text",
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

/// Whether it says that a column holds an account's name, and not on which service.
pub fn is_a_handle(heading: &str) -> bool {
    matches!(letters_of(heading).as_str(), "username" | "user" | "handle" | "account")
}

pub fn letters_of(heading: &str) -> String {
    heading.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect()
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
        assert_eq!(
            [Column::under("ID"), Column::under("E-mail"), Column::under(""), Column::under("username")],
            [None; 4]
        );
    }
}
