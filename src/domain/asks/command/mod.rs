//! What a holder or their Stand can say to Standcall.
//!
//! A Stand writes prose, so only what is unmistakably a command is one. A person may be polite about it.

mod exact;
mod gist;
pub mod help;
mod polite;
mod settings;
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

pub fn of_reaction(key: &str) -> Speech {
    // Clients differ in whether they add a variation selector or a skin tone.
    match TAPS.iter().find(|tap| tap.emoji.is_some_and(|emoji| key.chars().next() == emoji.chars().next())) {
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
