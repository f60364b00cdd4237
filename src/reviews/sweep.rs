//! Sweeps find what no webhook announced. Each level is a job of its own, so a sweep resumes where it
//! stopped, and one installation's trouble stalls no other.

use std::collections::HashMap;
use std::time::Duration;

use super::Reviews;
use super::listing::Progress;
use super::paces::PACE_DELAY;
use crate::domain::base::ids::{InstallationId, RepoId};
use crate::domain::base::policy::Solicit;
use crate::domain::base::subject::Subject;
use crate::domain::base::time::Later;
use crate::domain::review::reading::{Origin, Read};
use crate::domain::review::snapshot::Repo;
use crate::domain::review::sweeping::{Look, Swept, allowance, look, rotation, searched_again};
use crate::domain::review::trends::BASELINE;
use crate::github::{self, Client, Covered};
use crate::shared::Error;
use crate::store::{Job, KnownRepo, Lease, Next, Setting};

/// A fingerprint misses some changes, such as to a team. So each sweep also reads a few pull
/// requests that have gone this long unread.
const ROTATE_AFTER: Duration = Duration::from_hours(24);

impl Reviews {
    pub async fn sweep(&self, lease: &Lease) -> Result<(), Error> {
        let now = self.storage.now();

        let installations = self.github.all_installations().await?;
        let mut orphans = self.storage.store.repos(None).await?;
        // One that was first seen during the call above is not missing from it.
        orphans.retain(|known| !installations.contains_key(&known.installation) && known.first_seen_at < now);
        orphans.iter().for_each(|known| self.github.forget(known.installation));
        self.lose(&orphans).await?;
        self.note_installations(&installations).await?;
        let active = installations.iter().filter(|(_, suspended)| !**suspended);
        self.storage
            .write(|changes| {
                active.for_each(|(id, _)| changes.mark(Job::SweepInstallation(*id)));
                changes.set(Setting::SweptAt, Some(now));
                changes.finish(lease, Next::at(now.later(self.sweep_every)));
            })
            .await
    }

    /// Has those planned or read again that time alone may have changed.
    pub async fn revisit(&self) -> Result<(), Error> {
        // Somebody may have come back, or have room again.
        let mut vacant = self.storage.store.vacant_pulls().await?;
        let repos = vacant.iter().map(|pull| pull.stored().repo).collect();
        let in_turn = searched_again(repos, self.sweep_every, self.storage.now());
        vacant.retain(|pull| in_turn.contains(&pull.stored().repo));
        self.storage.replan(vacant).await?;
        let (since, most) = (self.storage.now().earlier(ROTATE_AFTER), allowance(self.sweep_every));
        let oldest = self.storage.store.pulls_unread_since(since, most).await?;
        self.read_soon(&oldest, Origin::Sweep).await
    }

    pub async fn sweep_installation(&self, lease: &Lease, id: InstallationId) -> Result<(), Error> {
        let client = self.github.installation(id);
        let known = self.storage.store.repos(Some(id)).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|known| (known.repo.id, known)).collect();
        let mut repos = match client.covered().await {
            Ok(repos) => self.resume(id).await.map(|()| repos)?,
            Err(github::Error::Suspended) => {
                if !known.is_empty() {
                    self.suspend(id).await?;
                }
                return self.storage.finish(lease, Next::default()).await;
            }
            Err(github::Error::Uninstalled) => {
                // It may have been the last one.
                if !known.is_empty() {
                    self.storage.write(|changes| changes.mark(Job::Sweep)).await?;
                }
                Vec::new()
            }
            Err(error) => return Err(error.into()),
        };
        let account = repos.first().map(|covered| covered.repo.name.owner_and_name().0.to_owned());
        repos.retain(|covered| self.allows(&covered.repo.name));
        let left_out = account.filter(|_| repos.is_empty());
        self.storage.write(|changes| changes.set_left_out(id, left_out.as_deref())).await?;

        let mut seen = HashMap::new();
        for Covered { repo, .. } in &repos {
            let known = match known.remove(&repo.id) {
                None => self.storage.store.repo(repo.id).await?,
                known => known,
            };
            self.see_repo(known.as_ref(), repo, id).await?;
            seen.extend(known.map(|known| (repo.id, known)));
        }
        self.lose(&known.into_values().collect::<Vec<_>>()).await?;

        let context = self.map.context().await?;
        self.storage.write(|changes| context.schedule_teams(changes)).await?;
        repos.retain(|covered| !covered.repo.archived);
        let next = self.probe(&client, &repos, &seen).await?;
        self.storage.finish(lease, next).await
    }

    /// Has those listed that have moved, or whose turn it is.
    async fn probe(
        &self,
        client: &Client,
        mut repos: &[Covered],
        known: &HashMap<RepoId, KnownRepo>,
    ) -> Result<Next, Error> {
        let tracking = self.storage.store.repos_with_open_pulls().await?;
        let mut in_rotation = Vec::new();
        while !repos.is_empty() {
            if let Some(until) = client.spare_from() {
                return Ok(Next::at(until));
            }
            let (at, pulses) = (self.storage.now(), client.pulses(repos).await?);
            let (probed, rest) = repos.split_at(pulses.len());
            let mut changes = self.storage.changes();
            for (Covered { repo, .. }, pulse) in probed.iter().zip(pulses) {
                let Some(pulse) = pulse else {
                    changes.mark(Job::SweepRepo(repo.id));
                    continue;
                };
                let known = known.get(&repo.id);
                // Any other repository's history can wait for its first pick.
                let picks = pulse.open > 0
                    && self.policies.anywhere_in(&repo.name, |policy| policy.solicit != Solicit::Off);
                if picks && known.is_none_or(|known| !known.backfilled) {
                    changes.mark(Job::Backfill(repo.id));
                }
                if !repo.archived && known.is_none_or(|known| known.paced_until.is_none()) {
                    match known.filter(|known| pulse.latest < Some(known.first_seen_at.earlier(BASELINE))) {
                        // Nothing has happened there that would count.
                        Some(_) => changes.paced(repo.id, at),
                        None => changes.mark_at(Job::Pace(repo.id), at.later(PACE_DELAY)),
                    }
                }
                let swept = known.and_then(|known| known.swept.as_ref());
                match (look(swept, &pulse, tracking.contains(&repo.id)), swept) {
                    (Look::All, _) => changes.mark(Job::SweepRepo(repo.id)),
                    (Look::Recent, Some(swept)) => in_rotation.push((repo.id, swept, true)),
                    (_, Some(swept)) if swept.pulse == pulse => in_rotation.push((repo.id, swept, false)),
                    _ => changes.swept_repo(repo.id, &Swept::new(pulse, at)),
                }
            }
            self.storage.store.commit(changes).await?;
            repos = rest;
        }

        let candidates = in_rotation.iter().map(|(id, swept, _)| (*id, *swept)).collect();
        let turns = rotation(candidates, self.sweep_every, self.storage.now());
        self.storage.mark_each(&turns, |changes, id| changes.mark(Job::SweepRepo(*id))).await?;
        in_rotation.retain(|(id, _, moved)| *moved && !turns.contains(id));
        self.storage
            .mark_each(&in_rotation, |changes, (id, ..)| {
                changes.mark_with(Job::SweepRepo(*id), &Progress::recent())
            })
            .await?;
        Ok(Next::default())
    }

    /// Stores what GitHub says of a repository. Its name and visibility are in every notice about it,
    /// so a change to them is read into each open pull request at once.
    pub(super) async fn see_repo(
        &self,
        known: Option<&KnownRepo>,
        repo: &Repo,
        installation: InstallationId,
    ) -> Result<(), Error> {
        if known.is_some_and(|known| known.repo == *repo && known.installation == installation && !known.gone)
        {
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

    pub(super) async fn read_soon(&self, pulls: &[Subject], origin: Origin) -> Result<(), Error> {
        self.storage
            .mark_each(pulls, |changes, pull| changes.mark_with(Job::Evaluate(*pull), &Read::new(origin)))
            .await
    }
}
