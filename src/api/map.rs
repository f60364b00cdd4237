//! What the map answers with.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::asks::AskView;
use crate::domain::base::ids::{Name, RoomName, TeamName};
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::people::fact::{Fact, Key, Predicate};
use crate::domain::people::map::Map;
use crate::domain::people::team::Team;

/// What every answer says of itself, a miss too.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Caveats {
    /// More is known, which may not be repeated in the room that this is for.
    pub withheld: bool,
    /// The map has nobody in it, so a miss means nothing.
    pub empty_map: bool,
    pub sources: Vec<Freshness>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Freshness {
    pub source: String,
    /// For a provider, the oldest read of any of its rooms. Null is never.
    pub read_at: Option<Timestamp>,
    /// `full`, `partial` or `unknown`.
    pub coverage: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Answer {
    /// Several are several different entities or rooms.
    pub matches: Vec<Card>,
    /// The team that was named, those that the person is in, or those that own the path.
    pub teams: Vec<TeamView>,
    /// The newest of its facts, or for a miss the latest read of any source.
    pub observed_at: Option<Timestamp>,
    #[serde(flatten)]
    pub caveats: Caveats,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TeamView {
    pub name: TeamName,
    pub github: Option<String>,
    /// Those who are in the map.
    pub members: Vec<Name>,
    pub lead: Option<Name>,
    /// This week.
    pub on_call: Option<Name>,
    pub room: Option<RoomName>,
    pub owns: Vec<String>,
}

impl TeamView {
    pub fn of(team: &Team, map: &Map, now: Timestamp) -> Self {
        let is_known = |name: &&Name| map.named(name).is_ok();
        Self {
            name: team.name.clone(),
            github: team.github.clone(),
            members: map.members(team).map(|member| member.name.clone()).collect(),
            lead: team.lead.as_ref().filter(is_known).cloned(),
            on_call: team.rota(now).find(is_known).cloned(),
            room: team.room.clone(),
            owns: team.owns.iter().map(|owned| owned.as_str().to_owned()).collect(),
        }
    }
}

/// One entity or room.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Card {
    /// Its canonical name, or else what it calls itself.
    pub name: Option<String>,
    /// `person`, `agent`, `service`, `unknown`, `room` or `customer`.
    pub kind: String,
    pub ids: Vec<Key>,
    pub facts: Vec<Fact>,
    /// Where its facts contradict each other.
    pub conflicts: Vec<Predicate>,
    /// Of a room: up to 200, agents first. Its `coverage` fact says how fully they are known. Of a customer: its contacts.
    pub members: Vec<Member>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Member {
    pub id: Key,
    pub name: Option<String>,
    pub kind: String,
    /// A contact's, at the customer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Untrusted>,
}

/// A few dozen lines that answer the common case.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Index {
    pub priority: Vec<String>,
    pub unknowns: Vec<String>,
    pub people: Vec<String>,
    pub rooms: Vec<String>,
    pub work: Vec<String>,
    #[serde(flatten)]
    pub caveats: Caveats,
}

/// What the operator has to settle.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub unknowns: Vec<Fact>,
    pub candidates: Vec<Fact>,
    /// Each is some facts that cannot all be true.
    pub conflicts: Vec<Vec<Fact>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct News {
    /// The `since` for the next call.
    pub as_of: Timestamp,
    /// The newest 200.
    pub updates: Vec<Fact>,
    pub more_updates: usize,
    /// Facts that have now gone long unconfirmed.
    pub stale: Vec<Fact>,
    #[serde(flatten)]
    pub review: Review,
    #[serde(flatten)]
    pub caveats: Caveats,
}

/// All that is kept about one person.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Dossier {
    pub facts: Vec<Fact>,
    pub teams: Vec<TeamName>,
    pub asks: Vec<AskView>,
    pub audit: Vec<AuditEntry>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RosterEntries {
    pub toml: String,
}

/// One person's chat accounts, and their Stand's.
pub struct Linked {
    pub own: Vec<ChatId>,
    pub stand: Vec<ChatId>,
}

/// What came of a change to the map.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Done {
    /// How many facts were news, or were removed.
    pub changed: usize,
    pub notes: Vec<String>,
}

impl Fact {
    /// One line, without its subject.
    pub fn words(&self) -> String {
        let detail =
            self.detail.as_ref().map(|detail| format!(" ({})", detail.line(300))).unwrap_or_default();
        format!("{} {}{detail}", self.predicate, self.object)
    }

    /// It says no more than that an id is in a card's list.
    pub fn is_plain_link(&self) -> bool {
        self.predicate == Predicate::SameAs && self.is_established()
    }

    pub fn provenance(&self) -> String {
        let by = self.by.as_ref().map(|by| format!(" {by}")).unwrap_or_default();
        let doubt =
            if self.confidence < 1.0 { format!(", confidence {}", self.confidence) } else { String::new() };
        format!("{}{by}, {}{doubt}", self.source, self.observed_at.strftime("%F %RZ"))
    }
}

impl Caveats {
    pub fn words(&self) -> Vec<String> {
        let warnings = [
            (self.empty_map, "The map is empty, so a miss means nothing."),
            (self.withheld, "More is known, which may not be repeated in that room."),
        ];
        let warnings =
            warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words.to_owned());
        warnings.chain(self.sources.iter().map(Freshness::words)).collect()
    }
}

impl Freshness {
    fn words(&self) -> String {
        match self.read_at {
            Some(at) => {
                format!("{} was last read at {} ({})", self.source, at.strftime("%F %RZ"), self.coverage)
            }
            None => format!("{} has not been read", self.source),
        }
    }
}

impl Index {
    pub fn sections(&self) -> Vec<(&'static str, &[String])> {
        let all = [
            ("Priority", &self.priority),
            ("Unknown", &self.unknowns),
            ("Recent people", &self.people),
            ("Active rooms", &self.rooms),
            ("Open work", &self.work),
        ];
        all.into_iter()
            .filter(|(_, lines)| !lines.is_empty())
            .map(|(name, lines)| (name, &lines[..]))
            .collect()
    }
}
