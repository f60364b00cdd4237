//! A person's data: handing it over, and erasing it.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::People;
use super::correct::resolve;
use super::scope::ScopedMap;
use crate::api::map::{Done, Dossier};
use crate::api::{AskView, Window};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::people::erasure::Erasure;
use crate::domain::people::fact::{Fact, Key, Predicate, Source};
use crate::domain::people::preferences::Preferences;
use crate::domain::people::team::Team;
use crate::shared::Error;
use crate::store::{AskQuery, AuditQuery, Erased, FactQuery};

const EXPORTED: u32 = 100_000;

/// A person and their agents.
struct Person {
    ids: BTreeSet<Key>,
    facts: Vec<Fact>,
    accounts: Vec<HolderId>,
}

impl Person {
    fn names(&self) -> impl Iterator<Item = String> {
        self.ids.iter().filter_map(|id| id.on("name").or(id.on("github"))).map(str::to_lowercase)
    }

    fn as_erased(&self, at: Timestamp) -> Erased {
        let mut erased = Erased { at, tombstones: Vec::new(), names: Vec::new() };
        for id in &self.ids {
            let digests = if id.name().is_some() { &mut erased.names } else { &mut erased.tombstones };
            digests.push(id.tombstone());
        }
        for &account in &self.accounts {
            // Somebody with no GitHub account holds asks under a number that is made of their name.
            let digests = if account.user().is_some() { &mut erased.tombstones } else { &mut erased.names };
            digests.push(Key::from(UserId(account.into())).tombstone());
        }
        erased
    }

    fn erasure(&self) -> Erasure {
        let on = |provider| self.ids.iter().filter_map(|id| id.on(provider)).map(str::to_owned).collect();
        Erasure {
            logins: on("github"),
            names: on("name"),
            ids: self.ids.iter().filter(|id| id.name().is_none()).cloned().collect(),
            accounts: self.accounts.iter().map(|id| UserId((*id).into())).collect(),
        }
    }
}

impl People {
    pub async fn export_person(&self, typed: &str) -> Result<Dossier, Error> {
        let scoped = self.whole_map().await?;
        let (person, window) =
            (self.person_at(&scoped, &resolve(scoped.map(), typed)?).await?, Window::first(EXPORTED));
        let asks = self
            .storage
            .store
            .asks(&AskQuery { holders: Some(person.accounts.clone()), ..AskQuery::default() }, &window)
            .await?;
        let mut audit = Vec::new();
        for name in person.names() {
            let entries = self
                .storage
                .store
                .audit(&AuditQuery { person: Some(vec![name.clone()]), ..AuditQuery::default() }, &window)
                .await?
                .items;
            // One that names them twice is taken under its recipient.
            audit.extend(entries.into_iter().filter(|entry| {
                entry.recipient.as_ref().is_none_or(|recipient| recipient.as_str().to_lowercase() == name)
            }));
        }
        audit.sort_by_key(|entry| entry.at);
        let map = scoped.map();
        let is_in =
            |team: &&Team| person.ids.iter().filter_map(|id| map.at(id)).any(|one| map.is_member(team, one));
        let teams = map.teams().iter().filter(is_in).map(|team| team.name.clone()).collect();
        Ok(Dossier {
            facts: person.facts,
            teams,
            asks: asks.items.into_iter().map(AskView::from).collect(),
            audit,
        })
    }

    /// All of it goes in one transaction. A `preview` only says what would.
    pub(super) async fn forget(&self, key: &Key, preview: bool) -> Result<Done, Error> {
        let (scoped, store) = (self.whole_map().await?, &self.storage.store);
        let person = self.person_at(&scoped, key).await?;
        let facts = self.facts_to_drop(&person).await?;

        let is_a_place = scoped.map().at(key).is_none()
            && (key.room_id().is_some_and(|id| key.chat_id().is_none() || scoped.map().room(&id).is_some())
                || key.on("work").or(key.on("customer")).is_some());
        if is_a_place || (scoped.map().at(key).is_none() && facts.is_empty() && person.accounts.is_empty()) {
            return Err(Error::NotFound(format!(
                "Nothing was forgotten: {key} is nobody whom Standcall knows.\nFix: look them up with `standcall map who`, and give their name or a whole id."
            )));
        }

        if preview {
            let rows = store.plan_erasure(&person.erasure(), &mut self.storage.changes()).await?;
            let ids: Vec<_> = person.ids.iter().map(|id| id.on("name").unwrap_or(id.as_str())).collect();
            let rows: Vec<_> = rows.iter().map(|(table, count)| format!("{table}: {count}")).collect();
            let notes = vec![
                format!("This would forget {}.", ids.join(", ")),
                format!("They would be taken out of these rows, for good. {}.", rows.join(", ")),
            ];
            return Ok(Done { changed: 0, notes });
        }
        let erased = person.as_erased(self.storage.now());
        self.erase(&person, &facts, &erased.tombstones).await?;

        let mut notes = vec![
            "Forgotten. Messages that were sent, backups and logs are not Standcall's to erase.".to_owned(),
        ];
        if let Err(error) = self.storage.data_dir.keep_erasure(&erased) {
            notes.push(format!("A restore would bring them back, because Standcall {error}"));
        }
        if person.ids.iter().any(|id| scoped.map().stated().at(id).is_some()) {
            notes.push("Delete their entries from the roster too. Until then they are ignored.".into());
        }
        Ok(Done { changed: facts.len(), notes })
    }

    /// What was learned of them, and what points to them.
    async fn facts_to_drop(&self, person: &Person) -> Result<Vec<Fact>, Error> {
        let about_them = FactQuery {
            objects: Some(person.ids.iter().map(Key::to_string).collect()),
            ..FactQuery::default()
        };
        let mut facts = self.storage.facts(about_them).await?;
        facts.retain(|fact| fact.target().is_some());
        facts.extend(person.facts.iter().filter(|fact| fact.source != Source::Roster).cloned());
        Ok(facts)
    }

    async fn erase(&self, person: &Person, facts: &[Fact], tombstones: &[String]) -> Result<(), Error> {
        let store = &self.storage.store;
        let erasure = person.erasure();
        let mut changes = self.storage.changes();
        store.plan_erasure(&erasure, &mut changes).await?;
        for tombstone in tombstones {
            changes.add_tombstone(tombstone);
        }
        for name in person.ids.iter().filter_map(Key::name) {
            changes.set_preferences(&name, &Preferences::default());
            changes.set_mark(&name, None);
            changes.set_successor(&name, None);
        }
        for token in store.tokens().await? {
            if person.ids.contains(&Key::from(&token.agent)) {
                changes.revoke_token(&token.id);
            }
        }
        for fact in facts {
            changes.drop_fact(fact);
        }
        store.commit(changes).await?;

        // A job may have written them once more while that was being gathered. None can from here on.
        let mut late = self.storage.changes();
        store.plan_erasure(&erasure, &mut late).await?;
        store.commit(late).await?;
        store.drop_old_pages().await?;
        self.storage.replan(store.open_subjects().await?).await
    }

    /// Erases whoever a backup from `known_until` has brought back.
    pub async fn erase_again(&self, known_until: Timestamp) -> Result<(), Error> {
        let in_force = self.storage.store.tombstones().await?;
        let mut tombstones = Vec::new();
        let mut digests = HashSet::new();
        for erased in self.storage.data_dir.erasures()? {
            let missing: Vec<_> = erased.tombstones.iter().filter(|one| !in_force.contains(*one)).collect();
            let had_only_a_name = erased.tombstones.is_empty();
            if !missing.is_empty() || (had_only_a_name && known_until <= erased.at) {
                tombstones.extend(missing.into_iter().cloned());
                digests.extend(erased.names);
            }
        }
        digests.extend(tombstones.iter().cloned());
        if digests.is_empty() {
            return Ok(());
        }
        let mut person = Person { ids: BTreeSet::new(), facts: Vec::new(), accounts: Vec::new() };
        for key in self.storage.store.keys_with_digests(&digests).await? {
            if let Some(account) = key.on("github_id").and_then(|id| id.parse::<i64>().ok()) {
                person.accounts.push(account.into());
            } else {
                person.ids.insert(key);
            }
        }
        let ids = Vec::from_iter(person.ids.iter().cloned());
        person.facts = self.storage.facts(FactQuery::about(&ids)).await?;
        self.erase(&person, &self.facts_to_drop(&person).await?, &tombstones).await
    }

    /// Copies to `data_dir` the erasures that only the database knows of, such as an earlier release's.
    pub async fn keep_erasures(&self) -> Result<(), Error> {
        let mut unkept = self.storage.store.tombstones().await?;
        for erased in self.storage.data_dir.erasures()? {
            unkept.retain(|tombstone| !erased.tombstones.contains(tombstone));
        }
        if unkept.is_empty() {
            return Ok(());
        }
        let erased = Erased { at: self.storage.now(), tombstones: Vec::from_iter(unkept), names: Vec::new() };
        Ok(self.storage.data_dir.keep_erasure(&erased)?)
    }

    pub(super) async fn admit(&self, ids: &[Key]) -> Result<(), Error> {
        let (context, mut ids) = (self.map.context().await?, ids.to_vec());
        ids.retain(|id| context.map.has_forgotten(id));
        if ids.is_empty() {
            return Ok(());
        }
        let admitted: Vec<_> = ids.iter().map(Key::tombstone).collect();
        let mut changes = self.storage.changes();
        for tombstone in &admitted {
            changes.drop_tombstone(tombstone);
        }
        self.storage.store.commit(changes).await?;
        // Otherwise the next restore would erase them again. Their other ids stay forgotten.
        for erased in self.storage.data_dir.erasures()? {
            if erased.tombstones.iter().any(|tombstone| admitted.contains(tombstone)) {
                self.storage.data_dir.drop_erasure(&erased)?;
            }
        }
        if let Err(error) = self.keep_erasures().await {
            tracing::warn!("{error}");
        }
        self.apply_roster().await
    }

    async fn person_at(&self, scoped: &ScopedMap, key: &Key) -> Result<Person, Error> {
        let map = scoped.map();
        let (mut ids, mut facts) = self.gather(scoped, key).await?;
        let owned = self
            .storage
            .facts(FactQuery::pointing(&[Predicate::OwnedBy], &ids))
            .await?
            .into_iter()
            .filter(Fact::is_established);
        let stated = ids
            .iter()
            .filter_map(|id| map.at(id))
            .flat_map(|owner| map.agents_of(owner))
            .map(|agent| Key::from(&agent.name));
        for agent in owned.map(|fact| fact.subject).chain(stated).collect::<BTreeSet<_>>() {
            let (more_ids, more_facts) = self.gather(scoped, &agent).await?;
            ids.extend(more_ids);
            facts.extend(more_facts);
        }
        let former: Vec<_> = ids
            .iter()
            .filter_map(|id| map.at(id))
            .flat_map(|entity| map.former_names(entity))
            .map(Key::from)
            .collect();
        ids.extend(former);
        let mut accounts: BTreeSet<_> =
            ids.iter().filter_map(|id| map.at(id)).flat_map(|entity| map.holder_ids(entity)).collect();
        for login in ids.iter().filter_map(|id| id.on("github")).filter(|_| map.at(key).is_none()) {
            accounts
                .extend(self.storage.store.account_named(&Login::from(login)).await?.map(HolderId::GitHub));
        }
        Ok(Person { ids, facts, accounts: accounts.into_iter().collect() })
    }
}
