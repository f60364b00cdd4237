//! A chat message before a provider has escaped and sized it.

use super::choice::Action;
use super::text::{Untrusted, without_hidden};

/// How many characters of a title are shown.
pub const TITLE_LIMIT: usize = 120;
/// The same for any outside text, such as an agent's note.
pub const OUTSIDE_LIMIT: usize = 300;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Follows the mentions on the first line.
    pub headline: Line,
    /// A caller's own words, quoted line by line. They are never shortened.
    pub quote: Option<Untrusted>,
    /// Numbered when there are several. Near the size limit their details go first, then whole
    /// entries from the end, which leaves a count and `more`.
    pub entries: Vec<Entry>,
    /// Where the entries that did not fit can be seen.
    pub more: Option<String>,
    /// A closing hint, dropped along with the details.
    pub footer: Option<Line>,
}

impl Message {
    pub fn saying(headline: Line) -> Self {
        Self { headline, ..Self::default() }
    }

    /// The headline and the entries, with nothing escaped or left out.
    pub fn plain(&self) -> String {
        let entries = self.entries.iter().flat_map(|entry| [&entry.line].into_iter().chain(&entry.details));
        [&self.headline].into_iter().chain(entries).map(|line| line.plain() + "\n").collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub line: Line,
    pub details: Vec<Line>,
    /// The turn is over: the line is struck through and ticked.
    pub done: bool,
    /// What its reader can do with one tap. A provider without buttons shows the footer instead.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// Our own words, with names, logins and repository names in them. It cannot ping or format.
    Text(String),
    /// Shown on one line of at most [`OUTSIDE_LIMIT`] characters. It cannot link either.
    Outside(Untrusted),
    /// An address that Standcall or GitHub's API made, shown in full.
    Link(String),
    /// Something to type, such as a command.
    Code(String),
}

impl Line {
    pub fn of(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Span::Text(without_hidden(&text.into())))
    }

    pub fn outside(self, text: &Untrusted) -> Self {
        self.note(&Untrusted::new(text.line(TITLE_LIMIT)))
    }

    pub fn note(self, text: &Untrusted) -> Self {
        self.with(Span::Outside(text.clone()))
    }

    pub fn link(self, address: impl Into<String>) -> Self {
        self.with(Span::Link(address.into()))
    }

    pub fn code(self, text: impl Into<String>) -> Self {
        self.with(Span::Code(without_hidden(&text.into())))
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    /// Our own words, with `backticks` around what is to be typed.
    pub fn prose(self, text: &'static str) -> Self {
        let parts =
            text.split('`').zip([false, true].into_iter().cycle()).filter(|(part, _)| !part.is_empty());
        parts.fold(self, |line, (part, code)| if code { line.code(part) } else { line.text(part) })
    }

    /// For a terminal, a log, or a template that escapes what it prints.
    pub fn plain(&self) -> String {
        let plain = |span: &Span| match span {
            Span::Text(text) | Span::Link(text) => text.clone(),
            Span::Outside(text) => text.line(OUTSIDE_LIMIT),
            Span::Code(text) => format!("`{text}`"),
        };
        self.0.iter().map(plain).collect()
    }

    fn with(mut self, span: Span) -> Self {
        self.0.push(span);
        self
    }
}
