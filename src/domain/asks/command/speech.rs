//! What something that was said comes to.

use crate::domain::asks::availability::LeaveChange;
use crate::domain::base::choice::{Action, Choice};
use crate::domain::base::subject::SubjectRef;
use crate::domain::people::preferences::Preference;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Choose {
        subject: Option<SubjectRef>,
        choice: Choice,
    },
    /// For operators and its author. Without `from`, from whoever has it.
    Reassign {
        subject: SubjectRef,
        from: Option<String>,
        to: String,
    },
    Commit {
        subject: SubjectRef,
        link: String,
    },
    Queue,
    Stuck,
    /// Their own pull requests.
    Mine,
    /// Without a subject, of what the notice that it answers is about.
    Status(Option<SubjectRef>),
    /// Their queue, their pull requests and their settings, all at once.
    Home,
    Settings,
    Set(Preference),
    SignIn,
    Leave(LeaveChange),
    Help,
    Personality {
        label: String,
    },
    /// An owner lets their Stand hear from a sender, or no longer. `None` is anybody.
    Accept {
        sender: Option<String>,
        accepted: bool,
    },
    /// A Stand's answer to a test.
    Confirm {
        code: String,
    },
    Link {
        code: String,
    },
}

#[derive(Debug, PartialEq)]
pub enum Speech {
    Command(Command),
    Press(Action),
    /// A reaction that stands for a button, if a person made it.
    Tap(Choice),
    /// A command that is badly typed, or could be read two ways. This says what to send.
    Mistyped(&'static str),
    /// A Stand's automated refusal of a sender who is not on its allowlist.
    Bounce,
    Words,
}

impl Speech {
    /// It answers an ask.
    pub fn is_a_choice(&self) -> bool {
        matches!(self, Self::Command(Command::Choose { .. }))
    }
}
