//! A person's data: handing it over, and erasing it.

use std::collections::BTreeSet;

use super::People;
use super::correct::resolve;
use super::scope::ScopedMap;
use crate::api::map::{Done, Dossier};
use crate::api::{AskView, Window};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{Login, UserId};
use crate::domain::people::erasure::Erasure;
use crate::domain::people::fact::{Fact, Key, Predicate, Source};
use crate::domain::people::map::Preferences;
use crate::shared::Error;
use crate::store::{AskQuery, AuditQuery, FactQuery};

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
        Ok(Dossier { facts: person.facts, asks: asks.items.into_iter().map(AskView::from).collect(), audit })
    }

    /// All of it goes in one transaction. A `preview` only says what would.
    pub(super) async fn forget(&self, key: &Key, preview: bool) -> Result<Done, Error> {
        let (scoped, store) = (self.whole_map().await?, &self.storage.store);
        let person = self.person_at(&scoped, key).await?;
        let about_them = FactQuery {
            objects: Some(person.ids.iter().map(Key::to_string).collect()),
            ..FactQuery::default()
        };
        let mut facts = self.storage.facts(about_them).await?;
        facts.retain(|fact| fact.target().is_some());
        facts.extend(person.facts.iter().filter(|fact| fact.source != Source::Roster).cloned());

        let is_a_place = scoped.map().at(key).is_none()
            && (key.room_id().is_some_and(|id| key.chat_id().is_none() || scoped.map().room(&id).is_some())
                || key.on("work").or(key.on("customer")).is_some());
        if is_a_place || (scoped.map().at(key).is_none() && facts.is_empty() && person.accounts.is_empty()) {
            return Err(Error::NotFound(format!(
                "Nothing was forgotten: {key} is nobody whom Standcall knows.\nFix: look them up with `standcall map who`, and give their name or a whole id."
            )));
        }

        let (erasure, mut changes) = (person.erasure(), self.storage.changes());
        let mut rows = store.plan_erasure(&erasure, &mut changes).await?;
        if preview {
            *rows.entry("facts").or_default() += facts.len();
            let ids: Vec<_> = person.ids.iter().map(|id| id.on("name").unwrap_or(id.as_str())).collect();
            let rows: Vec<_> = rows.iter().map(|(table, count)| format!("{table}: {count}")).collect();
            let notes = vec![
                format!("This would forget {}.", ids.join(", ")),
                format!("They would be taken out of these rows, for good. {}.", rows.join(", ")),
            ];
            return Ok(Done { changed: 0, notes });
        }
        let accounts = person.accounts.iter().filter_map(|id| id.user()).map(Key::from);
        erasure.ids.iter().cloned().chain(accounts).for_each(|id| changes.set_forgotten(&id, true));
        for name in person.ids.iter().filter_map(Key::name) {
            changes.end_absence(&name);
            changes.set_preferences(&name, &Preferences::default());
        }
        let tokens =
            store.tokens().await?.into_iter().filter(|token| person.ids.contains(&Key::from(&token.agent)));
        tokens.for_each(|token| changes.revoke_token(&token.id));
        facts.iter().for_each(|fact| changes.drop_fact(fact));
        store.commit(changes).await?;

        // A job may have written them once more while that was being gathered. None can from here on.
        let mut late = self.storage.changes();
        store.plan_erasure(&erasure, &mut late).await?;
        store.commit(late).await?;
        store.drop_old_pages().await?;
        self.storage.replan(store.open_subjects().await?).await?;

        let mut notes = vec![
            "Forgotten. Messages that were sent, backups and logs are not Standcall's to erase.".to_owned(),
        ];
        if person.ids.iter().any(|id| scoped.map().stated().at(id).is_some()) {
            notes.push("Delete their entries from the roster too. Until then they are ignored.".into());
        }
        Ok(Done { changed: facts.len(), notes })
    }

    pub(super) async fn admit(&self, ids: &[Key]) -> Result<(), Error> {
        let (context, mut ids) = (self.map.context().await?, ids.to_vec());
        ids.retain(|id| context.map.has_forgotten(id));
        if ids.is_empty() {
            return Ok(());
        }
        self.storage.write(|changes| ids.iter().for_each(|id| changes.set_forgotten(id, false))).await?;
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
