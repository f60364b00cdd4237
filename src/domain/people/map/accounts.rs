//! Which chat accounts reach a holder.

use super::Map;
use crate::domain::base::account::Holder;
use crate::domain::base::provider::ChatId;
use crate::domain::people::roster::Entity;

impl Map {
    /// Their own and their agents'. `None` if the map cannot say: it lacks them, or one of those entries has a fault.
    pub fn accounts_of(&self, holder: &Holder) -> Option<Vec<&ChatId>> {
        let entity = self.behind(holder).ok()?;
        let person = self.person_of(entity).unwrap_or(entity);
        let mut accounts = Vec::new();
        for entity in self.agents_of(person).chain([person]) {
            if entity.disabled.is_some() {
                return None;
            }
            accounts.extend(&entity.chat_ids);
        }
        Some(accounts)
    }

    /// The agent that is mentioned for a holder: their Stand, or the holder itself.
    pub fn stand_behind(&self, holder: &Holder) -> Option<&Entity> {
        let entity = self.behind(holder).ok()?;
        if entity.agent().is_some() { Some(entity) } else { self.stand_of(entity).ok() }
    }

    pub fn is_deactivated_account(&self, id: &ChatId) -> bool {
        self.deactivated.contains(id)
    }

    /// It has let a due time pass, and has given no deliberate sign since.
    pub fn is_silent(&self, stand: &Entity) -> bool {
        stand.chat_ids.iter().any(|id| self.silent_stands.contains(id))
    }
}
