//! The roster, with what established facts add to it. Where the two disagree, the roster holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::learned::Learned;
use super::own_settings;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::{Fact, Key, Predicate};
use crate::domain::people::roster::{Agent, Audience, Entity, Kind, Person, Reach, Roster};

pub fn extended(stated: &Roster, learned: &Learned) -> Roster {
    let mut roster = stated.clone();
    roster.entities.retain(|entity| !entity.ids().any(|id| learned.has_forgotten(&id)));
    let widened: HashSet<_> =
        learned.with(Predicate::Audience).filter_map(|fact| fact.subject.room_id()).collect();
    for room in roster.rooms.iter_mut().filter(|room| widened.contains(&room.id)) {
        room.audience = room.audience.max(Audience::Mixed);
    }

    let rooms: HashMap<_, _> =
        roster.rooms.iter().map(|room| (Key::from(&room.id), room.name.clone())).collect();
    let mut named: HashMap<_, _> =
        roster.entities.iter().map(|entity| Key::from(&entity.name)).zip(0..).collect();
    add_entities(&mut roster.entities, &mut named, learned);
    let mut holders: HashMap<_, _> = roster
        .entities
        .iter()
        .zip(0..)
        .flat_map(|(entity, at)| entity.ids().map(move |id| (id, at)))
        .collect();

    for fact in learned.established(Predicate::SameAs) {
        let Some(&at) = fact.target().and_then(|name| named.get(&name)) else { continue };
        if !holders.contains_key(&fact.subject) && attach(&mut roster.entities[at], &fact.subject) {
            holders.insert(fact.subject.clone(), at);
        }
    }
    let places = learned.established(Predicate::Reach).map(|fact| (fact, named.get(&fact.subject)));
    let seen = learned
        .with(Predicate::ActiveIn)
        .filter(|fact| fact.reporter().is_none())
        .map(|fact| (fact, holders.get(&fact.subject)));
    let add_place = |entities: &mut [Entity], (fact, at): (&Fact, Option<&usize>)| {
        let (Some(&at), Some(place)) = (at, fact.target()) else { return };
        let direct = place.on("dm").and_then(|provider| provider.parse().ok()).map(Reach::Direct);
        let (entity, reach) =
            (&mut entities[at], direct.or_else(|| rooms.get(&place).cloned().map(Reach::Room)));
        let new = reach.filter(|reach| !entity.exclusive && !entity.reach.contains(reach));
        entity.reach.extend(new);
    };
    for place in places {
        add_place(&mut roster.entities, place);
    }
    for entity in &mut roster.entities {
        own_settings::default_to_direct(entity);
    }
    for place in seen {
        add_place(&mut roster.entities, place);
    }
    for entity in &mut roster.entities {
        own_settings::apply(entity, learned);
    }
    roster
}

/// Only a stated kind makes an entity, so a link cannot bring back somebody who left the roster.
fn add_entities(entities: &mut Vec<Entity>, named: &mut HashMap<Key, usize>, learned: &Learned) {
    let values = |predicate| {
        learned.established(predicate).map(|fact| (&fact.subject, fact)).collect::<HashMap<_, _>>()
    };
    let (owners, roles, allowlists) =
        (values(Predicate::OwnedBy), values(Predicate::Role), values(Predicate::Allowlisted));
    for wanted in ["person", "agent"] {
        for Fact { subject, .. } in learned.established(Predicate::Kind).filter(|fact| fact.object == wanted)
        {
            let Some(name) = subject.name().filter(|_| !named.contains_key(subject)) else { continue };
            let kind = if wanted == "person" {
                let role = roles.get(subject).and_then(|fact| fact.object.parse().ok()).unwrap_or_default();
                Kind::Person(Person { role, ..Person::default() })
            } else {
                let Some(&at) = owners.get(subject).and_then(|fact| named.get(&fact.target()?)) else {
                    continue;
                };
                let owner = Some(entities[at].name.clone());
                Kind::Agent(Agent {
                    owner,
                    allowlisted: allowlists.get(subject).map(|fact| fact.object == "true"),
                    ..Agent::default()
                })
            };
            named.insert(subject.clone(), entities.len());
            entities.push(blank(name, kind));
        }
    }
}

fn blank(name: Name, kind: Kind) -> Entity {
    let (github, github_id, chat_ids, reach, disabled) = Default::default();
    Entity {
        name,
        kind,
        github,
        github_id,
        chat_ids,
        reach,
        exclusive: false,
        active: true,
        relay: true,
        disabled,
    }
}

/// An entity has one id on each provider.
fn attach(entity: &mut Entity, id: &Key) -> bool {
    match (id.on("github"), id.chat_id()) {
        (Some(login), _) if entity.github.is_none() && entity.github_id.is_none() => {
            entity.github = Some(login.into())
        }
        (_, Some(id)) if entity.chat_id(id.provider).is_none() => entity.chat_ids.push(id),
        _ => return false,
    }
    true
}

/// For each login with exactly one reported link that gives evidence: that id, and the evidence.
pub fn candidate_links(learned: &Learned) -> HashMap<Login, (ChatId, Untrusted)> {
    let ends = |fact: &Fact| fact.target().map(|target| BTreeSet::from([fact.subject.clone(), target]));
    let denied: HashSet<_> = learned.with(Predicate::DistinctFrom).filter_map(ends).collect();
    let mut found: HashMap<Login, Option<(ChatId, Untrusted)>> = HashMap::new();
    for fact in learned.with(Predicate::SameAs) {
        let (Some(ends), Some(evidence)) = (ends(fact).filter(|ends| !denied.contains(ends)), &fact.detail)
        else {
            continue;
        };
        let Some((login, id)) =
            ends.iter().find_map(|end| end.on("github")).zip(ends.iter().find_map(Key::chat_id))
        else {
            continue;
        };
        let known = found.entry(login.into()).or_insert_with(|| Some((id.clone(), evidence.clone())));
        known.take_if(|(first, _)| *first != id);
    }
    found.into_iter().filter_map(|(login, candidate_link)| Some((login, candidate_link?))).collect()
}
