//! What a reader can press, before a provider has drawn it.

use super::choice::Action;

/// Begins the id of an offer that stands for words.
const SAYS: &str = "say:";

#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    /// Opens a page.
    Open {
        label: &'static str,
        address: String,
    },
    Button(Offer),
    Menu {
        label: String,
        offers: Vec<Offer>,
    },
}

/// A button, or one line of a menu.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub label: String,
    /// It comes back with the press, and proves nothing: whoever presses is checked as if they had typed it.
    pub id: String,
}

/// What an offer's id stands for.
pub enum Pressed<'a> {
    Action(Action),
    Words(&'a str),
}

impl Offer {
    /// `None` for a choice that takes more than a tap.
    pub fn of(label: impl Into<String>, action: &Action) -> Option<Self> {
        Some(Self { label: label.into(), id: action.id()? })
    }

    pub fn saying(label: impl Into<String>, command: &str) -> Self {
        Self { label: label.into(), id: format!("{SAYS}{command}") }
    }
}

impl<'a> Pressed<'a> {
    pub fn from_id(id: &'a str) -> Option<Self> {
        match id.strip_prefix(SAYS) {
            Some(command) => Some(Self::Words(command)),
            None => Action::from_id(id).map(Self::Action),
        }
    }
}
