//! A room's lane: what agents have published, gathered into one message that mentions nobody.

use super::Round;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::Place;
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::notice::{Bulletin, Content, Notice};
use crate::shared::{Error, new_notice_id};

const AT_ONCE: u32 = 100;

impl Round<'_> {
    pub(super) async fn send_bulletins(&mut self) -> Result<(), Error> {
        if self.has_failed {
            return Ok(());
        }
        let waiting = self.outbox.storage.store.bulletins(self.lane, AT_ONCE).await?;
        let Some(first) = waiting.first() else { return Ok(()) };
        if first.due_at > self.now() {
            self.wake(first.due_at);
            return Ok(());
        }
        let room = first.room.clone();
        if self.context.map.room(&room).is_some() {
            self.look(&room, None).await?;
        }
        if let Some(error) = self.checks.unseen.get(&room).cloned() {
            self.put_off(&error);
            return Ok(());
        }
        let (allowed, barred): (Vec<_>, Vec<_>) =
            waiting.into_iter().partition(|bulletin| self.may_publish(bulletin));
        if barred.is_empty() {
            let place = Place::Room(room.clone());
            let notice = Notice::new(new_notice_id(), place, room, Content::Bulletins(allowed), self.now());
            return self.send_new(notice).await;
        }
        let mut changes = self.outbox.storage.changes();
        for bulletin in barred {
            changes.drop_bulletin(&bulletin);
            let entry =
                AuditEntry::new(self.now(), AuditKind::Publish, Outcome::Refused, Some(Cause::NoOutreach));
            let entry = AuditEntry { senders: vec![bulletin.sender], room: Some(room.to_string()), ..entry };
            self.outbox.storage.audit(&mut changes, &entry, &[]);
        }
        self.wake(self.now());
        self.commit(changes).await
    }

    pub(super) fn may_publish(&self, bulletin: &Bulletin) -> bool {
        bulletin.may_go_out(&self.context.map, &self.checks.reachability.public)
    }
}
