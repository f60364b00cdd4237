//! What a holder can say about an ask, by a word, a form or a tap.

use std::time::Duration;

use super::ids::{AskId, RepoId};
use super::subject::PullKey;
use super::text::Untrusted;
use super::when::When;

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Keep,
    Snooze(When),
    Remind(When),
    /// To a name or login as it was typed, or to whoever is next.
    Pass(Option<String>),
    /// A Stand leaves it to its owner, with a line for them that may be blank.
    ToOwner(Untrusted),
    Done,
    /// It is the other side's turn after all, or else a pass.
    NotMine,
    /// Their approval holds for the code as it is now. Nothing is written to GitHub.
    Fine,
    /// The author's steps become theirs.
    Take,
    /// `None` ends it.
    Park(Option<When>),
    Mute,
    /// One more review of their own pull request, by a name or login as it was typed.
    AddReviewer(String),
    /// They will review it, though nobody has asked them.
    Volunteer,
}

/// A choice that takes one tap: a button, or a reaction where there are no buttons.
pub struct Tap {
    /// Names it in a button's id.
    pub word: &'static str,
    pub label: &'static str,
    pub emoji: &'static str,
    pub choice: Choice,
}

pub const TAPS: &[Tap] = &[
    Tap { word: "keep", label: "Keep", emoji: "👀", choice: Choice::Keep },
    Tap {
        word: "snooze",
        label: "Snooze a day",
        emoji: "💤",
        choice: Choice::Snooze(When::In(Duration::from_hours(24))),
    },
    Tap { word: "pass", label: "Pass", emoji: "⏭️", choice: Choice::Pass(None) },
    Tap { word: "take", label: "Take it over", emoji: "🙋", choice: Choice::Take },
    Tap { word: "volunteer", label: "I'll take it", emoji: "🙋", choice: Choice::Volunteer },
    Tap { word: "not-mine", label: "Not mine", emoji: "↩️", choice: Choice::NotMine },
    Tap { word: "fine", label: "Still fine", emoji: "👌", choice: Choice::Fine },
    Tap { word: "done", label: "Done", emoji: "✅", choice: Choice::Done },
];

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub about: About,
    pub choice: Choice,
}

#[derive(Clone, Debug, PartialEq)]
pub enum About {
    Ask(AskId),
    /// On a card, which is addressed to nobody.
    Pull(PullKey),
}

impl Choice {
    pub fn tap(&self) -> Option<&'static Tap> {
        TAPS.iter().find(|tap| tap.choice == *self)
    }
}

impl Action {
    /// For a button. It proves nothing: whoever presses is checked as if they had typed it.
    pub fn id(&self) -> Option<String> {
        let word = self.choice.tap()?.word;
        Some(match &self.about {
            About::Ask(ask) => format!("{word}:{ask}"),
            About::Pull(pull) => format!("{word}:{}#{}", pull.repo, pull.number),
        })
    }

    pub fn from_id(id: &str) -> Option<Self> {
        let (word, about) = id.split_once(':')?;
        let about = match about.split_once('#') {
            Some((repo, number)) => {
                About::Pull(PullKey { repo: RepoId(repo.parse().ok()?), number: number.parse().ok()? })
            }
            None => About::Ask(about.into()),
        };
        Some(Self { about, choice: TAPS.iter().find(|tap| tap.word == word)?.choice.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buttons_id_names_its_ask_and_its_choice() {
        for tap in TAPS {
            for about in [About::Ask("7.1.0001".into()), About::Pull(PullKey { repo: RepoId(7), number: 1 })]
            {
                let action = Action { about, choice: tap.choice.clone() };
                assert_eq!(Action::from_id(&action.id().unwrap()), Some(action));
            }
        }
        assert_eq!(Action::from_id("merge:7.1.0001"), None);
    }
}
