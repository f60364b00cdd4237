//! Establishing that an id is somebody.

use jiff::Timestamp;

use super::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use super::map::Map;
use crate::domain::base::account::Account;
use crate::domain::base::provider::{ChatId, RoomId};

/// Who said a link code in chat, and where.
pub struct CodeSaid<'a> {
    pub by: &'a ChatId,
    pub by_a_bot: bool,
    pub room: &'a RoomId,
    pub directly: bool,
}

/// The facts that a link code proves, or why it proves none.
pub fn proven(
    map: &Map,
    account: &Account,
    stand: bool,
    said: &CodeSaid,
    now: Timestamp,
) -> Result<Vec<Fact>, &'static str> {
    let (proof, id) = (FactOrigin::new(Source::Proof, Scope::Internal, now), Key::from(said.by));
    let entity = map.behind(account).ok();
    if entity.is_none() && map.pinned(&account.login) != Some(account.id) {
        return Err("That login was once another account's, so ask the operator.");
    }
    let person = entity.map_or_else(|| Key::from(&account.login), |entity| Key::from(&entity.name));
    if !stand {
        return if said.by_a_bot {
            Err("That code is for a person.")
        } else {
            merge(map, &proof, &id, &person)
        };
    }
    let owner = entity.ok_or("Link your own chat account first.")?;
    if map.at(&id).is_some() || map.stand_of(owner).is_ok() {
        return Err("This account is in the map already, or its owner has a Stand.");
    }
    let room = said.room;
    let reach = match map.room(room) {
        Some(_) => Key::from(room).to_string(),
        None if said.directly => format!("dm:{}", room.provider),
        None => return Err("Say it in a room of the roster, where it should be mentioned."),
    };
    let name = Key::from(&map.free_name(&format!("{}'s Stand", owner.name)));
    let facts = [
        (Predicate::Kind, "agent".to_owned()),
        (Predicate::OwnedBy, person.to_string()),
        (Predicate::Reach, reach),
    ];
    let facts = facts.map(|(predicate, object)| proof.says(name.clone(), predicate, object));
    Ok(facts.into_iter().chain([proof.says(id, Predicate::SameAs, &name)]).collect())
}

/// The facts that establish `id` as whoever `into` is. A login or a name that is not in the map becomes a person.
pub fn merge(map: &Map, origin: &FactOrigin, id: &Key, into: &Key) -> Result<Vec<Fact>, &'static str> {
    let (entity, mut facts) = (map.at(into), Vec::new());
    let name = match (entity, into.on("github")) {
        (Some(entity), _) => Key::from(&entity.name),
        (None, Some(login)) => {
            let name = Key::from(&map.free_name(login));
            facts.extend([
                origin.says(name.clone(), Predicate::Kind, "person"),
                origin.says(into.clone(), Predicate::SameAs, &name),
            ]);
            name
        }
        (None, None) if into.name().is_some() && id.name().is_none() => {
            facts.push(origin.says(into.clone(), Predicate::Kind, "person"));
            into.clone()
        }
        (None, None) => return Err("Merge it into somebody who is in the map, or into github:LOGIN."),
    };
    let same_provider = |other: &Key| other.as_str().split(':').next() == id.as_str().split(':').next();
    if id.name().is_some() || map.at(id).is_some_and(|holder| Key::from(&holder.name) != name) {
        return Err("That is somebody else in the map already.");
    }
    if entity.is_some_and(|entity| entity.ids().any(|other| other != *id && same_provider(&other))) {
        return Err("They have another id on that provider already.");
    }
    facts.push(origin.says(id.clone(), Predicate::SameAs, &name));
    let is_person = entity.is_none_or(|entity| entity.person().is_some());
    facts.extend(
        id.chat_id()
            .filter(|_| is_person)
            .map(|id| origin.says(name, Predicate::Reach, format!("dm:{}", id.provider))),
    );
    Ok(facts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::samples::{account, chat_id, map, room_id};

    #[test]
    fn an_id_joins_one_person_and_a_person_has_one_id_on_each_provider() {
        let (map, origin) =
            (map(), FactOrigin::new(Source::Operator, Scope::Internal, Timestamp::UNIX_EPOCH));
        let merge =
            |id: &str, into: &str| merge(&map, &origin, &Key::parse(id).unwrap(), &Key::parse(into).unwrap());
        assert_eq!(merge("discord:7", "github:bo").unwrap()[0].object, "name:Bo");
        assert_eq!(merge("@ada:example.org", "github:bo"), Err("That is somebody else in the map already."));
        assert_eq!(
            merge("@new:example.org", "github:bo"),
            Err("They have another id on that provider already.")
        );
    }

    #[test]
    fn a_code_links_a_stand_to_a_person_who_has_none_and_never_a_bot_as_the_person() {
        let (map, id, room) = (map(), chat_id("new"), room_id("reviews"));
        let said = CodeSaid { by: &id, by_a_bot: true, room: &room, directly: false };
        let links = |account, stand| proven(&map, &account, stand, &said, Timestamp::UNIX_EPOCH).is_ok();
        assert!(links(account(2, "bo"), true));
        assert!(!links(account(1, "ada"), true) && !links(account(2, "bo"), false));
    }
}
