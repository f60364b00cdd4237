//! Starting, pausing and stopping, and keeping account of the time in between.

use std::time::Duration;

use super::Ops;
use crate::domain::base::time::Later;
use crate::people::SESSION_LASTS;
use crate::shared::Error;
use crate::store::{Changes, Job, Lease, Setting};

/// A shorter stop, such as an upgrade, moves no horizon.
const BRIEF: Duration = Duration::from_mins(5);

impl Ops {
    /// What must be stored before any worker starts.
    pub async fn begin(&self) -> Result<(), Error> {
        if self.storage.store.is_ahead_of(self.storage.now()).await? {
            self.rewind().await?;
        }
        self.take_up_backup().await?;
        let mut changes = self.storage.changes();
        self.note_alive(&mut changes).await?;
        if !self.storage.store.is_shared() {
            changes.free_leases();
        }
        changes.mark(Job::Sweep);
        self.storage.store.commit(changes).await?;
        self.note_database().await?;
        // Both files may have been edited while the service was down.
        self.people.apply_roster().await
    }

    /// For when this clock has been set back, or another replica's was ahead.
    pub async fn rewind(&self) -> Result<(), Error> {
        tracing::warn!("work was timed by a clock that was ahead of this one, so it is timed anew");
        let now = self.storage.now();
        self.github.forget_all();
        self.storage.store.rewind(now).await?;
        let mut changes = self.storage.changes();
        changes.end_sessions_by(now.later(SESSION_LASTS));
        changes.mark(Job::Sweep);
        self.storage.store.commit(changes).await?;
        self.storage.replan(self.storage.store.open_subjects().await?).await?;
        self.storage.retry_unsent().await
    }

    /// Upkeep goes on while GitHub is down, but not at each retry.
    pub(super) async fn sweep(&self, lease: &Lease) -> Result<(), Error> {
        let promised = self.map.context().await?.settings.get(Setting::AliveUntil);
        if lease.failures == 0 || promised.is_none_or(|promised| promised <= self.storage.now()) {
            self.keep_up().await?;
        }
        self.reviews.sweep(lease).await
    }

    async fn keep_up(&self) -> Result<(), Error> {
        let mut changes = self.storage.changes();
        self.note_alive(&mut changes).await?;
        changes.mark(Job::Observe);
        changes.mark(Job::Probe);
        let context = self.map.context().await?;
        let is_up_to_date = self.leader.chats().is_ok_and(|chats| chats.is_up_to_date());
        if is_up_to_date || context.settings.get(Setting::HeardUntil).is_none() {
            changes.set(Setting::HeardUntil, Some(self.storage.now()));
        }
        context.schedule_digests(&mut changes);
        self.storage.store.commit(changes).await?;
        self.note_database().await?;
        self.storage.write(|changes| changes.expire(self.retention)).await?;
        self.reload_config_and_secrets().await?;
        self.people.reload_roster().await?;
        self.storage.retry_unsent().await?;
        self.reviews.revisit().await
    }

    /// Promises another sweep in time, and records as downtime how late this one is.
    pub(super) async fn note_alive(&self, changes: &mut Changes) -> Result<(), Error> {
        let now = self.storage.now();
        let promised = self.map.context().await?.settings.get(Setting::AliveUntil);
        if let Some(since) = promised.filter(|since| since.later(BRIEF) < now) {
            changes.add_downtime(since..now);
        }
        changes.set(Setting::AliveUntil, Some(now.later(self.sweep_every)));
        Ok(())
    }

    /// Holds for every replica, and across restarts. Reading and deciding go on, and no horizon runs.
    pub async fn pause(&self, paused: bool) -> Result<(), Error> {
        let (context, mut changes, now) =
            (self.map.context().await?, self.storage.changes(), self.storage.now());
        if context.is_paused() != paused {
            tracing::warn!(paused, "the operator changed whether messages are sent");
            changes.set(Setting::PausedAt, paused.then_some(now));
            context
                .settings
                .get(Setting::PausedAt)
                .into_iter()
                .for_each(|since| changes.add_downtime(since..now));
            context.schedule_digests(&mut changes);
            self.storage.store.commit(changes).await?;
            if !paused {
                self.storage.replan(self.storage.store.open_subjects().await?).await?;
            }
        }
        self.storage.retry_unsent().await
    }

    pub async fn is_paused(&self) -> Result<bool, Error> {
        Ok(self.map.context().await?.is_paused())
    }

    /// Where the replica that is connected to chat can be reached.
    pub async fn leader_url(&self) -> Result<String, Error> {
        self.storage.store.leader().await?.ok_or(Error::NotLeading)
    }

    /// For when every worker has stopped.
    pub async fn end(&self) {
        if let Err(error) = self.note_stop().await {
            tracing::warn!("{error}");
        }
        self.storage.store.close().await;
    }

    async fn note_stop(&self) -> Result<(), Error> {
        if !self.storage.store.is_shared() {
            self.storage.write(|changes| changes.set(Setting::AliveUntil, Some(self.storage.now()))).await?;
        }
        Ok(self.storage.data_dir.note_version(self.storage.store.next_version().await?)?)
    }
}
