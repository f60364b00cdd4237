//! What one plan leaves for the next, besides the ledger. It names nobody.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Situation;
use super::flags::Flags;
use super::steps::{self, Undone};
use super::turns::{self, Turns};
use crate::domain::asks::ask::{Turn, TurnKind};
use crate::domain::base::ids::CommitId;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::Status;
use crate::domain::review::verdict::State;

const RANGES_KEPT: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// It was open before Standcall first saw its repository, and has not changed since.
    pub backlog: bool,
    /// When it entered its present state.
    pub since: Timestamp,
    /// The next time at which it changes hands, or becomes overdue, with no ask falling due.
    pub next_due: Option<Timestamp>,
    state: Option<State>,
    activity: Option<Activity>,
    /// `None` until its steps are first timed.
    clocks: Option<Vec<Clock>>,
    /// Its steps were under way before they were timed, and nothing has happened since.
    pub(super) inherited: bool,
    pub(super) ready_until: Option<Timestamp>,
    pub(super) author_active_at: Timestamp,
    pub(super) owner_away_since: Option<Timestamp>,
    pub(super) asks_made: u32,
    /// While the author had a block to answer. One that has not ended reaches to the end of time.
    pub(super) holds: Vec<Range<Timestamp>>,
    /// When a request ended a park.
    pub(super) unparked: Vec<Timestamp>,
    /// Since when GitHub has been at work on merging it.
    pub(super) github_since: Option<Timestamp>,
    /// When the author answered a bot's block that still stands.
    pub(super) bot_answered_at: Option<Timestamp>,
    pub(super) flags: Flags,
}

/// What changes when the author is at work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Activity {
    head: CommitId,
    status: Status,
    replied_at: Option<Timestamp>,
    requested_at: Option<Timestamp>,
}

/// How long one step has lasted, whoever held it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub turn: Turn,
    pub since: Timestamp,
    /// A step that comes back within a horizon of this goes on counting.
    left_at: Option<Timestamp>,
}

impl Memory {
    pub(super) fn observe(&mut self, at: &Situation, gate: &Gate) {
        let pull = at.pull;
        // A request that a review has used up is no activity of the author's.
        let known_request = self.activity.as_ref().and_then(|activity| activity.requested_at);
        let requested_at = pull.requests.iter().filter_map(|request| request.at).max().max(known_request);
        if requested_at > known_request && self.park(at).is_some_and(|park| Some(park.start) <= requested_at)
        {
            push_bounded(&mut self.unparked, at.now);
        }
        let activity = Activity {
            head: pull.head.clone(),
            status: pull.status,
            replied_at: pull.author_replied_at,
            requested_at,
        };
        // On a first sight, GitHub's own time is all there is to go by.
        let changed_at =
            if self.state.is_none() && self.backlog { pull.updated_at.min(at.now) } else { at.now };
        self.inherited |= self.state.is_some() && self.clocks.is_none();
        if self.activity.as_ref() != Some(&activity) {
            (self.activity, self.author_active_at, self.inherited) = (Some(activity), changed_at, false);
        }

        let since = |known: Option<Timestamp>, lasts: bool| known.or(Some(changed_at)).filter(|_| lasts);
        self.github_since =
            since(self.github_since, gate.state == State::Ready && steps::is_with_github(pull));
        self.bot_answered_at = since(self.bot_answered_at, turns::has_an_answered_bot(at, gate));
        self.owner_away_since =
            since(self.owner_away_since, at.owner().is_some_and(|owner| at.back_at(&owner).is_some()));

        match self.state.replace(gate.state) {
            Some(before) if before == gate.state => return,
            Some(State::Ready) => self.ready_until = Some(at.now),
            _ => {}
        }
        (self.since, self.inherited) = (changed_at, false);
    }

    pub(super) fn hold_reviews(&mut self, blocked: bool, now: Timestamp) {
        match self.holds.last_mut().filter(|hold| hold.end == Timestamp::MAX) {
            Some(hold) if !blocked => hold.end = now,
            None if blocked => push_bounded(&mut self.holds, now..Timestamp::MAX),
            _ => {}
        }
    }

    pub(super) fn reviews_are_on_hold(&self) -> bool {
        self.holds.last().is_some_and(|hold| hold.end == Timestamp::MAX)
    }

    /// Starts a clock for each step that has begun, and stops those of the steps that are over.
    pub(super) fn time_steps(&mut self, at: &Situation, gate: &Gate, turns: &Turns, steps: &[Undone]) {
        let reviews = || at.pull.reviews.iter().filter(|review| review.can_write && !review.by.bot);
        let in_review = gate.state == State::Waiting
            && !self.reviews_are_on_hold()
            && turns.held.iter().any(|held| held.turn.kind == TurnKind::Review);
        let review = in_review.then(|| steps::following(TurnKind::Review, reviews()));
        let began = match self.clocks {
            Some(_) => at.now,
            None if self.inherited => {
                reviews().map(|review| review.at).fold(self.since.max(self.author_active_at), Timestamp::max)
            }
            None => at.pull.updated_at,
        };
        let mut clocks = self.clocks.take().unwrap_or_default();
        clocks.retain(|clock| {
            clock
                .left_at
                .is_none_or(|left| at.now < at.timing(self, None, clock.turn.kind).horizon_from(left))
        });
        clocks.iter_mut().for_each(|clock| clock.left_at = clock.left_at.or(Some(at.now)));
        for turn in steps.iter().map(|step| step.turn.clone()).chain(review) {
            let since =
                clocks.iter().find(|clock| clock.turn == turn).map_or(began.min(at.now), |clock| clock.since);
            clocks.retain(|clock| clock.turn.kind != turn.kind);
            clocks.push(Clock { turn, since, left_at: None });
        }
        self.clocks = Some(clocks);
    }

    pub(super) fn running(&self) -> impl Iterator<Item = &Clock> {
        self.clocks.iter().flatten().filter(|clock| clock.left_at.is_none())
    }

    /// When the step that is now under way began.
    pub(super) fn began(&self, kind: TurnKind) -> Timestamp {
        self.running().find(|clock| clock.turn.kind == kind).map_or(self.since, |clock| clock.since)
    }
}

fn push_bounded<T>(list: &mut Vec<T>, latest: T) {
    list.drain(..(list.len() + 1).saturating_sub(RANGES_KEPT));
    list.push(latest);
}
