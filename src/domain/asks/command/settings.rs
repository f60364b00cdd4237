//! The commands by which people set what is theirs to set.

use super::speech::{Command, Speech};
use crate::domain::people::preferences::{Preference, Whereabouts};

const WHAT_TIME: &str = "Say at what time, as in `digest 09:00`, or say `digest off`.";
const WHICH_HOURS: &str =
    "Say which days and times, as in `hours Mon-Fri 09:00-17:00`, or say `hours default`.";
const WHICH_ZONE: &str = "Say which, as in `timezone Europe/Berlin`, or say `timezone default`.";

/// `None` if it is no such command.
pub fn read(words: &[&str]) -> Option<Speech> {
    let folded: Vec<_> = words
        .iter()
        .map(|word| word.trim_start_matches(['/', '!']).to_lowercase().replace('’', "'"))
        .collect();
    let folded: Vec<_> = folded.iter().map(String::as_str).collect();
    let preference = match folded.as_slice() {
        ["digest", "off"] => Ok(Preference::Digest(None)),
        ["digest", "at", when @ ..] | ["digest", when @ ..] if when.len() <= 3 => {
            when.join(" ").parse().map(|daily| Preference::Digest(Some(daily))).map_err(|()| WHAT_TIME)
        }
        ["hours", "default"] => Ok(Preference::Hours(None)),
        ["hours", hours @ ..]
            if hours.is_empty() || hours.concat().contains(|c: char| c.is_ascii_digit()) =>
        {
            hours.join(" ").parse().map(|hours| Preference::Hours(Some(hours))).map_err(|_| WHICH_HOURS)
        }
        ["timezone", zone @ ..] | ["time", "zone", zone @ ..] if zone.len() <= 3 => match zone {
            [] => Err(WHICH_ZONE),
            ["default"] => Ok(Preference::Timezone(None)),
            _ => Ok(Preference::Timezone(Some(zone.join("_")))),
        },
        ["tell", "me", "directly"] | ["dm", "me"] => Ok(Preference::Place(Whereabouts::Directly)),
        ["tell", "me", "here"] => Ok(Preference::Place(Whereabouts::Here)),
        ["tell", "me", "in", _] | ["tell", "me", "in", _, _] => {
            Ok(Preference::Place(Whereabouts::Named(words[3..].join(" "))))
        }
        ["don't" | "dont", "pick", "me"] | ["do", "not", "pick", "me"] => Ok(Preference::Picked(false)),
        ["pick", "me"] => Ok(Preference::Picked(true)),
        _ => return None,
    };
    Some(preference.map_or_else(Speech::Mistyped, |preference| Speech::Command(Command::Set(preference))))
}
