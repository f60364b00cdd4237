//! The guard that every message about a private repository passes: sends, retries, edits and alerts.

use std::collections::HashSet;

use super::ids::{RepoName, RoomId};
use super::map::Map;
use super::roster::Audience;
use super::routing::Place;

/// Whether `place` may hear about the private repository `secret`.
///
/// `public` holds the rooms that were just seen to be open to anyone, which overrules the map.
pub fn may_hear(map: &Map, place: &Place, secret: Option<&RepoName>, public: &HashSet<RoomId>) -> bool {
    let Some(repo) = secret else { return true };
    match place {
        Place::Direct(id) => map.speaker(id).is_some(),
        Place::Room(id) => {
            let patterns = map.room(id).and_then(|room| room.repos.as_ref());
            is_internal(map, id)
                && !public.contains(id)
                && patterns.is_none_or(|all| all.iter().any(|pattern| pattern.matches(repo)))
        }
    }
}

pub fn is_internal(map: &Map, room: &RoomId) -> bool {
    map.room(room).is_some_and(|room| room.audience == Audience::Internal)
        && !map.public_rooms().contains(&room.into())
}
