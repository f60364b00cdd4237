//! What Standcall found out by itself. The roster outranks all of it.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{Login, Name, UserId};
use crate::domain::base::provider::ChatId;
use crate::domain::people::fact::{Fact, Key, Predicate};
use crate::domain::people::preferences::Preferences;

/// For each `organization/slug`, its accounts with their logins in lower case.
pub type TeamMembers = BTreeMap<String, BTreeMap<UserId, Login>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Learned {
    /// The account that each roster login, folded, belonged to when it was first seen.
    pub pins: HashMap<Login, UserId>,
    /// The other logins, folded, that accounts in the map have been seen with.
    pub logins: HashMap<Login, UserId>,
    /// The canonical names that they have had.
    pub names: HashMap<Name, UserId>,
    /// For those with no GitHub account, each name of the last roster with its [mark](super::renames).
    pub marks: HashMap<Name, i64>,
    /// The names that those have had, each with the id of their present one.
    pub successors: HashMap<Name, HolderId>,
    pub preferences: HashMap<Name, Preferences>,
    /// The time zone that each of these accounts has in its profile.
    pub profile_zones: HashMap<ChatId, String>,
    /// Whether a Stand last answered a mention or bounced it.
    pub allowlists: HashMap<ChatId, bool>,
    pub team_members: TeamMembers,
    /// Those that routing reads, oldest first.
    pub facts: Vec<Fact>,
    /// Tombstones.
    pub forgotten: HashSet<String>,
}

impl Learned {
    pub(super) fn with(&self, predicate: Predicate) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |fact| fact.predicate == predicate)
    }

    pub(super) fn established(&self, predicate: Predicate) -> impl Iterator<Item = &Fact> {
        self.with(predicate).filter(|fact| fact.is_established())
    }

    /// Whom Stands accept, by their owners' word. Oldest first.
    pub(super) fn words_of_owners(&self) -> impl Iterator<Item = &Fact> {
        let is_one = |fact: &&Fact| matches!(fact.predicate, Predicate::Accepts | Predicate::Refuses);
        self.facts.iter().filter(is_one).filter(|fact| fact.is_established())
    }

    /// Whether its owner has said that a Stand accepts this name.
    pub(super) fn word_on(&self, stand: &Name, sender: &Name) -> Option<bool> {
        let (stand, sender) = (Key::from(stand), Key::from(sender));
        let said =
            self.words_of_owners().filter(|fact| fact.subject == stand && fact.object == sender.as_str());
        said.last().map(|fact| fact.predicate == Predicate::Accepts)
    }

    pub(super) fn has_forgotten(&self, id: &Key) -> bool {
        !self.forgotten.is_empty() && self.forgotten.contains(&id.tombstone())
    }

    pub(super) fn without_facts(&self) -> Self {
        Self {
            pins: self.pins.clone(),
            logins: HashMap::new(),
            names: HashMap::new(),
            marks: HashMap::new(),
            successors: HashMap::new(),
            preferences: self.preferences.clone(),
            profile_zones: self.profile_zones.clone(),
            allowlists: self.allowlists.clone(),
            team_members: self.team_members.clone(),
            facts: self.words_of_owners().cloned().collect(),
            forgotten: self.forgotten.clone(),
        }
    }
}
