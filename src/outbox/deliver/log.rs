//! A notice's entries in the audit log.

use std::collections::BTreeSet;

use super::Round;
use crate::domain::base::outcome::{Cause, Outcome};
use crate::domain::base::provider::{ChatId, Place};
use crate::domain::messaging::audit::{AuditEntry, AuditKind};
use crate::domain::messaging::notice::{Content, Notice};
use crate::store::Changes;

impl Round<'_> {
    /// One entry for each target, or one for a message that mentions nobody.
    pub(super) fn log(
        &self,
        changes: &mut Changes,
        notice: &Notice,
        judge: impl Fn(Option<&ChatId>) -> (Outcome, Option<Cause>),
    ) {
        let entry = |kind: AuditKind, target: Option<&ChatId>| {
            let (outcome, cause) = judge(target);
            AuditEntry::new(self.now(), kind, outcome, cause)
        };
        match &notice.content {
            Content::Alerts(_) => self.log_list(changes, notice, entry(AuditKind::Alert, None)),
            Content::Card(_) => self.log_list(changes, notice, entry(AuditKind::Card, None)),
            Content::Digest(_) | Content::Standup(_) => {
                self.log_list(changes, notice, entry(AuditKind::Digest, None))
            }
            Content::Bulletins(bulletins) => {
                let senders: BTreeSet<_> = bulletins.iter().map(|bulletin| bulletin.sender.clone()).collect();
                let mut entry = entry(AuditKind::Publish, None).of(notice);
                entry.senders = senders.into_iter().collect();
                self.outbox.storage.audit(changes, &entry, &[]);
            }
            Content::Asks(_) | Content::Relayed => {
                let subjects: Vec<_> = self.asks_in(notice).map(|ask| ask.subject).collect();
                for target in &notice.targets {
                    let entry = entry(AuditKind::Ask, Some(&target.id))
                        .about(&self.context.map, self.asks_in(notice))
                        .of(notice)
                        .to(&target.id);
                    self.outbox.storage.audit(changes, &entry, &subjects);
                }
            }
        }
    }

    fn log_list(&self, changes: &mut Changes, notice: &Notice, entry: AuditEntry) {
        let mut entry = entry.of(notice);
        if let Place::Direct(reader) = &notice.place {
            entry = entry.to(reader);
        }
        let listed = notice.listed();
        entry.subjects = listed.iter().map(ToString::to_string).collect();
        let subjects: Vec<_> = listed.iter().filter_map(|named| self.listed.subject(named)).collect();
        self.outbox.storage.audit(changes, &entry, &subjects);
    }
}
