//! A chat message before a provider has escaped and sized it.

use super::control::Control;
use super::text::{Untrusted, without_hidden};

/// How many characters of a title are shown.
pub const TITLE_LIMIT: usize = 120;
/// The same for any outside text, such as an agent's note.
pub const OUTSIDE_LIMIT: usize = 300;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Follows the mentions on the first line, which is a phone's preview. If it is empty, the first entry does.
    pub headline: Line,
    /// A caller's own words, quoted line by line. They are never shortened.
    pub quote: Option<Untrusted>,
    /// Near the size limit their details go first, then whole entries from the end, which leaves a count and `more`.
    pub entries: Vec<Entry>,
    /// Where the entries that did not fit can be seen.
    pub more: Option<String>,
    /// A closing line, dropped along with the details.
    pub footer: Option<Line>,
    /// What to type in place of using a control. It is shown only where the controls are not.
    pub hint: Option<Line>,
}

impl Message {
    pub fn saying(headline: Line) -> Self {
        Self { headline, ..Self::default() }
    }

    pub fn about(entry: Entry) -> Self {
        Self { entries: vec![entry], ..Self::default() }
    }

    /// One entry speaks for itself, and several stand under a headline.
    pub fn of(entries: Vec<Entry>, headline_for_several: Line) -> Self {
        let headline = if entries.len() == 1 { Line::default() } else { headline_for_several };
        Self { headline, entries, ..Self::default() }
    }

    /// The headline and the entries, with nothing escaped or left out.
    pub fn plain(&self) -> String {
        let entries = self.entries.iter().flat_map(|entry| [&entry.line].into_iter().chain(&entry.details));
        [&self.headline].into_iter().chain(entries).map(|line| line.plain() + "\n").collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Begins a new part of the list. With an empty line, that part has nothing in it.
    pub heading: Option<String>,
    pub line: Line,
    pub details: Vec<Line>,
    pub mark: Option<Mark>,
    pub controls: Vec<Control>,
}

impl Entry {
    pub fn new(line: Line, details: impl IntoIterator<Item = Line>) -> Self {
        let details = details.into_iter().filter(|detail| !detail.is_empty()).collect();
        Self { line, details, ..Self::default() }
    }

    pub fn marked(mark: Mark, line: Line) -> Self {
        Self { line, mark: Some(mark), ..Self::default() }
    }
}

/// Shows that an entry is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Done,
    /// It went to somebody else.
    MovedOn,
    /// What it says is no longer so, and is struck through.
    Struck,
}

impl Mark {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Done | Self::Struck => "✓ ",
            Self::MovedOn => "→ ",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// Our own words, with names, logins and repository names in them. It cannot ping or format.
    Text(String),
    /// The same at the end of a line, where it is never bold.
    Aside(String),
    /// Shown on one line of at most [`OUTSIDE_LIMIT`] characters. It cannot link either.
    Outside(Untrusted),
    /// Outside text that is set as code, such as the name of a check.
    Named(Untrusted),
    /// Outside text as the label of a link that Standcall or GitHub's API made. It is as inert as any other.
    Title { title: Untrusted, address: String },
    /// Our own words as the label of such a link.
    Labelled { label: &'static str, address: String },
    /// Such an address, shown in full.
    Link(String),
    /// Something to type, such as a command.
    Code(String),
}

impl Line {
    pub fn of(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    /// One line of facts.
    pub fn dotted(facts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(facts, " · ")
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>, between: &str) -> Self {
        let mut line = Self::default();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            if !line.is_empty() {
                line = line.text(between);
            }
            line = line.then(part);
        }
        line
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        let text = without_hidden(&text.into());
        if text.is_empty() { self } else { self.with(Span::Text(text)) }
    }

    pub fn aside(self, text: impl std::fmt::Display) -> Self {
        self.with(Span::Aside(without_hidden(&format!(" · {text}"))))
    }

    pub fn outside(self, text: &Untrusted) -> Self {
        self.note(&shortened(text))
    }

    pub fn note(self, text: &Untrusted) -> Self {
        self.with(Span::Outside(text.clone()))
    }

    pub fn named(self, name: &Untrusted) -> Self {
        self.with(Span::Named(shortened(name)))
    }

    /// Without an address it is no link.
    pub fn title(self, title: &Untrusted, address: &str) -> Self {
        let title = if title.is_blank() { Untrusted::new("(no title)") } else { shortened(title) };
        self.with(Span::Title { title, address: address.to_owned() })
    }

    pub fn labelled(self, label: &'static str, address: impl Into<String>) -> Self {
        self.with(Span::Labelled { label, address: address.into() })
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
    pub fn prose(self, text: &str) -> Self {
        let parts =
            text.split('`').zip([false, true].into_iter().cycle()).filter(|(part, _)| !part.is_empty());
        parts.fold(self, |line, (part, code)| if code { line.code(part) } else { line.text(part) })
    }

    /// What may be set in bold, and the rest.
    pub fn split_at_aside(&self) -> (&[Span], &[Span]) {
        let aside = self.0.iter().position(|span| matches!(span, Span::Aside(_)));
        self.0.split_at(aside.unwrap_or(self.0.len()))
    }

    /// For a terminal, a log, or a template that escapes what it prints.
    pub fn plain(&self) -> String {
        let plain = |span: &Span| match span {
            Span::Text(text) | Span::Aside(text) | Span::Link(text) => text.clone(),
            Span::Outside(text) => text.line(OUTSIDE_LIMIT),
            Span::Named(name) => format!("`{}`", name.line(OUTSIDE_LIMIT)),
            Span::Title { title, .. } => format!("“{}”", title.line(OUTSIDE_LIMIT)),
            Span::Labelled { label, address } => format!("{label}: {address}"),
            Span::Code(text) => format!("`{text}`"),
        };
        self.0.iter().map(plain).collect()
    }

    fn with(mut self, span: Span) -> Self {
        self.0.push(span);
        self
    }
}

fn shortened(text: &Untrusted) -> Untrusted {
    Untrusted::new(text.line(TITLE_LIMIT))
}
