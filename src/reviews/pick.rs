//! Who could review a change, best first.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Reviews;
use super::loads::Loads;
use crate::api::{Suggestion, Wanted};
use crate::domain::base::account::Account;
use crate::domain::base::codeowners::as_file_or_folder;
use crate::domain::base::ids::{RepoId, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::PullRef;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::review::expertise::Expertise;
use crate::domain::review::fairness::{self, in_turn};
use crate::domain::review::in_flight::InFlight;
use crate::domain::review::plan::{Search, Work, candidates};
use crate::domain::review::rank::{Candidate, Question, Ranked};
use crate::domain::review::snapshot::{Repo, Snapshot};
use crate::github::{self, Client};
use crate::locks::{Locks, lock};
use crate::shared::Error;
use crate::store::{Lease, Next};

/// At 25 merged pull requests and one point a page.
const BACKFILL_PAGES: usize = 20;
const BACKFILL_REACH: Duration = Duration::from_hours(365 * 24);
const REPOS_CACHED: usize = 256;

#[derive(Default)]
pub struct Picking {
    pub turn: tokio::sync::Mutex<()>,
    loads: Loads,
    backfills: Locks<RepoId>,
    learned: Mutex<HashMap<RepoId, Learned>>,
}

/// With the digest of the merges that it was learned from.
type Learned = ((i64, Option<i64>), Arc<Expertise>);

/// A repository's writers, and what its history says of them.
pub struct Pool {
    writers: Vec<Account>,
    expertise: Arc<Expertise>,
    busy: HashSet<UserId>,
}

impl Reviews {
    pub(super) async fn pool(&self, client: &Client, repo: &Repo) -> Result<Pool, Error> {
        let writers = match client.writers(repo).await {
            Err(error @ github::Error::Forbidden(_)) => {
                tracing::warn!(repo = %repo.name, "nobody can be picked: {error}");
                Vec::new()
            }
            writers => writers?,
        };
        self.map.context_knowing(&writers.iter().collect::<Vec<_>>()).await?;
        // A pick is better made without history than not at all.
        if let Err(error) = self.backfill(client, repo.id).await {
            tracing::warn!(repo = %repo.name, "its history cannot be read: {error}");
        }
        let busy = client.busy(&repo.name).await.unwrap_or_else(|error| {
            tracing::warn!(repo = %repo.name, "who is busy cannot be read: {error}");
            HashSet::new()
        });
        Ok(Pool { writers, expertise: self.expertise(repo.id).await?, busy })
    }

    /// In the order in which they would be picked.
    pub(super) async fn rank_for(
        &self,
        map: &Map,
        policy: &Policy,
        pull: &Snapshot,
        pool: &Pool,
        search: Search,
    ) -> Result<Vec<Ranked>, Error> {
        let work = Work::of(pull, map, policy);
        let (free, in_flight) =
            tokio::try_join!(self.free(map, policy, &work, pool, search), self.in_flight(pull))?;
        Ok(in_turn(&free, &self.question(&work, &in_flight, pool)))
    }

    fn question<'a>(&self, work: &Work<'a>, in_flight: &'a InFlight, pool: &'a Pool) -> Question<'a> {
        Question::new(
            &pool.expertise,
            in_flight,
            work.paths,
            work.author.map(|author| author.id),
            self.storage.now(),
        )
    }

    /// Those of the pool who could be asked now.
    async fn free(
        &self,
        map: &Map,
        policy: &Policy,
        work: &Work<'_>,
        pool: &Pool,
        search: Search,
    ) -> Result<Vec<Candidate>, Error> {
        let is_free = |writer: &&Account| !pool.busy.contains(&writer.id) && map.behind(*writer).is_ok();
        let accounts: Vec<_> = pool.writers.iter().filter(is_free).collect();
        let (store, now) = (&self.storage.store, self.storage.now());
        let writers = self.picking.loads.of(store, &accounts, work.by_bot, search, now).await?;
        Ok(candidates(map, policy, &self.map.reachability(), work, &writers, now))
    }

    /// By knowledge, with a mark on whoever is next in turn.
    async fn suggestions(
        &self,
        map: &Map,
        policy: &Policy,
        work: &Work<'_>,
        in_flight: &InFlight,
        pool: &Pool,
    ) -> Result<Vec<Suggestion>, Error> {
        let free = self.free(map, policy, work, pool, Search::ToPick).await?;
        let question = self.question(work, in_flight, pool);
        let next = fairness::order(&free, &question).first().map(|place| place.candidate.account.id);
        let suggest = |ranked: Ranked| {
            let is_next = next == Some(ranked.account.id);
            Suggestion { would_be_picked: is_next, ..Suggestion::of(ranked, map) }
        };
        Ok(question.rank(&free).into_iter().map(suggest).collect())
    }

    /// Who knows a change best. It asks nobody.
    pub async fn suggest(
        &self,
        Wanted { subject, paths, author }: &Wanted,
    ) -> Result<Vec<Suggestion>, Error> {
        let pull = subject.parse::<PullRef>().ok();
        let known = self
            .storage
            .known_repo(&pull.as_ref().map_or(subject.trim().into(), |pull| pull.repo.clone()))
            .await?;
        let (client, repo) = (self.github.installation(known.installation), &known.repo);
        let pool = self.pool(&client, repo).await?;
        let context = self.map.context().await?;
        match &pull {
            Some(pull) => {
                let mut pull = self.tracked(pull).await?.snapshot;
                pull.code_owners = client.code_owners(repo, pull.ruling_branch(), &pull.paths).await?;
                let policy = self.policies.of(&repo.name, Some(pull.ruling_branch()));
                let work = Work::of(&pull, &context.map, &policy);
                self.suggestions(&context.map, &policy, &work, &self.in_flight(&pull).await?, &pool).await
            }
            None => {
                let paths: &Vec<_> =
                    &paths.iter().filter_map(|path| as_file_or_folder(path).into_iter().next()).collect();
                let code_owners = &client.code_owners(repo, "HEAD", paths).await?;
                let is_author = |writer: &&Account| {
                    author.as_ref().is_some_and(|login| login.folded() == writer.login.folded())
                };
                let author = pool.writers.iter().find(is_author);
                let policy = self.policies.of(&repo.name, None);
                let work = Work {
                    repo: &repo.name,
                    author,
                    paths,
                    teams: Vec::new(),
                    code_owners,
                    uncapped: false,
                    by_bot: false,
                };
                self.suggestions(&context.map, &policy, &work, &InFlight::default(), &pool).await
            }
        }
    }

    pub async fn backfill_at_leisure(&self, lease: &Lease, repo: RepoId) -> Result<(), Error> {
        if let Some(known) = self.storage.store.repo(repo).await?.filter(|known| !known.gone) {
            let client = self.github.installation(known.installation);
            if let Some(until) = client.spare_from() {
                return self.storage.finish(lease, Next::at(until)).await;
            }
            self.backfill(&client, repo).await?;
        }
        self.storage.finish(lease, Next::default()).await
    }

    /// Reads a repository's recent history, once. Later merges are learned as they happen.
    async fn backfill(&self, client: &Client, repo: RepoId) -> Result<(), Error> {
        let _alone = self.picking.backfills.lock(&repo).await;
        let Some(known) = self.storage.store.repo(repo).await?.filter(|known| !known.backfilled) else {
            return Ok(());
        };
        let (mut changes, mut cursor) = (self.storage.changes(), None);
        let oldest = self.storage.now().earlier(BACKFILL_REACH);
        for _ in 0..BACKFILL_PAGES {
            let (merges, next) = client.merges(&known.repo.name, cursor.as_deref()).await?;
            merges.iter().for_each(|merge| changes.learn_merge(repo, merge));
            cursor = next.filter(|_| merges.iter().any(|merge| merge.at > oldest));
            if cursor.is_none() {
                break;
            }
        }
        changes.backfilled(repo);
        Ok(self.storage.store.commit(changes).await?)
    }

    async fn expertise(&self, repo: RepoId) -> Result<Arc<Expertise>, Error> {
        let digest = self.storage.store.merges_digest(repo).await?;
        if let Some((_, known)) = lock(&self.picking.learned).get(&repo).filter(|(of, _)| *of == digest) {
            return Ok(Arc::clone(known));
        }
        let mut expertise = Expertise::default();
        self.storage.store.merges(repo).await?.iter().for_each(|merge| expertise.learn(merge));
        let (expertise, mut learned) = (Arc::new(expertise), lock(&self.picking.learned));
        if learned.len() >= REPOS_CACHED {
            learned.clear();
        }
        learned.insert(repo, (digest, Arc::clone(&expertise)));
        Ok(expertise)
    }
}
