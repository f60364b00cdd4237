//! An ask, as far as its holder's Stand has a part in it.

use super::ledger::{Act, Record};
use crate::domain::base::text::Untrusted;

impl Record {
    pub fn waits_for_its_stand(&self) -> bool {
        self.ask.is_open()
            && self.ask.turn.kind.holds()
            && self.pass().is_none()
            && self.note_for_owner().is_none()
    }

    /// Set once the Stand has handed it to its owner.
    pub fn note_for_owner(&self) -> Option<&Untrusted> {
        self.responses.iter().find_map(|response| match &response.act {
            Act::ToOwner { note } => Some(note),
            _ => None,
        })
    }
}
