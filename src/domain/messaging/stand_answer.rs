//! Whether a Stand's message answers Standcall. Some runtimes never mark a message as a reply.

use std::collections::BTreeSet;
use std::time::Duration;

use super::notice::Notice;
use crate::domain::asks::command::{Command, Speech};
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::asks::turn::TurnKind;
use crate::domain::base::choice::Choice;
use crate::domain::base::provider::ChatId;
use crate::domain::base::subject::SubjectRef;

/// A streamed message is edited about once a second. One that has not changed for this long is finished.
pub const SETTLES_IN: Duration = Duration::from_secs(10);

/// A notice that mentions the Stand, with those of its asks that still wait for an answer.
pub struct Mention {
    pub notice: Notice,
    pub asks: Vec<Record>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// It replies to a notice, or mentions Standcall.
    ToUs,
    /// It replies to some other message.
    ToAnother,
    Alone,
}

#[derive(Debug, PartialEq)]
pub enum Reading {
    NotForUs,
    As(Speech),
    /// It is told what to send.
    NeedsAHint,
}

impl Mention {
    /// `None` if nothing in the notice waits for that Stand.
    pub fn of(notice: Notice, mut asks: Vec<Record>, stand: &ChatId) -> Option<Self> {
        asks.retain(Record::waits_for_its_stand);
        (!asks.is_empty() && notice.mentions().contains(stand)).then_some(Self { notice, asks })
    }

    /// What the Stand has said since this notice.
    fn acts_of(&self, stand: &ChatId) -> Vec<&Act> {
        let mut acts = Vec::new();
        for record in &self.asks {
            let is_in_it = |id| self.notice.lines().iter().any(|line| line.ping == id);
            let Some((ping, _)) = record.pings.iter().find(|(ping, _)| is_in_it(ping.id.clone())) else {
                continue;
            };
            for response in record.since(ping) {
                if response.said.as_ref().is_some_and(|said| said.speaker == *stand) {
                    acts.push(&response.act);
                }
            }
        }
        acts
    }

    fn names(&self, subject: &SubjectRef) -> bool {
        let named = subject.to_string();
        self.asks.iter().any(|record| record.ask.item.subject.to_string().eq_ignore_ascii_case(&named))
    }
}

/// `mentions` is the notice that it replies to, or else all that wait in that room, newest first.
pub fn read(speech: Speech, relation: Relation, mentions: &[Mention], stand: &ChatId) -> Reading {
    let Some(latest) = mentions.first() else {
        return match speech {
            _ if relation != Relation::ToUs => Reading::NotForUs,
            // After its review, "over to you" is for the author.
            Speech::Command(Command::Choose { subject: None, choice: Choice::ToOwner(_) }) => {
                Reading::As(Speech::Words)
            }
            speech => Reading::As(speech),
        };
    };
    if let Speech::Command(Command::Choose { subject: Some(named), .. }) = &speech
        && relation == Relation::Alone
        && mentions.iter().any(|mention| mention.names(named))
    {
        return Reading::As(speech);
    }

    let said = latest.acts_of(stand);
    let has_had_a_hint = said.contains(&&Act::Unclear);
    let is_its_next_message = said.iter().all(|act| **act == Act::Unclear);
    let is_for_us = match relation {
        Relation::ToUs => true,
        // What it replies to may be the hint.
        Relation::ToAnother => is_its_next_message && has_had_a_hint,
        Relation::Alone => is_its_next_message,
    };
    if !is_for_us {
        return Reading::NotForUs;
    }

    let is_unclear = match &speech {
        Speech::Mistyped(_) => true,
        Speech::Command(Command::Choose { subject: None, choice }) => {
            must_say_which(choice, relation, mentions)
        }
        Speech::Command(Command::Choose { .. }) => false,
        // "Back" or "Help", said to the room at large, is conversation.
        Speech::Command(_) if relation != Relation::ToUs => return Reading::As(Speech::Words),
        _ => false,
    };
    match (is_unclear, has_had_a_hint) {
        (false, _) => Reading::As(speech),
        (true, false) => Reading::NeedsAHint,
        // One hint for each notice, so that the two cannot go on for ever.
        (true, true) => Reading::As(Speech::Words),
    }
}

/// All of one notice can be put off at once. Anything else is about the one item that it fits.
fn must_say_which(choice: &Choice, relation: Relation, mentions: &[Mention]) -> bool {
    let subjects_in = |mentions: &[Mention]| {
        let asks = mentions.iter().flat_map(|mention| &mention.asks);
        let asks = asks.filter(|record| match choice {
            Choice::Done => record.ask.turn.kind == TurnKind::Request,
            Choice::Fine => record.ask.can_be_found_fine(),
            _ => true,
        });
        asks.map(|record| record.ask.subject).collect::<BTreeSet<_>>().len()
    };
    if !matches!(choice, Choice::Keep | Choice::Snooze(_) | Choice::Remind(_)) {
        return subjects_in(mentions) > 1;
    }
    relation != Relation::ToUs && subjects_in(mentions) > subjects_in(&mentions[..1])
}
