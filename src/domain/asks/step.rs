//! Something that has to be done, and who could do it.

use jiff::Timestamp;

use super::reasons::Silence;
use super::turn::Turn;
use super::why::{Pick, Why};
use crate::domain::base::account::Holder;

#[derive(Clone)]
pub struct Step {
    pub why: Why,
    /// The first has it now, and the second gets it if the first lets go. Whoever has let go is left out,
    /// so with an empty chain nobody is left.
    pub chain: Vec<Link>,
}

/// One person's place in a chain.
#[derive(Clone)]
pub struct Link {
    pub holder: Holder,
    pub turn: Turn,
    pub why: Why,
    pub pick: Option<Pick>,
    pub telling: Telling,
    /// The pull request can do without it, so it never falls due.
    pub optional: bool,
}

/// How a holder comes to know of their step.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    Ping,
    /// With their next notice, or else after a horizon.
    Quietly,
    /// They brought it about themselves, so a ping would tell them nothing.
    AlreadyKnown,
    /// They hold it with no ask.
    Unasked {
        why: Silence,
        until: Option<Timestamp>,
    },
}

impl Step {
    /// A step that goes to nobody else.
    pub fn only_for(link: Link) -> Self {
        Self { why: link.why.clone(), chain: vec![link] }
    }

    pub fn held(&self) -> Option<&Link> {
        self.chain.first()
    }

    pub fn next(&self) -> Option<&Link> {
        self.chain.get(1)
    }
}

impl Link {
    pub fn new(holder: impl Into<Holder>, turn: Turn, why: Why) -> Self {
        Self { holder: holder.into(), turn, why, pick: None, telling: Telling::Ping, optional: false }
    }

    /// When a step that is held with no ask moves on.
    pub fn unasked_until(&self) -> Option<Timestamp> {
        match self.telling {
            Telling::Unasked { until, .. } => until,
            _ => None,
        }
    }
}
