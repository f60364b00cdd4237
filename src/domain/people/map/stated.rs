//! The roster's entries as facts, so that an answer treats all that it knows alike.

use super::Map;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate};
use crate::domain::people::roster::{Entity, Kind, Reach, Room};

impl Map {
    /// What the roster says of an id, a name or a room.
    pub fn stated_about(&self, key: &Key, roster: &FactOrigin) -> Vec<Fact> {
        let entities = self.stated_index.get(key).iter().map(|at| &self.stated.entities[*at]);
        let rooms = key.room_id().and_then(|id| self.room(&id));
        let mut facts: Vec<_> = entities.flat_map(|entity| self.of_entity(entity, roster)).collect();
        facts.extend(rooms.into_iter().flat_map(|room| of_room(room, roster)));
        facts
    }

    fn of_entity(&self, entity: &Entity, roster: &FactOrigin) -> Vec<Fact> {
        let name = Key::from(&entity.name);
        let says = |predicate, object: String| roster.says(name.clone(), predicate, object);
        let mut facts: Vec<_> = entity.ids().map(|id| roster.says(id, Predicate::SameAs, &name)).collect();
        match &entity.kind {
            Kind::Person(person) => {
                facts.extend([
                    says(Predicate::Kind, "person".into()),
                    says(Predicate::Role, person.role.to_string()),
                ]);
                facts.extend(person.owns.iter().map(|owned| says(Predicate::Owns, owned.as_str().into())));
            }
            Kind::Agent(agent) => {
                facts.push(says(Predicate::Kind, "agent".into()));
                facts.extend(
                    agent.owner.iter().map(|owner| says(Predicate::OwnedBy, Key::from(owner).to_string())),
                );
                facts.extend(
                    agent.allowlisted.map(|allowed| says(Predicate::Allowlisted, allowed.to_string())),
                );
            }
        }
        let places = entity.reach.iter().filter_map(|reach| match reach {
            Reach::Direct(provider) => Some(format!("dm:{provider}")),
            Reach::Room(name) => Some(Key::from(&self.room_named(name)?.id).to_string()),
        });
        facts.extend(places.map(|place| says(Predicate::Reach, place)));
        facts
    }
}

fn of_room(room: &Room, roster: &FactOrigin) -> Vec<Fact> {
    let says = |predicate, object: &dyn ToString| Fact {
        expires_at: None,
        ..roster.says(&room.id, predicate, object.to_string())
    };
    let mut facts = vec![says(Predicate::Alias, &room.name), says(Predicate::Audience, &room.audience)];
    facts.extend(room.purpose.iter().map(|purpose| says(Predicate::Purpose, purpose)));
    facts.extend(room.repos.iter().flatten().map(|repos| says(Predicate::Discusses, &repos.as_str())));
    facts
}
