//! What is wrong with a file: where, why, and what to do about it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::domain::base::text::Untrusted;

/// More than this many problems are only counted.
const LISTED: usize = 20;

/// A file that cannot be used. It prints each fault with its file, line, cause and fix, and never
/// the value of a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    pub(super) problems: Vec<Problem>,
    pub(super) missing: bool,
}

impl ConfigError {
    pub(super) fn new(place: Place, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problems: vec![Problem::new(place, cause, fix)], missing: false }
    }

    /// Whether the file does not exist at all.
    pub(crate) fn is_missing(&self) -> bool {
        self.missing
    }

    /// For somebody who filled in a form, and never saw the file.
    pub(super) fn without_places(&self) -> Vec<String> {
        self.problems.iter().map(|problem| format!("{}. Fix: {}", problem.cause, problem.fix)).collect()
    }

    pub(super) fn fix_if_missing(mut self, fix: &str) -> Self {
        if self.is_missing() {
            self.problems.iter_mut().for_each(|problem| fix.clone_into(&mut problem.fix));
        }
        self
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Problem { place, cause, fix, .. }) in self.problems.iter().take(LISTED).enumerate() {
            let gap = if index == 0 { "" } else { "\n\n" };
            write!(f, "{gap}{place}: {cause}.\nFix: {fix}")?;
        }
        match self.problems.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "\n\nAnd {more} more."),
        }
    }
}

impl std::error::Error for ConfigError {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub place: Place,
    /// The known key whose value is at fault.
    pub key: Option<&'static str>,
    /// It is about a header that the file does not know, so all that stands under it is unread.
    pub is_stray_header: bool,
    /// A clause, without its full stop.
    pub cause: String,
    /// Whole sentences, the first in lower case.
    pub fix: String,
}

impl Problem {
    pub fn new(place: Place, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { place, key: None, is_stray_header: false, cause: cause.into(), fix: fix.into() }
    }
}

/// A file, or one of its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: Arc<Path>,
    pub(super) line: Option<usize>,
}

impl Place {
    pub(super) fn file(path: &Path) -> Self {
        Self { file: path.into(), line: None }
    }

    pub(super) fn at(&self, line: usize) -> Self {
        Self { file: self.file.clone(), line: Some(line) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.display().fmt(f)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Quotes a piece of a file on one short line, unless it looks like a secret pasted in the wrong place.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    if Untrusted::new(text).looks_secret() {
        return "something that looks like a secret".to_owned();
    }
    let cut = if text.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("{:?}{cut}", text.chars().take(SHOWN).collect::<String>())
}

/// The known word that `word` is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.chars().take(64).collect::<String>().to_lowercase();
    known
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()), known))
        .filter(|(likeness, _)| *likeness >= 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}
