//! Where and when people want to be told.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::Setback;
use crate::domain::base::hours::Hours;
use crate::shared::quoted;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Telling {
    pub tell: Tell,
    /// Without one, times are in UTC.
    pub timezone: Option<String>,
    /// Without them, a message comes at any hour.
    pub hours: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tell {
    /// In a direct message, and in the room if that is refused.
    #[default]
    Direct,
    Room,
}

impl Telling {
    pub const OFFICE_HOURS: &str = "Mon-Fri 09:00-18:00";

    /// Both may be blank. Hours count only with a zone, since nobody means them in UTC by default.
    pub fn new(tell: Tell, timezone: &str, hours: &str) -> Result<Self, Setback> {
        let (timezone, hours) = (timezone.trim(), hours.trim());
        if timezone.is_empty() {
            return Ok(Self { tell, timezone: None, hours: None });
        }
        let zone = TimeZone::get(&timezone.replace(' ', "_")).ok();
        let Some(zone) = zone.as_ref().and_then(TimeZone::iana_name) else {
            let problem = format!("{} is not a time zone.", quoted(timezone));
            return Err(Setback::new(problem, "write it as a region and a city, like Europe/Paris."));
        };
        if !hours.is_empty()
            && let Err(why) = hours.parse::<Hours>()
        {
            let problem = format!("{} cannot be working hours: {why}.", quoted(hours));
            return Err(Setback::new(problem, format!("write them like {}.", Self::OFFICE_HOURS)));
        }
        let hours = (!hours.is_empty()).then(|| hours.to_owned());
        Ok(Self { tell, timezone: Some(zone.to_owned()), hours })
    }
}
