//! The guard that every message about something private passes: sends, retries, edits and alerts.

use std::collections::HashSet;

use super::map::Map;
use super::roster::Audience;
use crate::domain::base::ids::RepoName;
use crate::domain::base::provider::{Place, RoomId};

/// What not everybody may hear about.
#[derive(Clone, Copy)]
pub enum Secret<'a> {
    Repo(&'a RepoName),
    /// What an agent has said, with a room that knows of it already.
    Said(Option<&'a RoomId>),
}

/// `public` holds the rooms that were just seen to be open to anyone, which overrules the map.
pub fn may_hear(map: &Map, place: &Place, secret: Option<Secret>, public: &HashSet<RoomId>) -> bool {
    let is_inside = |room| is_still_internal(map, room, public);
    match (secret, place) {
        (None, _) => true,
        (_, Place::Direct(id)) => map.speaker(id).is_some(),
        (Some(Secret::Said(there)), Place::Room(id)) => is_inside(id) || there == Some(id),
        (Some(Secret::Repo(repo)), Place::Room(id)) => {
            let patterns = map.room(id).and_then(|room| room.repos.as_ref());
            is_inside(id) && patterns.is_none_or(|all| all.iter().any(|pattern| pattern.matches(repo)))
        }
    }
}

pub fn is_still_internal(map: &Map, room: &RoomId, public: &HashSet<RoomId>) -> bool {
    is_internal(map, room) && !public.contains(room)
}

pub fn is_internal(map: &Map, room: &RoomId) -> bool {
    map.room(room).is_some_and(|room| room.audience == Audience::Internal)
        && !map.public_rooms().contains(&room.into())
}
