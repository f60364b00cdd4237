//! Everything that a plan is made from, and the questions that its parts ask of that.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::Date;

use super::candidates::acts_for;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::remark::{Remark, Says};
use crate::domain::base::account::{Account, Identified};
use crate::domain::base::ids::UserId;
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::review::gate::Gate;
use crate::domain::review::rank::Ranked;
use crate::domain::review::snapshot::Snapshot;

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
    pub remarks: &'a [Remark],
    /// Who could be asked, best first. Finding out is costly, so a first plan is made without.
    pub candidates: &'a [Ranked],
}

impl Situation<'_> {
    pub(super) fn has_priority(&self, holder: &Account) -> bool {
        self.map.has_priority(&self.pull.reference(), self.pull.author.iter().chain([holder]))
    }

    pub(super) fn is_urgent(&self) -> bool {
        self.policy.is_urgent(&self.pull.labels)
    }

    pub(super) fn is_stranger(&self, account: &Account) -> bool {
        self.map.behind(account).is_err_and(|cause| cause == Cause::UnknownRecipient)
    }

    pub(super) fn back_at(&self, who: &impl Identified) -> Option<Timestamp> {
        self.map.back_at(self.map.behind(who).ok()?, self.now)
    }

    pub(super) fn back_on(&self, account: &Account) -> Option<Date> {
        Some(self.map.calendar(account).today(self.back_at(account)?))
    }

    /// Whose the author's steps are: whoever took them over, or else whom the author works for.
    pub(super) fn owner(&self) -> Option<Account> {
        self.taker().or_else(|| acts_for(self.map, self.pull).cloned())
    }

    pub(super) fn taker(&self) -> Option<Account> {
        Some(self.remarks.iter().rfind(|remark| remark.says == Says::Take)?.by.as_ref()?.account())
    }

    /// Whether they have muted it since their review was last requested.
    pub(super) fn has_muted(&self, gate: &Gate, ledger: &[Record], user: UserId) -> bool {
        let theirs = ledger.iter().filter(|record| record.ask.holder.id == user);
        let pending = gate.reviewer(user).map(|reviewer| reviewer.requested_at);
        let requested_at = theirs.map(|record| record.ask.requested_at).chain(pending).max().flatten();
        self.remarks.iter().any(|remark| {
            remark.says == Says::Mute
                && remark.by.as_ref().is_some_and(|by| by.id == user)
                && Some(remark.at) >= requested_at
        })
    }
}
