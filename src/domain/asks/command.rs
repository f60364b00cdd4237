//! What a holder or their Stand can say to Standcall.

use std::time::Duration;

use jiff::civil::Date;

use crate::domain::base::choice::{Action, Choice, TAPS};
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;

/// A command is one short line. Anything longer is conversation.
const LIMIT: usize = 300;
pub const LONGEST_SNOOZE: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Keep { subject: Option<SubjectRef> },
    Pass { subject: Option<SubjectRef>, to: Option<String> },
    Snooze { subject: Option<SubjectRef>, span: Duration },
    Done { subject: Option<SubjectRef> },
    Commit { subject: SubjectRef, link: String },
    Queue,
    Away { until: Date },
    Back,
    Help,
    Personality { label: String },
    Link { code: String },
}

#[derive(Debug, PartialEq)]
pub enum Speech {
    Command(Command),
    Press(Action),
    /// A reaction that stands for a button, if a person made it.
    Tap(Choice),
    /// A command, badly typed. This says how to type it.
    Mistyped(&'static str),
    /// A Stand's automated refusal of a sender who is not on its allowlist.
    Bounce,
    Words,
}

pub const HELP: [&str; 10] = [
    "`keep` or 👀: it is still mine, so renew its horizon",
    "`pass`, `pass acme/api#7` or `pass to NAME`: somebody else should review it",
    "`snooze 1d`: move its horizon later",
    "`done` or `done request#12`: a request has been carried out",
    "`commit request#12 LINK`: we have promised it to the customer, as that link records",
    "`queue`: what is waiting for me",
    "`away until 2027-01-04`: ask others until the day I am back",
    "`back`: I am here again",
    "`personality terse`: the tone that my Stand should take",
    "`link CODE`: this account is mine, by a code from the link page",
];

pub fn of_reaction(key: &str) -> Speech {
    // Clients differ in whether an emoji ends with a variation selector.
    match TAPS.iter().find(|tap| key.starts_with(tap.emoji.trim_end_matches('\u{fe0f}'))) {
        Some(tap) if tap.choice == Choice::Keep => Speech::Command(Command::Keep { subject: None }),
        Some(tap) => Speech::Tap(tap.choice.clone()),
        None => Speech::Words,
    }
}

pub fn parse(text: &Untrusted) -> Speech {
    let lines: Vec<_> = text.lines().collect();
    let first = lines.first().map_or("", |line| line.trim());
    if first.starts_with('👋')
        && lines.last().is_some_and(|line| line.trim_end().ends_with("_(automated notice)_"))
    {
        return Speech::Bounce;
    }
    if first.chars().count() > LIMIT {
        return Speech::Words;
    }
    let mut words: Vec<_> =
        first.trim_end_matches(['.', '!']).split([' ', '`']).filter(|word| !word.is_empty()).collect();
    let subject = words
        .iter()
        .position(|word| word.parse::<SubjectRef>().is_ok())
        .and_then(|at| words.remove(at).parse().ok());
    let folded: Vec<_> =
        words.iter().map(|word| word.trim_start_matches(['/', '!']).to_lowercase()).collect();
    let folded: Vec<_> = folded.iter().map(String::as_str).collect();

    // Stands write prose, so a sentence that merely begins with one of these words is no command.
    Speech::Command(match folded.as_slice() {
        ["keep" | "👀"] => Command::Keep { subject },
        ["pass"] => Command::Pass { subject, to: None },
        ["pass", "to", _, ..] => Command::Pass { subject, to: Some(words[2..].join(" ")) },
        ["keep" | "pass", word] if word.contains(['#', '/']) || word.parse::<u32>().is_ok() => {
            return Speech::Mistyped("Name the pull request in full, as in `pass acme/api#7`.");
        }
        ["snooze", span @ ..] if span.len() <= 3 => {
            let span = span.strip_prefix(&["for"]).unwrap_or(span).join(" ");
            match humantime::parse_duration(&span) {
                Ok(span) if !span.is_zero() && span <= LONGEST_SNOOZE => Command::Snooze { subject, span },
                _ => {
                    return Speech::Mistyped(
                        "Say for how long, up to 30 days, as in `snooze 1d` or `snooze 4h`.",
                    );
                }
            }
        }
        ["away", rest @ ..] if rest.len() <= 4 => match rest.last().and_then(|date| date.parse().ok()) {
            Some(until) => Command::Away { until },
            None => return Speech::Mistyped("Say which day you are back, as in `away until 2027-01-04`."),
        },
        ["done"] => Command::Done { subject },
        ["commit", _] if let Some(subject @ SubjectRef::Request(_)) = subject => {
            Command::Commit { subject, link: words[1].to_owned() }
        }
        ["queue"] => Command::Queue,
        ["back"] => Command::Back,
        ["help"] => Command::Help,
        ["personality", label] => Command::Personality { label: (*label).to_owned() },
        ["link", code] => Command::Link { code: (*code).to_owned() },
        _ => return Speech::Words,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str) -> Speech {
        parse(&Untrusted::new(text))
    }

    #[test]
    fn commands_are_read_as_people_and_stands_type_them() {
        let subject = "acme/api#7".parse().ok();
        assert_eq!(said(" Keep."), Speech::Command(Command::Keep { subject: None }));
        assert_eq!(
            said("`pass`\nI wrote half of it."),
            Speech::Command(Command::Pass { subject: None, to: None })
        );
        assert_eq!(
            said("pass acme/api#7 to Bo Example"),
            Speech::Command(Command::Pass { subject, to: Some("Bo Example".into()) })
        );
        assert_eq!(
            said("snooze for 2 days"),
            Speech::Command(Command::Snooze { subject: None, span: Duration::from_hours(48) })
        );
        assert_eq!(
            said("away until 2027-01-04"),
            Speech::Command(Command::Away { until: jiff::civil::date(2027, 1, 4) })
        );
    }

    #[test]
    fn prose_is_never_obeyed() {
        for text in
            ["Pass rate is fine", "keep in mind that this is big", "Back in an hour", "I will pass", ""]
        {
            assert_eq!(said(text), Speech::Words, "{text}");
        }
    }

    #[test]
    fn a_slip_is_answered_with_the_right_form() {
        for text in ["snooze", "snooze 9y", "away until Monday", "pass #7"] {
            assert!(matches!(said(text), Speech::Mistyped(_)), "{text}");
        }
    }

    #[test]
    fn a_bounce_needs_both_of_its_marks() {
        assert_eq!(said("👋 I only take messages from my allowlist.\n_(automated notice)_"), Speech::Bounce);
        assert_eq!(said("👋 On it"), Speech::Words);
    }
}
