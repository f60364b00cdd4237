//! The answer to `settings`: how each stands for one person, with a menu and the words that change it.

use crate::domain::base::control::{Control, Offer};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::words::capitalised;
use crate::domain::people::map::Map;
use crate::domain::people::preferences::Preference;
use crate::domain::people::roster::{Entity, Person, Reach};

/// A menu has room for few, and any other can be typed.
const ZONES: [&str; 20] = [
    "America/Los_Angeles",
    "America/Denver",
    "America/Chicago",
    "America/New_York",
    "America/Sao_Paulo",
    "UTC",
    "Europe/London",
    "Europe/Berlin",
    "Africa/Lagos",
    "Europe/Kyiv",
    "Asia/Jerusalem",
    "Africa/Nairobi",
    "Asia/Dubai",
    "Asia/Kolkata",
    "Asia/Jakarta",
    "Asia/Shanghai",
    "Asia/Singapore",
    "Asia/Tokyo",
    "Australia/Sydney",
    "Pacific/Auckland",
];
const HOURS: [&str; 5] = [
    "Mon-Fri 08:00-16:00",
    "Mon-Fri 09:00-17:00",
    "Mon-Fri 09:00-18:00",
    "Mon-Fri 10:00-19:00",
    "Sun-Thu 09:00-18:00",
];
const DIGESTS: [&str; 4] = ["08:00", "09:00", "10:00", "off"];

pub fn message(map: &Map, entity: &Entity, person: &Person) -> Message {
    let entries = vec![
        setting(zone(person), "timezone Europe/Berlin", menu("Time zone", "timezone", &ZONES)),
        setting(hours(person), "hours Mon-Fri 09:00-17:00", menu("Hours", "hours", &HOURS)),
        setting(digest(map, entity), "digest 09:00` or `digest off", menu("Digest", "digest", &DIGESTS)),
        setting(place(entity), "tell me directly`, or in a room `tell me here", menu_of_places(map, entity)),
        match person.max_open_asks {
            Some(0) => {
                setting(picks(person), "pick me", Control::Button(Offer::saying("Pick me", "pick me")))
            }
            _ => setting(
                picks(person),
                "don't pick me",
                Control::Button(Offer::saying("Don't pick me", "don't pick me")),
            ),
        },
    ];
    Message { entries, ..Message::saying(Line::of("Your settings")) }
}

/// How things stand once `wish` is in force.
pub fn outcome(map: &Map, entity: &Entity, wish: &Preference) -> String {
    let Some(person) = entity.person() else { return String::new() };
    let state = match wish {
        Preference::Timezone(_) => format!("{}. {}", zone(person), hours(person)),
        Preference::Hours(_) => format!("{}. {}", hours(person), zone(person)),
        Preference::Digest(_) => digest(map, entity),
        Preference::Place(_) => place(entity),
        Preference::Picked(_) => picks(person),
    };
    state + "."
}

/// "You are told …".
pub fn place_words(place: &Reach) -> String {
    match place {
        Reach::Direct(provider) => format!("by direct message on {}", provider.title()),
        Reach::Room(name) => format!("in the room {name}"),
    }
}

fn setting(state: String, command: &str, control: Control) -> Entry {
    let line = Line::of(state).prose(&format!(". To change that, say `{command}`"));
    Entry { controls: vec![control], ..Entry::new(line, []) }
}

fn menu(label: &str, verb: &str, values: &[&str]) -> Control {
    let offers = values.iter().map(|value| Offer::saying(*value, &format!("{verb} {value}")));
    Control::Menu { label: label.to_owned(), offers: offers.collect() }
}

fn menu_of_places(map: &Map, entity: &Entity) -> Control {
    let offer =
        |place: &Reach| Offer::saying(capitalised(&place_words(place)), &format!("tell me in {place}"));
    Control::Menu {
        label: "Where you are told".to_owned(),
        offers: map.places_for(entity).iter().map(offer).collect(),
    }
}

fn zone(person: &Person) -> String {
    match person.timezone.as_ref().and_then(|zone| zone.iana_name()) {
        Some(zone) => format!("Your time zone is {zone}"),
        None => "Your time zone is not set, so times are in UTC".to_owned(),
    }
}

fn hours(person: &Person) -> String {
    match person.calendar.hours() {
        Some(hours) => format!("You are pinged only in your hours, {hours}"),
        None => "You have no hours, so you may be pinged at any time".to_owned(),
    }
}

fn digest(map: &Map, entity: &Entity) -> String {
    match map.digest_of(entity) {
        Some(daily) => format!("You get a digest at {daily}, whenever something is waiting"),
        None => "You get no digest".to_owned(),
    }
}

fn place(entity: &Entity) -> String {
    match entity.reach.first() {
        Some(place) => format!("You are told {}", place_words(place)),
        None => "You cannot be told anywhere".to_owned(),
    }
}

fn picks(person: &Person) -> String {
    match person.max_open_asks {
        Some(0) => "You are not picked, and review only when somebody asks for you".to_owned(),
        _ => "You may be picked for reviews".to_owned(),
    }
}
