//! Making a correction in one transaction with its record, and taking it back.

use super::People;
use crate::api::map::Done;
use crate::domain::people::correction::Corrected;
use crate::domain::people::fact::{Fact, Predicate};
use crate::shared::Error;
use crate::store::{Changes, FactQuery};

impl People {
    /// Those that can be undone, newest first, each with its id.
    pub async fn corrections(&self) -> Result<Vec<(String, Corrected)>, Error> {
        Ok(self.storage.store.corrections().await?)
    }

    pub(super) async fn make(&self, mut corrected: Corrected) -> Result<(), Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let named: Vec<_> = corrected
            .added
            .iter()
            .flat_map(|fact| [Some(fact.subject.clone()), fact.target()])
            .flatten()
            .collect();
        if let Some(key) = named.iter().find(|key| context.map.has_forgotten(key)) {
            return Err(Error::Invalid(format!(
                "{key} was forgotten. `standcall map admit {key}` lets it be known again."
            )));
        }
        let ids: Vec<_> = corrected.added.iter().map(Fact::id).collect();
        corrected.removed.extend(self.storage.store.facts_with_ids(&ids, changes.now()).await?);
        let (id, mixed) = (changes.row_id(), self.mixed_rooms().await?);
        changes.save_correction(&id, &corrected);
        self.exchange(changes, &corrected.removed, &corrected.added).await?;

        // A room that it has widened is part of what it did.
        let mut widened = self.mixed_rooms().await?;
        widened.retain(|fact| mixed.iter().all(|old| old.id() != fact.id()));
        if widened.is_empty() {
            return Ok(());
        }
        corrected.added.append(&mut widened);
        self.storage.write(|changes| changes.save_correction(&id, &corrected)).await
    }

    pub(super) async fn undo(&self, id: Option<&str>) -> Result<Done, Error> {
        let all = self.corrections().await?;
        let position = all.iter().position(|(own, _)| id.is_none_or(|id| id == own)).ok_or_else(|| {
            Error::NotFound(
                "There is no such correction to undo. The latest 50 are kept, for 30 days.".into(),
            )
        })?;
        let (id, corrected) = &all[position];
        if let Some((_, later)) = all[..position].iter().find(|(_, later)| later.overlaps(corrected)) {
            return Err(Error::Invalid(format!("Undo this later correction first: {}", later.words)));
        }
        let mut changes = self.storage.changes();
        changes.drop_correction(id);
        self.exchange(changes, &corrected.added, &corrected.removed).await?;
        let changed = corrected.added.len() + corrected.removed.len();
        Ok(Done { changed, notes: vec![format!("Undone: {}", corrected.words)] })
    }

    async fn exchange(&self, mut changes: Changes, old: &[Fact], new: &[Fact]) -> Result<(), Error> {
        old.iter().for_each(|fact| changes.drop_fact(fact));
        new.iter().for_each(|fact| changes.save_fact(fact, true));
        self.storage.store.commit(changes).await?;
        self.act_on(&[old, new].concat()).await
    }

    async fn mixed_rooms(&self) -> Result<Vec<Fact>, Error> {
        self.storage.facts(FactQuery::saying(&[Predicate::Audience])).await
    }
}
