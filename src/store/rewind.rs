//! After a clock that was ahead: every lease and wait that it began starts again from now.
//!
//! The clock that is taken for right may be the wrong one, so the record of what has happened is left alone.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use strum::VariantArray;

use super::sql::{json, sql};
use super::{Changes, Error, LEASE, Queue, Setting, Store};
use crate::clock::DRIFT;
use crate::domain::asks::ledger::Ping;
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::Notice;
use crate::domain::review::reading::Tracked;

/// Some rows of one column of JSON.
struct Bodies {
    table: &'static str,
    key: &'static str,
    column: &'static str,
    condition: &'static str,
}

const WAITING: &str = "wanted = 1 AND done = 0";
const PINGS: Bodies = Bodies { table: "pings", key: "id", column: "body", condition: WAITING };
const DELIVERIES: Bodies = Bodies { table: "pings", key: "id", column: "delivery", condition: WAITING };
const NOTICES: Bodies =
    Bodies { table: "notices", key: "id", column: "body", condition: "settled = 0 OR stale > 0" };
const BULLETINS: Bodies = Bodies { table: "bulletins", key: "id", column: "body", condition: "1 = 1" };
const SWEEPS: Bodies =
    Bodies { table: "repos", key: "CAST(id AS TEXT)", column: "swept", condition: "swept IS NOT NULL" };

impl Store {
    /// Whether some job was timed by a clock that is ahead of this one.
    pub async fn is_ahead_of(&self, now: Timestamp) -> Result<bool, Error> {
        let any = sql!("SELECT queue FROM jobs WHERE set_at > $1 LIMIT 1", now.later(DRIFT));
        Ok(self.db.first::<(i64,)>(any).await?.is_some())
    }

    pub async fn rewind(&self, now: Timestamp) -> Result<(), Error> {
        let mut changes = Changes::at(now);
        changes.rewind_jobs();
        self.amend(&mut changes, PINGS, |ping| rewind_ping(ping, now)).await?;
        self.amend(&mut changes, NOTICES, |notice| rewind_notice(notice, now)).await?;
        for bodies in [DELIVERIES, BULLETINS, SWEEPS] {
            self.amend(&mut changes, bodies, |body| cap_times(body, now)).await?;
        }
        let read_ahead = sql!("SELECT sort_key, body FROM pulls WHERE read_at > $1", now.later(DRIFT));
        for (key, old) in self.db.all::<(String, String)>(read_ahead).await? {
            let Some(tracked) = self.db.read::<Tracked>(&old) else { continue };
            let tracked = Tracked { read_at: now, read_before_at: None, ..tracked };
            let update = "UPDATE pulls SET body = $1, read_at = $2 WHERE sort_key = $3 AND body = $4";
            changes.run(sql!(update, json(&tracked), now, key, old));
        }
        changes.rewind_columns();
        self.commit(changes).await
    }

    /// A row that is written meanwhile has the right time already, and stays as it is.
    async fn amend<T: Clone + PartialEq + Serialize + DeserializeOwned>(
        &self,
        changes: &mut Changes,
        Bodies { table, key, column, condition }: Bodies,
        change: impl Fn(&mut T),
    ) -> Result<(), Error> {
        let select = sql!(format!("SELECT {key}, {column} FROM {table} WHERE {condition}"));
        for (id, text) in self.db.all::<(String, String)>(select).await? {
            let Some(old) = self.db.read::<T>(&text) else { continue };
            let mut new = old.clone();
            change(&mut new);
            if new != old {
                let update = format!("UPDATE {table} SET {column} = $1 WHERE {key} = $2 AND {column} = $3");
                changes.run(sql!(update, json(&new), id, text));
            }
        }
        Ok(())
    }
}

impl Changes {
    /// A lease that is cut is not taken away: whoever still holds it renews it in time.
    pub fn cut_leases(&mut self) {
        self.run(sql!(
            "UPDATE jobs SET run_at = $1, not_before = $1 WHERE (token IS NOT NULL OR queue = $3) AND run_at > $2",
            self.now.later(LEASE),
            self.now.later(LEASE + DRIFT),
            Queue::Lead as i64
        ));
    }

    /// Every job works out for itself whether it has run too early. A pause that a provider asked for keeps its length.
    fn rewind_jobs(&mut self) {
        self.cut_leases();
        let ahead = self.now.later(DRIFT);
        let after_pause = "$1 + CASE WHEN not_before > set_at THEN not_before - set_at ELSE 0 END";
        let unleased = format!(
            "UPDATE jobs SET run_at = {after_pause}, not_before = {after_pause} WHERE token IS NULL AND set_at > $2"
        );
        self.run(sql!(unleased, self.now, ahead));
        self.run(sql!("UPDATE jobs SET set_at = $1 WHERE set_at > $2", self.now, ahead));
        self.queues.extend(Queue::VARIANTS);
    }

    fn rewind_columns(&mut self) {
        self.new_version = true;
        for setting in [Setting::AliveUntil, Setting::SweptAt, Setting::PausedAt, Setting::RestoredAt] {
            let cap = "UPDATE settings SET value = $1 WHERE value > $1 AND name = $2";
            self.run(sql!(cap, self.now, setting.to_string()));
        }
        // The jump ahead was taken for time in which the service was down.
        self.run(sql!("DELETE FROM downtimes WHERE started_at >= $1", self.now));
        for (table, column) in [
            ("downtimes", "ended_at"),
            ("alerts", "at"),
            ("cards", "due_at"),
            ("repos", "seen_at"),
            ("repos", "paced_until"),
        ] {
            self.run(sql!(format!("UPDATE {table} SET {column} = $1 WHERE {column} > $1"), self.now));
        }
        self.run(sql!("DELETE FROM link_codes"));
    }

    pub fn end_sessions_by(&mut self, latest: Timestamp) {
        self.run(sql!("UPDATE sessions SET expires_at = $1 WHERE expires_at > $1", latest));
    }
}

/// It waits as long as it was meant to, from now.
fn rewind_ping(ping: &mut Ping, now: Timestamp) {
    if ping.created_at <= now {
        return;
    }
    let lead = ping.created_at.duration_since(now).unsigned_abs();
    ping.created_at = now;
    ping.ready_at = ping.ready_at.earlier(lead);
    ping.due_at = ping.due_at.earlier(lead);
}

fn rewind_notice(notice: &mut Notice, now: Timestamp) {
    notice.attempted_at = notice.attempted_at.min(now);
    if notice.outcome.is_none() {
        // The search for it in its room starts from here.
        notice.created_at = notice.created_at.min(now);
    }
    if let Some(retry) = &mut notice.retry {
        retry.retry_at = retry.retry_at.map(|at| at.min(now));
    }
}

/// For a body whose only times in the future are the ends of short waits.
fn cap_times(body: &mut Value, now: Timestamp) {
    match body {
        Value::String(text) if text.parse::<Timestamp>().is_ok_and(|at| at > now) => *text = now.to_string(),
        Value::Array(items) => {
            for item in items {
                cap_times(item, now);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                cap_times(field, now);
            }
        }
        _ => {}
    }
}
