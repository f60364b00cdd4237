//! Takes somebody out of an audit entry, whose fields hold whatever a caller typed.

use super::audit::{AuditEntry, AuditKind};
use crate::domain::people::erasure::Erasure;

impl AuditEntry {
    /// Returns whether they were in it.
    pub fn erase(&mut self, erasure: &Erasure) -> bool {
        let was_requested = match (&self.recipient, &self.requested) {
            (_, None) => false,
            (Some(recipient), _) => erasure.is_name(recipient.as_str()),
            (None, Some(login)) if self.kind == AuditKind::Ask => erasure.is_login(login),
            (None, Some(name)) => erasure.is_name(name),
        };
        let was_target = self.target.as_deref().is_some_and(|target| erasure.is_chat_id(target));
        let was_named = erasure.apply(self);
        if was_requested {
            self.requested = Some(Erasure::NAME.into());
        }
        if was_target {
            self.target = Some(Erasure::NAME.into());
        }
        let was_in_it = was_requested || was_target || was_named;
        if was_in_it {
            // A direct conversation's id leads back to whom it was with.
            self.room = None;
            self.message_id = None;
        }
        was_in_it
    }
}
