//! The checks that compare one entry with the others. Each takes linear time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;

use super::fault::Consequence;
use super::{Entry, RosterFault};
use crate::config::document::At;
use crate::config::error::{Problem, nearest, quoted};
use crate::domain::base::ids::Name;
use crate::domain::base::provider::Provider;
use crate::domain::people::roster::{Disabled, Entity, Reach, Room};

/// How many room names are compared with a mistyped one.
const SUGGESTED_FROM: usize = 50;

/// Two names for one room could give it two audiences, so neither is used.
pub fn distinct_rooms(rooms: Vec<At<Room>>, faults: &mut Vec<RosterFault>) -> Vec<Room> {
    let by_id = group(rooms.iter().map(|room| (&room.value.id, &room.value.name)));
    let mut distinct = Vec::new();
    for At { place, value: room } in &rooms {
        match by_id[&room.id].iter().find(|name| ***name != room.name) {
            None => distinct.push(room.clone()),
            Some(other) => {
                let cause = format!("it has the same id as room {}", quoted(other.as_str()));
                let problem = Problem::new(place.clone(), cause, "keep one of the two.");
                let subject = format!("room {}", quoted(room.name.as_str()));
                faults.push(RosterFault::new(Some(&subject), problem, Consequence::LeftOut));
            }
        }
    }
    distinct
}

pub fn disable_repeats(entries: &mut [Entry], faults: &mut Vec<RosterFault>) {
    let claims = || {
        let entries = entries.iter().enumerate();
        entries.flat_map(|(index, entry)| entry.claims.iter().map(move |claim| (index, claim)))
    };
    let holders = group(claims().map(|(index, claim)| (&claim.value, (index, &claim.place))));
    let mut repeats = Vec::new();
    for (index, claim) in claims() {
        if let Some((_, other)) = holders[&claim.value].iter().find(|(holder, _)| *holder != index) {
            let (key, value) = &claim.value;
            let cause = format!("{key} {} is also at {other}", quoted(value));
            let fix = format!("merge the two entries, or give each its own {key}.");
            faults.push(entries[index].fault(&claim.place, cause, Consequence::Disabled, fix));
            repeats.push(index);
        }
    }
    for index in repeats {
        entries[index].entity.disabled = Some(Disabled::Ambiguous);
    }
}

/// Fills in each entity's `reach` with the places that can work. `declared` includes faulty rooms.
pub fn resolve_reach(
    entries: &mut [Entry],
    rooms: &[Room],
    declared: &BTreeSet<String>,
    faults: &mut Vec<RosterFault>,
) {
    let rooms: HashMap<_, _> = rooms.iter().map(|room| (room.name.as_str(), room)).collect();
    for entry in entries {
        for At { place, value: text } in &entry.reach {
            // The room's own fault says it all, however many entries name it.
            if declared.contains(text) && !rooms.contains_key(text.as_str()) {
                continue;
            }
            match reach(&entry.entity, text, &rooms, declared) {
                Ok(reach) => entry.entity.reach.push(reach),
                Err((but, fix)) => {
                    let cause = format!("reach has {}, but {but}", quoted(text));
                    faults.push(entry.fault(place, cause, Consequence::PlaceSkipped, fix));
                }
            }
        }
    }
}

fn reach(
    entity: &Entity,
    text: &str,
    rooms: &HashMap<&str, &Room>,
    declared: &BTreeSet<String>,
) -> Result<Reach, (String, String)> {
    let direct = text.split_once(':').filter(|(dm, _)| dm.trim().eq_ignore_ascii_case("dm"));
    let (reach, provider) = match (direct.and_then(|(_, name)| name.trim().parse().ok()), rooms.get(text)) {
        (Some(provider), _) if entity.agent().is_some() && !Provider::capabilities(provider).bot_dms => {
            let on = Provider::title(provider);
            let fix = format!("name a {on} channel that the agent reads.");
            return Err((format!("one {on} bot cannot message another directly"), fix));
        }
        (Some(provider), _) => (Reach::Direct(provider), provider),
        (None, Some(room)) => (Reach::Room(room.name.clone()), room.id.provider),
        (None, None) => {
            let known = declared.iter().take(SUGGESTED_FROM).map(String::as_str);
            let fix = match nearest(text, known.chain(["dm:matrix", "dm:discord", "dm:slack"])) {
                Some(known) => format!("did you mean {}?", quoted(known)),
                None => {
                    "use the NAME of a [rooms.NAME] header, dm:matrix, dm:discord or dm:slack.".to_owned()
                }
            };
            return Err(("there is no such room".to_owned(), fix));
        }
    };
    if entity.chat_id(provider).is_none() && entity.disabled.is_none() {
        let fix = format!("add their `{provider}` id, or take that place out of reach.");
        return Err((format!("this entry has no {provider} id"), fix));
    }
    Ok(reach)
}

pub fn check_stands(entries: &[Entry], faults: &mut Vec<RosterFault>) {
    let people = || entries.iter().filter(|entry| entry.entity.person().is_some());
    let agents = || {
        let agents = entries.iter().filter(|entry| entry.entity.agent().is_some());
        agents.filter_map(|agent| Some((agent, agent.link.as_ref()?)))
    };

    let names: HashSet<_> = people().map(|person| &person.entity.name).collect();
    let mut aliases: HashMap<String, &Name> = HashMap::new();
    for Entry { entity, .. } in people() {
        aliases.extend(entity.github.iter().map(|login| (login.as_str().to_lowercase(), &entity.name)));
        aliases.insert(entity.name.as_str().to_lowercase(), &entity.name);
    }
    for (agent, owner) in agents().filter(|(_, owner)| !names.contains(&owner.value)) {
        let cause = format!("owner is {}, but no person has that name", quoted(owner.value.as_str()));
        let fix = match aliases.get(&owner.value.as_str().to_lowercase()) {
            Some(name) => format!("did you mean {}?", quoted(name.as_str())),
            None => "copy the `name` of a [[people]] entry exactly.".to_owned(),
        };
        faults.push(agent.fault(&owner.place, cause, Consequence::NobodysStand, fix));
    }

    // A name that is nowhere here may be somebody's who linked themselves, so only a near miss is a fault.
    let exact: HashSet<_> = entries.iter().map(|entry| &entry.entity.name).collect();
    aliases.extend(exact.iter().map(|name| (name.as_str().to_lowercase(), *name)));
    for entry in entries {
        for typed in entry
            .entity
            .agent()
            .iter()
            .flat_map(|agent| &agent.accepts)
            .filter(|accepted| !exact.contains(accepted))
        {
            if let Some(name) = aliases.get(&typed.as_str().to_lowercase()) {
                let cause =
                    format!("accepts has {}, but nobody has exactly that name", quoted(typed.as_str()));
                let fix = format!("did you mean {}?", quoted(name.as_str()));
                faults.push(entry.fault(&entry.place, cause, Consequence::LeftOut, fix));
            }
        }
    }

    let pairs: HashSet<_> = agents().map(|(agent, owner)| (&owner.value, &agent.entity.name)).collect();
    let owned = group(agents().map(|(agent, owner)| (&owner.value, &agent.entity.name)));
    for person in people() {
        let name = &person.entity.name;
        match (&person.link, owned.get(name).map(Vec::as_slice)) {
            (Some(stand), _) if !pairs.contains(&(name, &stand.value)) => {
                let cause = format!("stand is {}, but they own no such agent", quoted(stand.value.as_str()));
                let fix = format!("name an [[agents]] entry that has `owner = {}`.", quoted(name.as_str()));
                faults.push(person.fault(&stand.place, cause, Consequence::NoStand, fix));
            }
            (None, Some(all @ [first, _, ..])) => {
                let cause = format!("they own {} agents, and nothing says which is their Stand", all.len());
                let fix = format!("add a line like `stand = {}`.", quoted(first.as_str()));
                faults.push(person.fault(&person.place, cause, Consequence::NoStand, fix));
            }
            _ => {}
        }
    }
}

fn group<K: Eq + Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups: HashMap<K, Vec<V>> = HashMap::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}
