//! When a pull request must be read again, and what is kept of it in between.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::plan::Memory;
use super::snapshot::Snapshot;
use crate::domain::base::ids::{CommitId, Fingerprint, InstallationId, Login, RepoName, ReviewId};

/// What one evaluation leaves for the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub snapshot: Snapshot,
    pub read_at: Timestamp,
    /// The read before that one, to tell a burst.
    pub read_before_at: Option<Timestamp>,
    /// Heads that it has had, to tell a late webhook from a lagging read.
    pub heads: Vec<CommitId>,
    pub memory: Memory,
    /// Picks whose review should be requested on GitHub.
    pub requests: Vec<Login>,
    /// Standcall can no longer see it.
    pub lost: bool,
}

/// A need for a fresh snapshot, left with a mark. A mark without one plans from the stored snapshot.
#[derive(Clone, Serialize, Deserialize)]
pub struct Read {
    pub origin: Origin,
    pub address: Option<Address>,
    /// What the webhook named, and so what the snapshot should show.
    pub head: Option<CommitId>,
    pub review: Option<ReviewId>,
    pub rereads: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Webhook,
    /// Standcall itself cannot go on without it.
    Refresh,
    /// It can wait for spare quota.
    Sweep,
    /// The same, from a repository's first sweep.
    Backlog,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub installation: InstallationId,
    pub name: RepoName,
}

impl Read {
    pub fn new(origin: Origin) -> Self {
        Self { origin, address: None, head: None, review: None, rereads: 0 }
    }

    /// A head that was seen earlier means that the webhook is late, not that the snapshot is.
    pub fn is_ahead_of(&self, snapshot: &Snapshot, before: Option<&Tracked>) -> bool {
        let seen =
            |head: &CommitId| *head == snapshot.head || before.is_some_and(|it| it.heads.contains(head));
        let shown = |id: &ReviewId| snapshot.reviews.iter().any(|review| review.id == *id);
        !(self.head.as_ref().is_none_or(seen) && self.review.as_ref().is_none_or(shown))
    }
}

impl Fingerprint {
    /// Whether a sweep that lists this has found nothing new. What GitHub has yet to work out is left
    /// off its end, and is no news: otherwise each merge would have every other pull request read.
    pub fn confirms(&self, stored: &Self) -> bool {
        stored.as_str().starts_with(self.as_str())
    }
}
