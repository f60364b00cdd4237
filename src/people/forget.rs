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
use crate::domain::people::fact::{Fact, Key, Predicate};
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
                .audit(&AuditQuery { person: Some(name.clone()), ..AuditQuery::default() }, &window)
                .await?
                .items;
            // One that names them twice is taken under its recipient.
            audit.extend(entries.into_iter().filter(|it| {
                it.recipient.as_ref().is_none_or(|recipient| recipient.as_str().to_lowercase() == name)
            }));
        }
        audit.sort_by_key(|entry| entry.at);
        Ok(Dossier { facts: person.facts, asks: asks.items.into_iter().map(AskView::from).collect(), audit })
    }

    pub(super) async fn forget(&self, key: &Key) -> Result<Done, Error> {
        let scoped = self.whole_map().await?;
        let person = self.person_at(&scoped, key).await?;
        let (names, natives): (Vec<_>, Vec<_>) = person.ids.iter().partition(|id| id.name().is_some());
        let tokens = self.storage.store.tokens().await?;
        // From this commit on they are out of the map, so nothing writes them back during the rest.
        self.storage
            .write(|changes| {
                let accounts = person.accounts.iter().filter_map(|id| id.user()).map(Key::from);
                natives
                    .iter()
                    .copied()
                    .cloned()
                    .chain(accounts)
                    .for_each(|id| changes.set_forgotten(&id, true));
                names.iter().filter_map(|it| it.name()).for_each(|name| changes.set_absence(&name, None));
                tokens
                    .iter()
                    .filter(|it| person.ids.contains(&Key::from(&it.agent)))
                    .for_each(|it| changes.revoke_token(&it.id));
            })
            .await?;
        let mut facts = self
            .storage
            .facts(FactQuery {
                objects: Some(person.ids.iter().map(Key::to_string).collect()),
                ..FactQuery::default()
            })
            .await?;
        facts.extend(person.facts.iter().cloned());
        self.storage.mark_each(&facts, |changes, fact| changes.drop_fact(fact)).await?;

        let chat_ids = natives
            .iter()
            .filter(|id| id.on("github").is_none())
            .map(|id| id.chat_id().map_or(id.to_string(), |it| it.id));
        let erasure = Erasure {
            names: person.names().collect(),
            chat_ids: chat_ids.collect(),
            accounts: person.accounts.iter().map(|id| UserId((*id).into())).collect(),
        };
        self.storage.store.erase(&erasure, self.storage.now()).await?;
        self.storage.replan(self.storage.store.open_subjects().await?).await?;

        let mut notes = vec![
            "Forgotten. Messages that were sent, backups and logs are not Standcall's to erase.".to_owned(),
        ];
        let stated = scoped.map().stated();
        notes.extend(
            person
                .ids
                .iter()
                .any(|id| stated.at(id).is_some())
                .then(|| "Delete their entries from the roster too. Until then they are ignored.".into()),
        );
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
            .map(|it| Key::from(&it.name));
        for agent in owned.map(|fact| fact.subject).chain(stated).collect::<BTreeSet<_>>() {
            let (more_ids, more_facts) = self.gather(scoped, &agent).await?;
            ids.extend(more_ids);
            facts.extend(more_facts);
        }
        let mut accounts: BTreeSet<_> =
            ids.iter().filter_map(|id| map.at(id)).flat_map(|it| map.holder_ids(it)).collect();
        for login in ids.iter().filter_map(|id| id.on("github")).filter(|_| map.at(key).is_none()) {
            accounts
                .extend(self.storage.store.account_named(&Login::from(login)).await?.map(HolderId::GitHub));
        }
        Ok(Person { ids, facts, accounts: accounts.into_iter().collect() })
    }
}
