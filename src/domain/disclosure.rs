//! The guard that every message about a private repository passes: sends, retries, edits and alerts.

use std::collections::HashSet;

use super::ids::{RepoName, RoomId};
use super::map::Map;
use super::roster::Audience;
use super::routing::Place;

/// Whether `place` may hear about the private repository `secret`.
///
/// `public` holds the rooms that were seen to be open to anyone, which overrules the roster.
pub fn may_hear(map: &Map, place: &Place, secret: Option<&RepoName>, public: &HashSet<RoomId>) -> bool {
    let Some(repo) = secret else { return true };
    match place {
        Place::Direct(id) => map.speaker(id).is_some(),
        Place::Room(id) => {
            // Two names for one room may disagree, and then the stricter one holds.
            let mut entries = map.rooms().iter().filter(|room| room.id == *id).peekable();
            let listed = entries.peek().is_some() && !public.contains(id);
            listed
                && entries.all(|room| {
                    room.audience == Audience::Internal
                        && room
                            .repos
                            .as_ref()
                            .is_none_or(|repos| repos.iter().any(|pattern| pattern.matches(repo)))
                })
        }
    }
}
