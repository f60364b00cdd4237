//! The one way into the map, and what follows from a change to it.

use std::collections::HashMap;

use super::People;
use crate::domain::asks::alert::Alert;
use crate::domain::base::text::Untrusted;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::roster::Audience;
use crate::shared::Error;
use crate::store::FactQuery;

pub const AT_ONCE: usize = 500;

impl People {
    /// The one way into the map. Returns the facts that were news: a repeat only makes a fact fresh.
    pub async fn learn(&self, mut facts: Vec<Fact>) -> Result<Vec<Fact>, Error> {
        let context = self.map.context().await?;
        facts.retain(|fact| {
            ![Some(fact.subject.clone()), fact.target()]
                .iter()
                .flatten()
                .any(|key| context.map.has_forgotten(key))
        });
        let mut news = Vec::new();
        for some in facts.chunks(AT_ONCE) {
            let ids: Vec<_> = some.iter().map(Fact::id).collect();
            let known = self.storage.store.facts_with_ids(&ids, self.storage.now()).await?;
            let mut known: HashMap<_, _> = known.into_iter().map(|fact| (fact.id(), fact)).collect();
            let mut changes = self.storage.changes();
            for (id, fact) in ids.into_iter().zip(some) {
                let old = known.insert(id, fact.clone());
                let is_news = old.as_ref().is_none_or(|old| !fact.repeats(old));
                // A room that was public and no longer is has stopped shaping the map.
                old.iter()
                    .filter(|old| old.shapes_the_map() && !fact.shapes_the_map())
                    .for_each(|old| changes.drop_fact(old));
                changes.save_fact(fact, is_news);
                news.extend(is_news.then(|| fact.clone()));
            }
            self.storage.store.commit(changes).await?;
        }
        self.act_on(&news).await?;
        Ok(news)
    }

    pub async fn unlearn(&self, facts: &[Fact]) -> Result<(), Error> {
        self.storage.mark_each(facts, |changes, fact| changes.drop_fact(fact)).await?;
        self.act_on(facts).await
    }

    pub(super) async fn act_on(&self, changed: &[Fact]) -> Result<(), Error> {
        use Predicate::{ActiveIn, Audience, ContactOf, MemberOf, Role, SameAs, Visibility};
        if changed.iter().any(|fact| {
            matches!(fact.predicate, MemberOf | ActiveIn | Role | ContactOf | SameAs | Visibility | Audience)
        }) {
            self.widen().await?;
        }
        let moves_steps = |fact: &Fact| {
            fact.predicate == Predicate::Deactivated || (fact.shapes_the_map() && fact.is_established())
        };
        if changed.iter().any(moves_steps) {
            self.follow_renames().await?;
            let mut changes = self.storage.changes();
            self.settle_sessions(&self.map.context().await?.map, &mut changes).await?;
            self.storage.store.commit(changes).await?;
            self.storage.replan(self.storage.store.open_subjects().await?).await?;
        }
        if changed.iter().any(Fact::shapes_the_map) { self.storage.retry_unsent().await } else { Ok(()) }
    }

    /// An internal room with a known outsider in it, or that anybody can read, becomes mixed. It stays
    /// so until the operator says otherwise.
    pub(super) async fn widen(&self) -> Result<(), Error> {
        let context = self.map.context().await?;
        let (mut changes, now) = (self.storage.changes(), self.storage.now());
        for (key, outsider) in self.rooms_with_outsiders(&context.map).await? {
            let room = key.room_id().and_then(|id| context.map.room(&id));
            let Some(room) = room.filter(|room| room.audience == Audience::Internal) else { continue };
            let why = if outsider.is_some() {
                "a customer or an outside collaborator is in it"
            } else {
                room.id.provider.openness()
            };
            let fact = FactOrigin::new(Source::Chat, Scope::Room(key.clone()), now).says(
                key,
                Predicate::Audience,
                Audience::Mixed,
            );
            changes.save_fact(&Fact { detail: Some(Untrusted::new(why)), ..fact }, true);
            changes.raise(&Alert::Widened { name: room.name.clone(), why: why.to_owned(), at: now });
        }
        Ok(self.storage.store.commit(changes).await?)
    }

    /// Each with one of its outsiders, or with none if it is open to anybody. An agent's word puts nobody in a room.
    pub(super) async fn rooms_with_outsiders(&self, map: &Map) -> Result<HashMap<Key, Option<Key>>, Error> {
        let roles = self
            .storage
            .facts(FactQuery::pointing(&[Predicate::Role], ["customer", "external_collaborator"]))
            .await?;
        let contacts = self.storage.facts(FactQuery::saying(&[Predicate::ContactOf])).await?;
        let reported =
            roles.into_iter().chain(contacts).map(|fact| fact.subject).filter(|id| map.at(id).is_none());
        let outsiders: Vec<Key> = map.outsiders().flat_map(|entity| entity.ids()).chain(reported).collect();

        let mut rooms: HashMap<_, _> = map.public_rooms().iter().map(|room| (room.clone(), None)).collect();
        for some in outsiders.chunks(AT_ONCE) {
            let query = FactQuery {
                subjects: Some(some),
                ..FactQuery::saying(&[Predicate::MemberOf, Predicate::ActiveIn])
            };
            let seen = self.storage.facts(query).await?.into_iter().filter(|fact| fact.reporter().is_none());
            rooms.extend(seen.filter_map(|fact| Some((fact.target()?, Some(fact.subject)))));
        }
        Ok(rooms)
    }
}
