//! What the providers say of chat accounts: which are deactivated, and each one's time zone.

use std::collections::HashSet;

use jiff::tz::TimeZone;

use super::People;
use crate::chat::{Chats, Profile};
use crate::domain::people::fact::{FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::shared::Error;
use crate::store::{Changes, FactQuery, Job, Lane};

impl People {
    /// What is known stays so while a provider does not answer.
    pub(super) async fn check_accounts(&self, chats: &Chats, map: &Map) -> Result<(), Error> {
        let known = self.storage.facts(FactQuery::saying(&[Predicate::Deactivated])).await?;
        let known: Vec<_> = known.into_iter().filter(|fact| fact.source == Source::Chat).collect();
        for provider in self.map.providers() {
            let active = map.entities().iter().filter(|entity| entity.active);
            let ids: Vec<_> = active.filter_map(|entity| entity.chat_id(provider)).cloned().collect();
            let Ok(profiles) = chats.on(provider)?.profiles(&ids).await else { continue };
            self.note_zones(map, &profiles).await?;
            let deactivated = profiles.iter().filter(|profile| profile.deactivated);
            let mut found: HashSet<_> = deactivated.map(|profile| Key::from(&profile.id)).collect();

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

    async fn note_zones(&self, map: &Map, profiles: &[Profile]) -> Result<(), Error> {
        let mut changes = self.storage.changes();
        for Profile { id, zone, .. } in profiles {
            let Some(person) = map.speaker(id).filter(|speaker| speaker.person().is_some()) else { continue };
            let Some(zone) = zone.as_ref().filter(|zone| TimeZone::get(zone).is_ok()) else { continue };
            if map.profile_zone(id) != Some(zone) {
                changes.set_profile_zone(id, zone);
                self.retime(&mut changes, map, person).await?;
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        self.storage.store.commit(changes).await?;
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        context.schedule_digests(&mut changes);
        Ok(self.storage.store.commit(changes).await?)
    }

    /// Has all that goes by somebody's time or places worked out again.
    pub async fn retime(&self, changes: &mut Changes, map: &Map, person: &Entity) -> Result<(), Error> {
        let mut subjects = Vec::new();
        for holder in map.answers_for(person) {
            subjects.extend(self.storage.store.pulls_of(holder).await?);
            changes.mark(Job::Deliver(Lane::Holder(holder)));
        }
        // Their own pull requests wait for them too, with or without an ask.
        if let Some(login) = &person.github {
            subjects.extend(self.storage.store.pulls_by(login).await?);
        }
        for subject in subjects {
            changes.replan(subject);
        }
        Ok(())
    }
}
