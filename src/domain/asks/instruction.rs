//! What somebody has said of a pull request as a whole, as opposed to one ask on it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::base::account::Holder;
use crate::domain::base::ids::Name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub at: Timestamp,
    /// `None` is whoever has the admin token.
    pub by: Option<Holder>,
    pub says: Says,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Says {
    /// It replaces any earlier one, so a time that has come ends that.
    Park {
        until: Timestamp,
    },
    Mute,
    Unmute,
    /// The author's steps are theirs from now on.
    Take,
    /// Its author or an operator asks somebody for a review.
    Assign {
        to: Holder,
        /// The author's agent, if that is who asked.
        agent: Option<Name>,
    },
}

impl Instruction {
    /// Whoever has given its review to themselves.
    pub fn volunteer(&self) -> Option<&Holder> {
        let Says::Assign { to, .. } = &self.says else { return None };
        self.by.as_ref().filter(|by| by.id == to.id)
    }
}
