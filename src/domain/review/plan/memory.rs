//! What one plan leaves for the next, besides the ledger. It names nobody.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::asks::alert::Alert;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::pause::{Pause, PauseReason, Scope};
use crate::domain::asks::turn::{Turn, TurnKind};
use crate::domain::base::ids::{AskId, CommitId, ReviewId, TeamName};
use crate::domain::review::snapshot::Status;
use crate::domain::review::status_comment::OutOfChat;
use crate::domain::review::verdict::State;

/// The most that each list keeps.
const KEPT: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// It was open before Standcall first saw its repository, and has not changed since.
    pub backlog: bool,
    /// When it entered its present state.
    pub since: Timestamp,
    /// The next time at which it changes hands, or becomes overdue, with no ask falling due.
    pub next_due: Option<Timestamp>,
    /// Set while a comment on GitHub is the only way to its author.
    pub out_of_chat: Option<OutOfChat>,
    pub(super) state: Option<State>,
    pub(super) activity: Option<Activity>,
    pub(super) author_active_at: Timestamp,
    pub(super) clocks: Vec<Clock>,
    pub(super) asks_made: u32,
    /// The pauses of reviews, whose beginnings and ends no snapshot shows.
    pub(super) pauses: Vec<Pause>,
    /// When a request ended a park.
    pub(super) unparked: Vec<Timestamp>,
    /// GitHub drops a team's request once a member has reviewed, and the pull request stays that team's.
    pub(super) requested_teams: Vec<TeamName>,
    /// The open reviews whose holders were seen to have write access. A reader may be requested too.
    pub(super) held_by_writers: Vec<AskId>,
    /// Since when each has been so without a break.
    conditions: BTreeMap<Condition, Timestamp>,
    pub(super) flags: Flags,
}

/// What changes when the author is at work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub head: CommitId,
    pub status: Status,
    pub replied_at: Option<Timestamp>,
    pub requested_at: Option<Timestamp>,
}

/// How long one step has lasted, whoever held it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub turn: Turn,
    pub since: Timestamp,
    /// A step that comes back within a horizon of this goes on counting.
    pub left_at: Option<Timestamp>,
}

/// Something that matters once it has lasted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    OwnerAway,
    /// Checks, auto-merge or the merge queue are at work on merging it.
    WithGithub,
    /// The author has answered a bot's block that still stands.
    BotAnswered,
    /// A required check is red, or it conflicts.
    Broken,
    /// It has its approvals, and its merge is on hold.
    Held,
}

/// What the alert room has heard, so that it hears nothing twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flags {
    /// Since when it has been flagged without a break.
    pub since: Option<Timestamp>,
    pub is_told: bool,
    /// A flag that comes and goes is news again only after a review.
    pub told: Vec<FindingKind>,
    pub after: Option<ReviewId>,
    /// The blocks that it has heard of. Their alerts end with them, so what is flagged then is news.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<ReviewId>,
}

impl Memory {
    /// The room never heard it, so its flags are still news.
    pub fn take_back(&mut self, alert: &Alert) {
        if let Alert::Flagged { summary, .. } = alert {
            self.flags.told.retain(|kind| !summary.flags.contains(kind));
        }
    }

    pub(super) fn since_when(&self, condition: Condition) -> Option<Timestamp> {
        self.conditions.get(&condition).copied()
    }

    pub(super) fn watch(&mut self, condition: Condition, is_so: bool, seen_at: Timestamp) {
        if is_so {
            self.conditions.entry(condition).or_insert(seen_at);
        } else {
            self.conditions.remove(&condition);
        }
    }

    /// Begins a pause of reviews for each of `reasons`, and ends any other.
    pub(super) fn pause_reviews(&mut self, reasons: &[PauseReason], now: Timestamp) {
        for pause in &mut self.pauses {
            if pause.has_no_end() && !reasons.contains(&pause.why) {
                pause.during.end = now;
            }
        }
        for &why in reasons {
            if !self.pauses.iter().any(|pause| pause.why == why && pause.has_no_end()) {
                let pause = Pause { during: now..Timestamp::MAX, why, applies_to: Scope::Reviews };
                push_bounded(&mut self.pauses, pause);
            }
        }
    }

    pub(super) fn unpark(&mut self, now: Timestamp) {
        push_bounded(&mut self.unparked, now);
    }

    pub(super) fn running(&self) -> impl Iterator<Item = &Clock> {
        self.clocks.iter().filter(|clock| clock.left_at.is_none())
    }

    /// When the step that is now under way began.
    pub(super) fn began(&self, kind: TurnKind) -> Timestamp {
        self.running().find(|clock| clock.turn.kind == kind).map_or(self.since, |clock| clock.since)
    }
}

fn push_bounded<T>(list: &mut Vec<T>, latest: T) {
    if list.len() >= KEPT {
        list.remove(0);
    }
    list.push(latest);
}
