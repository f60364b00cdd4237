//! Counts, names and times as people read them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use std::fmt::Display;
use std::time::Duration;

use super::ids::Login;

pub fn moment(at: Timestamp, zone: &TimeZone) -> String {
    at.to_zoned_datetime(zone.clone()).strftime("%a %-d %b %H:%M %Z").to_string()
}

/// Seconds in their two largest units: `3d 4h`, `1h 59m`, `12m`.
pub fn brief(seconds: i64) -> String {
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60) {
        (0, 0, ..=0) => "<1m".to_owned(),
        (0, 0, minutes) => format!("{minutes}m"),
        (0, hours, 0) => format!("{hours}h"),
        (0, hours, minutes) => format!("{hours}h {minutes}m"),
        (days, 0, _) => format!("{days}d"),
        (days, hours, _) => format!("{days}d {hours}h"),
    }
}

/// The same for the time between two moments.
pub fn span(from: Timestamp, to: Timestamp) -> String {
    brief(to.duration_since(from).as_secs().max(0))
}

pub fn counted(count: u32, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// `2 days`, in the largest unit alone.
pub fn roughly(from: Timestamp, to: Timestamp) -> String {
    let minutes = u32::try_from(to.duration_since(from).as_mins()).unwrap_or_default();
    match (minutes / (24 * 60), minutes / 60) {
        (0, 0) => counted(minutes.max(1), "minute"),
        (0, hours) => counted(hours, "hour"),
        (days, _) => counted(days, "day"),
    }
}

pub fn names(logins: &[Login]) -> String {
    listed(logins)
}

pub fn listed(names: &[impl Display]) -> String {
    match names {
        [] => "somebody".to_owned(),
        [one] => one.to_string(),
        [one, two] => format!("{one} and {two}"),
        [one, two, three] => format!("{one}, {two} and {three}"),
        [one, two, rest @ ..] => format!("{one}, {two} and {} others", rest.len()),
    }
}

/// As it must be typed to reach a command as one argument.
pub fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

pub fn day(date: Date) -> String {
    date.strftime("%a %-d %b").to_string()
}

/// `7 days`, `1 day 4 hours`.
pub fn length(span: Duration) -> String {
    let seconds = span.as_secs();
    let units = [
        (seconds / 86_400, "day"),
        (seconds / 3600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    let parts: Vec<_> = units
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, unit)| counted(count as u32, unit))
        .collect();
    if parts.is_empty() { "a moment".to_owned() } else { parts.join(" ") }
}
