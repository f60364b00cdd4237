//! What makes two asks of one holder the same turn.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::base::ids::{AskId, CommitId, RemarkId, ReviewId};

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
    Remark(RemarkId),
    /// A person's push.
    Push(CommitId),
    /// Something that has only a time: a label, a draft, a hold, or a fall out of the merge queue.
    Event(Timestamp),
    /// An ask that was let go.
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
    /// A required check is red, it conflicts, or GitHub would not merge it.
    Fix,
    /// It is a draft that somebody waits for.
    MarkReady,
    Merge,
    /// The author has let a step go, so somebody else must say what becomes of it.
    Decide,
    /// News for the author: a review has changed hands.
    Reassigned,
    /// News for an approver: the author has replied in their thread.
    Replied,
    /// News for the author: its merge has been on hold for long.
    StillHeld,
    /// News for the author: it is urgent, and nobody who has it is at work.
    NobodyAtWork,
    /// News for a team's lead: a step has gone through its holders.
    Escalated,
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

    /// Whether it is something to know, as opposed to something to do.
    pub fn is_news(self) -> bool {
        self.stays_as_said() || self == Self::PingPong
    }

    /// News of one event. It is told once, and its message stays whatever happens afterwards.
    pub fn stays_as_said(self) -> bool {
        matches!(
            self,
            Self::Reassigned | Self::Replied | Self::StillHeld | Self::NobodyAtWork | Self::Escalated
        )
    }
}
