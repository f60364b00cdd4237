//! It is a draft that somebody waits for, and has no remarks left to answer.

use super::reviews::Reviews;
use super::undone::Undone;
use crate::domain::asks::step::Telling;
use crate::domain::asks::turn::{After, Turn, TurnKind};
use crate::domain::asks::why::{Drafted, Why};
use crate::domain::review::plan::facts::Facts;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    let draft = facts.draft.as_ref()?;
    if reviews.needs_an_answer() {
        return None;
    }
    let turn = Turn { kind: TurnKind::MarkReady, after: Some(After::Event(draft.since)) };
    // Whoever made it a draft themselves knows that it is one.
    let telling = if draft.drafted == Drafted::ToAnswer { Telling::Quietly } else { Telling::Ping };
    Some(Undone { telling, ..Undone::new(turn, Why::StillADraft { drafted: draft.drafted.clone() }) })
}
