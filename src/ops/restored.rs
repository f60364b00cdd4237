//! The first start from a backup. What the backup may have missed in chat is the sender's to find.

use std::time::Duration;

use jiff::Timestamp;

use super::Ops;
use crate::api::{Confirmed, Problem};
use crate::config::Database;
use crate::domain::base::time::Later;
use crate::domain::base::words::counted;
use crate::domain::review::reading::{Origin, Read};
use crate::locks::lock;
use crate::shared::Error;
use crate::store::{self, Changes, DataDir, Job, Store};

/// How far back chat is searched when there was no backup at all.
const WITHOUT_BACKUP: Duration = Duration::from_hours(30 * 24);

/// A database that is behind the one last seen is a backup too, whatever tool made it and put it there.
pub(super) async fn open_database(
    database: &Database,
    data_dir: &DataDir,
    now: Timestamp,
) -> Result<Store, Error> {
    store::refuse_to_start_afresh(database, data_dir).await?;
    let seen = data_dir.seen_version();
    let store = Store::open(database).await?;
    let version = store.version().await?;
    if seen.is_some_and(|seen| version < seen) {
        let mut changes = Changes::at(now);
        changes.mark_as_backup();
        store.commit(changes).await?;
    }
    Ok(store)
}

impl Ops {
    /// It may be stopped and run again: the database is a backup until the last commit.
    pub(super) async fn take_up_backup(&self) -> Result<(), Error> {
        let store = &self.storage.store;
        if !store.is_backup().await? {
            return Ok(());
        }
        let now = self.storage.now();
        let known_until = store.last_sign_of_life().await?.unwrap_or(now.earlier(WITHOUT_BACKUP)).min(now);
        tracing::warn!(
            "the database is a backup, so chat is searched for what was said since {known_until:.0}"
        );
        self.people.erase_again(known_until).await?;
        let read = Read::new(Origin::Refresh);
        let open = store.open_pulls(None).await?;
        self.storage.mark_each(&open, |changes, pull| changes.mark_with(Job::Evaluate(*pull), &read)).await?;
        self.storage.write(|changes| changes.take_up_backup(known_until)).await
    }

    /// Leaves in `data_dir` what will show up an older copy of the database, or its loss. A service that cannot
    /// write there runs all the same.
    pub(super) async fn note_database(&self) -> Result<(), Error> {
        let version = self.storage.store.version().await?;
        let noted = match self.storage.data_dir.note_version(version) {
            Ok(()) => self.people.keep_erasures().await,
            Err(error) => Err(error.into()),
        };
        if let Err(error) = &noted {
            tracing::warn!("{error}");
        }
        *lock(&self.faults.data_dir) = noted.err().map(|error| error.to_string());
        Ok(())
    }

    /// The operator has looked at what a restore brought back.
    pub async fn confirm_held(&self) -> Result<Confirmed, Error> {
        let held = self.storage.store.held().await?;
        self.storage.write(Changes::release_held).await?;
        tracing::warn!(held.tokens, held.sessions, "the operator confirmed what a restore had held");
        Ok(Confirmed { tokens: held.tokens, sessions: held.sessions })
    }
}

pub(super) fn held_tokens(count: u32) -> Problem {
    Problem::new(
        format!("A restore brought back {}, which no agent can use yet.", counted(count, "token")),
        "Look at `standcall token list`, and revoke any that had been revoked since the backup. Then run `standcall token confirm`.",
    )
}
