//! What a holder or their Stand can say to Standcall.
//!
//! A Stand writes prose, so only a line that is exactly a command is one. A person may be polite about it.

use super::availability::LeaveChange;
use crate::domain::base::choice::{Action, Choice, TAPS};
use crate::domain::base::hours::Daily;
use crate::domain::base::subject::SubjectRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::when::{Day, When};

/// A command is one short line. Anything longer is conversation.
const LIMIT: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Choose {
        subject: Option<SubjectRef>,
        choice: Choice,
    },
    /// For operators. Without `from`, from whoever has it.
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
    /// `None` is no more digests.
    Digest(Option<Daily>),
    Leave(LeaveChange),
    Help,
    Personality {
        label: String,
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

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Person,
    Agent,
}

pub const HELP: [&str; 14] = [
    "`keep` or 👀: it is still mine, so it is due afresh",
    "`pass`, `pass acme/api#7` or `pass to NAME`: somebody else should do it",
    "`snooze 1d` or `snooze until friday`: it is due later. `remind tomorrow`: ping me then",
    "`not mine`: the author has not answered me yet",
    "`take`: I will finish it for its author",
    "`park acme/api#7 until next week`, `unpark`: nobody needs to do anything until then",
    "`mute acme/api#7`: no more pings about it, until I am requested again",
    "`done` or `done request#12`: a request has been carried out",
    "`commit request#12 LINK`: we have promised it to the customer, as that link records",
    "`queue`: what is waiting for me. `stuck`: what is flagged. `digest 09:00` or `digest off`: my queue each morning",
    "`away until friday`, `away from 2027-02-01 until 2027-02-08`: ask others until the day I am back. `back`, `away cancel`",
    "`reassign acme/api#7 to NAME`: for operators",
    "`personality terse`: the tone that my Stand should take",
    "`link CODE`: this account is mine, by a code from the link page",
];

const TWO_WAYS: &str =
    "I did nothing, since that could mean two things. Send only `keep`, `pass` or `snooze 1d`.";
const WHICH_DAY: &str =
    "Say which day you are back, as in `away until friday` or `away from 2027-02-01 until 2027-02-08`.";

pub fn of_reaction(key: &str) -> Speech {
    // Clients differ in whether they add a variation selector or a skin tone.
    match TAPS.iter().find(|tap| key.chars().next() == tap.emoji.chars().next()) {
        Some(tap) if tap.choice == Choice::Keep => {
            Speech::Command(Command::Choose { subject: None, choice: Choice::Keep })
        }
        Some(tap) => Speech::Tap(tap.choice.clone()),
        None => Speech::Words,
    }
}

pub fn parse(text: &Untrusted, speaker: Speaker) -> Speech {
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
    let words: Vec<_> =
        first.trim_end_matches(['.', '!']).split([' ', '`']).filter(|word| !word.is_empty()).collect();
    match speaker {
        Speaker::Person => politely(&words),
        Speaker::Agent => exactly(&words),
    }
}

/// The first clause that is more than a courtesy decides. The rest may explain, but not contradict.
fn politely(words: &[&str]) -> Speech {
    const COURTESIES: [&str; 12] =
        ["please", "pls", "plz", "thanks", "thx", "sorry", "ok", "okay", "yes", "yep", "hi", "actually"];
    let (mut clauses, mut is_question) = (vec![Vec::new()], false);
    for word in words {
        let bare = word.trim_end_matches([',', ';', ':', '.', '!', '?']);
        let is_a_break = COURTESIES.contains(&&*bare.to_lowercase())
            || matches!(bare, "" | "-" | "–" | "—" | "or" | "but");
        is_question |= word.ends_with('?')
            && clauses.iter().filter(|clause| !clause.is_empty()).count() <= 1
            && (is_a_break || clauses.iter().rev().skip(1).all(Vec::is_empty));
        clauses.last_mut().into_iter().for_each(|clause| clause.extend((!is_a_break).then_some(bare)));
        clauses.extend((is_a_break || bare != *word).then(Vec::new));
    }
    let mut readings =
        clauses.iter().filter(|clause| !clause.is_empty()).map(|clause| exactly(&plainly(clause)));
    let is_a_choice = |speech: &Speech| matches!(speech, Speech::Command(Command::Choose { .. }));
    match readings.next() {
        Some(first)
            if is_a_choice(&first)
                && (is_question || readings.any(|other| is_a_choice(&other) && other != first)) =>
        {
            Speech::Mistyped(TWO_WAYS)
        }
        first => first.unwrap_or(Speech::Words),
    }
}

/// A clause with its synonym replaced, and without the words that add nothing.
fn plainly<'a>(clause: &[&'a str]) -> Vec<&'a str> {
    const SYNONYMS: [(&str, &str); 24] = [
        ("i'll keep", "keep"),
        ("keeping", "keep"),
        ("still mine", "keep"),
        ("i'll pass on", "pass"),
        ("i'll pass", "pass"),
        ("pass on", "pass"),
        ("passing", "pass"),
        ("skip", "pass"),
        ("decline", "pass"),
        ("postpone", "snooze"),
        ("remind me", "remind"),
        ("i'll take", "take"),
        ("take over", "take"),
        ("not me", "not mine"),
        ("not my turn", "not mine"),
        ("unsubscribe", "mute"),
        ("ooo", "away"),
        ("out of office", "away"),
        ("on vacation", "away"),
        ("on leave", "away"),
        ("i'm away", "away"),
        ("i'm back", "back"),
        ("my queue", "queue"),
        ("what's stuck", "stuck"),
    ];
    let folded: Vec<_> = clause.iter().map(|word| word.to_lowercase().replace('’', "'")).collect();
    let leads = |(said, _): &&(&str, &str)| {
        said.split(' ').count() <= folded.len()
            && said.split(' ').zip(&folded).all(|(one, other)| one == other)
    };
    let (said, meant) = SYNONYMS.iter().find(leads).map_or((1, clause[..1].to_vec()), |(said, meant)| {
        (said.split(' ').count(), meant.split(' ').collect())
    });
    // "Pass it on to Bo" and "keep this one" say no more than their verbs.
    let adds_nothing = |word: &&String| matches!(word.as_str(), "it" | "this" | "that" | "over" | "along");
    let mut skipped = said + folded[said..].iter().take_while(adds_nothing).count();
    skipped +=
        usize::from(skipped > said && matches!(folded.get(skipped).map(String::as_str), Some("on" | "one")));
    let rest = &clause[skipped..];
    let for_now = folded.ends_with(&["for".into(), "now".into()]) && rest.len() >= 2;
    meant.into_iter().chain(rest[..rest.len() - 2 * usize::from(for_now)].iter().copied()).collect()
}

fn exactly(words: &[&str]) -> Speech {
    let mut words = words.to_vec();
    let subject = words
        .iter()
        .position(|word| word.parse::<SubjectRef>().is_ok())
        .and_then(|at| words.remove(at).parse().ok());
    let folded: Vec<_> =
        words.iter().map(|word| word.trim_start_matches(['/', '!']).to_lowercase()).collect();
    let folded: Vec<_> = folded.iter().map(String::as_str).collect();
    let choose = |choice| Speech::Command(Command::Choose { subject: subject.clone(), choice });
    let timed = |when: &[&str], choice: fn(When) -> Choice, how| {
        When::read(when).map_or(Speech::Mistyped(how), |when| choose(choice(when)))
    };

    Speech::Command(match folded.as_slice() {
        ["keep" | "👀"] => return choose(Choice::Keep),
        ["pass"] => return choose(Choice::Pass(None)),
        ["pass", "to", _, ..] => return choose(Choice::Pass(Some(words[2..].join(" ")))),
        ["keep" | "pass" | "mute" | "take", word]
            if word.contains(['#', '/']) || word.parse::<u32>().is_ok() =>
        {
            return Speech::Mistyped("Name the pull request in full, as in `pass acme/api#7`.");
        }
        ["snooze", when @ ..] if when.len() <= 3 => {
            return timed(
                when,
                Choice::Snooze,
                "Say for how long, up to 30 days, as in `snooze 1d` or `snooze until friday`.",
            );
        }
        ["remind", when @ ..] if when.len() <= 3 => {
            return timed(when, Choice::Remind, "Say when, as in `remind tomorrow` or `remind in 2h`.");
        }
        ["park", when @ ..] if when.len() <= 3 => {
            return timed(
                when,
                |when| Choice::Park(Some(when)),
                "Say until when, at most 30 days off, as in `park until friday`.",
            );
        }
        ["unpark"] => return choose(Choice::Park(None)),
        ["done"] => return choose(Choice::Done),
        ["not", "mine"] | ["not-mine"] => return choose(Choice::NotMine),
        ["take"] => return choose(Choice::Take),
        ["mute"] => return choose(Choice::Mute),
        ["reassign", rest @ ..] => match (subject, rest.iter().position(|word| *word == "to")) {
            (Some(subject), Some(to))
                if to + 1 < rest.len() && (to == 0 || (to > 1 && rest[0] == "from")) =>
            {
                Command::Reassign {
                    subject,
                    from: (to > 0).then(|| words[2..=to].join(" ")),
                    to: words[to + 2..].join(" "),
                }
            }
            _ if rest.len() <= 3 => {
                return Speech::Mistyped("Say what goes to whom, as in `reassign acme/api#7 to NAME`.");
            }
            _ => return Speech::Words,
        },
        ["away", "cancel"] => Command::Leave(LeaveChange::Cancel),
        ["away", rest @ ..] if rest.len() <= 6 => {
            return away(rest).map_or(Speech::Mistyped(WHICH_DAY), Speech::Command);
        }
        ["commit", _] if let Some(subject @ SubjectRef::Request(_)) = subject => {
            Command::Commit { subject, link: words[1].to_owned() }
        }
        ["queue"] => Command::Queue,
        ["stuck"] => Command::Stuck,
        ["digest", "off"] => Command::Digest(None),
        ["digest", when @ ..] if when.len() <= 3 => {
            match when.strip_prefix(&["at"]).unwrap_or(when).join(" ").parse() {
                Ok(daily) => Command::Digest(Some(daily)),
                Err(()) => {
                    return Speech::Mistyped("Say at what time, as in `digest 09:00`, or say `digest off`.");
                }
            }
        }
        ["back"] => Command::Leave(LeaveChange::Back),
        ["help"] => Command::Help,
        ["personality", label] => Command::Personality { label: (*label).to_owned() },
        ["link", code] => Command::Link { code: (*code).to_owned() },
        _ => return Speech::Words,
    })
}

/// "Away friday" could be a day off or the day of coming back, so a day's name needs its `until`.
fn away(words: &[&str]) -> Option<Command> {
    let Some(split) = words.iter().position(|word| matches!(*word, "until" | "till" | "til" | "to")) else {
        return Day::read(words)
            .filter(|day| matches!(day, Day::Date(_)))
            .map(|until| Command::Leave(LeaveChange::Book { from: None, until }));
    };
    let from = match words[..split].strip_prefix(&["from"]).unwrap_or(&words[..split]) {
        [] => None,
        day => Some(Day::read(day)?),
    };
    Some(Command::Leave(LeaveChange::Book { from, until: Day::read(&words[split + 1..])? }))
}

#[cfg(test)]
mod tests;
