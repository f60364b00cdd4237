//! The store, the clock and the audit log, which every feature has.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::error::{Error, quoted};
use crate::api::Window;
use crate::clock::Time;
use crate::domain::base::ids::{Name, RepoId, RepoName};
use crate::domain::base::subject::{PullKey, PullRef, Stored, Subject, SubjectRef};
use crate::domain::base::time::Later;
use crate::domain::messaging::allowance;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::people::fact::Fact;
use crate::metrics::Metrics;
use crate::store::{
    Again, AuditQuery, Changes, DataDir, FactQuery, Job, KnownRepo, LEASE, Lane, Lease, Next, Store,
};

/// How many marks share a transaction, so that a long list keeps no webhook waiting.
const MARKS_AT_ONCE: usize = 500;
const PLAN_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Storage {
    pub store: Arc<Store>,
    pub data_dir: DataDir,
    pub time: Time,
    pub metrics: Arc<Metrics>,
}

impl Storage {
    pub fn now(&self) -> Timestamp {
        self.time.now()
    }

    pub fn changes(&self) -> Changes {
        Changes::at(self.now())
    }

    pub async fn write(&self, write: impl FnOnce(&mut Changes)) -> Result<(), Error> {
        let mut changes = self.changes();
        write(&mut changes);
        Ok(self.store.commit(changes).await?)
    }

    /// The one way into the audit log, so that the log on the terminal and the metrics agree with it.
    pub fn audit(&self, changes: &mut Changes, entry: &AuditEntry, subjects: &[Subject]) {
        changes.audit(entry, subjects);
        let counter = self.metrics.messages.of(entry.outcome);
        let entry = entry.clone();
        changes.on_commit(move || {
            counter.inc();
            tracing::info!(
                kind = %entry.kind,
                requested = entry.requested,
                target = entry.target,
                subjects = entry.subjects.len(),
                outcome = %entry.outcome,
                reason = entry.reason.map(tracing::field::display),
                "audit"
            );
        });
    }

    pub async fn renew(&self, lease: &Lease) -> Result<(), Error> {
        self.write(|changes| changes.hold(lease, LEASE)).await
    }

    pub async fn finish(&self, lease: &Lease, next: Next) -> Result<(), Error> {
        self.write(|changes| changes.finish(lease, next)).await
    }

    /// Has these planned again from their stored snapshots, in the background.
    pub async fn replan(&self, subjects: Vec<Subject>) -> Result<(), Error> {
        self.mark_each(&subjects, |changes, subject| changes.mark(Job::Evaluate(*subject))).await
    }

    /// Returns once these have been planned anew, or somebody has waited long enough for their page.
    pub async fn until_planned(&self, subjects: impl IntoIterator<Item = Subject>) -> Result<(), Error> {
        let jobs: Vec<_> = subjects.into_iter().take(MARKS_AT_ONCE).map(Job::Evaluate).collect();
        let planned = async {
            loop {
                let finished = self.store.job_finished();
                if !self.store.is_at_work_on(&jobs, self.now()).await? {
                    return Ok(());
                }
                tokio::select! {
                    () = finished => {}
                    () = self.store.time_to_poll() => {}
                }
            }
        };
        tokio::time::timeout(PLAN_PATIENCE, planned).await.unwrap_or(Ok(()))
    }

    /// Something has changed, so what certainly was not sent gets another try.
    pub async fn retry_unsent(&self) -> Result<(), Error> {
        let mut lanes = self.store.unfinished_lanes().await?;
        // Its round is also what finds out that a fault has healed.
        lanes.extend((!self.store.lasting_alerts().await?.is_empty()).then_some(Lane::Operator));
        self.mark_each(&lanes, |changes, lane| changes.mark_with(Job::Deliver(*lane), &Again)).await
    }

    pub async fn mark_each<T>(&self, all: &[T], mark: impl Fn(&mut Changes, &T)) -> Result<(), Error> {
        for some in all.chunks(MARKS_AT_ONCE) {
            self.write(|changes| some.iter().for_each(|one| mark(changes, one))).await?;
        }
        Ok(())
    }

    pub async fn facts(&self, query: FactQuery<'_>) -> Result<Vec<Fact>, Error> {
        Ok(self.store.facts(&query, self.now()).await?)
    }

    pub async fn known_repo(&self, name: &RepoName) -> Result<KnownRepo, Error> {
        self.store.repo_named(name).await?.ok_or_else(|| {
            Error::NotFound(format!(
                "Standcall knows no repository {}. It sees those where the App is installed and that github.allow lists.",
                quoted(name.as_str())
            ))
        })
    }

    pub async fn key_of(&self, pull: &PullRef) -> Result<PullKey, Error> {
        Ok(PullKey { repo: self.known_repo(&pull.repo).await?.repo.id, number: pull.number })
    }

    pub async fn subject_of(&self, written: &SubjectRef) -> Result<Subject, Error> {
        Ok(match written {
            SubjectRef::Request(number) => Subject::Request(*number),
            SubjectRef::Pull(pull) => self.key_of(pull).await?.into(),
        })
    }

    pub async fn subject(&self, typed: Option<&str>) -> Result<(Option<RepoId>, Option<u32>), Error> {
        let Some(typed) = typed else { return Ok((None, None)) };
        Ok(match typed.parse() {
            Ok(written) => {
                let Stored { repo, number } = self.subject_of(&written).await?.stored();
                (Some(repo), Some(number))
            }
            Err(_) => (Some(self.known_repo(&typed.trim().into()).await?.repo.id), None),
        })
    }
}

impl Storage {
    /// Only agents are held to an allowance.
    pub async fn check_allowance(
        &self,
        sender: Option<&Name>,
        recipient: Option<&Name>,
    ) -> Result<(), Error> {
        let Some((sender, recipient)) = sender.zip(recipient) else { return Ok(()) };
        let query = AuditQuery {
            person: Some(vec![recipient.to_string()]),
            since: Some(self.now().earlier(allowance::WINDOW)),
            ..AuditQuery::default()
        };
        let received = self.store.audit(&query, &Window::first(1000)).await?.items;
        Ok(allowance::check(sender, recipient, &received)?)
    }
}
