//! Checks on a caller, and on what they wrote.

use std::time::Duration;

use super::error::Error;
use crate::domain::base::text::Untrusted;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::token::TokenScope;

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

pub fn require_scope(principal: &Principal, scope: TokenScope) -> Result<(), Error> {
    let lacks = || Error::Forbidden(format!("This token lacks the scope {scope}."));
    principal.has_scope(scope).then_some(()).ok_or_else(lacks)
}

/// For what only makes sense of an agent.
pub fn require_agent(principal: &Principal) -> Result<&Entity, Error> {
    let no_agent =
        || Error::Forbidden("That takes an agent's token. `standcall token create` makes one.".into());
    principal.agent().ok_or_else(no_agent)
}
