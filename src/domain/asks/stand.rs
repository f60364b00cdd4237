//! An ask, as far as its holder's Stand has a part in it.

use super::ledger::Record;

impl Record {
    pub fn waits_for_its_stand(&self) -> bool {
        self.ask.is_open() && self.ask.turn.kind.holds() && self.pass().is_none()
    }
}
