//! What may be repeated in the room that an answer is for.

use std::collections::HashSet;

use super::disclosure::{Secret, is_internal, may_hear};
use super::fact::{Fact, Key, Predicate, Scope, Source};
use super::map::Map;
use super::roster::{Entity, Reach};
use crate::domain::base::ids::Name;
use crate::domain::base::provider::Place;

#[derive(Default)]
pub struct Hearing {
    /// `None` is the operator's own eyes.
    pub room: Option<Key>,
    /// Somebody other than the caller vouches for their being in that room.
    pub inside: bool,
    pub agent: Option<Name>,
}

impl Hearing {
    pub fn hears(&self, map: &Map, scope: &Scope) -> bool {
        let Some(here) = &self.room else { return true };
        let room = here.room_id().filter(|_| self.inside);
        match scope {
            Scope::Public => true,
            Scope::Internal => room.is_some_and(|room| is_internal(map, &room)),
            Scope::Repo(repo) => room.is_some_and(|room| {
                may_hear(map, &Place::Room(room), Some(Secret::Repo(repo)), &HashSet::new())
            }),
            Scope::Room(there) => (there == here && self.inside) || map.public_rooms().contains(there),
        }
    }

    /// An agent may always hear what it has itself reported in that room.
    pub fn is_own(&self, fact: &Fact) -> bool {
        fact.source == Source::Agent
            && fact.by == self.agent
            && matches!(&fact.scope, Scope::Room(there) if Some(there) == self.room.as_ref())
    }
}

/// By the facts about the agent and the room. No agent's word counts, or any could read a room by saying that it is there.
pub fn is_in(map: &Map, agent: &Entity, room: &Key, mut facts: Vec<Fact>) -> bool {
    facts.retain(|fact| {
        fact.source != Source::Agent && (fact.subject == *room || fact.object == room.as_str())
    });
    let says = |predicate, object: &str| {
        facts.iter().any(|fact| fact.predicate == predicate && fact.object == object)
    };
    let name = room.room_id().and_then(|id| map.room(&id)).map(|room| Reach::Room(room.name.clone()));
    let stated = name.is_some_and(|reach| map.stated_reach(&agent.name).contains(&reach));
    let disproved = says(Predicate::Left, room.as_str()) || says(Predicate::Coverage, "full");
    says(Predicate::MemberOf, room.as_str()) || (stated && !disproved)
}

/// A room by its name in the roster, or by its native id.
pub fn room_key(map: &Map, typed: &str) -> Option<Key> {
    map.room_named(&typed.trim().into()).map(|room| Key::from(&room.id)).or_else(|| Key::parse(typed))
}

/// An id, or what the roster calls an entity or a room.
pub fn key_of(map: &Map, typed: &str) -> Option<Key> {
    room_key(map, typed).or_else(|| map.called(typed).ok().map(|entity| Key::from(&entity.name)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::fact::FactOrigin;
    use crate::domain::people::samples::{entity, map, room_id};
    use jiff::Timestamp;

    #[test]
    fn a_mixed_room_hears_only_what_is_public_or_its_own() {
        let (map, lobby) = (map(), Key::from(&room_id("lobby")));
        let scopes =
            [Scope::Public, Scope::Room(lobby.clone()), Scope::Internal, Scope::Repo("acme/api".into())];
        let heard = |room: &str, inside| {
            let hearing = Hearing { room: room_key(&map, room), inside, agent: None };
            scopes.each_ref().map(|scope| hearing.hears(&map, scope))
        };
        assert_eq!(heard("lobby", true), [true, true, false, false]);
        assert_eq!(heard("reviews", true), [true, false, true, true]);
        assert_eq!(heard("reviews", false), [true, false, false, false]);
    }

    #[test]
    fn an_agent_is_in_a_room_by_the_roster_or_by_sight_and_never_by_its_own_word() {
        let (map, [reviews, lobby]) = (map(), ["reviews", "lobby"].map(|name| Key::from(&room_id(name))));
        let agent = entity(&map, "Ada's Stand");
        let says = |source, predicate, room: &Key| {
            vec![FactOrigin::new(source, Scope::Internal, Timestamp::UNIX_EPOCH).says(
                &agent.name,
                predicate,
                room,
            )]
        };
        assert!(is_in(&map, agent, &reviews, Vec::new()));
        assert!(!is_in(&map, agent, &reviews, says(Source::Chat, Predicate::Left, &reviews)));
        assert!(is_in(&map, agent, &lobby, says(Source::Chat, Predicate::MemberOf, &lobby)));
        assert!(!is_in(&map, agent, &lobby, says(Source::Agent, Predicate::MemberOf, &lobby)));
    }
}
