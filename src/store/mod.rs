//! Everything that is kept. Reads are methods of [`Store`]; writes are gathered in [`Changes`] and
//! committed together, so no transaction can span a network call.

mod alerts;
mod audit;
mod backup;
mod bulletins;
mod cards;
mod changes;
mod corrections;
mod data_dir;
mod db;
mod discussions;
mod erase;
mod error;
mod facts;
mod forms;
mod heard;
mod inbox;
mod inspect;
mod instructions;
mod jobs;
mod learned;
mod ledger;
mod left_out;
mod loads;
mod marks;
mod migrations;
mod notices;
mod page;
mod pull_query;
mod pulls;
mod records;
mod relays;
mod repos;
mod requests;
mod restore;
mod retention;
mod rewind;
mod rows;
mod sessions;
mod sql;
mod sqlite;
mod stand_messages;
mod stand_tests;
mod teams;
#[cfg(test)]
mod tests;
mod tokens;
mod trends;
mod upgrade;
mod usage;

use std::time::Duration;

use tokio::sync::Notify;

pub use self::audit::AuditQuery;
pub use self::backup::{backup, restore, restore_nothing};
pub use self::changes::Changes;
pub use self::data_dir::{DataDir, Erased};
use self::db::Db;
pub use self::discussions::Discussion;
pub use self::error::Error;
pub use self::facts::FactQuery;
pub use self::forms::{Accepted, FormClaim, SentForm};
pub use self::inbox::{Wake, WakeKind};
pub use self::inspect::{Inspected, is_unused, refuse_to_start_afresh};
pub use self::jobs::{Again, Job, LEASE, Lane, Lease, Next, Queue, TERM};
pub use self::learned::{Setting, Settings};
pub use self::ledger::AskQuery;
pub use self::pull_query::{PullQuery, Tally};
pub use self::pulls::{PostedComment, Published};
pub use self::repos::KnownRepo;
pub use self::requests::RequestQuery;
pub use self::sessions::Session;
pub use self::stand_messages::Unsettled;
pub use self::tokens::LinkTarget;
pub use self::usage::Usage;
use crate::config::Database;

const POLL: Duration = Duration::from_millis(500);

pub struct Store {
    db: Db,
    /// Rung when a commit has put work on a queue.
    bells: [Notify; Queue::COUNT],
    inbox_bell: Notify,
    finish_bell: Notify,
}

impl Store {
    pub async fn open(database: &Database) -> Result<Self, Error> {
        Ok(Self::on(Db::open(database).await?))
    }

    fn on(db: Db) -> Self {
        Self { db, bells: Default::default(), inbox_bell: Notify::new(), finish_bell: Notify::new() }
    }

    /// Whether other replicas may be using the same database.
    pub fn is_shared(&self) -> bool {
        self.db.is_shared()
    }

    /// Whether a row that could not be read has been left out of an answer since the start.
    pub fn has_unreadable_rows(&self) -> bool {
        self.db.has_skipped()
    }

    /// Resolves when it is time to look for what another replica has written, and never if there can be none.
    pub async fn time_to_poll(&self) {
        if self.is_shared() { tokio::time::sleep(POLL).await } else { std::future::pending().await }
    }

    pub async fn close(&self) {
        self.db.close().await;
    }
}
