//! What a holder can say about an ask, by a word, a form or a tap.

use std::time::Duration;

use super::ids::{AskId, RepoId};
use super::subject::PullKey;
use super::text::Untrusted;
use super::when::{Day, When};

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
    /// They take back what they have just given away.
    Undo,
}

pub const ONE_MORE_DAY: Choice = Choice::Snooze(When::In(Duration::from_hours(24)));
pub const IN_TWO_HOURS: Choice = Choice::Remind(When::In(Duration::from_hours(2)));
pub const TOMORROW: Choice = Choice::Remind(When::On(Day::NextAtWork));
pub const NEXT_WEEK: Choice = Choice::Remind(When::On(Day::NextWeek));

/// A choice that takes one tap: on a button, in a menu, or as a reaction.
pub struct Tap {
    /// Names it in a button's id.
    pub word: &'static str,
    pub emoji: Option<&'static str>,
    pub choice: Choice,
}

pub const TAPS: &[Tap] = &[
    Tap { word: "keep", emoji: Some("👀"), choice: Choice::Keep },
    Tap { word: "snooze", emoji: Some("💤"), choice: ONE_MORE_DAY },
    Tap { word: "pass", emoji: Some("⏭️"), choice: Choice::Pass(None) },
    Tap { word: "take", emoji: Some("🙋"), choice: Choice::Take },
    Tap { word: "volunteer", emoji: Some("🙋"), choice: Choice::Volunteer },
    Tap { word: "not-mine", emoji: Some("↩️"), choice: Choice::NotMine },
    Tap { word: "fine", emoji: Some("👌"), choice: Choice::Fine },
    Tap { word: "done", emoji: Some("✅"), choice: Choice::Done },
    Tap { word: "soon", emoji: None, choice: IN_TWO_HOURS },
    Tap { word: "tomorrow", emoji: None, choice: TOMORROW },
    Tap { word: "next-week", emoji: None, choice: NEXT_WEEK },
    Tap { word: "undo", emoji: None, choice: Choice::Undo },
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

    pub fn gives_away(&self) -> bool {
        matches!(self, Self::Pass(_) | Self::NotMine | Self::Mute)
    }
}

impl Action {
    pub fn id(&self) -> Option<String> {
        let about = match &self.about {
            About::Ask(ask) => ask.to_string(),
            About::Pull(pull) => format!("{}#{}", pull.repo, pull.number),
        };
        match &self.choice {
            Choice::Pass(Some(login)) => Some(format!("pass:{about}:{login}")),
            choice => Some(format!("{}:{about}", choice.tap()?.word)),
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        let (choice, about) = match id.splitn(3, ':').collect::<Vec<_>>()[..] {
            ["pass", about, login] => (Choice::Pass(Some(login.to_owned())), about),
            [word, about] => (TAPS.iter().find(|tap| tap.word == word)?.choice.clone(), about),
            _ => return None,
        };
        let about = match about.split_once('#') {
            Some((repo, number)) => {
                About::Pull(PullKey { repo: RepoId(repo.parse().ok()?), number: number.parse().ok()? })
            }
            None => About::Ask(about.into()),
        };
        Some(Self { about, choice })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buttons_id_names_its_ask_and_its_choice() {
        for choice in TAPS.iter().map(|tap| tap.choice.clone()).chain([Choice::Pass(Some("bo".into()))]) {
            for about in [About::Ask("7.1.0001".into()), About::Pull(PullKey { repo: RepoId(7), number: 1 })]
            {
                let action = Action { about, choice: choice.clone() };
                assert_eq!(Action::from_id(&action.id().unwrap()), Some(action));
            }
        }
        assert_eq!(Action::from_id("merge:7.1.0001"), None);
    }
}
