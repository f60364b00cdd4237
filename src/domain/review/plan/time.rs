//! Which time counts towards a horizon, and when a pull request is parked.

use std::ops::Range;

use jiff::Timestamp;

use super::memory::Clock;
use super::turns::Turns;
use super::{Memory, Situation, ladder};
use crate::domain::asks::ask::{Ask, TurnKind};
use crate::domain::asks::ledger::Timing;
use crate::domain::asks::remark::Says;
use crate::domain::base::account::Account;

impl Situation<'_> {
    /// Without a holder, time runs on the usual working week.
    pub(super) fn timing(&self, memory: &Memory, holder: Option<&Account>, kind: TurnKind) -> Timing {
        let is_review = kind == TurnKind::Review;
        let holds = memory.holds.iter().filter(|_| is_review).cloned();
        let priority = holder.or(self.pull.author.as_ref()).is_some_and(|holder| self.has_priority(holder));
        Timing {
            calendar: holder.map(|holder| self.map.calendar(holder)).unwrap_or_default(),
            span: self.policy.horizon_for(priority, self.is_urgent()),
            downtime: self.downtime.iter().cloned().chain(memory.parks(self)).chain(holds).collect(),
            not_before: memory.ready_until.filter(|_| is_review),
        }
    }

    pub(super) fn timing_of(&self, memory: &Memory, ask: &Ask) -> Timing {
        self.timing(memory, Some(&ask.holder.account()), ask.turn.kind)
    }

    /// A due time passes only in a snapshot that is newer than it.
    pub(super) fn has_passed(&self, due: Timestamp) -> bool {
        due <= self.read_at
    }
}

impl Memory {
    /// Each time that somebody parked it: until their date, a later word, or a new request.
    fn parks(&self, at: &Situation) -> Vec<Range<Timestamp>> {
        let mut parks: Vec<Range<Timestamp>> = Vec::new();
        for remark in at.remarks {
            let Says::Park { until } = remark.says else { continue };
            if let Some(earlier) = parks.last_mut() {
                earlier.end = earlier.end.min(remark.at);
            }
            let requested = self.unparked.iter().copied().filter(|requested| *requested > remark.at);
            parks.push(remark.at..requested.fold(until, Timestamp::min));
        }
        parks
    }

    /// The park that somebody chose, while it lasts.
    pub(super) fn park(&self, at: &Situation) -> Option<Range<Timestamp>> {
        self.parks(at).pop().filter(|park| at.now < park.end)
    }

    pub(super) fn parked_until(&self, at: &Situation) -> Option<Timestamp> {
        self.park(at).map(|park| park.end)
    }

    /// Checks, auto-merge and the merge queue get one horizon.
    pub(super) fn github_due(&self, at: &Situation) -> Option<Timestamp> {
        Some(at.timing(self, None, TurnKind::Merge).horizon_from(self.github_since?))
    }

    /// So does a review bot, to lift its block.
    pub(super) fn bot_due(&self, at: &Situation) -> Option<Timestamp> {
        Some(at.timing(self, None, TurnKind::Unblock).horizon_from(self.bot_answered_at?))
    }

    /// When each step that is under way will have lasted three of its horizons.
    pub(super) fn overdue_at(&self, at: &Situation, turns: &Turns) -> Vec<(&Clock, Timestamp)> {
        let overdue_at = |clock: &Clock| {
            let kind = clock.turn.kind;
            let holder = turns.held.iter().find(|held| held.turn.kind == kind).map(|held| &held.by);
            let timing = at.timing(self, holder, kind);
            let is_outsiders = !matches!(kind, TurnKind::Review | TurnKind::Merge)
                && at.owner().is_some_and(|owner| ladder::is_outsider(at, &owner));
            let span = if is_outsiders { at.policy.outsider_horizon } else { timing.span };
            // Leave stops a holder's own time, but the pull request waits all the same.
            Timing { calendar: timing.calendar.without_leave(), ..timing }
                .after(clock.since, span.saturating_mul(3))
        };
        self.running().map(|clock| (clock, overdue_at(clock))).collect()
    }
}
