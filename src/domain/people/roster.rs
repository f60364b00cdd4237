//! The part of the map that the operator states.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::fact::Key;
use super::owned::Owned;
use super::team::Team;
use crate::domain::base::calendar::Calendar;
use crate::domain::base::hours::Daily;
use crate::domain::base::ids::{Login, Name, RepoName, RoomName, UserId};
use crate::domain::base::policy::{Notify, RepoPattern};
use crate::domain::base::provider::{ChatId, Provider, RoomId};

#[derive(Clone, Debug, Default)]
pub struct Roster {
    pub rooms: Vec<Room>,
    /// People and agents. Disabled entries stay, so that a refusal can say what is wrong with them.
    pub entities: Vec<Entity>,
    pub teams: Vec<Team>,
    pub holidays: Holidays,
}

#[derive(Clone, Debug, Default)]
pub struct Holidays {
    /// Each person's calendar has these too.
    pub everybodys: Arc<BTreeSet<Date>>,
    /// Every file that the roster names, for everybody or for somebody.
    pub files: Vec<CalendarFile>,
}

#[derive(Clone, Debug)]
pub struct CalendarFile {
    pub path: PathBuf,
    /// `None` if no day was taken from it.
    pub last_day: Option<Date>,
    /// How many of its events are not everybody's day off, by their own account.
    pub observances: u32,
}

#[derive(Clone, Debug)]
pub struct Room {
    pub name: RoomName,
    pub id: RoomId,
    pub audience: Audience,
    pub purpose: Option<String>,
    /// The private repositories it may hear about. `None` is all of them.
    pub repos: Option<Vec<RepoPattern>>,
    /// When it hears what is flagged, and the zone and holidays that this goes by.
    pub digest: Option<(Daily, Calendar)>,
}

impl Room {
    /// A room with no `repos` follows them all.
    pub fn follows(&self, repo: &RepoName) -> bool {
        self.repos.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| pattern.matches(repo)))
    }
}

/// Who reads a room.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Audience {
    /// Only the organisation's own people and agents.
    Internal,
    /// Some outsiders too.
    Mixed,
    /// Mostly outsiders.
    External,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: Name,
    pub kind: Kind,
    pub github: Option<Login>,
    /// Overrides the id that `github` was pinned to when first seen.
    pub github_id: Option<UserId>,
    /// At most one for each provider.
    pub chat_ids: Vec<ChatId>,
    pub reach: Vec<Reach>,
    pub exclusive: bool,
    pub active: bool,
    pub relay: bool,
    pub disabled: Option<Disabled>,
}

impl Entity {
    pub fn chat_id(&self, provider: Provider) -> Option<&ChatId> {
        self.chat_ids.iter().find(|id| id.provider == provider)
    }

    /// Its login and its chat ids.
    pub fn ids(&self) -> impl Iterator<Item = Key> {
        self.github.iter().map(Key::from).chain(self.chat_ids.iter().map(Key::from))
    }

    pub fn kind_name(&self) -> &'static str {
        if self.agent().is_some() { "agent" } else { "person" }
    }

    /// A customer or an outside collaborator.
    pub fn is_outsider(&self) -> bool {
        self.person().is_some_and(|entity| matches!(entity.role, Role::Customer | Role::ExternalCollaborator))
    }

    pub fn person(&self) -> Option<&Person> {
        match &self.kind {
            Kind::Person(person) => Some(person),
            Kind::Agent(_) => None,
        }
    }

    pub fn agent(&self) -> Option<&Agent> {
        match &self.kind {
            Kind::Agent(agent) => Some(agent),
            Kind::Person(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    Person(Person),
    Agent(Agent),
}

#[derive(Clone, Debug, Default)]
pub struct Person {
    pub role: Role,
    pub notify: Option<Notify>,
    /// Which of their agents is their Stand, if they own several.
    pub stand: Option<Name>,
    pub owns: Vec<Owned>,
    /// `None` where nobody has given one. Their calendar is then in UTC.
    pub timezone: Option<TimeZone>,
    pub calendar: Calendar,
    /// The day they are back.
    pub away_until: Option<Date>,
    pub max_open_asks: Option<u32>,
    pub digest: Option<Daily>,
}

#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub owner: Option<Name>,
    /// Whether Standcall is on this agent's allowlist. `None` is unknown.
    pub allowlisted: Option<bool>,
    /// Whose words Standcall may bring it, besides its owner's side. `*` is anybody internal.
    pub accepts: Vec<Name>,
    pub personality: Option<String>,
    /// It is a coding bot, whose pull requests are their assignee's.
    pub works_for_assignee: bool,
}

/// What somebody is to the organisation.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    #[default]
    Internal,
    Customer,
    ExternalCollaborator,
    Unknown,
}

/// One entry of `reach`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Direct(Provider),
    Room(RoomName),
}

/// As the roster writes it.
impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct(provider) => write!(f, "dm:{provider}"),
            Self::Room(name) => name.fmt(f),
        }
    }
}

/// Why a fault in the roster has put an entry out of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disabled {
    /// One of its ids is malformed.
    InvalidId,
    /// It shares its name, login or a chat id with another entry.
    Ambiguous,
    /// Any other fault, such as an unknown key or hours that cannot be read.
    Faulty,
}
