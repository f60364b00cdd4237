//! What the map knows beyond the roster: small claims, each with its source, age and scope.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::{Login, Name, RepoName, UserId};
use crate::domain::base::personal;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::{Untrusted, digest, is_inert};
use crate::domain::base::time::Later;

/// From here on, a reported link joins two identities in answers. It never establishes one.
pub const STRONG: f64 = 0.9;
const DAY: Duration = Duration::from_hours(24);

/// A native id with its provider (`matrix:@ada:example.org`, `slack:U024`, `github:ada`), a canonical
/// name (`name:Ada Example`), a piece of work (`work:acme/api#7`), or a customer (`customer:acme`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Key(String);

personal::serialize_with_name!(Key);

impl Key {
    /// A chat id may come without its provider.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim();
        let bare = |id| (Provider::of_bare(id).to_string(), id);
        let (provider, id) = match typed.split_once(':') {
            Some(("user", id)) if !id.starts_with(['@', '!']) => bare(id),
            Some(_) if typed.starts_with(['@', '!']) => bare(typed),
            None => bare(typed),
            Some((provider, id)) => (provider.to_ascii_lowercase(), id.trim()),
        };
        let plain = (2..=20).contains(&provider.len())
            && provider.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let valid = match provider.parse::<Provider>() {
            Ok(chat) => ChatId::new(chat, id).is_some() || RoomId::new(chat, id).is_some(),
            Err(_) => plain && (1..=255).contains(&id.len()) && id.chars().all(is_inert),
        };
        let id = if matches!(&*provider, "github" | "email" | "work" | "customer") {
            id.to_lowercase()
        } else {
            id.to_owned()
        };
        valid.then(|| Self(format!("{provider}:{id}")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What follows `provider:`, if it is that provider's.
    pub fn on(&self, provider: &str) -> Option<&str> {
        self.0.strip_prefix(provider)?.strip_prefix(':')
    }

    pub fn native(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(_, id)| id)
    }

    pub fn name(&self) -> Option<Name> {
        self.on("name").map(Name::from)
    }

    pub fn chat_id(&self) -> Option<ChatId> {
        let (provider, id) = self.0.split_once(':')?;
        ChatId::new(provider.parse().ok()?, id)
    }

    pub fn room_id(&self) -> Option<RoomId> {
        let (provider, id) = self.0.split_once(':')?;
        RoomId::new(provider.parse().ok()?, id)
    }

    /// All that is kept of somebody who was forgotten.
    pub fn tombstone(&self) -> String {
        digest(&format!("forgotten {self}"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

macro_rules! keys {
    ($($id:ident: $type:ty => $($text:expr),+;)+) => {$(
        impl From<$type> for Key {
            fn from($id: $type) -> Self {
                Self(format!($($text),+))
            }
        }
    )+};
}

keys! {
    id: &ChatId => "{}:{}", id.provider, id.id;
    id: &RoomId => "{}:{}", id.provider, id.id;
    id: &Name => "name:{}", id;
    id: &Login => "github:{}", id.folded();
    id: UserId => "github_id:{}", id;
}

/// There is none for sentiment, trust or private life, so none of that can be recorded.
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
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Predicate {
    /// A display name, of an identity or a room. It proves nothing.
    Alias,
    Kind,
    Role,
    SameAs,
    /// Their names match, and nothing else does.
    Resembles,
    DistinctFrom,
    /// A bridge's stand-in for an identity elsewhere.
    PuppetOf,
    OwnedBy,
    Allowlisted,
    Reach,
    MemberOf,
    Left,
    ActiveIn,
    Owns,
    InTeam,
    Authored,
    Reviewed,
    Commented,
    CodeOwner,
    Priority,
    Purpose,
    Visibility,
    Audience,
    /// How fully a room's members are known.
    Coverage,
    Size,
    Discusses,
    Decision,
    Blocker,
    Handoff,
    Question,
    /// A contact's customer. The detail is their role there.
    ContactOf,
    /// The agent that looks after a customer.
    ServedBy,
    /// How soon a customer expects each update, such as `1d`.
    RespondsWithin,
    /// The customer that a person may make promises to, or `*`.
    MayCommit,
    /// What an agent is working on.
    Claims,
    /// An agent has joined this room, and has not left.
    PresentIn,
    Personality,
    /// An agent whose words a Stand's owner lets through, or `name:*` for anybody internal.
    Accepts,
    /// The opposite. Either outranks the roster's `accepts`.
    Refuses,
    /// The provider says so of a chat account.
    Deactivated,
}

/// What a predicate's object must be.
pub enum Object {
    Key,
    OneOf(&'static [&'static str]),
    Text,
}

impl Predicate {
    /// One source has one value for it. Two sources that differ are a contradiction.
    pub fn is_single(self) -> bool {
        use Predicate::*;
        matches!(self, Alias | Kind | Role | SameAs | PuppetOf | OwnedBy | Allowlisted)
            || matches!(self, Priority | Purpose | Visibility | Audience | Coverage | Size)
            || matches!(self, ServedBy | RespondsWithin | Personality)
    }

    pub fn object(self) -> Object {
        use Predicate::*;
        match self {
            SameAs | Resembles | DistinctFrom | PuppetOf | OwnedBy | Reach | MemberOf | Left | ActiveIn => {
                Object::Key
            }
            ContactOf | ServedBy | PresentIn | Accepts | Refuses => Object::Key,
            Kind => Object::OneOf(&["person", "agent", "service", "unknown"]),
            Role => Object::OneOf(&["internal", "customer", "external_collaborator", "unknown"]),
            Allowlisted => Object::OneOf(&["true", "false"]),
            Visibility => Object::OneOf(&["public", "private"]),
            Deactivated => Object::OneOf(&["true"]),
            Audience => Object::OneOf(&["mixed"]),
            Coverage => Object::OneOf(&["full", "partial", "unknown"]),
            Size => Object::OneOf(&["small", "large"]),
            _ => Object::Text,
        }
    }

    /// How long it holds without being seen again. Teams and ownership last, unless they are only an agent's word.
    pub fn lifetime(self, source: Source) -> Option<Duration> {
        use Predicate::*;
        match self {
            // These end with their pull request.
            _ if source == Source::Github => None,
            Decision | Blocker | Handoff | Question => Some(DAY * 7),
            Claims | PresentIn => Some(DAY),
            ActiveIn | Left | Priority | Discusses | Authored | Reviewed | Commented | CodeOwner => {
                Some(DAY * 30)
            }
            Personality => None,
            _ => (source == Source::Agent).then_some(DAY * 180),
        }
    }

    /// No agent can merely report these.
    pub fn is_reserved(self) -> bool {
        use Predicate::*;
        matches!(self, Priority | Audience | DistinctFrom | Reach | Allowlisted | Deactivated)
            || matches!(
                self,
                RespondsWithin | MayCommit | Claims | PresentIn | Personality | Accepts | Refuses
            )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = FactSource)]
pub enum Source {
    Roster,
    Operator,
    /// The person, with a code.
    Proof,
    Import,
    /// Standcall's own look at a room.
    Chat,
    Github,
    Agent,
}

/// Where a fact may be repeated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Public,
    /// In any internal room.
    Internal,
    /// Wherever that private repository may be named.
    Repo(RepoName),
    Room(Key),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fact {
    pub subject: Key,
    pub predicate: Predicate,
    #[serde(serialize_with = "personal::key")]
    pub object: String,
    /// The evidence for a link, or the reason for a priority.
    pub detail: Option<Untrusted>,
    pub source: Source,
    /// Which agent or operator.
    pub by: Option<Name>,
    pub confidence: f64,
    pub scope: Scope,
    pub observed_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

/// One source at one moment, which facts are made from.
#[derive(Clone)]
pub struct FactOrigin {
    pub source: Source,
    pub by: Option<Name>,
    pub scope: Scope,
    pub at: Timestamp,
}

impl FactOrigin {
    pub fn new(source: Source, scope: Scope, at: Timestamp) -> Self {
        Self { source, by: None, scope, at }
    }

    pub fn says(&self, subject: impl Into<Key>, predicate: Predicate, object: impl ToString) -> Fact {
        let Self { source, by, scope, at } = self.clone();
        let (subject, object) = (subject.into(), object.to_string());
        let expires_at = predicate.lifetime(source).map(|span| at.later(span));
        Fact {
            subject,
            predicate,
            object,
            detail: None,
            source,
            by,
            confidence: 1.0,
            scope,
            observed_at: at,
            expires_at,
        }
    }
}

impl Fact {
    /// Equal for a repeat, and for a source's new value in place of its old one.
    pub fn id(&self) -> String {
        let object = if self.predicate.is_single() { "" } else { &self.object };
        let parts = (&self.subject, self.predicate, object, self.source, &self.by, &self.scope);
        digest(&serde_json::to_string(&parts).expect("a fact is plain data"))
    }

    /// The same fact, with one key in the place of another.
    pub fn renamed(self, old: &Key, new: &Key) -> Self {
        let object = if self.target().as_ref() == Some(old) { new.to_string() } else { self.object.clone() };
        Self { subject: if self.subject == *old { new.clone() } else { self.subject }, object, ..self }
    }

    pub fn repeats(&self, old: &Self) -> bool {
        (&self.object, &self.detail, self.confidence) == (&old.object, &old.detail, old.confidence)
    }

    pub fn target(&self) -> Option<Key> {
        matches!(self.predicate.object(), Object::Key).then(|| Key(self.object.clone()))
    }

    /// The agent whose word it is.
    pub fn reporter(&self) -> Option<&Name> {
        self.by.as_ref().filter(|_| self.source == Source::Agent)
    }

    /// Stated by the operator or proven by the person, and so good enough to send private things on.
    pub fn is_established(&self) -> bool {
        matches!(self.source, Source::Roster | Source::Operator | Source::Proof | Source::Import)
    }

    /// Its two ends are one entity.
    pub fn joins(&self) -> bool {
        matches!(self.predicate, Predicate::SameAs | Predicate::PuppetOf)
            && (self.is_established() || self.confidence >= STRONG)
    }

    /// Routing reads it.
    pub fn shapes_the_map(&self) -> bool {
        use Predicate::*;
        match self.predicate {
            SameAs | DistinctFrom | Audience | Priority | Deactivated => true,
            ActiveIn => self.source != Source::Agent,
            Visibility => self.source == Source::Chat && self.object == "public",
            Kind | Role | OwnedBy | Allowlisted | Reach | Accepts | Refuses => self.is_established(),
            _ => false,
        }
    }
}
