//! Getting a snapshot that can be planned from, or finding that now is not the time.

use std::time::Duration;

use jiff::Timestamp;

use super::Reviews;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::reasons::Rule;
use crate::domain::base::ids::InstallationId;
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::review::conversation;
use crate::domain::review::plan::commits_to_compare;
use crate::domain::review::reading::{Address, Origin, Read, Tracked};
use crate::domain::review::since::since_reviews;
use crate::domain::review::snapshot::{Snapshot, Status};
use crate::domain::review::verdict::Verdict;
use crate::github::{self, Client};
use crate::retry;
use crate::shared::Error;
use crate::store::{Changes, Job, KnownRepo, Lease, Next};

/// A pull request is read at most twice in this time, however many webhooks name it.
const BURST: Duration = Duration::from_secs(1);
/// How often a snapshot that is behind its webhook is read again.
const REREADS: u32 = 3;

pub enum Reading {
    Fresh {
        snapshot: Box<Snapshot>,
        installation: InstallationId,
        at: Timestamp,
    },
    /// There is no quota to spare before this time.
    Deferred(Timestamp),
    /// Plan nothing until then.
    Later(Next),
    /// The App can no longer see it, or may not look.
    Lost,
}

impl Reviews {
    pub(super) async fn read(
        &self,
        lease: &Lease,
        pull: PullKey,
        needed: &Read,
        known: Option<&KnownRepo>,
        before: Option<&Tracked>,
    ) -> Result<Reading, Error> {
        let live = known.filter(|known| !known.gone);
        let stored =
            live.map(|known| Address { installation: known.installation, name: known.repo.name.clone() });
        let mut addresses: Vec<_> = needed.address.iter().cloned().chain(stored).collect();
        addresses.retain(|address| self.allows(&address.name));
        addresses.dedup();

        let at = self.storage.now();
        let calm = before.and_then(|before| before.read_before_at).map(|first| first.later(BURST));
        if let Some(calm) = calm.filter(|calm| *calm > at) {
            return Ok(Reading::Later(lease.postpone(calm).firmly()));
        }
        for &Address { installation, ref name } in &addresses {
            let client = self.github.installation(installation);
            if let (Origin::Sweep | Origin::Backlog, Some(until)) = (needed.origin, client.spare_from()) {
                return Ok(Reading::Deferred(until));
            }
            let last = before.map(|before| &before.snapshot);
            let outcome = client.snapshot(name, pull.number, last).await;
            self.storage.metrics.reads.of(if outcome.is_ok() { "ok" } else { "failed" }).inc();
            let mut snapshot = match outcome {
                // The name may have passed to another repository.
                Ok(snapshot) if snapshot.repo.id == pull.repo => Box::new(snapshot),
                Ok(_) | Err(github::Error::Gone | github::Error::Uninstalled | github::Error::Suspended) => {
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            return Ok(if !self.allows(&snapshot.repo.name) {
                Reading::Lost
            } else if needed.rereads < REREADS && needed.is_ahead_of(&snapshot, before) {
                let again = Read { rereads: needed.rereads + 1, ..needed.clone() };
                Reading::Later(Next::at(at.later(BURST * (1 << needed.rereads))).with(&again))
            } else {
                snapshot.observe(last, needed, at);
                Reading::Fresh { snapshot, installation, at }
            });
        }

        // One "not found" proves nothing. It takes the installation's own list, or a whole run of them.
        if addresses.is_empty() || known.is_some_and(|known| known.gone) || retry::is_spent(lease.failures) {
            return Ok(Reading::Lost);
        }
        if lease.failures == 0 {
            self.storage
                .mark_each(&addresses, |changes, address| {
                    changes.mark(Job::SweepInstallation(address.installation))
                })
                .await?;
        }
        Err(github::Error::Gone.into())
    }

    /// Each is counted when it begins, by what GitHub says.
    pub(super) fn count_disagreements(&self, changes: &mut Changes, before: Option<&Verdict>, now: &Verdict) {
        let githubs_word = |verdict: &Verdict| {
            verdict.approvals.rules.iter().find_map(|count| match count.rule {
                Rule::Unseen => Some("review_required"),
                _ => count.overruled.then_some("approved"),
            })
        };
        if let Some(word) = githubs_word(now).filter(|word| before.and_then(githubs_word) != Some(word)) {
            let counter = self.storage.metrics.disagreements.of(word);
            changes.on_commit(move || {
                counter.inc();
            });
        }
    }
}

/// Adds the diffs and code owners that the gate needs. Diffs that the snapshot has already are kept.
pub async fn complete(
    client: &Client,
    pull: &mut Snapshot,
    policy: &Policy,
    ledger: &[Record],
    map: &Map,
) -> Result<(), github::Error> {
    let mut needed = commits_to_compare(pull, policy, ledger);
    needed.extend(conversation::commits_to_compare(pull));
    pull.changes.retain(|commit, _| needed.contains(commit));
    pull.file_changes.retain(|commit, _| needed.contains(commit));
    for commit in needed {
        if !pull.changes.contains_key(&commit) {
            let base = pull.bases.get(&commit).unwrap_or(&pull.base);
            let (change, files) = client.change(&pull.repo.name, base, &commit).await?.unzip();
            pull.file_changes.extend(files.map(|files| (commit.clone(), files)));
            pull.changes.insert(commit, change);
        }
    }
    let changed = pull.paths_changed_since_reviews();
    let ownership = client.ownership(&pull.repo, pull.ruling_branch(), &changed).await?;
    pull.since_review = since_reviews(pull, &ownership, map);

    let is_readable = !pull.repo.archived && !pull.lost;
    let is_ruled_by_them = pull.rules.code_owners && pull.status == Status::Open;
    // A team's pull request is still theirs as a draft, and once it is merged.
    let could_name_a_team = map.teams().iter().any(|team| team.github.is_some());
    if (is_ruled_by_them || could_name_a_team) && is_readable && pull.code_owners.is_empty() {
        pull.code_owners = client.code_owners(&pull.repo, pull.ruling_branch(), &pull.paths).await?;
    }
    Ok(())
}
