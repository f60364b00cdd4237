//! Who is mentioned, for each way that a roster can stand.

use super::*;
use crate::domain::people::roster::Kind;
use crate::domain::people::samples::{account, chat_id, entity, map, map_where, room_id};

fn mentioned(
    map: &Map,
    login: &str,
    id: i64,
    whom: Whom,
    reachability: Reachability,
) -> Result<Vec<ChatId>, Cause> {
    let (holder, policy) = (account(id, login), Policy::default());
    let reachability = Reachability { providers: vec![Provider::Matrix], ..reachability };
    let legs = route(map, &RouteQuery { whom, ..RouteQuery::usual(&holder, &policy) }, &reachability)?.legs;
    Ok(legs.into_iter().flat_map(|leg| leg.targets).map(|target| target.id).collect())
}

#[test]
fn a_stand_is_mentioned_alone_only_if_it_is_known_to_allow_standcall() {
    for (allowlisted, expected) in
        [(Some(true), &["ada-stand"][..]), (None, &["ada-stand", "ada"]), (Some(false), &["ada"])]
    {
        let map = map_where(|entities| {
            if let Kind::Agent(stand) = &mut entities[3].kind {
                stand.allowlisted = allowlisted;
            }
        });
        let expected = expected.iter().map(|name| chat_id(name)).collect();
        assert_eq!(mentioned(&map, "ada", 1, Whom::Usual, Reachability::default()), Ok(expected));
        assert_eq!(
            mentioned(&map, "ada", 1, Whom::Person, Reachability::default()),
            Ok(vec![chat_id("ada")])
        );
    }
}

#[test]
fn nobody_is_mentioned_in_the_place_of_somebody_who_cannot_be() {
    let usual = |map: &Map, login, id| mentioned(map, login, id, Whom::Usual, Reachability::default());
    assert_eq!(usual(&map(), "bo", 99), Err(Cause::UnknownRecipient), "a reused login inherits nothing");
    assert_eq!(usual(&map_where(|entities| entities[1].active = false), "bo", 2), Err(Cause::Inactive));
    assert_eq!(usual(&map_where(|entities| entities[1].reach.clear()), "bo", 2), Ok(vec![chat_id("bo")]));
    let absent =
        Reachability { absent: [(room_id("reviews"), chat_id("bo"))].into(), ..Reachability::default() };
    assert_eq!(mentioned(&map(), "bo", 2, Whom::Usual, absent), Err(Cause::NotInRoom));
}

#[test]
fn a_tell_takes_only_the_exact_name_and_words_for_a_wary_agent_go_to_its_owner() {
    let (map, bo) = (map(), chat_id("bo"));
    let tell = |name: &str| route_tell(&map, &name.into(), None, None, &[Provider::Matrix]);
    assert_eq!((tell("Bo"), tell("bo")), (Ok((Place::Direct(bo.clone()), bo)), Err(Cause::UnknownRecipient)));
    let (target, detour) =
        route_say(&map, &room_id("reviews"), &"Bo".into(), entity(&map, "Ada's Stand")).unwrap();
    assert_eq!((target.id, detour), (chat_id("ada"), Some(Cause::NotAccepted)));
}
