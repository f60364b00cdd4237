//! Lists one repository's pull requests, and has those read whose fingerprint is new.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Reviews;
use crate::domain::base::ids::{Fingerprint, RepoId};
use crate::domain::base::subject::{PullKey, Subject};
use crate::domain::review::reading::Origin;
use crate::domain::review::sweeping::{Listed, Swept};
use crate::github::{self, Listing};
use crate::shared::Error;
use crate::store::{KnownRepo, Lease, Next};

/// How far the listing of a repository has got.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// One page of the latest updates may do.
    recent: bool,
    cursor: Option<String>,
    /// The highest number that earlier pages accounted for.
    reached: u32,
    /// As of the first page, so that what changes during the listing shows at the next probe.
    swept: Option<Swept>,
}

impl Progress {
    pub fn recent() -> Self {
        Self { recent: true, ..Self::default() }
    }
}

impl Reviews {
    /// One page a run.
    pub async fn sweep_repo(&self, lease: &Lease, id: RepoId) -> Result<(), Error> {
        let known = self.storage.store.repo(id).await?;
        let Some(known) = known.filter(|known| !known.gone && self.allows(&known.repo.name)) else {
            return self.storage.finish(lease, Next::default()).await;
        };
        let client = self.github.installation(known.installation);
        if let Some(until) = client.spare_from() {
            return self.storage.finish(lease, lease.postpone(until)).await;
        }
        let (progress, at): (Progress, _) = (lease.hint().unwrap_or_default(), self.storage.now());
        let listing = match progress.recent {
            true => client.recent_pulls(&known.repo.name).await,
            false => client.open_pulls(&known.repo.name, progress.cursor.as_deref()).await,
        };
        let listing = match listing {
            Ok(listing) if listing.repo.id == id => listing,
            // The next list of the installation's repositories will say what became of it.
            Ok(_) | Err(github::Error::Gone | github::Error::Uninstalled | github::Error::Suspended) => {
                return self.storage.finish(lease, Next::default()).await;
            }
            Err(error) => return Err(error.into()),
        };

        let mut swept = progress.swept.unwrap_or_else(|| Swept::new(listing.pulse.clone(), at));
        swept.unsettled |= listing.pulls.iter().any(|pull| pull.unsettled);
        let new_rules = known.swept.as_ref().is_some_and(|old| old.pulse.rules != listing.pulse.rules);
        if new_rules && progress.cursor.is_none() {
            client.forget_access();
        }
        if progress.recent {
            let is_reached = |old: &Swept| listing.next.is_none() || old.is_reached_by(&listing.pulls);
            // More than a page may have changed in the second of the last listing. If nothing has moved
            // since, the rest can wait for the rotation, which has a budget.
            let will_do = |old: &&Swept| !new_rules && (is_reached(old) || old.pulse == listing.pulse);
            let Some(old) = known.swept.as_ref().filter(will_do) else {
                return self.storage.finish(lease, Next::at(at)).await;
            };
            swept.listed_at = old.listed_at;
            swept.unsettled |= old.unsettled || !is_reached(old);
            let stored = self.fingerprints(id, 0, u32::MAX).await?;
            let changed = listing.pulls.iter().filter(|pull| is_news(pull, &stored));
            self.read_listed(&known, changed.map(|pull| pull.number).collect()).await?;
        } else {
            let reached = self.compare_page(&known, &listing, progress.reached, new_rules).await?;
            if listing.next.is_some() {
                let progress = Progress { recent: false, cursor: listing.next, reached, swept: Some(swept) };
                return self.storage.finish(lease, Next::at(self.storage.now()).with(&progress)).await;
            }
        }
        self.storage
            .write(|changes| {
                changes.swept_repo(id, &swept);
                changes.finish(lease, Next::default());
            })
            .await
    }

    /// What is stored as open, and missing from its place in the list, has been closed. Returns the
    /// highest number that is now accounted for.
    async fn compare_page(
        &self,
        known: &KnownRepo,
        listing: &Listing,
        reached: u32,
        new_rules: bool,
    ) -> Result<u32, Error> {
        let numbers = || listing.pulls.iter().map(|pull| pull.number);
        let (from, highest) = (numbers().fold(reached, u32::min), numbers().fold(reached, u32::max));
        let through = if listing.next.is_some() { highest } else { u32::MAX };
        let stored = self.fingerprints(known.repo.id, from, through).await?;
        let changed = listing.pulls.iter().filter(|pull| new_rules || is_news(pull, &stored));
        let closed =
            stored.keys().filter(|number| **number > reached && numbers().all(|open| open != **number));
        self.read_listed(known, changed.map(|pull| pull.number).chain(closed.copied()).collect()).await?;
        Ok(highest)
    }

    async fn fingerprints(
        &self,
        repo: RepoId,
        from: u32,
        through: u32,
    ) -> Result<BTreeMap<u32, Fingerprint>, Error> {
        Ok(self.storage.store.fingerprints(repo, from..=through).await?.into_iter().collect())
    }

    async fn read_listed(&self, known: &KnownRepo, numbers: Vec<u32>) -> Result<(), Error> {
        let pull = |number| Subject::Pull(PullKey { repo: known.repo.id, number });
        let origin = if known.swept.is_none() { Origin::Backlog } else { Origin::Sweep };
        self.read_soon(&numbers.into_iter().map(pull).collect::<Vec<_>>(), origin).await
    }
}

/// `stored` has only the open ones.
fn is_news(pull: &Listed, stored: &BTreeMap<u32, Fingerprint>) -> bool {
    stored.get(&pull.number).map_or(pull.open, |stored| !pull.fingerprint.confirms(stored))
}
