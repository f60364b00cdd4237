//! A person's own settings, on the page of their queue.

use actix_web::post;
use actix_web::web::Form;
use serde::Deserialize;

use super::Page;
use super::viewer::{Frame, Viewer};
use crate::domain::base::hours::BadHours;
use crate::domain::base::words::capitalised;
use crate::domain::messaging::settings::place_words;
use crate::domain::people::map::Map;
use crate::domain::people::preferences::{Preference, Whereabouts};
use crate::domain::people::principal::Principal;

const FORM: &str = "preferences";

/// Each as it would be typed.
#[derive(Default)]
pub struct OwnSettings {
    timezone: String,
    hours: String,
    digest: String,
    /// The present one first: its name, and its words.
    pub places: Vec<(String, String)>,
    pub is_picked: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    token: String,
    timezone: String,
    hours: String,
    digest: String,
    place: String,
    picked: bool,
}

impl OwnSettings {
    /// `None` unless they are a person in the map.
    pub fn of(map: &Map, actor: &Principal) -> Option<Self> {
        let entity = actor.entity()?;
        let person = entity.person()?;
        let places = map.places_for(entity).into_iter();
        Some(Self {
            timezone: person
                .timezone
                .as_ref()
                .and_then(|zone| zone.iana_name())
                .unwrap_or_default()
                .to_owned(),
            hours: person.calendar.hours().map(|hours| hours.to_string()).unwrap_or_default(),
            digest: map.digest_of(entity).map(|daily| daily.to_string()).unwrap_or_default(),
            places: places.map(|place| (place.to_string(), capitalised(&place_words(&place)))).collect(),
            is_picked: person.max_open_asks != Some(0),
        })
    }

    /// What was typed into a form that has just been refused comes first.
    pub fn typed<'a>(&'a self, frame: &'a Frame, field: &str) -> &'a str {
        match (frame.kept(FORM, field), field) {
            ("", "timezone") => &self.timezone,
            ("", "hours") => &self.hours,
            ("", _) => &self.digest,
            (kept, _) => kept,
        }
    }

    /// Only what they have changed becomes their own, so that the rest still follows the roster.
    fn wishes(&self, fields: &Fields) -> Result<Vec<Preference>, String> {
        let given = |typed: &str| Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty());
        let mut wishes = Vec::new();
        if fields.timezone.trim() != self.timezone {
            wishes.push(Preference::Timezone(given(&fields.timezone)));
        }
        if fields.hours.trim() != self.hours {
            let hours = given(&fields.hours).map(|typed| typed.parse()).transpose();
            wishes.push(Preference::Hours(
                hours.map_err(|why: BadHours| format!("Those hours cannot be read: {why}."))?,
            ));
        }
        if fields.digest.trim() != self.digest {
            let daily = given(&fields.digest).map(|typed| typed.parse()).transpose();
            wishes.push(Preference::Digest(
                daily.map_err(|()| "Give the digest's time, such as 09:00, or leave it blank.")?,
            ));
        }
        if self.places.first().is_some_and(|(present, _)| *present != fields.place) {
            wishes.push(Preference::Place(Whereabouts::Named(fields.place.clone())));
        }
        if fields.picked != self.is_picked {
            wishes.push(Preference::Picked(fields.picked));
        }
        Ok(wishes)
    }
}

#[post("/preferences")]
pub async fn save(viewer: Viewer, fields: Form<Fields>) -> Page {
    viewer.check_form(&fields.token)?;
    let features = &viewer.features;
    let present = OwnSettings::of(&features.map.context().await?.map, &viewer.actor).unwrap_or_default();
    let outcome = match present.wishes(&fields) {
        Ok(wishes) => {
            features.asks.set_preferences(&viewer.actor, wishes).await?.map_err(|why| why.to_string())
        }
        Err(why) => Err(why),
    };
    let typed = [("timezone", &*fields.timezone), ("hours", &*fields.hours), ("digest", &*fields.digest)];
    Ok(viewer.report_keeping("/queue", outcome, FORM, &typed))
}
