//! Chat accounts that their provider has deactivated.

use std::collections::HashSet;

use super::People;
use crate::chat::Chats;
use crate::domain::people::fact::{FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::shared::Error;
use crate::store::FactQuery;

impl People {
    /// What is known stays so while a provider does not answer.
    pub(super) async fn check_accounts(&self, chats: &Chats, map: &Map) -> Result<(), Error> {
        let known = self.storage.facts(FactQuery::saying(&[Predicate::Deactivated])).await?;
        let known: Vec<_> = known.into_iter().filter(|fact| fact.source == Source::Chat).collect();
        for provider in self.map.providers() {
            let active = map.entities().iter().filter(|entity| entity.active);
            let ids: Vec<_> = active.filter_map(|entity| entity.chat_id(provider)).cloned().collect();
            let Ok(found) = chats.on(provider)?.deactivated_among(&ids).await else { continue };
            let mut found: HashSet<_> = found.iter().map(Key::from).collect();

            let mut back = Vec::new();
            for fact in
                known.iter().filter(|fact| fact.subject.chat_id().is_some_and(|id| id.provider == provider))
            {
                if !found.remove(&fact.subject) {
                    back.push(fact.clone());
                }
            }
            if !back.is_empty() {
                self.unlearn(&back).await?;
            }
            if !found.is_empty() {
                let origin = FactOrigin::new(Source::Chat, Scope::Internal, self.storage.now());
                self.learn(
                    found.into_iter().map(|id| origin.says(id, Predicate::Deactivated, true)).collect(),
                )
                .await?;
            }
        }
        Ok(())
    }
}
