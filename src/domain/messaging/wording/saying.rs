//! What the words for each reason are made from, and what they come to.

use crate::domain::asks::ask::Item;
use crate::domain::base::message::Line;
use crate::domain::base::text::Untrusted;
use crate::domain::people::voice::Voice;

/// How many checks are named.
const NAMED: usize = 3;

pub struct Speaking<'a> {
    pub item: &'a Item,
    pub voice: &'a Voice<'a>,
    /// What stands for the pull request in a sentence.
    pub title: Line,
}

pub struct Saying {
    /// Who wants what, and on which pull request.
    pub lead: Line,
    pub facts: Vec<Line>,
}

impl Speaking<'_> {
    pub fn author(&self) -> String {
        self.item.author.as_ref().map_or("The author".to_owned(), |author| self.voice.name(author))
    }

    pub fn before_title(&self, words: impl Into<String>) -> Line {
        Line::of(words).then(self.title.clone())
    }

    pub fn after_title(&self, words: impl Into<String>) -> Line {
        self.title.clone().text(words)
    }
}

impl Saying {
    pub fn of(lead: Line) -> Self {
        Self { lead, facts: Vec::new() }
    }

    pub fn and(self, fact: impl Into<String>) -> Self {
        self.with(Line::of(fact))
    }

    pub fn with(mut self, fact: Line) -> Self {
        self.facts.push(fact);
        self
    }
}

pub fn checks(names: &[Untrusted]) -> Line {
    let named = Line::joined(names.iter().take(NAMED).map(|name| Line::default().named(name)), ", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        more => named.text(format!(" and {more} more")),
    }
}
