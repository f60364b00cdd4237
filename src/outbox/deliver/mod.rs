//! Delivery. One round handles one lane, under that lane's lease: it settles what may have been sent,
//! sends what is due, and edits what is out of date.

mod alerts;
mod bulletins;
mod choose;
mod digests;
mod edit;
mod outcome;
mod post;
mod room_checks;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use self::room_checks::RoomChecks;
use super::Outbox;
use crate::chat::Chats;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::summary::Summary;
use crate::domain::base::ids::{AskId, Name, PingId, RepoName};
use crate::domain::base::message::Message;
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Policy;
use crate::domain::messaging::lists;
use crate::domain::messaging::notice::{Content, Notice, RetryState};
use crate::domain::messaging::wording::{self, Reader};
use crate::domain::people::disclosure::{is_still_internal, may_hear};
use crate::domain::people::routing::Addressee;
use crate::shared::{Context, Error, STUCK_PAGE};
use crate::store::{Again, Changes, LEASE, Lane, Lease, Next};

struct Round<'a> {
    outbox: &'a Outbox,
    lease: &'a Lease,
    lane: Lane,
    chats: Arc<Chats>,
    context: Arc<Context>,
    again: bool,
    asks: BTreeMap<AskId, Record>,
    /// Pings in a notice that may or may not be in its room. Nothing more is sent for them.
    unresolved: HashSet<PingId>,
    checks: RoomChecks,
    /// Of those that its alerts and digests name.
    private_repos: HashSet<RepoName>,
    next: Option<Timestamp>,
    /// The lane as a whole could not be served, which counts against its retries.
    failed: bool,
}

impl Outbox {
    pub async fn deliver(&self, lease: &Lease, lane: Lane) -> Result<(), Error> {
        let (chats, context) = (self.leader.chats()?, self.map.context().await?);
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
            again: lease.hint::<Again>().is_some(),
            asks: asks.into_iter().map(|record| (record.ask.id.clone(), record)).collect(),
            unresolved: HashSet::new(),
            checks: RoomChecks::of(self.map.reachability()),
            private_repos: HashSet::new(),
            next: None,
            failed: false,
        };
        round.run(notices).await?;
        let next = match round.next {
            Some(at) if round.failed => lease.retry(at),
            at => Next::at(at),
        };
        self.storage.finish(lease, next).await
    }
}

impl Round<'_> {
    async fn run(&mut self, notices: Vec<(Notice, i64)>) -> Result<(), Error> {
        for (notice, _) in &notices {
            self.read_privacy(notice.listed()).await?;
        }
        let (settled, unsettled): (Vec<_>, _) =
            notices.into_iter().partition(|(notice, _)| notice.outcome.is_some());
        for (notice, _) in unsettled {
            self.resolve_unknown(notice).await?;
        }
        match self.lane {
            Lane::Operator | Lane::Alerts(_) => self.send_alerts().await?,
            Lane::Digest(_) => self.send_digest().await?,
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

    /// Commits only while the lease is held, and renews it.
    async fn commit(&self, mut changes: Changes) -> Result<(), Error> {
        changes.hold(self.lease, LEASE);
        Ok(self.outbox.storage.store.commit(changes).await?)
    }

    /// Whether it is time for another attempt. If it is not, the lane will run again when it is.
    fn is_time_for(&mut self, retry: Option<RetryState>) -> bool {
        let waiting = retry.filter(|retry| !retry.is_due(self.now(), self.again));
        waiting.and_then(|retry| retry.retry_at).into_iter().for_each(|at| self.wake(at));
        waiting.is_none()
    }

    fn policy(&self, ask: &Ask) -> Policy {
        self.outbox.policies.for_subject(&ask.item.subject)
    }

    fn asks_in<'a>(&'a self, notice: &'a Notice) -> impl Iterator<Item = &'a Ask> {
        notice.lines().iter().filter_map(|line| Some(&self.asks.get(&line.ask)?.ask))
    }

    /// A notice's words as things stand now. Every send, retry and edit gets them here, through the guard.
    fn message(&self, notice: &Notice) -> Message {
        let (map, public) = (&self.context.map, &self.checks.reachability.public);
        if let Content::Bulletins(bulletins) = &notice.content {
            return wording::bulletins(bulletins);
        }
        if let Content::Alerts(alerts) = &notice.content {
            let inside = is_still_internal(map, &notice.room, public);
            let is_bare = |alert: &Alert| {
                !may_hear(map, &notice.place, alert.secret(&self.private_repos), public)
                    || (alert.is_about_members() && !inside)
            };
            let page = if alerts.iter().all(Alert::is_about_a_stuck_pull) { STUCK_PAGE } else { "/audit" };
            return Message { more: self.outbox.links.to(page), ..lists::alerts(alerts, is_bare) };
        }
        if let Content::Digest(digest) = &notice.content {
            let is_bare = |summary: &Summary| {
                !may_hear(map, &notice.place, summary.secret(&self.private_repos), public)
            };
            let more = self.outbox.links.to(if digest.recipient.is_some() { "/queue" } else { STUCK_PAGE });
            return Message { more, ..digest.message(is_bare, notice.created_at) };
        }
        let lines = notice.lines().iter().filter_map(|line| {
            let (mut line, ask) = (line.clone(), &self.asks.get(&line.ask)?.ask);
            line.bare |= !may_hear(map, &notice.place, ask.item.secret(), public);
            Some((line, ask))
        });
        let lines: Vec<_> = lines.collect();
        let calendar = lines.first().map(|(_, ask)| map.calendar(&ask.holder)).unwrap_or_default();
        let reader = Reader {
            name: &notice.recipient.clone().unwrap_or_else(|| Name::from("you")),
            zone: calendar.zone(),
            is_person: notice.detour != Some(Cause::UnknownRecipient)
                && notice.targets.iter().all(|target| target.addressee == Addressee::Person),
            link: self.outbox.links.to_own(&format!("/n/{}", notice.id)),
        };
        let guessed = lines.first().filter(|_| notice.detour == Some(Cause::UnknownRecipient));
        match guessed.and_then(|(_, ask)| Some((&ask.holder.login, map.candidate_link(&ask.holder.login)?))) {
            Some((login, (_, evidence))) => {
                wording::guessed(wording::notice(&reader, &lines), login, evidence)
            }
            None => wording::notice(&reader, &lines),
        }
    }
}
