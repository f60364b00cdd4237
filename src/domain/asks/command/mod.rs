//! What a holder or their Stand can say to Standcall.
//!
//! A Stand writes prose, so only what is unmistakably a command is one. A person may be polite about it.

mod exact;
mod gist;
mod polite;
mod speech;

pub use self::gist::Gist;
pub use self::speech::{Command, Speech};
use crate::domain::base::choice::{Choice, TAPS};
use crate::domain::base::text::Untrusted;

/// A command is one short line. Anything longer is conversation.
const LIMIT: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    Person,
    Agent,
}

pub const HELP: [&str; 15] = [
    "`keep` or 👀: it is still mine, so it is due afresh",
    "`pass`, `pass acme/api#7` or `pass to NAME`: somebody else, or a team, should do it",
    "`snooze 1d` or `snooze until friday`: it is due later. `remind tomorrow`: ping me then",
    "`not mine`: it is the other side's turn. `fine`: my approval still holds",
    "`take`: I will finish it for its author",
    "`park acme/api#7 until next week`, `unpark`: nobody needs to do anything until then",
    "`mute acme/api#7`: no more pings about it, until I am requested again",
    "`done` or `done request#12`: a request has been carried out",
    "`commit request#12 LINK`: we have promised it to the customer, as that link records",
    "`queue`: what is waiting for me. `stuck`: what is flagged. `digest 09:00` or `digest off`: my queue each morning",
    "`away until friday`, `away from 2027-02-01 until 2027-02-08`: ask others until the day I am back. `back`, `away cancel`",
    "`reassign acme/api#7 to NAME`: for operators",
    "`personality terse`: the tone that my Stand should take",
    "`accept NAME`, `refuse NAME`, `accept anybody`, `accept nobody`: which agents my Stand hears from",
    "`link CODE`: this account is mine, by a code from the link page",
];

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
    if speaker == Speaker::Agent {
        return Gist::of(text).speech();
    }
    let lines: Vec<_> = text.lines().collect();
    match lines.first() {
        _ if is_a_bounce(&lines) => Speech::Bounce,
        Some(first) if first.chars().count() <= LIMIT => polite::read(&words_of(first.trim())),
        _ => Speech::Words,
    }
}

fn is_a_bounce(lines: &[String]) -> bool {
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return false };
    first.trim().starts_with('👋') && last.trim().ends_with("_(automated notice)_")
}

/// Without a closing full stop, and without the marks for bold, italics and code.
fn words_of(line: &str) -> Vec<&str> {
    // A name or a link may end in an underscore, so that is a mark only where one opens the line.
    let marks: &[char] = if line.starts_with('_') { &['*', '_'] } else { &['*'] };
    let line = line.trim_end_matches(|end| marks.contains(&end) || matches!(end, '.' | '!' | '`'));
    let words = line.split(|between: char| between.is_whitespace() || between == '`');
    words.map(|word| word.trim_matches(marks)).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests;
