//! Delivery. One round handles one lane, under that lane's lease: it settles what may have been sent,
//! sends what is due, and edits what is out of date.

mod alerts;
mod bulletins;
mod cards;
mod choose;
mod digests;
mod edit;
mod listed;
mod log;
mod outcome;
mod post;
mod restored;
mod room_checks;
mod standups;
mod words;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use self::listed::Listed;
use self::room_checks::RoomChecks;
use super::Outbox;
use crate::chat::Chats;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::base::ids::{AskId, PingId};
use crate::domain::base::policy::Policy;
use crate::domain::messaging::notice::Notice;
use crate::shared::{Context, Error};
use crate::store::{Again, Changes, LEASE, Lane, Lease, Next};

struct Round<'a> {
    outbox: &'a Outbox,
    lease: &'a Lease,
    lane: Lane,
    chats: Arc<Chats>,
    context: Arc<Context>,
    /// A sweep has come, or something else that may have healed a fault.
    is_swept: bool,
    asks: BTreeMap<AskId, Record>,
    /// Pings in a notice that may or may not be in its room. Nothing more is sent for them.
    in_doubt: HashSet<PingId>,
    checks: RoomChecks,
    listed: Listed,
    next: Option<Timestamp>,
    /// The lane as a whole could not be served, which counts against its retries.
    has_failed: bool,
}

impl Outbox {
    pub async fn deliver(&self, lease: &Lease, lane: Lane) -> Result<(), Error> {
        let chats = self.leader.chats()?;
        let context = self.map.context().await?;
        if context.is_paused() {
            return self.storage.finish(lease, Next::default()).await;
        }
        // Notices first: an ask that changes after this marks its notices again.
        let notices = self.storage.store.unfinished_notices(lane).await?;
        let asks = match lane {
            Lane::Holder(holder) => self.storage.store.unfinished_asks(holder).await?,
            _ => Vec::new(),
        };
        let mut round = Round {
            outbox: self,
            lease,
            lane,
            chats,
            context,
            is_swept: lease.hint::<Again>().is_some(),
            asks: asks.into_iter().map(|record| (record.ask.id.clone(), record)).collect(),
            in_doubt: HashSet::new(),
            checks: RoomChecks::of(self.map.reachability()),
            listed: Listed::default(),
            next: None,
            has_failed: false,
        };
        round.run(notices).await?;
        let next = match round.next {
            Some(at) if round.has_failed => lease.retry(at),
            at => Next::at(at),
        };
        self.storage.finish(lease, next).await
    }
}

impl Round<'_> {
    async fn run(&mut self, notices: Vec<(Notice, i64)>) -> Result<(), Error> {
        let mut settled = Vec::new();
        for (notice, marks) in notices {
            self.look_up_listed(&notice).await?;
            if notice.outcome.is_some() {
                settled.push((notice, marks));
            } else {
                self.resolve_unknown(notice).await?;
            }
        }
        match self.lane {
            Lane::Operator | Lane::Alerts(_) => self.send_alerts().await?,
            Lane::Digest(_) => self.send_digest().await?,
            Lane::Cards(_) => self.send_card().await?,
            Lane::Room(_) => self.send_bulletins().await?,
            Lane::Holder(_) => self.send_pings().await?,
        }
        for (notice, marks) in settled {
            self.edit(notice, marks).await?;
        }
        Ok(())
    }

    /// A place that turns a message away is closed, and what was bound for it is routed anew.
    async fn send_pings(&mut self) -> Result<(), Error> {
        loop {
            let batches = self.choose().await?;
            let closed = self.checks.reachability.closed.len();
            for batch in batches {
                self.post(batch).await?;
            }
            if self.checks.reachability.closed.len() == closed {
                return Ok(());
            }
        }
    }

    fn now(&self) -> Timestamp {
        self.outbox.storage.now()
    }

    fn wake(&mut self, at: Timestamp) {
        self.next = Some(self.next.map_or(at, |next| next.min(at)));
    }

    fn wake_if(&mut self, at: Option<Timestamp>) {
        if let Some(at) = at {
            self.wake(at);
        }
    }

    /// Commits only while the lease is held, and renews it.
    async fn commit(&self, mut changes: Changes) -> Result<(), Error> {
        changes.hold(self.lease, LEASE);
        Ok(self.outbox.storage.store.commit(changes).await?)
    }

    async fn commit_if_any(&self, changes: Changes) -> Result<(), Error> {
        if changes.is_empty() {
            return Ok(());
        }
        self.commit(changes).await
    }

    fn policy(&self, ask: &Ask) -> Policy {
        self.outbox.policies.for_subject(&ask.item.subject, ask.item.branch.as_deref())
    }

    fn asks_in<'a>(&'a self, notice: &'a Notice) -> impl Iterator<Item = &'a Ask> {
        notice.lines().iter().filter_map(|line| Some(&self.asks.get(&line.ask)?.ask))
    }
}
