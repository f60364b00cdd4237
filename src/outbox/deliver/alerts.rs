//! The operator's lane: alerts, which are addressed to nobody.

use std::collections::HashSet;

use super::Round;
use crate::chat::ChatError;
use crate::domain::asks::alert::Alert;
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::base::time::Later;
use crate::domain::messaging::notice::{Content, Notice};
use crate::retry;
use crate::shared::{Error, new_notice_id};

const AT_ONCE: u32 = 200;

impl Round<'_> {
    pub(super) fn operator_room(&self) -> Option<RoomId> {
        let outbox = self.outbox;
        let room = self.context.map.room_named(outbox.operator_room.as_ref()?)?;
        Some(room.id.clone()).filter(|_| !outbox.policies.base.dry_run)
    }

    pub(super) async fn send_alerts(&mut self) -> Result<(), Error> {
        if self.again {
            self.check_on_rooms().await?;
        }
        let alerts = self.outbox.storage.store.unsent_alerts(AT_ONCE).await?;
        if alerts.is_empty() || self.failed {
            return Ok(());
        }
        let Some(room) = self.operator_room() else {
            // They are in the log and on the pages. A room that is added later gets no old news.
            let mut changes = self.outbox.storage.changes();
            changes.set_sent(&alerts, true);
            self.wake(self.now());
            return self.commit(changes).await;
        };
        self.read_privacy(&alerts).await?;
        self.look(&room, None).await?;
        if let Some(error) = self.checks.unseen.get(&room).cloned() {
            self.put_off(&error);
            return Ok(());
        }
        let place = Place::Room(room.clone());
        self.send_new(Notice::new(new_notice_id(), place, room, Content::Alerts(alerts), self.now())).await
    }

    pub(super) async fn read_privacy(&mut self, alerts: &[Alert]) -> Result<(), Error> {
        for name in alerts.iter().filter_map(|alert| alert.pull()?.repo()).collect::<HashSet<_>>() {
            if self.outbox.storage.store.repo_named(name).await?.is_none_or(|known| known.repo.private) {
                self.private_repos.insert(name.clone());
            }
        }
        Ok(())
    }

    /// Once the retries are spent, or if the room will not have them, unaddressed messages wait for the next sweep.
    pub(super) fn put_off(&mut self, error: &ChatError) {
        self.failed = true;
        let delay = retry::delay(self.lease.failures + 1, error.wait(), fastrand::f64());
        if let Some(delay) = delay.filter(|_| error.passes()) {
            self.wake(self.now().later(delay));
        }
    }

    /// Ends the alerts on rooms that work again, even if nothing is waiting to go there.
    async fn check_on_rooms(&mut self) -> Result<(), Error> {
        let mut changes = self.outbox.storage.changes();
        for (alert, _) in &self.context.alerts {
            if let Alert::Room { room, .. } = alert
                && self.chats.may_post_in(room).await == Ok(true)
            {
                self.context.heal(&mut changes, |active| active == alert);
            }
        }
        if changes.is_empty() { Ok(()) } else { self.commit(changes).await }
    }
}
