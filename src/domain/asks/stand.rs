//! An ask, as far as its holder's Stand has a part in it.

use super::ledger::{Act, Record};
use crate::domain::base::text::Untrusted;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;

impl Record {
    pub fn waits_for_its_stand(&self) -> bool {
        self.ask.is_open()
            && !self.ask.turn.kind.is_news()
            && self.pass().is_none()
            && self.note_for_owner().is_none()
    }

    /// The Stand that the turn was announced to.
    pub fn stand_told<'m>(&self, map: &'m Map) -> Option<&'m Entity> {
        let stand = map.stand_behind(&self.ask.holder)?;
        let (_, delivery) = self.announcement()?;
        let has_had_it =
            delivery.hearers().iter().any(|hearer| stand.chat_ids.iter().any(|id| hearer.is(id)));
        has_had_it.then_some(stand)
    }

    /// The same, if it has given no deliberate sign since.
    pub fn unanswering_stand<'m>(&self, map: &'m Map) -> Option<&'m Entity> {
        let stand = self.stand_told(map)?;
        let (ping, _) = self.announcement()?;
        let has_answered =
            self.since(ping).any(|response| response.by == stand.name && response.act.is_deliberate());
        (!has_answered).then_some(stand)
    }

    /// Set once the Stand has handed it to its owner.
    pub fn note_for_owner(&self) -> Option<&Untrusted> {
        self.responses.iter().find_map(|response| match &response.act {
            Act::ToOwner { note } => Some(note),
            _ => None,
        })
    }
}
