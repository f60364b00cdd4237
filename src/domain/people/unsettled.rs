//! Identities that nobody knows, links that are only candidates, and contradictions.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::fact::{Fact, FactOrigin, Key, Predicate};
use super::hearing::Hearing;
use super::map::Map;

const SHOWN: usize = 100;

/// Two display names, or two readings of a room's size, contradict nothing.
const CONTESTABLE: [Predicate; 6] = [
    Predicate::Kind,
    Predicate::Role,
    Predicate::SameAs,
    Predicate::OwnedBy,
    Predicate::PuppetOf,
    Predicate::Visibility,
];

pub struct Unsettled {
    pub unknowns: Vec<Fact>,
    pub candidates: Vec<Fact>,
    pub conflicts: Vec<Vec<Fact>>,
}

impl Unsettled {
    /// Those of the facts that it is worked out from.
    pub fn predicates() -> Vec<Predicate> {
        [&CONTESTABLE[..], &[Predicate::Resembles, Predicate::DistinctFrom, Predicate::ContactOf]].concat()
    }

    pub fn among(mut facts: Vec<Fact>, map: &Map, hearing: &Hearing, roster: &FactOrigin) -> Self {
        let says_who = |fact: &&Fact| {
            fact.joins()
                || fact.predicate == Predicate::ContactOf
                || (matches!(fact.predicate, Predicate::Kind | Predicate::Role) && fact.object != "unknown")
        };
        let mut known: HashSet<_> = facts.iter().filter(says_who).map(|fact| fact.subject.clone()).collect();
        let canonical = |key: &Key| map.at(key).map_or_else(|| key.clone(), |entity| Key::from(&entity.name));
        let pair = |fact: &Fact| {
            fact.target().map(|target| BTreeSet::from([canonical(&fact.subject), canonical(&target)]))
        };
        let split: HashSet<_> =
            facts.iter().filter(|fact| fact.predicate == Predicate::DistinctFrom).filter_map(pair).collect();
        let is_candidate = |fact: &Fact| {
            (fact.predicate == Predicate::Resembles
                || (fact.predicate == Predicate::SameAs && !fact.is_established()))
                && pair(fact).is_some_and(|pair| pair.len() == 2 && !split.contains(&pair))
        };
        let candidates = facts.iter().filter(|fact| is_candidate(fact)).take(SHOWN).cloned().collect();
        let is_unknown = |fact: &&Fact| {
            fact.predicate == Predicate::Kind
                && fact.object == "unknown"
                && map.at(&fact.subject).is_none()
                && known.insert(fact.subject.clone())
        };
        let unknowns = facts.iter().filter(is_unknown).take(SHOWN).cloned().collect();

        let contested: BTreeSet<_> =
            facts.iter().filter(|fact| fact.object != "unknown").map(|fact| fact.subject.clone()).collect();
        facts.extend(contested.iter().flat_map(|key| map.stated_about(key, roster)));
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for mut fact in facts.into_iter().filter(|fact| {
            pair(fact).is_none_or(|pair| !split.contains(&pair)) && hearing.hears(map, &fact.scope)
        }) {
            // A link is about one id. Everything else is about whoever has that id.
            let is_link = fact.predicate == Predicate::SameAs;
            if let Some(target) = fact.target().filter(|_| is_link) {
                fact.object = canonical(&target).to_string();
            }
            groups
                .entry(if is_link { fact.subject.clone() } else { canonical(&fact.subject) })
                .or_default()
                .push(fact);
        }
        let conflicts = groups.values().flat_map(|facts| conflicts(facts, |_| false)).take(SHOWN).collect();
        Self { unknowns, candidates, conflicts }
    }
}

/// Among one entity's facts, each set that cannot all be true.
pub fn conflicts(facts: &[Fact], skip: impl Fn(&Fact) -> bool) -> Vec<Vec<Fact>> {
    let claims = |predicate| {
        let mut seen = HashSet::new();
        let claims = facts
            .iter()
            .filter(|fact| fact.predicate == predicate && fact.object != "unknown" && !skip(fact));
        claims.filter(|fact| seen.insert(fact.id())).cloned().collect::<Vec<_>>()
    };
    CONTESTABLE
        .into_iter()
        .map(claims)
        .filter(|claims| claims.iter().any(|fact| fact.object != claims[0].object))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::fact::{Scope, Source};
    use crate::domain::people::samples::{chat_id, map};
    use jiff::Timestamp;

    #[test]
    fn a_stranger_a_weak_link_and_a_contradiction_are_each_unsettled_until_the_operator_speaks() {
        let from = |source| FactOrigin::new(source, Scope::Internal, Timestamp::UNIX_EPOCH);
        let (stranger, ada) = (Key::from(&chat_id("new")), Key::parse("name:Ada").unwrap());
        let mut facts = vec![
            from(Source::Chat).says(stranger.clone(), Predicate::Kind, "unknown"),
            from(Source::Chat).says(stranger.clone(), Predicate::Resembles, &ada),
            from(Source::Agent).says(ada.clone(), Predicate::Role, "customer"),
        ];
        let counts = |facts: &[Fact]| {
            let found = Unsettled::among(facts.to_vec(), &map(), &Hearing::default(), &from(Source::Roster));
            [found.unknowns.len(), found.candidates.len(), found.conflicts.len()]
        };
        assert_eq!(counts(&facts), [1, 1, 1]);
        facts.push(from(Source::Operator).says(stranger.clone(), Predicate::DistinctFrom, &ada));
        facts.push(from(Source::Operator).says(stranger, Predicate::Role, "customer"));
        assert_eq!(counts(&facts), [0, 0, 1]);
    }
}
