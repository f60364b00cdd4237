//! The map, as one caller may see it and one room may hear it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::People;
use crate::api::map::{Caveats, Freshness};
use crate::domain::base::ids::RepoName;
use crate::domain::people::clearance::{Clearance, Onlooker};
use crate::domain::people::disclosure::Secret;
use crate::domain::people::fact::{Fact, FactOrigin, Key, Predicate, Scope, Source};
use crate::domain::people::hearing::{Hearing, is_in, room_key};
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::review::snapshot::Repo;
use crate::locks::lock;
use crate::shared::{Context, Error, Visibility};
use crate::store::{FactQuery, Setting};

pub struct ScopedMap {
    pub context: Arc<Context>,
    pub hearing: Hearing,
    visibility: Visibility,
    onlooker: Onlooker,
    /// Grows as repositories are asked about.
    clearance: Mutex<Clearance>,
    withheld: AtomicBool,
}

impl ScopedMap {
    pub fn map(&self) -> &Map {
        &self.context.map
    }

    /// Asks GitHub which of these the caller may read. Until then, no private repository is heard.
    pub async fn ask_about(&self, repos: Vec<RepoName>) -> Result<(), Error> {
        let found = self.visibility.of(&self.onlooker, repos).await?;
        lock(&self.clearance).add(found);
        Ok(())
    }

    pub fn hears(&self, scope: &Scope) -> bool {
        if let Scope::Repo(repo) = scope
            && !lock(&self.clearance).covers(repo)
        {
            return false;
        }
        self.hearing.hears(self.map(), scope)
    }

    /// Whether both the caller and the room may hear of it.
    pub async fn admits_repo(&self, repo: &Repo) -> Result<bool, Error> {
        if !repo.private {
            return Ok(true);
        }
        self.ask_about(vec![repo.name.clone()]).await?;
        Ok(self.admits(&Scope::Repo(repo.name.clone())))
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
        facts.retain(|fact| self.hearing.is_own(fact) || self.admits(&fact.scope));
        facts
    }

    /// As `sift`, for facts that may be about a private repository.
    pub async fn sift_asking(&self, facts: Vec<Fact>) -> Result<Vec<Fact>, Error> {
        let mut repos = Vec::new();
        for fact in &facts {
            if let Scope::Repo(repo) = &fact.scope {
                repos.push(repo.clone());
            }
        }
        self.ask_about(repos).await?;
        Ok(self.sift(facts))
    }

    pub fn roster(&self) -> FactOrigin {
        FactOrigin::new(Source::Roster, Scope::Internal, self.context.roster.read_at)
    }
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
            return Err(Error::Forbidden(
                "This token's agent is not known to be in that room. Name one that `join` gives.".into(),
            ));
        }
        let agent = caller.agent_name().cloned();
        Ok(self.scoped(context, Hearing { room, inside, agent }, caller.onlooker().clone()))
    }

    /// As an operator sees it.
    pub(super) async fn whole_map(&self) -> Result<ScopedMap, Error> {
        let context = self.map.context().await?;
        Ok(self.scoped(context, Hearing::default(), Onlooker::Operator))
    }

    fn scoped(&self, context: Arc<Context>, hearing: Hearing, onlooker: Onlooker) -> ScopedMap {
        ScopedMap {
            context,
            hearing,
            visibility: self.visibility.clone(),
            clearance: Mutex::new(Clearance::new(&onlooker)),
            onlooker,
            withheld: AtomicBool::new(false),
        }
    }

    async fn is_in(&self, map: &Map, agent: &Entity, room: &Key) -> Result<bool, Error> {
        let about: Vec<_> = agent.ids().chain([Key::from(&agent.name), room.clone()]).collect();
        let predicates = [Predicate::MemberOf, Predicate::Left, Predicate::Coverage];
        let facts = self
            .storage
            .facts(FactQuery { subjects: Some(&about), ..FactQuery::saying(&predicates) })
            .await?;
        Ok(is_in(map, agent, room, facts))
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
        for provider in self.map.providers() {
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
