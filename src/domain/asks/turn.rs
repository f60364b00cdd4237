//! What makes two asks of one holder the same turn.

use serde::{Deserialize, Serialize};

use crate::domain::base::ids::{AskId, ReviewId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub kind: TurnKind,
    /// `None` for the first of its kind.
    pub after: Option<After>,
}

/// What a turn follows from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum After {
    Review(ReviewId),
    /// An ask that was handed back or let go.
    Ask(AskId),
    /// A review request to somebody who is away, as a digest of who and when.
    Absence(i64),
    /// A step that the author left undone.
    Undone(Box<Turn>),
    /// A request has changed hands so often.
    HandOvers(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TurnKind {
    Review,
    Answer,
    FindReviewer,
    Unblock,
    /// It has its approvals, and GitHub would not merge it.
    Fix,
    Merge,
    /// The author has let a step go, so somebody else must say what becomes of it.
    Decide,
    /// News for the author: a review has changed hands.
    Reassigned,
    /// News for the owners: their agents have reached `max_pings`.
    PingPong,
    /// Somebody holds a request.
    Request,
    /// Nobody does, so its sender must find somebody.
    FindHolder,
}

impl TurnKind {
    /// Whether its holder is asked about it in time. A request that nobody holds waits for its sender.
    pub fn falls_due(self) -> bool {
        !self.is_news() && self != Self::FindHolder
    }

    pub fn holds(self) -> bool {
        !self.is_news()
    }

    /// Whether it is something to know, as opposed to something to do.
    pub fn is_news(self) -> bool {
        matches!(self, Self::Reassigned | Self::PingPong)
    }
}
