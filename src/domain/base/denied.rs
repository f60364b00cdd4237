//! A rule's no, in words for whoever asked.

use super::text::Untrusted;

#[derive(Debug, PartialEq)]
pub enum Denied {
    /// Nobody could do that.
    Invalid(String),
    /// Somebody else could.
    Forbidden(String),
}

/// One line that a caller wrote and that will be kept.
pub fn kept_line(what: &str, text: &Untrusted, limit: usize) -> Result<Untrusted, Denied> {
    let fault = match text {
        _ if text.char_count() > limit => format!("is over {limit} characters. Shorten it"),
        _ if text.is_blank() => "is blank. Say something".to_owned(),
        _ if text.looks_secret() => "looks like it holds a secret. Say where that is kept instead".to_owned(),
        _ => return Ok(Untrusted::new(text.line(limit))),
    };
    Err(Denied::Invalid(format!("`{what}` {fault}.")))
}
