//! A person's time and places, once their own choices and the defaults are laid over the roster.

use jiff::tz::TimeZone;

use super::Map;
use super::learned::Learned;
use crate::domain::base::hours::Hours;
use crate::domain::base::ids::Name;
use crate::domain::base::provider::Place;
use crate::domain::people::preferences::{Preferences, Whereabouts};
use crate::domain::people::roster::{Entity, Kind, Reach};

/// Somebody for whom nobody has named a place gets direct messages.
pub(super) fn default_to_direct(entity: &mut Entity) {
    if entity.person().is_some() && entity.reach.is_empty() && !entity.exclusive {
        entity.reach = entity.chat_ids.iter().map(|id| Reach::Direct(id.provider)).collect();
    }
}

pub(super) fn apply(entity: &mut Entity, learned: &Learned) {
    let Kind::Person(person) = &mut entity.kind else { return };
    let chosen = learned.preferences.get(&entity.name).cloned().unwrap_or_default();

    let named = |name: &String| TimeZone::get(name).ok();
    let in_profile = || entity.chat_ids.iter().find_map(|id| learned.profile_zones.get(id)).and_then(named);
    person.timezone = chosen.timezone.as_ref().and_then(named).or(person.timezone.take()).or_else(in_profile);
    let usual_hours = person.timezone.is_some().then_some(Hours::OFFICE);
    let hours = chosen.hours.or(person.calendar.hours()).or(usual_hours);
    person.calendar =
        person.calendar.clone().working(person.timezone.clone().unwrap_or(TimeZone::UTC), hours);

    if chosen.not_picked {
        person.max_open_asks = Some(0);
    }
    if let Some(place) = chosen.place
        && (!entity.exclusive || entity.reach.contains(&place))
    {
        entity.reach.retain(|other| *other != place);
        entity.reach.insert(0, place);
    }
}

impl Map {
    /// The map as it would be with these choices of one person's.
    pub fn with_preferences(&self, name: &Name, chosen: Preferences) -> Self {
        let mut learned = Learned::clone(&self.learned);
        learned.preferences.insert(name.clone(), chosen);
        self.had_it_learned(learned)
    }

    /// A room in which they have just spoken is theirs to choose too.
    pub fn place_meant(
        &self,
        person: &Entity,
        wanted: &Whereabouts,
        said_in: Option<&Place>,
    ) -> Option<Reach> {
        let place = match (wanted, said_in) {
            (Whereabouts::Named(typed), _) => {
                let is_it =
                    |place: &Reach| place.to_string().eq_ignore_ascii_case(typed.trim_start_matches('#'));
                return self.places_for(person).into_iter().find(is_it);
            }
            (_, Some(Place::Direct(id))) => Reach::Direct(id.provider),
            (Whereabouts::Directly, Some(Place::Room(room))) => Reach::Direct(room.provider),
            (Whereabouts::Here, Some(Place::Room(room))) => Reach::Room(self.room(room)?.name.clone()),
            (_, None) => return None,
        };
        (!person.exclusive || person.reach.contains(&place)).then_some(place)
    }

    /// Where somebody may choose to be told: where they are already, directly, and in their teams' rooms.
    pub fn places_for(&self, person: &Entity) -> Vec<Reach> {
        let mut places = person.reach.clone();
        places.retain(|place| !matches!(place, Reach::Room(name) if self.room_named(name).is_none()));
        if person.exclusive {
            return places;
        }
        let direct = person.chat_ids.iter().map(|id| Reach::Direct(id.provider));
        let teams = self.teams().iter().filter(|team| self.is_member(team, person));
        let rooms = teams
            .filter_map(|team| self.room_of(team))
            .filter(|room| person.chat_id(room.id.provider).is_some());
        let stated = self.stated_reach(&person.name).iter().cloned();
        for place in stated.chain(direct).chain(rooms.map(|room| Reach::Room(room.name.clone()))) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }
}
