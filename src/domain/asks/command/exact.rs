//! The commands, word for word.

use super::settings;
use super::speech::{Command, Speech};
use crate::domain::asks::availability::LeaveChange;
use crate::domain::base::choice::Choice;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::when::{Day, When};

const WHICH_PULL: &str = "Name the pull request in full, as in `pass acme/api#7`.";
const STATUS_OF_WHICH: &str = "Name the pull request in full, as in `status acme/api#7`.";
const SNOOZE_HOW_LONG: &str = "Say for how long, up to 30 days, as in `snooze 1d` or `snooze until friday`.";
const REMIND_WHEN: &str = "Say when, as in `remind me at 3pm`, `remind me tomorrow` or `remind me in 2h`.";
const PARK_HOW_LONG: &str = "Say until when, at most 30 days off, as in `park until friday`.";
const WHAT_TO_WHOM: &str = "Say what goes to whom, as in `reassign acme/api#7 to NAME`.";
const WHICH_DAY: &str = "Say which day you are back, as in `away until friday`, `away today` or `away from 2027-02-01 until 2027-02-08`.";

/// With more words than this after it, a verb opens a sentence, and is no badly typed command.
const LONGEST_ARGUMENT: usize = 3;

pub fn read(words: &[&str]) -> Speech {
    if let Some(setting) = settings::read(words) {
        return setting;
    }
    let mut typed = words.to_vec();
    let subject = take_subject(&mut typed);
    let folded: Vec<_> =
        typed.iter().map(|word| word.trim_start_matches(['/', '!']).to_lowercase()).collect();
    let folded: Vec<_> = folded.iter().map(String::as_str).collect();

    let choose = |choice| Speech::Command(Command::Choose { subject: subject.clone(), choice });
    let choose_when = |when: &[&str], choice: fn(When) -> Choice, advice| match When::read(when) {
        Some(when) => choose(choice(when)),
        None => Speech::Mistyped(advice),
    };
    let is_short = folded.len() <= 1 + LONGEST_ARGUMENT;

    match folded.as_slice() {
        ["keep" | "👀"] => choose(Choice::Keep),
        ["pass"] => choose(Choice::Pass(None)),
        ["pass", "to", _, ..] => choose(Choice::Pass(Some(typed[2..].join(" ")))),
        ["keep" | "pass" | "mute" | "take", word] if is_part_of_a_subject(word) => {
            Speech::Mistyped(WHICH_PULL)
        }
        ["snooze", when @ ..] if is_short => choose_when(when, Choice::Snooze, SNOOZE_HOW_LONG),
        ["remind", when @ ..] if is_short || When::read(when).is_some() => {
            choose_when(when, Choice::Remind, REMIND_WHEN)
        }
        ["park", when @ ..] if is_short => choose_when(when, |when| Choice::Park(Some(when)), PARK_HOW_LONG),
        ["undo"] => choose(Choice::Undo),
        ["add", .., "to"] if subject.is_some() && folded.len() > 2 => {
            choose(Choice::AddReviewer(typed[1..typed.len() - 1].join(" ")))
        }
        ["add", _, ..] if is_short => choose(Choice::AddReviewer(typed[1..].join(" "))),
        ["unpark"] => choose(Choice::Park(None)),
        ["done"] => choose(Choice::Done),
        ["not", "mine"] | ["not-mine"] => choose(Choice::NotMine),
        ["fine"] => choose(Choice::Fine),
        ["take"] => choose(Choice::Take),
        ["mute"] => choose(Choice::Mute),
        ["reassign", rest @ ..] => match reassign(subject, rest, &typed[1..]) {
            Some(command) => Speech::Command(command),
            None if is_short => Speech::Mistyped(WHAT_TO_WHOM),
            None => Speech::Words,
        },
        ["away", "cancel"] => Speech::Command(Command::Leave(LeaveChange::Cancel)),
        ["away", days @ ..] if days.len() <= 2 * LONGEST_ARGUMENT => match leave(days) {
            Some(leave) => Speech::Command(Command::Leave(leave)),
            None => Speech::Mistyped(WHICH_DAY),
        },
        ["commit", _] if let Some(subject @ SubjectRef::Request(_)) = subject => {
            Speech::Command(Command::Commit { subject, link: typed[1].to_owned() })
        }
        ["queue"] => Speech::Command(Command::Queue),
        ["stuck"] => Speech::Command(Command::Stuck),
        ["mine"] => Speech::Command(Command::Mine),
        ["status"] | ["status", "of"] => Speech::Command(Command::Status(subject)),
        ["status", word] if is_part_of_a_subject(word) => Speech::Mistyped(STATUS_OF_WHICH),
        ["settings"] => Speech::Command(Command::Settings),
        ["sign", "in"] | ["sign-in"] => Speech::Command(Command::SignIn),
        ["back"] => Speech::Command(Command::Leave(LeaveChange::Back)),
        ["help"] => Speech::Command(Command::Help),
        ["personality", label] => Speech::Command(Command::Personality { label: (*label).to_owned() }),
        ["accept", "nobody"] => Speech::Command(Command::Accept { sender: None, accepted: false }),
        [verb @ ("accept" | "refuse"), whom, ..] if is_short => {
            let is_anybody = matches!(*whom, "anybody" | "anyone" | "everybody" | "everyone");
            let sender = (!is_anybody).then(|| typed[1..].join(" ").replace('’', "'"));
            Speech::Command(Command::Accept { sender, accepted: *verb == "accept" })
        }
        ["confirm", code] if code.parse::<u32>().is_ok() => {
            Speech::Command(Command::Confirm { code: (*code).to_owned() })
        }
        ["link", code] => Speech::Command(Command::Link { code: (*code).to_owned() }),
        _ => Speech::Words,
    }
}

/// The pull request or request may be named anywhere in a command.
fn take_subject(words: &mut Vec<&str>) -> Option<SubjectRef> {
    let position = words.iter().position(|word| word.parse::<SubjectRef>().is_ok())?;
    words.remove(position).parse().ok()
}

fn is_part_of_a_subject(word: &str) -> bool {
    word.contains(['#', '/']) || word.parse::<u32>().is_ok()
}

/// `[from NAME] to NAME`. The names are taken from `typed`, which keeps their case.
fn reassign(subject: Option<SubjectRef>, folded: &[&str], typed: &[&str]) -> Option<Command> {
    let split = folded.iter().position(|word| *word == "to")?;
    let from = match &folded[..split] {
        [] => None,
        ["from", _, ..] => Some(typed[1..split].join(" ")),
        _ => return None,
    };
    let to = typed[split + 1..].join(" ");
    if to.is_empty() {
        return None;
    }
    Some(Command::Reassign { subject: subject?, from, to })
}

/// "Away friday" could be a day off or the day of coming back, so a day's name needs its `until`.
fn leave(words: &[&str]) -> Option<LeaveChange> {
    let Some(split) = words.iter().position(|word| matches!(*word, "until" | "till" | "til" | "to")) else {
        return match Day::read(words)? {
            day @ (Day::Today | Day::Tomorrow) => Some(LeaveChange::DayOff(day)),
            until @ Day::Date(_) => Some(LeaveChange::Book { from: None, until }),
            _ => None,
        };
    };
    let start = &words[..split];
    let from = match start.strip_prefix(&["from"]).unwrap_or(start) {
        [] => None,
        day => Some(Day::read(day)?),
    };
    let until = Day::read(&words[split + 1..])?;
    Some(LeaveChange::Book { from, until })
}
