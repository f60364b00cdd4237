//! Everything that is kept. Reads are methods of [`Store`]; writes are gathered in [`Changes`] and
//! committed together, so no transaction can span a network call.

mod alerts;
mod audit;
mod bulletins;
mod changes;
mod db;
mod discussions;
mod erase;
mod facts;
mod inbox;
mod inspect;
mod jobs;
mod learned;
mod ledger;
mod marks;
mod migrations;
mod notices;
mod pulls;
mod relays;
mod repos;
mod requests;
mod retention;
mod sessions;
mod sql;
mod sqlite;
#[cfg(test)]
mod tests;
mod tokens;

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Notify;

pub use self::audit::AuditQuery;
pub use self::changes::Changes;
use self::db::Db;
pub use self::db::backup;
pub use self::discussions::Discussion;
pub use self::facts::FactQuery;
pub use self::inbox::{Wake, WakeKind};
pub use self::jobs::{Again, Job, LEASE, Lane, Lease, Next, Queue};
pub use self::learned::{Setting, Settings};
pub use self::ledger::AskQuery;
pub use self::pulls::PullQuery;
pub use self::repos::KnownRepo;
pub use self::requests::RequestQuery;
pub use self::sessions::Session;
pub use self::tokens::LinkTarget;
use crate::config::Database;

const POLL: Duration = Duration::from_millis(500);

pub struct Store {
    db: Db,
    /// Rung when a commit has put work on a queue.
    bells: [Notify; Queue::COUNT],
    inbox_bell: Notify,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A lease was lost, or a row that the changes relied on has changed.
    #[error("somebody else got there first")]
    Superseded,
    #[error(
        "{0} is in use by another Standcall.\nFix: stop that one, or use PostgreSQL to run several replicas."
    )]
    InUse(PathBuf),
    #[error("cannot use {path}: {source}.\nFix: make sure that its folder exists and may be written to.")]
    File { path: PathBuf, source: std::io::Error },
    #[error(
        "the database's schema is not this version's: {0}.\nFix: run the newest Standcall that has opened it."
    )]
    Schema(String),
    #[error("the database failed: {0}")]
    Database(String),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error.to_string())
    }
}

impl From<sqlx::migrate::MigrateError> for Error {
    fn from(error: sqlx::migrate::MigrateError) -> Self {
        use sqlx::migrate::MigrateError::{VersionMismatch, VersionMissing};
        match error {
            VersionMismatch(_) | VersionMissing(_) => Self::Schema(error.to_string()),
            _ => Self::Database(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Database(format!("a row cannot be read: {error}"))
    }
}

impl Store {
    pub async fn open(database: &Database) -> Result<Self, Error> {
        Ok(Self::on(Db::open(database).await?))
    }

    fn on(db: Db) -> Self {
        Self { db, bells: Default::default(), inbox_bell: Notify::new() }
    }

    /// Whether other replicas may be using the same database.
    pub fn is_shared(&self) -> bool {
        self.db.is_shared()
    }

    /// Resolves when it is time to look for what another replica has written, and never if there can be none.
    pub async fn time_to_poll(&self) {
        if self.is_shared() { tokio::time::sleep(POLL).await } else { std::future::pending().await }
    }

    pub async fn close(&self) {
        self.db.close().await;
    }
}
