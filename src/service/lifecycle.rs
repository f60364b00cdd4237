//! Starting, pausing and stopping, and keeping account of the time in between.

use std::time::Duration;

use super::read::{Origin, Read};
use super::{Error, Service};
use crate::domain::base::time::Later;
use crate::store::{Changes, Job, Setting};

/// A shorter stop, such as an upgrade, moves no horizon.
const BRIEF: Duration = Duration::from_mins(5);

impl Service {
    /// What must be stored before any worker starts.
    pub async fn begin(&self) -> Result<(), Error> {
        let mut changes = self.changes();
        self.note_alive(&mut changes).await?;
        if !self.store.is_shared() {
            changes.free_leases();
        }
        if self.config.restored {
            changes.set(Setting::RestoredAt, Some(self.started_at));
        }
        changes.mark(Job::Sweep);
        self.store.commit(changes).await?;
        if self.config.restored {
            let read = Read::new(Origin::Refresh);
            let open = self.store.open_pulls(None).await?;
            self.mark_each(&open, |changes, pull| changes.mark_with(Job::Evaluate(*pull), &read)).await?;
        }
        // Both files may have been edited while the service was down.
        self.apply_roster().await
    }

    /// Promises another sweep in time, and records as downtime how late this one is.
    pub(super) async fn note_alive(&self, changes: &mut Changes) -> Result<(), Error> {
        let now = self.time.now();
        let promised = self.context().await?.settings.get(Setting::AliveUntil);
        if let Some(since) = promised.filter(|since| since.later(BRIEF) < now) {
            changes.add_downtime(since..now);
        }
        changes.set(Setting::AliveUntil, Some(now.later(self.config.github.sweep_every)));
        Ok(())
    }

    /// Holds for every replica, and across restarts. Reading and deciding go on.
    pub async fn pause(&self, paused: bool) -> Result<(), Error> {
        if self.is_paused().await? != paused {
            tracing::warn!(paused, "the operator changed whether messages are sent");
            self.write(|changes| changes.set(Setting::PausedAt, paused.then(|| self.time.now()))).await?;
        }
        self.try_again().await
    }

    pub async fn is_paused(&self) -> Result<bool, Error> {
        Ok(self.context().await?.is_paused())
    }

    /// For when every worker has stopped.
    pub async fn end(&self) {
        if !self.store.is_shared()
            && let Err(error) =
                self.write(|changes| changes.set(Setting::AliveUntil, Some(self.time.now()))).await
        {
            tracing::warn!("{error}");
        }
        self.store.close().await;
    }
}
