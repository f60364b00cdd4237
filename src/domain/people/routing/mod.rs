//! From a GitHub account or a name to exact chat ids and places, or to the reason why not.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::disclosure::{Secret, is_still_internal, may_hear};
use super::map::{Map, eligible};
use super::roster::{Entity, Reach, Room};
use crate::domain::base::account::Identified;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::{Notify, Policy};
use crate::domain::base::provider::{ChatId, Place, Provider, RoomId};

/// How many internal rooms are asked whether a candidate link's id is in them.
const ROOMS_SEARCHED: usize = 20;

/// Whom an ask is for.
#[derive(Clone, Copy)]
pub struct RouteQuery<'a> {
    pub holder: &'a dyn Identified,
    pub whom: Whom,
    pub secret: Option<Secret<'a>>,
    /// The agent that asks, which their Stand may not accept.
    pub sender: Option<&'a Name>,
    pub policy: &'a Policy,
}

impl<'a> RouteQuery<'a> {
    pub fn usual(holder: &'a dyn Identified, policy: &'a Policy) -> Self {
        Self { holder, whom: Whom::Usual, secret: None, sender: None, policy }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Whom {
    /// As `notify` says.
    Usual,
    /// The person and, unless they keep it out of things, their Stand.
    Both,
    /// Never a Stand.
    Person,
}

/// What is known about the chat networks, beyond the map.
#[derive(Clone, Default)]
pub struct Reachability {
    pub providers: Vec<Provider>,
    /// Who is proven not to be where.
    pub absent: HashSet<(RoomId, ChatId)>,
    /// Who was looked for where, and is not proven to be there.
    pub unproven: HashSet<(RoomId, ChatId)>,
    /// Rooms that anybody can read, whatever the roster says.
    pub public: HashSet<RoomId>,
    /// Places that turned this message away.
    pub closed: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// One message each.
    pub legs: Vec<Leg>,
    /// Why it does not go the usual way.
    pub detour: Option<Cause>,
    /// Somebody else should have been mentioned too, and cannot be.
    pub partial: bool,
}

impl Route {
    /// It rests on a candidate link, so whoever gets it may not be the holder.
    pub fn is_a_guess(&self) -> bool {
        self.detour == Some(Cause::UnknownRecipient)
    }

    pub fn addressees(&self) -> Vec<Addressee> {
        self.legs.iter().flat_map(|leg| &leg.targets).map(|target| target.addressee).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    pub place: Place,
    pub targets: Vec<Target>,
    /// This place may not hear what the ask is about.
    pub bare: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub id: ChatId,
    pub addressee: Addressee,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Addressee {
    Stand,
    Person,
}

impl Addressee {
    pub fn of(entity: &Entity) -> Self {
        if entity.agent().is_some() { Self::Stand } else { Self::Person }
    }
}

/// One chat id for each of these logins that the operator's own roster has a person for.
pub fn direct_to(map: &Map, logins: &[Login], providers: &[Provider]) -> Vec<ChatId> {
    let is_listed = |entity: &&Entity| {
        entity.github.as_ref().is_some_and(|own| logins.iter().any(|login| login.folded() == own.folded()))
    };
    let people = map
        .stated()
        .entities()
        .iter()
        .filter(is_listed)
        .filter(|entity| entity.person().is_some() && eligible(entity).is_ok());
    let preferred = |entity: &Entity| {
        let usable = entity.chat_ids.iter().filter(|id| providers.contains(&id.provider));
        usable.min_by_key(|id| !entity.reach.contains(&Reach::Direct(id.provider))).cloned()
    };
    people.filter_map(preferred).collect()
}

/// Chooses the person, then the place.
pub fn route(map: &Map, query: &RouteQuery, reachability: &Reachability) -> Result<Route, Cause> {
    let holder = match map.behind(query.holder) {
        Err(Cause::UnknownRecipient) => return by_candidate_link(map, query, reachability),
        holder => eligible(holder?)?,
    };
    let person = map.person_of(holder).and_then(eligible);
    let (stand, notify) = match holder.agent() {
        Some(_) => (Ok(holder), Notify::Stand),
        None => (map.stand_of(holder), map.notify(holder, query.policy)),
    };
    let place = |entity| first_usable(map, entity, query.secret, reachability);
    let only = |leg, detour| Route { legs: vec![leg], detour, partial: false };

    let lacks_stand = match stand {
        Ok(stand) => !stand.active,
        Err(cause) => cause == Cause::NoStand,
    };
    if query.whom == Whom::Person || notify == Notify::Person || (lacks_stand && notify != Notify::Stand) {
        return Ok(only(place(person?)?, None));
    }
    let is_listening = stand.is_ok_and(|stand| map.allowlisted(stand) == Some(true) && !map.is_silent(stand));
    let stand = stand.and_then(eligible);
    if let Some(cause) = stand.ok().and_then(|stand| turned_away(map, stand, query.sender)) {
        return Ok(only(person.and_then(place).map_err(|_| cause)?, Some(cause)));
    }
    if notify != Notify::Both && (stand.is_err() || (is_listening && query.whom == Whom::Usual)) {
        return Ok(only(place(stand?)?, None));
    }

    let mut at_stand = match stand.and_then(place) {
        Ok(leg) => leg,
        Err(cause) => {
            return Ok(Route { partial: true, ..only(person.and_then(place).map_err(|_| cause)?, None) });
        }
    };
    let own_place = person.and_then(place);
    if let Some(owner) =
        person.ok().and_then(|person| beside(map, person, &at_stand, own_place.as_ref().ok(), reachability))
    {
        at_stand.targets.push(owner);
        return Ok(only(at_stand, None));
    }
    let partial = own_place.is_err();
    Ok(Route {
        legs: [Some(at_stand), own_place.ok()].into_iter().flatten().collect(),
        detour: None,
        partial,
    })
}

/// Where a Stand is mentioned, whether or not it allows Standcall.
pub fn route_test(map: &Map, stand: &Entity, reachability: &Reachability) -> Result<Leg, Cause> {
    first_usable(map, eligible(stand)?, None, reachability)
}

/// Why an agent must not be mentioned, so that its owner is.
pub fn turned_away(map: &Map, agent: &Entity, sender: Option<&Name>) -> Option<Cause> {
    if map.allowlisted(agent) == Some(false) {
        return Some(Cause::OffAllowlist);
    }
    sender.filter(|sender| !map.accepts(agent, sender)).map(|_| Cause::NotAccepted)
}

/// A candidate link is good for a mention that gives nothing private away, among colleagues who can see it.
fn by_candidate_link(map: &Map, query: &RouteQuery, reachability: &Reachability) -> Result<Route, Cause> {
    let (id, _) = map.candidate_link(query.holder.login()).ok_or(Cause::UnknownRecipient)?;
    let rooms =
        map.rooms().iter().map(|room| &room.id).filter(|room| {
            room.provider == id.provider && is_still_internal(map, room, &reachability.public)
        });
    let is_there = |room: &&RoomId| {
        !reachability.unproven.contains(&((*room).clone(), id.clone()))
            && !reachability.closed.contains(&Place::Room((*room).clone()))
    };
    let room =
        rooms.take(ROOMS_SEARCHED).find(is_there).filter(|_| reachability.providers.contains(&id.provider));
    let leg = Leg {
        place: Place::Room(room.ok_or(Cause::UnknownRecipient)?.clone()),
        targets: vec![Target { id: id.clone(), addressee: Addressee::Person }],
        bare: query.secret.is_some(),
    };
    Ok(Route { legs: vec![leg], detour: Some(Cause::UnknownRecipient), partial: false })
}

/// The first entry of `reach` that may hear it all, or else the first that can be used at all.
fn first_usable(
    map: &Map,
    entity: &Entity,
    secret: Option<Secret>,
    reachability: &Reachability,
) -> Result<Leg, Cause> {
    let addressee = Addressee::of(entity);
    let mut fallback = Err(Cause::NoRoute);
    for reach in &entity.reach {
        let Some((place, id)) = resolve(map, entity, reach) else { continue };
        if !reachability.providers.contains(&id.provider) || reachability.closed.contains(&place) {
            continue;
        }
        if matches!(&place, Place::Room(room) if reachability.absent.contains(&(room.clone(), id.clone()))) {
            fallback = fallback.or(Err(Cause::NotInRoom));
            continue;
        }
        let bare = !may_hear(map, &place, secret, &reachability.public);
        let leg = Leg { place, targets: vec![Target { id: id.clone(), addressee }], bare };
        if !bare {
            return Ok(leg);
        }
        fallback = fallback.or(Ok(leg));
    }
    fallback
}

fn resolve<'a>(map: &Map, entity: &'a Entity, reach: &Reach) -> Option<(Place, &'a ChatId)> {
    match reach {
        Reach::Direct(provider) if entity.agent().is_some() && !provider.capabilities().bot_dms => None,
        Reach::Direct(provider) => entity.chat_id(*provider).map(|id| (Place::Direct(id.clone()), id)),
        Reach::Room(name) => {
            let room = &map.room_named(name)?.id;
            Some((Place::Room(room.clone()), entity.chat_id(room.provider)?))
        }
    }
}

/// The owner as a second mention in their Stand's message, if that room is theirs too or they have no other.
fn beside(
    map: &Map,
    owner: &Entity,
    leg: &Leg,
    own: Option<&Leg>,
    reachability: &Reachability,
) -> Option<Target> {
    let Place::Room(room) = &leg.place else { return None };
    let id = owner.chat_id(room.provider)?;
    let listed = owner
        .reach
        .iter()
        .filter_map(|reach| resolve(map, owner, reach))
        .any(|(place, _)| place == leg.place);
    let suits = own.map_or(!owner.exclusive, |own| listed && (own.bare || !leg.bare));
    (suits && !reachability.absent.contains(&(room.clone(), id.clone())))
        .then(|| Target { id: id.clone(), addressee: Addressee::Person })
}

/// The stricter rule for `tell`: one exact roster name, that very id, and no fallback.
pub fn route_tell(
    map: &Map,
    name: &Name,
    sender: Option<&Name>,
    via: Option<Provider>,
    providers: &[Provider],
) -> Result<(Place, ChatId), Cause> {
    let entity = eligible(map.named(name)?)?;
    let usable = |id: &ChatId| providers.contains(&id.provider) && via.is_none_or(|via| via == id.provider);
    let mut listed =
        entity.reach.iter().filter_map(|reach| resolve(map, entity, reach)).filter(|(_, id)| usable(id));
    if entity.agent().is_some() {
        if map.allowlisted(entity) != Some(true) {
            return Err(Cause::OffAllowlist);
        }
        if let Some(cause) = turned_away(map, entity, sender) {
            return Err(cause);
        }
        let in_room = listed.find(|(place, _)| matches!(place, Place::Room(_)));
        return in_room.map(|(place, id)| (place, id.clone())).ok_or(Cause::NoRoute);
    }
    let preferred = listed.min_by_key(|(place, _)| matches!(place, Place::Room(_))).map(|(_, id)| id);
    let id = preferred.or_else(|| entity.chat_ids.iter().find(|id| usable(id))).ok_or(Cause::NoRoute)?;
    Ok((Place::Direct(id.clone()), id.clone()))
}

/// Whom to mention in `room` for words from `sender`. An agent that does not accept them is reached through its owner.
pub fn route_say(
    map: &Map,
    room: &RoomId,
    sender: &Name,
    to: &Entity,
) -> Result<(Target, Option<Cause>), Cause> {
    let detour = eligible(to)?.agent().and_then(|_| turned_away(map, to, Some(sender)));
    let target = match detour {
        Some(cause) => map.person_of(to).and_then(|owner| target_in(map, room, owner)).map_err(|_| cause)?,
        None => target_in(map, room, to)?,
    };
    Ok((target, detour))
}

pub fn target_in(map: &Map, room: &RoomId, entity: &Entity) -> Result<Target, Cause> {
    let is_listed = |room: &Room| entity.reach.contains(&Reach::Room(room.name.clone()));
    let welcome = !entity.exclusive || map.room(room).is_some_and(is_listed);
    let id = eligible(entity)?.chat_id(room.provider).filter(|_| welcome).ok_or(Cause::NoRoute)?;
    Ok(Target { id: id.clone(), addressee: Addressee::of(entity) })
}

#[cfg(test)]
mod tests;
