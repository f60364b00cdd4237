//! Sweeps find what no webhook announced. Each level is a job of its own, so a sweep resumes where it
//! stopped, and one installation's trouble stalls no other.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Reviews;
use crate::domain::base::ids::{InstallationId, RepoId};
use crate::domain::base::policy::Solicit;
use crate::domain::base::subject::{PullKey, Subject};
use crate::domain::base::time::Later;
use crate::domain::review::reading::{Origin, Read};
use crate::domain::review::snapshot::Repo;
use crate::github;
use crate::shared::Error;
use crate::store::{Job, KnownRepo, Lease, Next, Setting};

/// A fingerprint misses some changes, such as to a team. So each sweep also reads a few pull
/// requests that have gone this long unread.
const ROTATE_AFTER: Duration = Duration::from_hours(24);
const ROTATED: u32 = 100;

/// How far the listing of a repository has got.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    cursor: Option<String>,
    /// The highest number that earlier pages accounted for.
    reached: u32,
}

impl Reviews {
    pub async fn sweep(&self, lease: &Lease) -> Result<(), Error> {
        let now = self.storage.now();

        let installations = self.github.installations().await?;
        let mut orphans = self.storage.store.repos(None).await?;
        // One that was first seen during the call above is not missing from it.
        orphans.retain(|known| !installations.contains(&known.installation) && known.first_seen_at < now);
        orphans.iter().for_each(|known| self.github.forget(known.installation));
        self.lose(&orphans).await?;
        self.storage
            .write(|changes| {
                installations.iter().for_each(|id| changes.mark(Job::SweepInstallation(*id)));
                changes.set(Setting::SweptAt, Some(now));
                changes.finish(lease, Next::at(now.later(self.sweep_every)));
            })
            .await
    }

    /// Has those planned or read again that time alone may have changed.
    pub async fn revisit(&self) -> Result<(), Error> {
        // Somebody may have come back, or have room again.
        self.storage.replan(self.storage.store.vacant_pulls().await?).await?;
        let oldest =
            self.storage.store.pulls_unread_since(self.storage.now().earlier(ROTATE_AFTER), ROTATED).await?;
        self.read_soon(&oldest, Origin::Sweep).await
    }

    pub async fn sweep_installation(&self, lease: &Lease, id: InstallationId) -> Result<(), Error> {
        let known = self.storage.store.repos(Some(id)).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|known| (known.repo.id, known)).collect();
        let mut repos = match self.github.installation(id).repos().await {
            Err(github::Error::Uninstalled) => Vec::new(),
            repos => repos?,
        };
        repos.retain(|repo| self.allows(&repo.name));

        let mut jobs = Vec::new();
        for repo in &repos {
            let known = match known.remove(&repo.id) {
                None => self.storage.store.repo(repo.id).await?,
                known => known,
            };
            self.see_repo(known.as_ref(), repo, id).await?;
            if !repo.archived {
                let picks = self.policies.of(&repo.name).solicit != Solicit::Off;
                jobs.push(Job::SweepRepo(repo.id));
                jobs.extend(
                    (picks && known.is_none_or(|it| !it.backfilled)).then_some(Job::Backfill(repo.id)),
                );
            }
        }
        self.lose(&known.into_values().collect::<Vec<_>>()).await?;
        self.storage.mark_each(&jobs, |changes, job| changes.mark(*job)).await?;
        self.storage.finish(lease, Next::default()).await
    }

    /// One page of open pull requests a run.
    pub async fn sweep_repo(&self, lease: &Lease, id: RepoId) -> Result<(), Error> {
        let Some(known) =
            self.storage.store.repo(id).await?.filter(|it| !it.gone && self.allows(&it.repo.name))
        else {
            return self.storage.finish(lease, Next::default()).await;
        };
        let client = self.github.installation(known.installation);
        if let Some(until) = client.spare_from() {
            return self.storage.finish(lease, lease.postpone(until)).await;
        }
        let Progress { cursor, reached } = lease.hint().unwrap_or_default();
        let listing = match client.open_pulls(&known.repo.name, cursor.as_deref()).await {
            Ok(listing) if listing.repo.id == id => listing,
            // The next list of the installation's repositories will say what became of it.
            Ok(_) | Err(github::Error::Gone | github::Error::Uninstalled) => {
                return self.storage.finish(lease, Next::default()).await;
            }
            Err(error) => return Err(error.into()),
        };
        let new_rules = known.rules.as_ref().is_some_and(|rules| *rules != listing.rules);
        if new_rules && cursor.is_none() {
            client.forget_access();
        }

        let listed: BTreeMap<_, _> = listing.pulls.into_iter().collect();
        let highest = listed.last_key_value().map_or(reached, |(number, _)| reached.max(*number));
        let through = if listing.next.is_some() { highest } else { u32::MAX };
        let from = listed.first_key_value().map_or(reached, |(number, _)| reached.min(*number));
        let stored: BTreeMap<_, _> =
            self.storage.store.fingerprints(id, from..=through).await?.into_iter().collect();
        let changed = listed.iter().filter(|(number, seen)| {
            new_rules || stored.get(number).is_none_or(|stored| !seen.confirms(stored))
        });
        let closed = stored.keys().filter(|number| **number > reached && !listed.contains_key(number));
        let numbers = changed.map(|(number, _)| number).chain(closed);
        let pulls: Vec<_> = numbers.map(|&number| Subject::Pull(PullKey { repo: id, number })).collect();
        self.read_soon(&pulls, if known.rules.is_none() { Origin::Backlog } else { Origin::Sweep }).await?;

        self.storage
            .write(|changes| match listing.next {
                Some(cursor) => {
                    let progress = Progress { cursor: Some(cursor), reached: highest };
                    changes.finish(lease, Next::at(self.storage.now()).with(&progress));
                }
                None => {
                    changes.swept_repo(id, &listing.rules);
                    changes.finish(lease, Next::default());
                }
            })
            .await
    }

    /// Stores what GitHub says of a repository. Its name and visibility are in every notice about it,
    /// so a change to them is read into each open pull request at once.
    pub(super) async fn see_repo(
        &self,
        known: Option<&KnownRepo>,
        repo: &Repo,
        installation: InstallationId,
    ) -> Result<(), Error> {
        if known.is_some_and(|it| it.repo == *repo && it.installation == installation && !it.gone) {
            return Ok(());
        }
        let turns_private = repo.private && known.is_some_and(|known| !known.repo.private);
        let (open, read) = (self.storage.store.open_pulls(Some(repo.id)).await?, Read::new(Origin::Refresh));
        self.storage
            .write(|changes| {
                changes.see_repo(repo, installation);
                if turns_private {
                    changes.outdate_notices_of(repo);
                }
                open.iter().for_each(|pull| changes.mark_with(Job::Evaluate(*pull), &read));
            })
            .await?;
        if turns_private { self.storage.retry_unsent().await } else { Ok(()) }
    }

    async fn lose(&self, repos: &[KnownRepo]) -> Result<(), Error> {
        for known in repos {
            tracing::info!(repo = %known.repo.name, "no longer watched");
            let open = self.storage.store.open_pulls(Some(known.repo.id)).await?;
            self.storage
                .write(|changes| {
                    changes.lose_repo(known);
                    open.iter().for_each(|pull| changes.mark(Job::Evaluate(*pull)));
                })
                .await?;
        }
        Ok(())
    }

    async fn read_soon(&self, pulls: &[Subject], origin: Origin) -> Result<(), Error> {
        self.storage
            .mark_each(pulls, |changes, pull| changes.mark_with(Job::Evaluate(*pull), &Read::new(origin)))
            .await
    }
}
