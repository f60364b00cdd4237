//! Everything that a plan is made from, and the questions that its parts ask of that.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use super::drafts::AwaitedDraft;
use super::memory::{Condition, Memory};
use super::{sides, teams};
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::pause::{Pause, PauseReason};
use crate::domain::asks::timing::Timing;
use crate::domain::asks::turn::{Turn, TurnKind};
use crate::domain::base::account::{Account, HolderId, Identified};
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::{Haste, Policy, Solicit};
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::team::Team;
use crate::domain::review::conversation::Talk;
use crate::domain::review::gate::Gate;
use crate::domain::review::rank::Ranked;
use crate::domain::review::snapshot::Snapshot;

/// What a plan is given.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub pull: &'a Snapshot,
    /// When `pull` was read. A horizon passes only in a snapshot that is newer than it.
    pub read_at: Timestamp,
    pub now: Timestamp,
    pub policy: &'a Policy,
    pub map: &'a Map,
    pub downtime: &'a [Range<Timestamp>],
    /// Oldest first.
    pub instructions: &'a [Instruction],
    /// Everybody with write access. It is read only while somebody has a review, and if GitHub tells.
    pub writers: Option<&'a [Account]>,
    /// Who could be asked, best first. Finding out is costly, so a first plan is made without.
    pub candidates: &'a [Ranked],
}

/// The same, with what the plan has worked out so far.
#[derive(Clone)]
pub struct Facts<'a> {
    pub pull: &'a Snapshot,
    read_at: Timestamp,
    pub now: Timestamp,
    pub policy: &'a Policy,
    pub map: &'a Map,
    pub downtime: &'a [Range<Timestamp>],
    pub instructions: &'a [Instruction],
    pub writers: Option<&'a [Account]>,
    pub candidates: &'a [Ranked],
    pub gate: &'a Gate<'a>,
    pub talk: &'a Talk,
    pub draft: Option<AwaitedDraft>,
    pub teams: Vec<&'a Team>,
    /// It has never been planned before.
    pub is_first_sight: bool,
    pub memory: Memory,
    pub ledger: Vec<Record>,
    pub pauses: Vec<Pause>,
}

impl<'a> Facts<'a> {
    pub fn new(
        situation: &Situation<'a>,
        gate: &'a Gate<'a>,
        talk: &'a Talk,
        mut memory: Memory,
        ledger: Vec<Record>,
    ) -> Self {
        let Situation { pull, read_at, now, policy, map, downtime, instructions, writers, candidates } =
            *situation;
        memory.requested_teams = teams::requested(map, pull, &memory.requested_teams);
        Self {
            teams: teams::of(map, pull, &memory.requested_teams),
            pull,
            read_at,
            now,
            policy,
            map,
            downtime,
            instructions,
            writers,
            candidates,
            gate,
            talk,
            draft: AwaitedDraft::of(pull, gate, talk, map),
            is_first_sight: memory.state.is_none(),
            memory,
            ledger,
            pauses: Vec::new(),
        }
    }

    /// Whether somebody must have its next step.
    pub fn is_followed(&self) -> bool {
        self.gate.state.has_holders() || self.draft.is_some()
    }

    pub fn is_a_lone_bot(&self, account: &Account) -> bool {
        sides::is_a_lone_bot(self.map, self.policy, account)
    }

    pub fn is_by_a_bot(&self) -> bool {
        sides::is_by_a_bot(self.map, self.policy, self.pull)
    }

    pub fn is_urgent(&self) -> bool {
        self.policy.is_urgent(&self.pull.labels)
    }

    /// Nothing has happened on it for long, and not since Standcall first saw it.
    pub fn is_idle(&self) -> bool {
        self.memory.backlog && self.pull.updated_at.later(self.policy.ignore_idle_after) <= self.now
    }

    /// Whether Standcall looks for people itself.
    pub fn solicits(&self) -> bool {
        self.gate.state.has_holders() && self.policy.solicit != Solicit::Off && !self.is_idle()
    }

    pub fn has_priority(&self, holder: &Account) -> bool {
        self.map.has_priority(&self.pull.reference(), self.pull.author.iter().chain([holder]))
    }

    pub fn is_stranger(&self, who: &impl Identified) -> bool {
        self.map.behind(who).is_err_and(|cause| cause == Cause::UnknownRecipient)
    }

    /// An author whom only GitHub tells.
    pub fn is_outsider(&self, owner: &Account) -> bool {
        if self.is_a_lone_bot(owner) || self.map.entities().is_empty() {
            return false;
        }
        self.is_stranger(owner) || !self.policy.notify_author
    }

    pub fn back_at(&self, who: &impl Identified) -> Option<Timestamp> {
        self.map.back_at(self.map.behind(who).ok()?, self.now)
    }

    pub fn back_on(&self, account: &Account) -> Option<Date> {
        Some(self.map.calendar(account).today(self.back_at(account)?))
    }

    /// Whose the author's steps are.
    pub fn owner(&self) -> Option<Account> {
        sides::owner(self.map, self.policy, self.pull, self.instructions)
    }

    pub fn is_owner(&self, id: impl Into<HolderId>) -> bool {
        self.owner().is_some_and(|owner| id.into() == owner.id)
    }

    /// The latest word that somebody takes the pull request over.
    pub fn take_over(&self) -> Option<&'a Instruction> {
        sides::take_over(self.instructions)
    }

    pub fn taker(&self) -> Option<Account> {
        Some(self.take_over()?.by.as_ref()?.account())
    }

    /// Somebody's latest ask for a turn.
    pub fn record(&self, holder: impl Into<HolderId>, turn: &Turn) -> Option<&Record> {
        let holder = holder.into();
        self.ledger.iter().rfind(|record| record.ask.holder.id == holder && record.ask.turn == *turn)
    }

    pub fn has_an_open_question(&self) -> bool {
        self.ledger.iter().any(|record| record.ask.is_open() && record.question().is_some())
    }

    /// A due time passes only in a snapshot that is newer than it.
    pub fn has_passed(&self, due: Timestamp) -> bool {
        due <= self.read_at
    }

    /// Without a holder, time runs on the usual working week.
    pub fn timing(&self, holder: Option<&Account>, kind: TurnKind) -> Timing {
        self.timing_with(holder, self.pauses.iter().filter(|pause| pause.covers(kind)))
    }

    pub fn timing_with<'p>(
        &self,
        holder: Option<&Account>,
        pauses: impl Iterator<Item = &'p Pause>,
    ) -> Timing {
        let calendar = holder.map(|holder| self.map.calendar(holder)).unwrap_or_default();
        let has_priority =
            holder.or(self.pull.author.as_ref()).is_some_and(|holder| self.has_priority(holder));
        let team_horizon = holder.and_then(|holder| self.team_horizon(holder));
        let haste = Haste { team_horizon, priority: has_priority, urgent: self.is_urgent() };
        let span = self.policy.horizon_for(&calendar, haste);
        Timing::new(calendar, span, pauses)
    }

    /// The shortest among its teams that they are in.
    pub fn team_horizon(&self, holder: &Account) -> Option<Duration> {
        self.teams.iter().filter(|team| self.map.is_in(team, holder)).filter_map(|team| team.horizon).min()
    }

    /// When a condition that nobody holds will have lasted one horizon.
    pub fn horizon_of(&self, condition: Condition) -> Option<Timestamp> {
        Some(self.timing(None, TurnKind::Merge).horizon_from(self.memory.since_when(condition)?))
    }

    /// The pause for this reason that is under way.
    pub fn pause(&self, why: PauseReason) -> Option<&Pause> {
        self.pauses.iter().find(|pause| pause.why == why && self.now < pause.during.end)
    }

    /// Whether more reviewers are worth asking now.
    pub fn has_use_for_reviewers(&self) -> bool {
        // Under a block or a label, the code is likely to change beneath every other reviewer.
        let reasons = [
            PauseReason::ChangesRequested,
            PauseReason::Labelled,
            PauseReason::ReviewBots,
            PauseReason::Parked,
        ];
        reasons.into_iter().all(|why| self.pause(why).is_none())
    }
}
