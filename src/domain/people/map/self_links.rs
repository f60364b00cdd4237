//! What is in the map only because somebody linked it themselves.

use std::collections::HashMap;

use super::Map;
use crate::domain::base::provider::ChatId;
use crate::domain::people::fact::{Fact, Key, Predicate, Source};
use crate::domain::people::roster::Entity;

impl Map {
    /// Every fact that their codes proved, of them and of their Stand.
    pub fn own_links(&self, entity: &Entity) -> Vec<Fact> {
        let mut facts = self.proofs_of(entity).to_vec();
        for agent in self.agents_of(entity) {
            facts.extend_from_slice(self.proofs_of(agent));
        }
        facts
    }

    /// The people who have any.
    pub fn self_linked(&self) -> impl Iterator<Item = &Entity> {
        let people = self.entities().iter().filter(|entity| entity.person().is_some());
        people.filter(|person| !self.own_links(person).is_empty())
    }

    /// The roster has them, or the operator has put them in the map.
    pub fn is_vouched_for(&self, entity: &Entity) -> bool {
        let name = Key::from(&entity.name);
        let is_stated = !self.stated_index.get(&name).is_empty();
        let adds_them = |fact: &Fact| fact.subject == name && fact.source != Source::Proof;
        is_stated || self.learned.established(Predicate::Kind).any(adds_them)
    }

    /// What goes when one chat id does. Whoever is in the map only for its sake goes with it.
    pub fn link_of(&self, id: &ChatId) -> Vec<Fact> {
        let key = Key::from(id);
        let Some(entity) = self.at(&key) else { return Vec::new() };
        let mut facts = self.proofs_of(entity).to_vec();
        if !facts.iter().any(|fact| fact.subject == key) {
            return Vec::new();
        }
        if entity.chat_ids.len() == 1 && !self.is_vouched_for(entity) {
            return self.own_links(entity);
        }
        let direct = format!("dm:{}", id.provider);
        facts.retain(|fact| {
            fact.subject == key || (fact.predicate == Predicate::Reach && fact.object == direct)
        });
        facts
    }

    fn proofs_of(&self, entity: &Entity) -> &[Fact] {
        let by_name = self.proofs.get_or_init(|| {
            let mut by_name: HashMap<Key, Vec<Fact>> = HashMap::new();
            for fact in self.learned.facts.iter().filter(|fact| fact.source == Source::Proof) {
                let name = match fact.target() {
                    Some(name) if fact.predicate == Predicate::SameAs => name,
                    _ => fact.subject.clone(),
                };
                by_name.entry(name).or_default().push(fact.clone());
            }
            by_name
        });
        by_name.get(&Key::from(&entity.name)).map_or(&[], Vec::as_slice)
    }
}
