//! Asks, with their pings and responses.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::loads::day_number;
use super::page::page;
use super::sql::{Sql, json, sql, time};
use super::{Changes, Error, Job, Lane, Store};
use crate::api::{Page, Window};
use crate::domain::asks::ask::{Ask, Share};
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Ping, PingKind, Record, Response};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{AskId, NoticeId, PingId, RepoId};
use crate::domain::base::subject::{Stored, Subject};
use crate::domain::review::snapshot::Repo;

#[derive(Default)]
pub struct AskQuery {
    pub repo: Option<RepoId>,
    pub number: Option<u32>,
    /// `None` is anybody.
    pub holders: Option<Vec<HolderId>>,
    pub open: Option<bool>,
    /// The earliest time of opening.
    pub since: Option<Timestamp>,
}

impl Store {
    /// Every ask that a subject has had, oldest first. One that cannot be read is an error: taken as
    /// missing, it would be pinged again.
    pub async fn ledger(&self, subject: impl Into<Subject>) -> Result<Vec<Record>, Error> {
        let records = self.records_or_gaps(asks_on(subject.into())).await?;
        records.into_iter().map(|(_, record)| record.ok_or_else(|| self.db.unreadable("an ask"))).collect()
    }

    /// The same without what cannot be read, for work that one damaged subject must not hold up.
    pub async fn readable_ledger(&self, subject: impl Into<Subject>) -> Result<Vec<Record>, Error> {
        self.records(asks_on(subject.into())).await
    }

    /// A holder's asks that have a ping to send, or are in a notice that is unsettled or out of date.
    pub async fn unfinished_asks(&self, holder: HolderId) -> Result<Vec<Record>, Error> {
        let select = sql!(
            "SELECT id, repo_id, sort_key, body FROM asks WHERE id IN (
                 SELECT ask_id FROM pings WHERE holder_id = $1 AND wanted = 1 AND done = 0
                 UNION
                 SELECT ask_id FROM notice_asks WHERE notice_id IN
                     (SELECT id FROM notices WHERE lane = $2 AND (settled = 0 OR stale > 0)))",
            holder,
            Lane::Holder(holder).to_string()
        );
        self.records(select).await
    }

    /// Asks whose ping is still to go out, and has been refused or has failed.
    pub async fn troubled_asks(&self, limit: u32) -> Result<Vec<Record>, Error> {
        let select = "SELECT id, repo_id, sort_key, body FROM asks WHERE id IN
                      (SELECT ask_id FROM pings WHERE wanted = 1 AND done = 0 AND troubled = 1 LIMIT $1)";
        self.records(sql!(select, limit)).await
    }

    /// How many of those there are, up to `limit`.
    pub async fn count_troubled(&self, limit: u32) -> Result<u32, Error> {
        let count = "SELECT count(*) FROM (SELECT 1 FROM pings WHERE wanted = 1 AND done = 0 AND troubled = 1 LIMIT $1) AS troubled";
        Ok(self.db.first::<(i64,)>(sql!(count, limit)).await?.map_or(0, |(count,)| count as u32))
    }

    pub async fn asks_in(&self, notice: &NoticeId) -> Result<Vec<Record>, Error> {
        let select = "SELECT id, repo_id, sort_key, body FROM asks WHERE id IN (SELECT ask_id FROM notice_asks WHERE notice_id = $1)";
        self.records(sql!(select, notice.as_str())).await
    }

    /// Those that have had a response from then on.
    pub async fn asks_answered_since(&self, since: Timestamp) -> Result<Vec<Record>, Error> {
        let select = "SELECT id, repo_id, sort_key, body FROM asks WHERE id IN (SELECT ask_id FROM responses WHERE id >= $1)";
        self.records(sql!(select, super::changes::id_prefix(since))).await
    }

    pub async fn ask(&self, id: &AskId) -> Result<Option<Record>, Error> {
        Ok(self
            .records(sql!("SELECT id, repo_id, sort_key, body FROM asks WHERE id = $1", id.as_str()))
            .await?
            .pop())
    }

    /// Newest first.
    pub async fn asks(&self, query: &AskQuery, window: &Window) -> Result<Page<Record>, Error> {
        let mut select = sql!("SELECT id, repo_id, sort_key, body FROM asks WHERE 1 = 1");
        select.push_some(" AND repo_id = ?", query.repo);
        select.push_some(" AND number = ?", query.number);
        select.push_some(" AND open = ?", query.open);
        select.push_some(" AND sort_key > ?", query.since.map(super::changes::id_prefix));
        select.push_some(" AND sort_key < ?", window.cursor.as_deref());
        select.push_in("holder_id", query.holders.clone());
        select.push(" ORDER BY sort_key DESC LIMIT ?", window.limit + 1);
        let mut rows = self.records_or_gaps(select).await?;
        rows.sort_by(|(one, _), (other, _)| other.cmp(one));
        Ok(page(rows, window.limit))
    }

    /// How many open asks of one share a holder has.
    pub async fn open_asks(&self, holder: HolderId, share: Share) -> Result<u32, Error> {
        let mut count = sql!(
            "SELECT count(*) FROM asks WHERE holder_id = $1 AND open = 1 AND by_bot = $2",
            holder,
            share == Share::Bots
        );
        count.push_some(" AND review = ?", (share != Share::Bots).then_some(share == Share::Reviews));
        Ok(self.db.first::<(i64,)>(count).await?.map_or(0, |(count,)| count as u32))
    }

    /// When a holder last had a notice that named a bot's pull request, if that was after `since`.
    pub async fn last_notice_of_bots(
        &self,
        holder: HolderId,
        since: Timestamp,
    ) -> Result<Option<Timestamp>, Error> {
        let select = "SELECT created_at FROM notices WHERE lane = $1 AND created_at > $2 AND EXISTS
                      (SELECT 1 FROM notice_asks JOIN asks ON asks.id = ask_id WHERE notice_id = notices.id AND by_bot = 1)
                      ORDER BY created_at DESC LIMIT 1";
        Ok(self.db.first(sql!(select, Lane::Holder(holder).to_string(), since)).await?.map(|(at,)| time(at)))
    }

    /// The open pull requests on which a holder has or has had an ask, and the requests that they hold.
    pub async fn pulls_of(&self, holder: HolderId) -> Result<Vec<Subject>, Error> {
        let select = sql!(
            "SELECT repo_id, number FROM asks JOIN pulls USING (repo_id, number) WHERE holder_id = $1 AND pulls.open = 1
             UNION SELECT repo_id, number FROM asks WHERE holder_id = $1 AND open = 1",
            holder
        );
        self.select_keys(select).await
    }

    /// The pull requests with a ping to send to this holder that have not been read since `since`.
    pub async fn pending_pulls_read_before(
        &self,
        holder: HolderId,
        since: Timestamp,
    ) -> Result<Vec<Subject>, Error> {
        let select = "SELECT repo_id, number FROM asks JOIN pulls USING (repo_id, number) WHERE read_at < $2
                      AND asks.id IN (SELECT ask_id FROM pings WHERE holder_id = $1 AND wanted = 1 AND done = 0)";
        self.select_keys(sql!(select, holder, since)).await
    }

    async fn records(&self, chosen: Sql) -> Result<Vec<Record>, Error> {
        Ok(self.records_or_gaps(chosen).await?.into_iter().filter_map(|(_, record)| record).collect())
    }

    /// Reads the chosen asks with all their parts in one statement, and so from one moment. Each comes with its sort key.
    async fn records_or_gaps(&self, mut chosen: Sql) -> Result<Vec<(String, Option<Record>)>, Error> {
        chosen.text = format!(
            "WITH chosen AS ({})
             SELECT 'ask', id, sort_key, body, COALESCE((SELECT body FROM repos WHERE id = repo_id), '') FROM chosen
             UNION ALL SELECT 'ping', ask_id, id, body, delivery FROM pings WHERE ask_id IN (SELECT id FROM chosen)
             UNION ALL SELECT 'response', ask_id, id, body, '' FROM responses WHERE ask_id IN (SELECT id FROM chosen)",
            chosen.text
        )
        .into();
        let mut rows: Vec<(String, String, String, String, String)> = self.db.all(chosen).await?;
        rows.sort();
        let mut records: BTreeMap<String, (String, Option<Record>)> = BTreeMap::new();
        for (part, ask, order, body, beside) in rows {
            match (part.as_str(), records.get_mut(&ask).map(|(_, record)| record)) {
                ("ask", _) => {
                    let mut record = self.db.read(&body).map(|ask| Record {
                        ask,
                        pings: Vec::new(),
                        responses: Vec::new(),
                    });
                    // An ask that has ended is never written again, and its repository may have turned private since.
                    let is_private = serde_json::from_str::<Repo>(&beside).map_or(true, |repo| repo.private);
                    record.iter_mut().for_each(|record| record.ask.item.private |= is_private);
                    records.insert(ask, (order, record));
                }
                ("ping", Some(record)) => {
                    match (self.db.read(&body).zip(self.db.read(&beside)), record.as_mut()) {
                        (Some(ping), Some(Record { pings, .. })) => pings.push(ping),
                        _ => *record = None,
                    }
                }
                (_, Some(record)) => match (self.db.read(&body), record.as_mut()) {
                    (Some(response), Some(Record { responses, .. })) => responses.push(response),
                    _ => *record = None,
                },
                _ => {}
            }
        }
        Ok(records.into_values().collect())
    }
}

impl Changes {
    /// Writes what a plan changed, and wakes the senders that it concerns.
    pub fn save_ledger(&mut self, before: &[Record], after: &[Record]) {
        for (position, record) in after.iter().enumerate() {
            let (ask, old) = (&record.ask, before.get(position));
            let lane = Job::Deliver(Lane::Holder(ask.holder.id));
            if old.is_none_or(|old| old.ask != *ask) {
                self.save_ask(ask);
            }
            if old.is_some_and(|old| ask.reads_differently(&old.ask) || is_told_afresh(old, record)) {
                self.outdate_notices_with(ask);
            }
            if old.is_none() {
                // Somebody who left the map and is back may have been another account the first time.
                for earlier in before {
                    if earlier.ask.holder.id == ask.holder.id && earlier.ask.ended_as(End::Left) {
                        self.outdate_notices_with(&earlier.ask);
                    }
                }
            }
            for (position, (ping, delivery)) in record.pings.iter().enumerate() {
                let stored = old.and_then(|old| old.pings.get(position));
                let is_retimed = stored.is_none_or(|(stored, _)| stored != ping);
                if is_retimed {
                    self.save_ping(ask, ping, delivery);
                }
                // The planner changes a delivery only to take a ping as told.
                if stored.is_some_and(|(_, stored)| stored != delivery) {
                    self.save_delivery(&ping.id, delivery);
                }
                let is_pending = ping.wanted && !delivery.is_done();
                if is_pending && (is_retimed || delivery.trouble().is_none()) {
                    self.mark_at(lane, ping.due_at);
                }
            }
        }
    }

    fn outdate_notices_with(&mut self, ask: &Ask) {
        let update = "UPDATE notices SET stale = stale + 1 WHERE id IN (SELECT notice_id FROM notice_asks WHERE ask_id = $1)";
        self.run(sql!(update, ask.id.as_str()));
        self.mark(Job::Deliver(Lane::Holder(ask.holder.id)));
    }

    fn save_ask(&mut self, ask: &Ask) {
        self.run(sql!(
            "INSERT INTO asks (id, repo_id, number, holder_id, review, open, sort_key, body, by_bot, counted_on)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (id) DO UPDATE SET open = $6, body = $8, by_bot = $9, counted_on = $10",
            ask.id.as_str(),
            ask.subject.stored().repo,
            ask.subject.stored().number,
            ask.holder.id,
            ask.is_review(),
            ask.is_open(),
            sort_key(ask),
            json(ask),
            ask.item.traits.by_bot,
            ask.is_a_first_review().then(|| day_number(ask.opened_at))
        ));
    }

    fn save_ping(&mut self, ask: &Ask, ping: &Ping, first_delivery: &Delivery) {
        self.run(sql!(
            "INSERT INTO pings (id, ask_id, holder_id, wanted, body, done, delivery, troubled)
             VALUES ($1, $2, $3, $4, $5, $6, $7, 0)
             ON CONFLICT (id) DO UPDATE SET wanted = $4, body = $5",
            ping.id.as_str(),
            ask.id.as_str(),
            ask.holder.id,
            ping.wanted,
            json(ping),
            first_delivery.is_done(),
            json(first_delivery)
        ));
    }

    pub fn save_delivery(&mut self, ping: &PingId, delivery: &Delivery) {
        self.run(sql!(
            "UPDATE pings SET done = $2, delivery = $3, troubled = $4 WHERE id = $1",
            ping.as_str(),
            delivery.is_done(),
            json(delivery),
            delivery.trouble().is_some_and(|trouble| trouble.needs_a_person())
        ));
    }

    /// Commits only if the ping is still wanted and unsent: the last check before a send.
    pub fn still_wanted(&mut self, ping: &PingId) {
        self.require(sql!(
            "UPDATE pings SET wanted = 1 WHERE id = $1 AND wanted = 1 AND done = 0",
            ping.as_str()
        ));
    }

    pub fn respond(&mut self, ask: &Ask, response: &Response) {
        self.run(sql!(
            "INSERT INTO responses (id, ask_id, body) VALUES ($1, $2, $3)",
            self.row_id(),
            ask.id.as_str(),
            json(response)
        ));
        self.replan(ask.subject);
    }
}

/// What was sent for it before may have gone to somebody else.
fn is_told_afresh(before: &Record, after: &Record) -> bool {
    after.pings.iter().skip(before.pings.len()).any(|(ping, _)| ping.kind == PingKind::Turn)
}

fn asks_on(subject: Subject) -> Sql {
    let Stored { repo, number } = subject.stored();
    sql!("SELECT id, repo_id, sort_key, body FROM asks WHERE repo_id = $1 AND number = $2", repo, number)
}

/// Hexadecimal, so that every collation orders it as Rust does.
fn sort_key(ask: &Ask) -> String {
    [super::changes::id_prefix(ask.opened_at), hex::encode(ask.id.as_str())].concat()
}
