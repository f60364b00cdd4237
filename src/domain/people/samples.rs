//! A small map for unit tests. Ada has a Stand, Bo and Pat have none, and `lobby` is a mixed room.

use std::sync::Arc;

use super::map::{Learned, Map};
use super::roster::{Agent, Audience, Entity, Kind, Person, Reach, Room, Roster};
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;
use crate::domain::base::provider::{ChatId, Provider, RoomId};

pub fn account(id: i64, login: &str) -> Account {
    Account { id: UserId(id), login: login.into(), bot: login.ends_with("[bot]") }
}

pub fn chat_id(name: &str) -> ChatId {
    ChatId::new(Provider::Matrix, &format!("@{name}:example.org")).unwrap()
}

pub fn room_id(name: &str) -> RoomId {
    RoomId::new(Provider::Matrix, &format!("!{name}:example.org")).unwrap()
}

pub fn roster() -> Roster {
    let room = |name: &str, audience| Room {
        name: name.into(),
        id: room_id(name),
        audience,
        purpose: None,
        repos: None,
        digest: None,
    };
    let entity = |name: &str, local: &str, kind| Entity {
        name: name.into(),
        kind,
        github: None,
        github_id: None,
        chat_ids: vec![chat_id(local)],
        reach: vec![Reach::Room("reviews".into())],
        exclusive: false,
        active: true,
        relay: true,
        disabled: None,
    };
    let people = [("Ada", 1), ("Bo", 2), ("Pat", 3)].map(|(name, id)| {
        let (login, person) = (name.to_lowercase(), Person::default());
        Entity {
            github: Some(login.as_str().into()),
            github_id: Some(UserId(id)),
            ..entity(name, &login, Kind::Person(person))
        }
    });
    let stand = Agent { owner: Some("Ada".into()), allowlisted: Some(true), ..Agent::default() };
    Roster {
        rooms: vec![room("reviews", Audience::Internal), room("lobby", Audience::Mixed)],
        entities: people
            .into_iter()
            .chain([entity("Ada's Stand", "ada-stand", Kind::Agent(stand))])
            .collect(),
        ..Roster::default()
    }
}

pub fn map() -> Map {
    map_where(|_| {})
}

/// The entities are Ada, Bo, Pat and Ada's Stand, in that order.
pub fn map_where(edit: impl FnOnce(&mut Vec<Entity>)) -> Map {
    let mut roster = roster();
    edit(&mut roster.entities);
    Map::new(Arc::new(roster), Learned::default())
}

pub fn entity<'a>(map: &'a Map, name: &str) -> &'a Entity {
    map.named(&name.into()).unwrap()
}
