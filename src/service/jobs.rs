//! Runs a claimed job, and decides when one that failed runs again.

use std::time::Duration;

use super::deliver::Again;
use super::{Error, Service};
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::store::{Changes, Job, LEASE, Lane, Lease, Next};
use crate::{github, retry};

/// How many marks share a transaction, so that a long list keeps no webhook waiting.
const MARKS_AT_ONCE: usize = 500;

impl Service {
    /// A job that succeeds gives up its lease in the transaction that holds its results.
    pub async fn run(&self, lease: &Lease) {
        let outcome = match lease.job {
            Job::Evaluate(pull) if pull.is_request() => self.evaluate_request(lease, pull.number).await,
            Job::Evaluate(pull) => self.evaluate(lease, pull).await,
            Job::Publish(pull) => self.publish(lease, pull).await,
            Job::Deliver(lane) => self.deliver(lease, lane).await,
            Job::Sweep => self.sweep(lease).await,
            Job::SweepInstallation(id) => self.sweep_installation(lease, id).await,
            Job::SweepRepo(id) => self.sweep_repo(lease, id).await,
            Job::Backfill(id) => self.backfill_at_leisure(lease, id).await,
            Job::Observe => self.keep_up_the_map(lease).await,
            Job::Lead => Ok(()),
        };
        let Err(error) = outcome else { return };
        let mut changes = self.changes();
        changes.finish(lease, self.after_failure(lease, &error));
        if let (Job::Evaluate(pull), Error::GitHub(error)) = (lease.job, &error) {
            changes.fail_read(pull, &error.to_string());
        }
        // If this fails too, the lease runs out and the job is claimed again.
        self.store.commit(changes).await.ok();
    }

    fn after_failure(&self, lease: &Lease, error: &Error) -> Next {
        let now = self.time.now();
        if error.is_superseded() || matches!(error, Error::NotLeading) {
            return lease.postpone(now);
        }
        self.metrics.failed_jobs.inc();
        tracing::warn!(job = %lease.job, failures = lease.failures + 1, "{error}");
        if let Error::GitHub(github::Error::RateLimited { until }) = error {
            return lease.postpone(*until).firmly();
        }
        let every = self.config.github.sweep_every;
        let delay = retry::delay(lease.failures + 1, Duration::ZERO, fastrand::f64());
        lease.retry(now.later(delay.unwrap_or(every).min(every)))
    }

    pub async fn renew(&self, lease: &Lease) -> Result<(), Error> {
        self.write(|changes| changes.hold(lease, LEASE)).await
    }

    pub(super) async fn finish(&self, lease: &Lease, next: Next) -> Result<(), Error> {
        self.write(|changes| changes.finish(lease, next)).await
    }

    /// Has these planned again from their stored snapshots, in the background.
    pub(super) async fn replan(&self, pulls: Vec<PullKey>) -> Result<(), Error> {
        self.mark_each(&pulls, |changes, pull| changes.mark(Job::Evaluate(*pull))).await
    }

    /// Something has changed, so what certainly was not sent gets another try.
    pub(super) async fn try_again(&self) -> Result<(), Error> {
        let mut lanes = self.store.unfinished_lanes().await?;
        // Its round is also what finds out that a fault has healed.
        lanes.extend((!self.context().await?.alerts.is_empty()).then_some(Lane::Operator));
        self.mark_each(&lanes, |changes, lane| changes.mark_with(Job::Deliver(*lane), &Again)).await
    }

    pub(super) async fn mark_each<T>(&self, all: &[T], mark: impl Fn(&mut Changes, &T)) -> Result<(), Error> {
        for some in all.chunks(MARKS_AT_ONCE) {
            self.write(|changes| some.iter().for_each(|one| mark(changes, one))).await?;
        }
        Ok(())
    }
}
