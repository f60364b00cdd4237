//! When a pull request must be read again, and what is kept of it in between.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::plan::Memory;
use super::pushes::continued;
use super::snapshot::{Snapshot, Status};
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, Fingerprint, InstallationId, Login, RepoName, ReviewId};
use crate::domain::base::time::Later;

const HEADS_KEPT: usize = 20;
const HOLDS_KEPT: usize = 8;
/// The waits before each further read, while GitHub works out whether a pull request can merge.
const WHILE_UNKNOWN: [Duration; 3] =
    [Duration::from_secs(5), Duration::from_secs(30), Duration::from_mins(2)];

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
    /// Since when the App has been suspended on its account, until the first read after that.
    pub held_since: Option<Timestamp>,
    /// The latest suspensions that are over.
    pub holds: Vec<Range<Timestamp>>,
}

impl Tracked {
    /// The time in which none of its horizons runs: the service's own downtime, and its suspensions.
    pub fn downtime(&self, of_service: &[Range<Timestamp>], now: Timestamp) -> Vec<Range<Timestamp>> {
        of_service.iter().chain(&self.holds).cloned().chain(self.held_since.map(|since| since..now)).collect()
    }
}

/// A need for a fresh snapshot, left with a mark. A mark without one plans from the stored snapshot.
#[derive(Clone, Serialize, Deserialize)]
pub struct Read {
    pub origin: Origin,
    pub address: Option<Address>,
    /// What the webhook named, and so what the snapshot should show.
    pub head: Option<CommitId>,
    pub review: Option<ReviewId>,
    /// Who pushed `head`. A commit can claim to be anybody's.
    pub pusher: Option<Account>,
    pub rereads: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
        Self { origin, address: None, head: None, review: None, pusher: None, rereads: 0 }
    }

    /// No webhook says when GitHub has found out whether it can merge. After a few tries, sweeps take over.
    pub fn again_for(&self, snapshot: &Snapshot, at: Timestamp) -> Option<(Timestamp, Self)> {
        let wait = WHILE_UNKNOWN.get(self.rereads as usize)?;
        let again = Self { rereads: self.rereads + 1, ..Self::new(Origin::Sweep) };
        (snapshot.merging.unknown && snapshot.status == Status::Open).then(|| (at.later(*wait), again))
    }

    /// A head that was seen earlier means that the webhook is late, not that the snapshot is.
    pub fn is_ahead_of(&self, snapshot: &Snapshot, before: Option<&Tracked>) -> bool {
        let seen = |head: &CommitId| {
            *head == snapshot.head || before.is_some_and(|before| before.heads.contains(head))
        };
        let shown = |id: &ReviewId| snapshot.reviews.iter().any(|review| review.id == *id);
        !(self.head.as_ref().is_none_or(seen) && self.review.as_ref().is_none_or(shown))
    }
}

/// Whether the stored snapshot will not do. A horizon passes only in one that is newer than it.
/// `in_reach` says that its repository is still watched.
pub fn read_needed(
    hinted: Option<Read>,
    last: Option<&Tracked>,
    ledger: &[Record],
    in_reach: bool,
    now: Timestamp,
) -> Option<Read> {
    let Some(last) = last.filter(|last| !last.lost) else { return hinted };
    let unread = |horizon| last.read_at < horizon && horizon <= now;
    let horizons =
        ledger.iter().filter(|record| record.ask.is_open()).filter_map(|record| record.ask.horizon);
    let at_horizon = horizons.chain(last.memory.next_due).any(unread);
    match hinted {
        Some(read) if read.origin == Origin::Webhook => Some(read),
        _ if at_horizon || !in_reach => Some(Read::new(Origin::Refresh)),
        hinted => hinted,
    }
}

/// What is tracked once `snapshot` has been read. `first_seen_at` is its repository's.
pub fn renewed(
    last: Option<&Tracked>,
    mut snapshot: Snapshot,
    at: Timestamp,
    origin: Origin,
    first_seen_at: Option<Timestamp>,
) -> Tracked {
    let mut memory = last.map_or_else(Memory::default, |last| last.memory.clone());
    memory.backlog = match last {
        Some(last) => {
            memory.backlog && origin != Origin::Webhook && last.snapshot.updated_at == snapshot.updated_at
        }
        None => origin == Origin::Backlog && first_seen_at.is_some_and(|seen| snapshot.created_at <= seen),
    };
    let earlier = last.iter().flat_map(|last| &last.heads).filter(|head| **head != snapshot.head);
    let heads: Vec<_> = [&snapshot.head].into_iter().chain(earlier).take(HEADS_KEPT).cloned().collect();
    snapshot.inherit(last.map(|last| &last.snapshot), &heads);
    let mut holds = last.map(|last| last.downtime(&[], at)).unwrap_or_default();
    Tracked {
        heads,
        snapshot,
        read_at: at,
        read_before_at: last.map(|last| last.read_at),
        memory,
        requests: Vec::new(),
        lost: false,
        held_since: None,
        holds: holds.split_off(holds.len().saturating_sub(HOLDS_KEPT)),
    }
}

impl Snapshot {
    /// Adds what only watching can tell: when a push came and whose it was, and when a thread was resolved.
    pub fn observe(&mut self, last: Option<&Self>, read: &Read, now: Timestamp) {
        if let Some(last) = last.filter(|last| last.conversation.version.is_some()) {
            self.pushes = continued(&last.pushes, last.updated_at, &self.pushes);
            self.conversation.date_resolutions(&last.conversation, now);
        }
        let announced = self.pushes.iter_mut().rfind(|push| Some(&push.commit) == read.head.as_ref());
        if let (Some(push), Some(pusher)) = (announced, &read.pusher) {
            push.by = Some(pusher.clone());
        }
    }

    /// Takes over what an earlier read knew, and this one cannot. `heads` are those worth remembering.
    fn inherit(&mut self, last: Option<&Self>, heads: &[CommitId]) {
        let was_reviewed = |pull: &Self, commit: &CommitId| {
            pull.reviews.iter().any(|review| review.commit.as_ref() == Some(commit))
        };
        if let Some(last) = last {
            // The head follows its base until somebody reviews it, since a stack is pushed in any order.
            let settled = last.bases.iter().filter(|(commit, _)| {
                was_reviewed(last, commit)
                    || (**commit != self.head && (heads.contains(commit) || was_reviewed(self, commit)))
            });
            let settled: Vec<_> = settled.map(|(commit, base)| (commit.clone(), base.clone())).collect();
            self.bases.extend(settled);
        }
        self.bases.entry(self.head.clone()).or_insert_with(|| self.base.clone());
        let Some(last) = last else { return };

        let holds = |commit: &CommitId| match last.bases.get(commit) {
            Some(base) => self.bases.get(commit) == Some(base),
            None => last.base_branch == self.base_branch,
        };
        let (mut changes, mut file_changes) = (last.changes.clone(), last.file_changes.clone());
        changes.retain(|commit, _| holds(commit));
        file_changes.retain(|commit, _| holds(commit));
        (self.changes, self.file_changes) = (changes, file_changes);

        if self.merging.unknown && self.head == last.head {
            let unseen =
                |refusal: &MergeRefusal| matches!(refusal, MergeRefusal::Behind | MergeRefusal::Blocked);
            self.cost.conflicts |= last.cost.conflicts;
            self.merging.refusal = self.merging.refusal.or(last.merging.refusal.filter(unseen));
        }
    }
}

impl Fingerprint {
    /// Whether a sweep that lists this has found nothing new. What GitHub has yet to work out is left
    /// off its end, and is no news: otherwise each merge would have every other pull request read.
    pub fn confirms(&self, stored: &Self) -> bool {
        stored.as_str().starts_with(self.as_str())
    }
}

#[cfg(test)]
mod tests;
