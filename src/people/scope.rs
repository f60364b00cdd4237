//! What may be repeated in the room that an answer is for.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::People;
use crate::api::map::{Caveats, Freshness};
use crate::domain::base::ids::Name;
use crate::domain::base::provider::Place;
use crate::domain::people::disclosure::{Secret, is_internal, may_hear};
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::{Entity, Reach};
use crate::shared::{Context, Error};
use crate::store::{FactQuery, Setting};

pub struct ScopedMap {
    pub context: Arc<Context>,
    /// `None` is the operator's own eyes.
    pub room: Option<Key>,
    /// Somebody other than the caller vouches for their being in that room.
    inside: bool,
    agent: Option<Name>,
    withheld: AtomicBool,
}

impl ScopedMap {
    pub fn map(&self) -> &Map {
        &self.context.map
    }

    pub fn hears(&self, scope: &Scope) -> bool {
        let Some(here) = &self.room else { return true };
        let (map, room) = (self.map(), here.room_id().filter(|_| self.inside));
        match scope {
            Scope::Public => true,
            Scope::Internal => room.is_some_and(|room| is_internal(map, &room)),
            Scope::Repo(repo) => room.is_some_and(|room| {
                may_hear(map, &Place::Room(room), Some(Secret::Repo(repo)), &HashSet::new())
            }),
            Scope::Room(there) => (there == here && self.inside) || map.public_rooms().contains(there),
        }
    }

    /// Remembers that something was left out.
    pub fn admits(&self, scope: &Scope) -> bool {
        let admitted = self.hears(scope);
        self.withheld.fetch_or(!admitted, Ordering::Relaxed);
        admitted
    }

    pub fn admits_secret(&self, secret: Option<Secret>) -> bool {
        match secret {
            None => true,
            Some(Secret::Repo(repo)) => self.admits(&Scope::Repo(repo.clone())),
            Some(Secret::Said(room)) => {
                room.is_some_and(|room| self.hears(&Scope::Room(room.into())))
                    || self.admits(&Scope::Internal)
            }
        }
    }

    pub fn has_withheld(&self) -> bool {
        self.withheld.load(Ordering::Relaxed)
    }

    pub fn sift(&self, mut facts: Vec<Fact>) -> Vec<Fact> {
        let here = self.room.clone().map(Scope::Room);
        let is_own = |fact: &Fact| {
            fact.source == Source::Agent && fact.by == self.agent && Some(&fact.scope) == here.as_ref()
        };
        facts.retain(|fact| is_own(fact) || self.admits(&fact.scope));
        facts
    }

    pub fn roster(&self) -> FactOrigin {
        FactOrigin::new(Source::Roster, Scope::Internal, self.context.roster.read_at)
    }
}

/// A room by its name in the roster, or by its native id.
pub fn room_key(map: &Map, typed: &str) -> Option<Key> {
    map.room_named(&typed.trim().into()).map(|room| Key::from(&room.id)).or_else(|| Key::parse(typed))
}

impl People {
    pub async fn scoped_map(&self, caller: &Principal, room: Option<&str>) -> Result<ScopedMap, Error> {
        let context = self.map.context().await?;
        let no_room = || {
            Error::Invalid(
                "That is no room. Give its name in the roster, or an id such as slack:C024.".into(),
            )
        };
        let room = room.map(|typed| room_key(&context.map, typed).ok_or_else(no_room)).transpose()?;
        let inside = match (caller.agent(), &room) {
            (None, _) => true,
            (Some(_), None) => {
                return Err(Error::Invalid("Name the room that this is for, as `room`.".into()));
            }
            (Some(agent), Some(room)) => self.is_in(&context.map, agent, room).await?,
        };
        if !inside && room.as_ref().and_then(Key::room_id).is_some_and(|id| context.map.room(&id).is_some()) {
            return Err(Error::Forbidden("This token's agent is not known to be in that room.".into()));
        }
        let agent = caller.agent_name().cloned();
        Ok(ScopedMap { context, room, inside, agent, withheld: AtomicBool::new(false) })
    }

    /// As an operator sees it.
    pub(super) async fn whole_map(&self) -> Result<ScopedMap, Error> {
        let context = self.map.context().await?;
        Ok(ScopedMap { context, room: None, inside: true, agent: None, withheld: AtomicBool::new(false) })
    }

    /// No agent's word counts here, or any could read a room by saying that it is there.
    async fn is_in(&self, map: &Map, agent: &Entity, room: &Key) -> Result<bool, Error> {
        let about: Vec<_> = agent.ids().chain([Key::from(&agent.name), room.clone()]).collect();
        let predicates = [Predicate::MemberOf, Predicate::Left, Predicate::Coverage];
        let mut facts = self
            .storage
            .facts(FactQuery { subjects: Some(&about), ..FactQuery::saying(&predicates) })
            .await?;
        facts.retain(|fact| {
            fact.source != Source::Agent && (fact.subject == *room || fact.object == room.as_str())
        });
        let says = |predicate, object: &str| {
            facts.iter().any(|fact| fact.predicate == predicate && fact.object == object)
        };
        let name = room.room_id().and_then(|id| map.room(&id)).map(|room| Reach::Room(room.name.clone()));
        let stated = name.is_some_and(|reach| map.stated_reach(&agent.name).contains(&reach));
        let disproved = says(Predicate::Left, room.as_str()) || says(Predicate::Coverage, "full");
        Ok(says(Predicate::MemberOf, room.as_str()) || (stated && !disproved))
    }

    /// To be asked last, once it is known whether anything was withheld.
    pub async fn caveats(&self, scoped: &ScopedMap) -> Result<Caveats, Error> {
        let fresh = |source: &str, read_at, coverage: &str| Freshness {
            source: source.into(),
            read_at,
            coverage: coverage.into(),
        };
        let (context, swept_at) = (&scoped.context, scoped.context.settings.get(Setting::SweptAt));
        let roster = fresh(
            "roster",
            Some(context.roster.read_at),
            if context.roster.faults.is_empty() { "full" } else { "partial" },
        );
        let mut sources =
            vec![roster, fresh("github", swept_at, if swept_at.is_some() { "full" } else { "unknown" })];
        for &provider in self.map.providers() {
            let reads = self.storage.store.coverage(&provider.to_string()).await?;
            let rooms = context.map.rooms().iter().filter(|room| room.id.provider == provider).count() as i64;
            let coverage = match &reads[..] {
                [] => "unknown",
                [(coverage, count, _)] if *count >= rooms => coverage,
                _ => "partial",
            };
            sources.push(fresh(
                &provider.to_string(),
                reads.iter().map(|(.., oldest)| *oldest).min(),
                coverage,
            ));
        }
        Ok(Caveats { withheld: scoped.has_withheld(), empty_map: context.map.entities().is_empty(), sources })
    }
}
