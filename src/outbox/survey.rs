//! Reads what the stages need to know about one holder, for the sender and for `explain` alike.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use crate::domain::asks::ask::{Ask, Share};
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::Holder;
use crate::domain::base::ids::PingId;
use crate::domain::base::subject::Subject;
use crate::domain::base::time::Later;
use crate::domain::messaging::pending::{self, Pending, outcome_of};
use crate::domain::messaging::stages::{self, Facts};
use crate::domain::people::routing::{Reachability, RouteQuery, route};
use crate::shared::{Context, Error, LivePolicies, Storage};
use crate::store::{Lane, Setting};

/// How long after a start a ping waits for a look at what happened while the service was down.
const CATCH_UP: Duration = Duration::from_mins(2);
/// How long a backlog waits for the rest of its sweep.
const SWEEP_PATIENCE: Duration = Duration::from_mins(10);
/// No two working days are further apart than this.
const LONGEST_BREAK: Duration = Duration::from_hours(14 * 24);

pub struct Survey<'a> {
    pub storage: &'a Storage,
    pub context: &'a Context,
    pub policies: &'a LivePolicies,
    pub reachability: &'a Reachability,
}

/// What only a round of the sender knows.
#[derive(Default)]
pub(super) struct RoundFacts {
    pub is_swept: bool,
    pub in_doubt: HashSet<PingId>,
    pub started_at: Option<Timestamp>,
}

impl Survey<'_> {
    /// What an ask's ping is waiting for, in words. `None` if it has none that will be sent.
    pub async fn waits_for(&self, ask: &Ask) -> Result<Option<String>, Error> {
        let store = &self.storage.store;
        let pings = self.pending(&store.unfinished_asks(ask.holder.id).await?);
        let Some(position) = pings.iter().position(|pending| pending.ask().id == ask.id) else {
            return Ok(None);
        };
        let mut round = RoundFacts::default();
        for (notice, _) in store.unfinished_notices(Lane::Holder(ask.holder.id)).await? {
            if notice.outcome.is_none() {
                round.in_doubt.extend(notice.lines().iter().map(|line| line.ping.clone()));
            }
        }
        let facts = self.facts(&ask.holder, &pings, round).await?;
        let zone = facts.calendar.zone().clone();
        Ok(match stages::decide(&pings, facts)[position].hold() {
            Some(hold) => hold.words(&zone),
            None => Some("its turn to be sent".to_owned()),
        })
    }

    /// Each is routed by what is known of chat so far.
    pub(super) fn pending<'r>(&self, records: impl IntoIterator<Item = &'r Record>) -> Vec<Pending> {
        let mut pings = Vec::new();
        for record in records {
            let Some((ping, delivery)) = record.pending().cloned() else { continue };
            let policy =
                self.policies.for_subject(&record.ask.item.subject, record.ask.item.branch.as_deref());
            let query = RouteQuery::of(&record.ask, ping.kind, &policy);
            let route =
                route(&self.context.map, &query, self.reachability).map_err(|cause| outcome_of(cause, None));
            pings.push(Pending { record: record.clone(), ping, delivery, policy, route });
        }
        pending::in_order(pings)
    }

    pub(super) async fn facts(
        &self,
        holder: &Holder,
        pings: &[Pending],
        round: RoundFacts,
    ) -> Result<Facts, Error> {
        let now = self.storage.now();
        let restored_at = self.context.settings.get(Setting::RestoredAt);
        let just_started_at = round.started_at.filter(|at| (*at..at.later(CATCH_UP)).contains(&now));
        Ok(Facts {
            just_started_at,
            now,
            calendar: self.context.map.calendar(holder),
            is_paused: self.context.is_paused(),
            is_swept: round.is_swept,
            bots_told_at: self.bots_told_at(holder, pings, now).await?,
            is_backlog_growing: self.is_backlog_growing(pings, now).await?,
            backlog_allowance: self.backlog_allowance(holder, pings, &round.in_doubt).await?,
            unread: self.unread(holder, restored_at, just_started_at).await?,
            in_doubt: round.in_doubt,
        })
    }

    async fn bots_told_at(
        &self,
        holder: &Holder,
        pings: &[Pending],
        now: Timestamp,
    ) -> Result<Option<Timestamp>, Error> {
        if !pings.iter().any(Pending::is_batched) {
            return Ok(None);
        }
        Ok(self.storage.store.last_notice_of_bots(holder.id, now.earlier(LONGEST_BREAK)).await?)
    }

    async fn is_backlog_growing(&self, pings: &[Pending], now: Timestamp) -> Result<bool, Error> {
        let Some(first) = pings.iter().find(|pending| pending.is_unreleased()) else { return Ok(false) };
        let has_waited_enough = now >= first.ping.created_at.later(SWEEP_PATIENCE);
        Ok(!has_waited_enough && self.storage.store.is_sweeping(now).await?)
    }

    async fn backlog_allowance(
        &self,
        holder: &Holder,
        pings: &[Pending],
        in_doubt: &HashSet<PingId>,
    ) -> Result<HashMap<Share, u32>, Error> {
        let mut allowance = HashMap::new();
        // What may have been sent counts as theirs.
        let is_waiting = |pending: &&Pending| pending.is_unreleased() && !in_doubt.contains(&pending.ping.id);
        let waiting: Vec<_> = pings.iter().filter(is_waiting).collect();
        let Some(first) = waiting.first() else { return Ok(allowance) };
        let limit = match self.context.map.behind(holder) {
            Ok(entity) => self.context.map.max_open_asks(entity, &first.policy),
            Err(_) => first.policy.max_open_asks,
        };
        for share in [Share::Reviews, Share::Others, Share::Bots] {
            let open = self.storage.store.open_asks(holder.id, share).await?;
            let unreleased = waiting.iter().filter(|pending| pending.ask().share() == share).count();
            let held = open.saturating_sub(unreleased as u32);
            allowance.insert(share, limit.saturating_sub(held));
        }
        Ok(allowance)
    }

    /// Their pull requests that have not been read since a restore, or since a start that was moments ago.
    async fn unread(
        &self,
        holder: &Holder,
        restored_at: Option<Timestamp>,
        just_started_at: Option<Timestamp>,
    ) -> Result<HashSet<Subject>, Error> {
        let Some(since) = [restored_at, just_started_at].into_iter().flatten().max() else {
            return Ok(HashSet::new());
        };
        Ok(self.storage.store.pending_pulls_read_before(holder.id, since).await?.into_iter().collect())
    }
}
