//! The question at a due time: who has waited, and what happens unless its holder keeps it.

use jiff::Timestamp;

use super::saying::Speaking;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::base::message::Line;
use crate::domain::base::words::roughly;

pub fn lead(speaking: &Speaking, record: &Record, bare: bool) -> Line {
    let (ask, voice) = (&record.ask, speaking.voice);
    let long = roughly(record.told_at().unwrap_or(ask.opened_at), voice.said_at);
    match (&ask.item.why, ask.turn.kind) {
        _ if bare => speaking.before_title(format!("You have been needed for {long} on ")),
        (_, TurnKind::Review) => {
            speaking.before_title(format!("{} has waited {long} for your review of ", speaking.author()))
        }
        (Why::ChangesRequested { by } | Why::Feedback { by, .. }, _) => {
            let have = if by.len() == 1 { "has" } else { "have" };
            speaking.before_title(format!("{} {have} waited {long} for your answer on ", voice.names(by)))
        }
        _ => speaking.after_title(format!(" has waited {long} for you to {}", ask.reason().task())),
    }
}

/// `due` is when it moves on.
pub fn consequence(speaking: &Speaking, ask: &Ask, due: Option<Timestamp>, bare: bool) -> Line {
    let (item, voice) = (&ask.item, speaking.voice);
    let what = match &item.next {
        _ if item.why.is_blocking() => "It is reported as stuck".to_owned(),
        _ if let Some(source) = &item.request => format!("It goes back to {}", source.sender()),
        Some(next) if !bare => format!("It goes to {}", voice.name(next)),
        Some(_) => "It goes to somebody else".to_owned(),
        None if ask.is_review() => "It goes back to its author".to_owned(),
        None => "It is reported as stuck".to_owned(),
    };
    let when = due.map(|due| format!(" on {}", voice.time(due))).unwrap_or_default();
    Line::of(format!("{what}{when} unless you keep it."))
}
