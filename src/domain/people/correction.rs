//! What a correction of the map adds and takes away, which is also all that it takes to undo it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fact::{Fact, Key, Predicate};
use super::map::Map;
use super::roster::Entity;
use crate::domain::base::ids::Name;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Corrected {
    pub at: Timestamp,
    pub by: Option<Name>,
    /// What it makes true, as a sentence.
    pub words: String,
    pub added: Vec<Fact>,
    pub removed: Vec<Fact>,
}

impl Corrected {
    /// Whether the two are about some same id or name, so that the later may rest on the earlier.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.keys().any(|key| other.keys().any(|theirs| theirs == key))
    }

    /// Follows somebody's change of name. Returns whether it names them.
    pub fn rename(&mut self, old: &Key, new: &Key) -> bool {
        let names_them = self.keys().any(|key| key == *old);
        for facts in [&mut self.added, &mut self.removed] {
            *facts = facts.drain(..).map(|fact| fact.renamed(old, new)).collect();
        }
        names_them
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        let facts =
            self.added.iter().chain(&self.removed).filter(|fact| fact.predicate != Predicate::Audience);
        let person = |fact: &Fact| fact.target().filter(|key| key.name().is_some());
        facts.flat_map(move |fact| [Some(fact.subject.clone()), person(fact)]).flatten()
    }
}

/// The two ends of a link: the id that would move, and whom it would join. People give them in either order.
pub fn ends<'a>(map: &Map, one: &'a Key, other: &'a Key) -> (&'a Key, &'a Key) {
    let weight = |key: &Key| (key.name().is_some(), map.at(key).is_some(), key.on("github").is_some());
    if weight(one) > weight(other) { (other, one) } else { (one, other) }
}

/// Of the facts about somebody's name and ids, those that mean nothing once they lose `id`.
/// Whoever is in the map only for the sake of that link leaves it.
pub fn left_over(map: &Map, entity: &Entity, id: &Key, mut facts: Vec<Fact>) -> Vec<Fact> {
    let name = Key::from(&entity.name);
    let stays = map.stated().at(&name).is_some()
        || map.agents_of(entity).next().is_some()
        || entity.chat_ids.iter().any(|other| Key::from(other) != *id);
    let place = id.chat_id().map(|id| format!("dm:{}", id.provider));
    facts.retain(|fact| match stays {
        true => fact.predicate == Predicate::Reach && Some(&fact.object) == place.as_ref(),
        false => fact.subject == name || (fact.joins() && fact.target().as_ref() == Some(&name)),
    });
    facts
}

/// An id, with whose it is.
pub fn spoken(map: &Map, key: &Key) -> String {
    match (key.name(), map.at(key)) {
        (Some(name), _) => name.to_string(),
        (None, Some(entity)) => format!("{key} ({})", entity.name),
        (None, None) => key.to_string(),
    }
}
