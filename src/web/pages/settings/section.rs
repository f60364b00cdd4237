//! The parts of the two files that have a form, and where each is.

use crate::config::form::{Draft, File, Header};
use crate::domain::base::provider::Provider;
use crate::web::pages::words;

const NAME_LIMIT: usize = 64;

/// Where one holds a position or a name, `None` is a new one.
#[derive(Clone, PartialEq)]
pub enum Section {
    Live,
    Policy,
    Repos(Option<usize>),
    Watched,
    Room(Option<String>),
    Team(Option<String>),
    Holidays,
    Chat(Provider),
    Address,
}

impl Section {
    pub fn at(kind: &str, name: &str) -> Option<Self> {
        let named = Some(name.to_owned()).filter(|name| !name.is_empty());
        Some(match kind {
            "live" => Self::Live,
            "policy" => Self::Policy,
            "repos" if name.is_empty() => Self::Repos(None),
            "repos" => Self::Repos(Some(name.parse().ok()?)),
            "watched" => Self::Watched,
            "room" => Self::Room(named),
            "team" => Self::Team(named),
            "holidays" => Self::Holidays,
            "chat" => Self::Chat(name.parse().ok()?),
            "address" => Self::Address,
            _ => return None,
        })
    }

    pub fn path(&self) -> &'static str {
        match self {
            Self::Live => "/settings/live",
            Self::Policy => "/settings/policy",
            Self::Repos(_) => "/settings/repos",
            Self::Watched => "/settings/watched",
            Self::Room(_) => "/settings/room",
            Self::Team(_) => "/settings/team",
            Self::Holidays => "/settings/holidays",
            Self::Chat(_) => "/settings/chat",
            Self::Address => "/settings/address",
        }
    }

    /// Which of its kind it is.
    pub fn name(&self) -> String {
        match self {
            Self::Repos(Some(position)) => position.to_string(),
            Self::Room(Some(name)) | Self::Team(Some(name)) => name.clone(),
            Self::Chat(provider) => provider.to_string(),
            _ => String::new(),
        }
    }

    pub fn address(&self) -> String {
        match self.name().as_str() {
            "" => self.path().to_owned(),
            name => words::about(self.path(), "name", name),
        }
    }

    pub fn file(&self) -> File {
        match self {
            Self::Room(_) | Self::Team(_) | Self::Holidays => File::Roster,
            _ => File::Config,
        }
    }

    pub fn header(&self, draft: &Draft, new_name: &str) -> Header {
        match self {
            Self::Live | Self::Policy => Header::Single("policy"),
            Self::Repos(position) => Header::Nth("repos", position.unwrap_or_else(|| draft.count("repos"))),
            Self::Watched => Header::Single("github"),
            Self::Room(name) => Header::Named("rooms", name.as_deref().unwrap_or(new_name).to_owned()),
            Self::Team(name) => Header::Named("teams", name.as_deref().unwrap_or(new_name).to_owned()),
            Self::Chat(provider) => Header::Single((*provider).into()),
            Self::Holidays | Self::Address => Header::Top,
        }
    }

    /// It adds a table to a list, or a provider.
    pub fn is_new(&self, draft: &Draft) -> bool {
        match self {
            Self::Repos(None) | Self::Room(None) | Self::Team(None) => true,
            Self::Chat(_) => !draft.has(&self.header(draft, "")),
            _ => false,
        }
    }

    pub fn is_gone(&self, draft: &Draft) -> bool {
        matches!(self, Self::Repos(Some(_)) | Self::Room(Some(_)) | Self::Team(Some(_)))
            && !draft.has(&self.header(draft, ""))
    }

    pub fn asks_for_a_name(&self) -> bool {
        matches!(self, Self::Room(None) | Self::Team(None))
    }

    /// Why a new one cannot be called that.
    pub fn refuses_name(&self, name: &str) -> Option<String> {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let is_fine = is_plain && (1..=NAME_LIMIT).contains(&name.chars().count());
        (self.asks_for_a_name() && !is_fine).then(|| {
            format!("Nothing was saved. Its name must be one word of up to {NAME_LIMIT} letters, digits, hyphens and underscores.")
        })
    }

    pub fn is_policy(&self) -> bool {
        matches!(self, Self::Live | Self::Policy | Self::Repos(_))
    }

    pub fn is_live(&self) -> bool {
        *self == Self::Live
    }

    /// The words of the button that removes its table, if that can be done.
    pub fn removal(&self) -> Option<String> {
        match self {
            Self::Repos(Some(_)) => Some("Remove this exception".to_owned()),
            Self::Room(Some(_)) => Some("Remove this room".to_owned()),
            Self::Team(Some(_)) => Some("Remove this team".to_owned()),
            Self::Chat(provider) => Some(format!("Disconnect {}", provider.title())),
            _ => None,
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Live => "Go live".to_owned(),
            Self::Policy => "Policy for all repositories".to_owned(),
            Self::Repos(_) => "Policy for some repositories".to_owned(),
            Self::Watched => "Accounts and repositories".to_owned(),
            Self::Room(Some(name)) => format!("The room {name}"),
            Self::Room(None) => "Add a room".to_owned(),
            Self::Team(Some(name)) => format!("The team {name}"),
            Self::Team(None) => "Add a team".to_owned(),
            Self::Holidays => "Holidays".to_owned(),
            Self::Chat(provider) => provider.title().to_owned(),
            Self::Address => "Public address".to_owned(),
        }
    }

    pub fn lede(&self) -> &'static str {
        match self {
            Self::Live => {
                "The dry run ends, and people are told of their turns. A backlog is released a few at a time."
            }
            Self::Policy => {
                "A blank field takes the default, which it shows in grey. A list has commas between its items, and `none` is an empty one. A time is like `30m`, `4h` or `2d`."
            }
            Self::Repos(_) => {
                "A blank field follows the policy for all repositories. Where two exceptions cover one repository, the later wins."
            }
            Self::Watched => {
                "Standcall reads only what is listed here, and only where its GitHub App is installed."
            }
            Self::Room(_) => "Invite the bot to the room, and give the room's id on one provider.",
            Self::Team(_) => {
                "Give its team on GitHub, its members, or both. The rest is optional. People are named as on the People page, with commas between."
            }
            Self::Holidays => "No due time runs on these days.",
            Self::Chat(_) => {
                "A token is tried before it is saved, and is kept in a file that only Standcall can read."
            }
            Self::Address => {
                "Links in messages start with it. If you change it, change the webhook URL and the callback URL on the App's page on GitHub too."
            }
        }
    }
}
