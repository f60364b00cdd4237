//! The guard that every message about something private passes: sends, retries, edits and alerts.

use std::collections::HashSet;

use super::map::Map;
use super::principal::Principal;
use super::roster::Audience;
use crate::domain::base::ids::RepoName;
use crate::domain::base::outcome::Cause;
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::base::text::Untrusted;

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

/// Whether only the organisation's own people read it, who may hear what the map says of their colleagues.
pub fn is_among_colleagues(map: &Map, place: &Place, public: &HashSet<RoomId>) -> bool {
    match place {
        Place::Direct(id) => map.speaker(id).is_some_and(|reader| !map.is_outside(reader)),
        Place::Room(room) => is_still_internal(map, room, public),
    }
}

pub fn is_still_internal(map: &Map, room: &RoomId, public: &HashSet<RoomId>) -> bool {
    is_internal(map, room) && !public.contains(room)
}

pub fn is_internal(map: &Map, room: &RoomId) -> bool {
    map.room(room).is_some_and(|room| room.audience == Audience::Internal)
        && !map.public_rooms().contains(&room.into())
}

/// With what is put around it, this fits one Discord message.
const TEXT_LIMIT: usize = 1500;

/// Why a caller's words may not go to a place.
pub fn objection(map: &Map, caller: &Principal, place: &Place, text: Option<&Untrusted>) -> Option<Cause> {
    let leaves = match place {
        Place::Room(room) => !is_internal(map, room),
        Place::Direct(with) => map.speaker(with).is_some_and(|entity| map.is_outside(entity)),
    };
    let objections = [
        (text.is_some_and(|text| text.char_count() > TEXT_LIMIT), Cause::TooLong),
        (text.is_some_and(Untrusted::is_blank), Cause::EmptyText),
        (text.is_some_and(Untrusted::looks_secret), Cause::LooksSecret),
        (leaves && !caller.may_reach_out(), Cause::NoOutreach),
    ];
    objections.into_iter().find(|(applies, _)| *applies).map(|(_, cause)| cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::people::samples::{chat_id, entity, map, room_id};
    use crate::domain::people::token::TokenScope;

    #[test]
    fn a_private_repository_is_named_only_inside_or_to_somebody_established() {
        let (map, repo) = (map(), RepoName::from("acme/api"));
        let hears = |place: Place, public: &[&str]| {
            may_hear(
                &map,
                &place,
                Some(Secret::Repo(&repo)),
                &public.iter().map(|name| room_id(name)).collect(),
            )
        };
        assert!(hears(Place::Room(room_id("reviews")), &[]) && hears(Place::Direct(chat_id("bo")), &[]));
        assert!(
            !hears(Place::Room(room_id("reviews")), &["reviews"]),
            "what was just seen overrules the roster"
        );
        assert!(!hears(Place::Room(room_id("lobby")), &[]) && !hears(Place::Room(room_id("unlisted")), &[]));
        assert!(!hears(Place::Direct(chat_id("stranger")), &[]));
    }

    #[test]
    fn words_leave_the_organisation_only_with_outreach_and_never_with_a_secret() {
        let map = map();
        let agent =
            |scopes| Principal::entity_in(&map, entity(&map, "Ada's Stand"), false).with_scopes(scopes);
        let says = |scopes, room, text: &str| {
            objection(&map, &agent(scopes), &Place::Room(room_id(room)), Some(&Untrusted::new(text)))
        };
        assert_eq!(says(Vec::new(), "reviews", "Hello"), None);
        assert_eq!(says(Vec::new(), "lobby", "Hello"), Some(Cause::NoOutreach));
        assert_eq!(says(vec![TokenScope::Outreach], "lobby", "Hello"), None);
        assert_eq!(says(Vec::new(), "reviews", "-----BEGIN RSA PRIVATE KEY-----"), Some(Cause::LooksSecret));
    }
}
