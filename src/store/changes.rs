//! Writes that happen together or not at all.

use std::sync::atomic::{AtomicU32, Ordering};

use jiff::Timestamp;

use super::db::Step;
use super::jobs::Queue;
use super::marks::{self, JobStep};
use super::sql::{Sql, sql};
use super::{Error, Store};

/// The other files of this module add methods to it, named for what they write.
pub struct Changes {
    pub(super) now: Timestamp,
    /// Statements on `jobs`, by key.
    pub(super) jobs: Vec<(String, JobStep)>,
    pub(super) queues: Vec<Queue>,
    /// Something has changed that every replica keeps a copy of.
    pub(super) new_version: bool,
    pub(super) wakes: bool,
    pub(super) replans: u32,
    pub(super) finishes_a_job: bool,
    steps: Vec<Step>,
    on_commit: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl Changes {
    pub fn at(now: Timestamp) -> Self {
        Self {
            now,
            jobs: Vec::new(),
            queues: Vec::new(),
            new_version: false,
            wakes: false,
            replans: 0,
            finishes_a_job: false,
            steps: Vec::new(),
            on_commit: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.jobs.is_empty()
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// For a count or a line of the log, which must not speak of what was never stored.
    pub fn on_commit(&mut self, report: impl FnOnce() + Send + Sync + 'static) {
        self.on_commit.push(Box::new(report));
    }

    pub(super) fn run(&mut self, sql: Sql) {
        self.steps.push(Step { sql, otherwise: None });
    }

    /// If this changes no row, the commit fails with [`Error::Changed`].
    pub(super) fn require(&mut self, sql: Sql) {
        self.require_or(sql, Error::Changed);
    }

    pub(super) fn require_or(&mut self, sql: Sql, error: Error) {
        self.steps.push(Step { sql, otherwise: Some(error) });
    }

    /// A unique id that sorts by time, under any collation.
    pub fn row_id(&self) -> String {
        static SEQUENCE: AtomicU32 = AtomicU32::new(0);
        format!(
            "{}{:08x}{:08x}",
            id_prefix(self.now),
            SEQUENCE.fetch_add(1, Ordering::Relaxed),
            fastrand::u32(..)
        )
    }
}

/// Sorts before every row id made at `at`, and after every earlier one.
pub fn id_prefix(at: Timestamp) -> String {
    format!("{:012x}", at.as_millisecond().max(0))
}

impl Store {
    pub async fn commit(&self, changes: Changes) -> Result<(), Error> {
        if changes.is_empty() {
            return Ok(());
        }
        let _turn = self.db.stand_in_line().await?;
        self.commit_ahead(changes).await
    }

    /// Passes the commits that are waiting. GitHub waits for a webhook's, and never sends it again.
    pub async fn commit_ahead(&self, changes: Changes) -> Result<(), Error> {
        let version = sql!("UPDATE settings SET value = value + 1 WHERE name = 'version'");
        let version = changes.new_version.then_some(Step { sql: version, otherwise: None });
        let steps: Vec<_> = marks::in_order(changes.jobs, changes.now)
            .into_iter()
            .chain(version)
            .chain(changes.steps)
            .collect();
        self.db.transact(steps).await?;
        for report in changes.on_commit {
            report();
        }
        for queue in changes.queues {
            self.ring(queue);
        }
        if changes.finishes_a_job {
            self.finish_bell.notify_waiters();
        }
        if changes.wakes {
            self.inbox_bell.notify_waiters();
        }
        Ok(())
    }
}
