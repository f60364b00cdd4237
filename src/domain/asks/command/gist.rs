//! What a Stand's message comes to. A model writes prose, so only what is unmistakable is a command.

use serde::{Deserialize, Serialize};

use super::speech::{Command, Speech};
use super::{LIMIT, exact, is_a_bounce, polite, words_of};
use crate::domain::base::choice::Choice;
use crate::domain::base::text::Untrusted;

const ONLY_THE_COMMAND: &str = "I did nothing, since that is not exactly a command. Say `help` for the list.";

/// All that is kept of the message while it settles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gist {
    /// The command's own words.
    Command(Untrusted),
    /// It may have been meant as one.
    Unclear,
    Bounce,
    Prose,
}

impl Gist {
    pub fn of(text: &Untrusted) -> Self {
        let mut lines: Vec<_> = text.lines().map(|line| line.trim().to_owned()).collect();
        if is_a_bounce(&lines) {
            return Self::Bounce;
        }
        // Some runtimes write 👀 before they have called the model.
        lines.retain(|line| !line.is_empty() && !line.starts_with("```") && !line.starts_with('👀'));
        let Some(first) = lines.first() else { return Self::Prose };
        for words in [Some(first.as_str()), quoted_opening(first)].into_iter().flatten() {
            match read_line(words) {
                // Only its owner decides these.
                Speech::Command(Command::Accept { .. } | Command::SignIn) => return Self::Prose,
                // "Add a test" is advice. A Stand adds a reviewer with its tool.
                Speech::Command(Command::Choose { choice: Choice::AddReviewer(_), .. }) => {
                    return Self::Prose;
                }
                // Its line for its owner would be kept.
                Speech::Command(_) if Untrusted::new(words).looks_secret() => return Self::Unclear,
                Speech::Command(_) => return Self::Command(Untrusted::new(words)),
                Speech::Mistyped(_) => return Self::Unclear,
                _ => {}
            }
        }
        let is_said_politely = polite::read(&words_of(first)).is_a_choice();
        if is_said_politely || lines.iter().any(|line| holds_a_choice(line)) {
            Self::Unclear
        } else {
            Self::Prose
        }
    }

    pub fn speech(&self) -> Speech {
        match self {
            Self::Command(words) => read_line(&words.line(LIMIT)),
            Self::Unclear => Speech::Mistyped(ONLY_THE_COMMAND),
            Self::Bounce => Speech::Bounce,
            Self::Prose => Speech::Words,
        }
    }
}

fn read_line(line: &str) -> Speech {
    if line.chars().count() > LIMIT {
        return Speech::Words;
    }
    hand_over(line).unwrap_or_else(|| exact::read(&words_of(line)))
}

/// `pass to owner`, perhaps with a note after it, or a line that ends in "over to you" and is its own note.
fn hand_over(line: &str) -> Option<Speech> {
    let to_owner = |subject, note: &str| {
        let choice = Choice::ToOwner(Untrusted::new(note.trim_matches(['`', ' '])));
        Some(Speech::Command(Command::Choose { subject, choice }))
    };
    let cut = [": ", " — ", " – ", " - "].into_iter().filter_map(|mark| line.split_once(mark));
    let (command, note) = cut.min_by_key(|(command, _)| command.len()).unwrap_or((line, ""));
    if let Speech::Command(Command::Choose { subject, choice: Choice::Pass(Some(to)) }) =
        exact::read(&words_of(command))
        && matches!(to.to_lowercase().as_str(), "owner" | "my owner")
    {
        return to_owner(subject, note);
    }
    let words = words_of(line);
    if words.join(" ").to_lowercase().ends_with("over to you") {
        let subject = words.iter().find_map(|word| word.trim_end_matches([',', ';', ':', '.']).parse().ok());
        return to_owner(subject, line);
    }
    None
}

/// The command in "`pass` — I have no access". Without the quotes, "Pass: all is well" may be a verdict.
fn quoted_opening(line: &str) -> Option<&str> {
    let (quoted, reason) = line.trim_start_matches('*').strip_prefix('`')?.split_once('`')?;
    let is_set_off =
        reason.trim_start_matches(['*', ' ']).starts_with(['—', '–', '-', ':', ',', '.', ';', '(']);
    (is_set_off && !holds_a_choice(reason)).then_some(quoted)
}

/// As the whole of it, or in quotes within it.
fn holds_a_choice(line: &str) -> bool {
    let mut quoted = line.split('`').skip(1).step_by(2);
    read_line(line).is_a_choice() || quoted.any(|words| read_line(words).is_a_choice())
}
