//! Replacing the roster while the service runs.

use super::People;
use crate::domain::asks::alert::Alert;
use crate::domain::people::fact::{Key, Predicate};
use crate::domain::people::preferences::Preferences;
use crate::shared::Error;
use crate::store::{FactQuery, Job};

impl People {
    /// Puts the file in force if it has changed.
    pub async fn reload_roster(&self) -> Result<(), Error> {
        let _alone = self.reloading.lock().await;
        let (old, path, now) = (self.map.roster(), self.roster_path.clone(), self.storage.now());
        let reading = tokio::task::spawn_blocking(move || old.successor(&path, now));
        let Ok(Some(new)) = reading.await else { return Ok(()) };
        self.map.replace_roster(new);
        self.apply_roster().await
    }

    /// What was learned of somebody is kept under their name, and so moves when the roster changes that.
    pub(super) async fn follow_renames(&self) -> Result<(), Error> {
        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        let map = &context.map;
        let mut corrections = self.corrections().await?;
        for (former, entity) in map.renames() {
            let (old, new) = ([Key::from(former)], Key::from(&entity.name));
            let pointing = FactQuery::pointing(
                &[
                    Predicate::SameAs,
                    Predicate::OwnedBy,
                    Predicate::DistinctFrom,
                    Predicate::Accepts,
                    Predicate::Refuses,
                ],
                &old,
            );
            for fact in
                [self.storage.facts(FactQuery::about(&old)).await?, self.storage.facts(pointing).await?]
                    .concat()
            {
                // The query ignores case, and names do not.
                if fact.subject != old[0] && fact.target().as_ref() != Some(&old[0]) {
                    continue;
                }
                changes.drop_fact(&fact);
                // That would keep them in the map once the roster no longer does.
                if fact.predicate != Predicate::Kind {
                    changes.save_fact(&fact.renamed(&old[0], &new), true);
                }
            }
            for (id, corrected) in &mut corrections {
                if corrected.rename(&old[0], &new) {
                    changes.save_correction(id, corrected);
                }
            }
            changes.move_inbox(former, &entity.name);
            let chosen = map.preferences(former);
            if chosen != Preferences::default() {
                changes.set_preferences(former, &Preferences::default());
                changes.set_preferences(&entity.name, &chosen);
            }
        }
        map.new_names().for_each(|(name, id)| changes.note_name(name, id));
        if context.roster.error.is_none() {
            for (name, mark) in map.changed_marks() {
                changes.set_mark(name, mark);
            }
            for (former, successor) in map.changed_successors() {
                changes.set_successor(former, successor);
            }
        }
        Ok(self.storage.store.commit(changes).await?)
    }

    /// Reports on the roster, and has everything that rests on it worked out again.
    pub async fn apply_roster(&self) -> Result<(), Error> {
        self.follow_renames().await?;
        // A roster that cannot be read vouches for nobody, which must not end their links.
        if self.map.roster().error.is_none() {
            self.apply_self_link().await?;
        }
        let context = self.map.context().await?;
        let (file, map) = (&context.roster, &context.map);
        let mut changes = self.storage.changes();
        if let Some(error) = &file.error {
            tracing::error!("{error}");
            context.raise(&mut changes, &Alert::Roster { error: error.to_string() });
        } else {
            tracing::info!(entries = map.entities().len(), rooms = map.rooms().len(), "read the roster");
            self.storage.store.bind_old_tokens(map, &mut changes).await?;
            self.settle_sessions(map, &mut changes).await?;
            file.faults.iter().for_each(|fault| tracing::warn!("{fault}"));
            context.heal(&mut changes, |alert| match alert {
                Alert::Roster { .. } => true,
                Alert::Room { room, .. } => map.room(room).is_none(),
                Alert::Bounced { stand } => {
                    !map.named(stand).is_ok_and(|entity| map.allowlisted(entity) == Some(true))
                }
                Alert::Provider { provider, .. } => !self.map.providers().contains(provider),
                _ => false,
            });
        }
        if map.entities().is_empty() {
            tracing::warn!("The map is empty, so nobody can be told. Fix: add people to the roster.");
        }
        changes.mark(Job::Observe);
        context.schedule_digests(&mut changes);
        context.schedule_teams(&mut changes);
        self.storage.store.commit(changes).await?;
        self.widen().await?;
        self.storage.replan(self.storage.store.open_subjects().await?).await?;
        self.storage.retry_unsent().await
    }
}
