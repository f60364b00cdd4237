//! A fault in the roster that leaves the rest of it in force.

use std::fmt;

use crate::config::error::{Place, Problem};

/// The log, `doctor` and the status page all print this same text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RosterFault {
    pub place: Place,
    /// A clause without its full stop, led by the name of the entry or room.
    pub cause: String,
    pub consequence: Consequence,
    pub fix: String,
    pub is_about_holidays: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Consequence {
    #[strum(to_string = "This entry is disabled until it is corrected.")]
    Disabled,
    #[strum(to_string = "This is left out until it is corrected.")]
    LeftOut,
    #[strum(to_string = "That place is skipped.")]
    PlaceSkipped,
    #[strum(to_string = "The team does without it.")]
    TeamDoesWithout,
    #[strum(to_string = "This agent is nobody's Stand.")]
    NobodysStand,
    #[strum(to_string = "They have no Stand until it is corrected.")]
    NoStand,
}

impl RosterFault {
    pub(super) fn new(subject: Option<&str>, problem: Problem, consequence: Consequence) -> Self {
        let Problem { place, key, cause, fix, .. } = problem;
        let cause = subject.map(|subject| format!("{subject}: {cause}")).unwrap_or(cause);
        Self { place, cause, consequence, fix, is_about_holidays: key == Some("holidays") }
    }
}

impl fmt::Display for RosterFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}. {}\nFix: {}", self.place, self.cause, self.consequence, self.fix)
    }
}
