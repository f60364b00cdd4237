//! Checks on what a caller wrote.

use std::time::Duration;

use super::error::Error;
use crate::domain::base::text::Untrusted;

const LONGEST: Duration = Duration::from_hours(90 * 24);

/// A span such as `4h`, from a minute to 90 days.
pub fn horizon_of(typed: &str) -> Option<Duration> {
    humantime::parse_duration(typed.trim())
        .ok()
        .filter(|span| (Duration::from_mins(1)..=LONGEST).contains(span))
}

/// One line that a caller wrote and that will be kept.
pub fn kept_line(what: &str, text: &Untrusted, limit: usize) -> Result<Untrusted, Error> {
    let fault = match text {
        _ if text.char_count() > limit => format!("is over {limit} characters. Shorten it"),
        _ if text.is_blank() => "is blank. Say something".to_owned(),
        _ if text.looks_secret() => "looks like it holds a secret. Say where that is kept instead".to_owned(),
        _ => return Ok(Untrusted::new(text.line(limit))),
    };
    Err(Error::Invalid(format!("`{what}` {fault}.")))
}
