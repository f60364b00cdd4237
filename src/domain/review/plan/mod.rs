//! From a snapshot and the ledger to a verdict and the next ledger.
//!
//! The steps run in this order: horizons and passes, the reviewers' turns, picks, the author's
//! turns, the asks that all these come to, and when each may ping.

mod asks;
mod author;
mod horizon;
mod picks;
mod report;
mod schedule;
mod turns;

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::picks::{Work, candidates};
use super::gate::Gate;
use super::rank::Ranked;
use super::snapshot::{Snapshot, Status};
use super::verdict::{State, Verdict};
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::TurnKind;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Record, Timing};
use crate::domain::base::account::{Account, Holder};
use crate::domain::base::ids::{CommitId, Login};
use crate::domain::base::policy::{Policy, Solicit};
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub pull: &'a Snapshot,
    /// When `pull` was read. A horizon passes only in a snapshot that is newer than it.
    pub read_at: Timestamp,
    pub now: Timestamp,
    pub policy: &'a Policy,
    pub map: &'a Map,
    pub downtime: &'a [Range<Timestamp>],
    /// Who could be asked, best first. Finding out is costly, so a first plan is made without.
    pub candidates: &'a [Ranked],
}

/// What one plan leaves for the next, besides the ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// It was open before Standcall first saw its repository, and has not changed since.
    pub backlog: bool,
    /// When it entered its present state.
    pub since: Timestamp,
    state: Option<State>,
    ready_until: Option<Timestamp>,
    activity: Option<Activity>,
    author_active_at: Timestamp,
    asks_made: u32,
}

/// What changes when the author is at work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Activity {
    head: CommitId,
    status: Status,
    replied_at: Option<Timestamp>,
    requested_at: Option<Timestamp>,
}

pub struct Plan {
    pub verdict: Verdict,
    pub memory: Memory,
    pub ledger: Vec<Record>,
    pub alerts: Vec<Alert>,
    /// Picks whose review should be requested on GitHub.
    pub requests: Vec<Login>,
    /// When time alone could change the plan.
    pub wake_at: Option<Timestamp>,
    /// It looked for somebody among the candidates.
    pub wants_candidates: bool,
}

pub fn plan(at: &Situation, mut memory: Memory, mut ledger: Vec<Record>) -> Plan {
    let gate = Gate::of(at.pull, at.policy);
    memory.observe(at, gate.state);
    let idle = memory.backlog && at.pull.updated_at.later(at.policy.ignore_idle_after) <= at.now;

    let questioned = horizon::expire(at, &memory, &gate, &mut ledger);
    let mut turns = turns::of_reviewers(at, &gate, &ledger);
    let solicits = gate.state.has_holders() && at.policy.solicit != Solicit::Off && !idle;
    let searched = picks::fill(at, &gate, &ledger, &mut turns, solicits);
    author::add_turns(at, &gate, &ledger, &mut turns);

    asks::reconcile(at, &gate, &turns, idle, &mut memory, &mut ledger);
    for position in questioned.iter().copied().filter(|_| solicits) {
        let next = picks::successor(at, &gate, &ledger, &turns, &ledger[position]);
        ledger[position].ask.item.next = next;
    }
    let waits = schedule::pings(at, &memory, &gate, &mut ledger);

    Plan {
        verdict: report::verdict(at, &gate, &turns, &ledger, &waits, idle),
        alerts: report::alerts(at, &turns, idle),
        requests: schedule::requests(at, &ledger),
        wake_at: schedule::wake_at(at, &gate, &ledger),
        wants_candidates: searched || (solicits && !questioned.is_empty()),
        memory,
        ledger,
    }
}

/// The commits whose diffs a plan would compare, the head among them. Empty if there are none.
pub fn commits_to_compare(pull: &Snapshot, policy: &Policy, ledger: &[Record]) -> BTreeSet<CommitId> {
    let gate = Gate::of(pull, policy);
    if matches!(gate.state, State::Closed | State::Ignored) {
        return BTreeSet::new();
    }
    let reviews = gate.reviewers.iter().flat_map(|reviewer| [reviewer.latest, reviewer.decisive]).flatten();
    let reviewed = reviews.filter(|review| review.can_write).filter_map(|review| review.commit.as_ref());
    let could_be_news = |record: &&Record| {
        let ask = &record.ask;
        let requested_at = gate.reviewer(ask.holder.id).and_then(|reviewer| reviewer.requested_at);
        ask.ended.is_none_or(|ended| ended.how != End::Answered)
            && match ask.turn.kind {
                TurnKind::Review => ask.basis.for_reply || requested_at > ask.basis.requested_at,
                kind => matches!(kind, TurnKind::Answer | TurnKind::Merge),
            }
    };
    let pinged = ledger.iter().filter(could_be_news).map(|record| &record.ask.basis.head);
    let mut commits: BTreeSet<_> =
        reviewed.chain(pinged).filter(|commit| **commit != pull.head).cloned().collect();
    if !commits.is_empty() {
        commits.insert(pull.head.clone());
    }
    commits
}

impl Situation<'_> {
    fn has_priority(&self, holder: &Account) -> bool {
        self.map.has_priority(&self.pull.reference(), self.pull.author.iter().chain([holder]))
    }

    fn timing(&self, holder: &Holder, memory: &Memory) -> Timing<'_> {
        Timing {
            calendar: self.map.calendar(holder),
            span: self.policy.horizon_for(self.has_priority(&holder.account())),
            downtime: self.downtime,
            not_before: memory.ready_until,
        }
    }
}

impl Memory {
    fn observe(&mut self, at: &Situation, state: State) {
        let pull = at.pull;
        // A request that a review has used up is no activity of the author's.
        let known_request = self.activity.as_ref().and_then(|activity| activity.requested_at);
        let activity = Activity {
            head: pull.head.clone(),
            status: pull.status,
            replied_at: pull.author_replied_at,
            requested_at: pull.requests.iter().filter_map(|request| request.at).max().max(known_request),
        };
        // On a first sight, GitHub's own time is all there is to go by.
        let changed_at =
            if self.state.is_none() && self.backlog { pull.updated_at.min(at.now) } else { at.now };
        if self.activity.as_ref() != Some(&activity) {
            self.activity = Some(activity);
            self.author_active_at = changed_at;
        }
        match self.state.replace(state) {
            Some(before) if before == state => return,
            Some(State::Ready) => self.ready_until = Some(at.now),
            _ => {}
        }
        self.since = changed_at;
    }
}
