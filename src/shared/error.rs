//! Why a feature could not do what it was asked.

use crate::chat::ChatError;
use crate::config::ConfigError;
use crate::domain::base::denied::Denied;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::{github, store};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    GitHub(#[from] github::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A caller named something that Standcall does not know.
    #[error("{0}")]
    NotFound(String),
    /// What a caller sent cannot be acted on.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("A token may make {0} calls a minute. Wait for the next minute.")]
    TooOften(u32),
    /// A caller's words were refused, failed or may be lost. The entry says which.
    #[error("{}", why_unsent(.0))]
    Unsent(Box<AuditEntry>),
    /// A `tell` named nobody exactly. It holds the names that may have been meant.
    #[error("Nothing was sent: that name is not in the map, and `tell` needs it exactly as the roster has it.\nFix: {}", exact_names(.1))]
    Inexact(Box<AuditEntry>, Vec<String>),
    #[error("Chat failed: {0}.\nFix: {fix}", fix = .0.cause().fix())]
    Chat(#[from] ChatError),
    #[error("Another replica is connected to chat, or none is yet. Try again in a minute.")]
    NotLeading,
    /// Nothing was sent, and a later attempt may be.
    #[error("The send was called off: Standcall is stopping or paused, or its lease is running out.")]
    CalledOff,
}

impl From<Denied> for Error {
    fn from(denied: Denied) -> Self {
        match denied {
            Denied::Invalid(why) => Self::Invalid(why),
            Denied::Forbidden(why) => Self::Forbidden(why),
        }
    }
}

impl Error {
    /// Nothing is wrong: things moved on meanwhile, and the work can start again at once.
    pub fn is_overtaken(&self) -> bool {
        matches!(self, Self::Store(store::Error::LeaseLost | store::Error::Changed) | Self::CalledOff)
    }
}

fn why_unsent(entry: &AuditEntry) -> String {
    let cause = entry.reason.unwrap_or(Cause::NoReply);
    let (opening, fix) = match entry.outcome {
        Outcome::Unknown if entry.kind == AuditKind::Tell => {
            ("It may have been sent", "Send it again with the same idempotency key.")
        }
        Outcome::Unknown => ("It may have been sent", "Catch up on the room before you send it again."),
        _ if entry.message_id.is_some() => ("It was sent, but its receipt is wrong", cause.fix()),
        _ => ("Nothing was sent", cause.fix()),
    };
    format!("{opening}: {}.\nFix: {fix}", cause.problem())
}

pub fn unknown_person(typed: &str) -> Error {
    Error::NotFound(format!(
        "No one entry of the roster has the name, login or chat id {}. Look them up in the map.",
        quoted(typed)
    ))
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", Untrusted::new(text).line(160))
}

fn exact_names(near: &[String]) -> String {
    match near {
        [] => "Look up the whole name, and send it again.".to_owned(),
        near => format!("If you mean {}, send it again to that name.", near.join(" or ")),
    }
}
