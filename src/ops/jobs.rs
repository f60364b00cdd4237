//! Runs a claimed job, and decides when one that failed runs again.

use std::time::Duration;

use futures_util::future::BoxFuture;
use tracing::field::{Empty, display};
use tracing::{Instrument, Span};

use super::features::Features;
use crate::domain::base::subject::Subject;
use crate::domain::base::time::Later;
use crate::shared::Error;
use crate::store::{Job, Lease, Next};
use crate::{github, retry};

const WRITE_SPREAD: Duration = Duration::from_secs(20);

impl Features {
    pub async fn run(&self, lease: &Lease) {
        let span = self.span_of(lease.job).await;
        self.attempt(lease).instrument(span).await;
    }

    /// It has the level of an error, so that it shows beside whatever is logged.
    async fn span_of(&self, job: Job) -> Span {
        let span = tracing::error_span!("job", %job, pull = Empty, lane = Empty);
        match job {
            _ if span.is_disabled() => {}
            Job::Deliver(lane) => {
                span.record("lane", display(lane));
            }
            Job::Evaluate(Subject::Pull(pull)) | Job::Publish(pull) | Job::MergeGroup(pull, _) => {
                // A repository that has not been read yet is known only by the id in `job`.
                if let Ok(Some(known)) = self.storage.store.repo(pull.repo).await {
                    span.record("pull", display(format_args!("{}#{}", known.repo.name, pull.number)));
                }
            }
            _ => {}
        }
        span
    }

    /// Not async, so that the space for all these futures is off the stack again before one of them runs.
    fn work_of<'a>(&'a self, lease: &'a Lease) -> BoxFuture<'a, Result<(), Error>> {
        match lease.job {
            Job::Evaluate(Subject::Request(number)) => Box::pin(self.asks.evaluate_request(lease, number)),
            Job::Evaluate(Subject::Pull(pull)) => Box::pin(self.reviews.evaluate(lease, pull)),
            Job::Publish(pull) => Box::pin(self.reviews.publish(lease, pull)),
            Job::MergeGroup(pull, _) => Box::pin(self.reviews.answer_merge_group(lease, pull)),
            Job::Deliver(lane) => Box::pin(self.outbox.deliver(lease, lane)),
            Job::Sweep => Box::pin(self.ops.sweep(lease)),
            Job::SweepInstallation(id) => Box::pin(self.reviews.sweep_installation(lease, id)),
            Job::SweepRepo(id) => Box::pin(self.reviews.sweep_repo(lease, id)),
            Job::Backfill(id) => Box::pin(self.reviews.backfill_at_leisure(lease, id)),
            Job::Pace(id) => Box::pin(self.reviews.read_paces(lease, id)),
            Job::Teams => Box::pin(self.people.read_teams(lease)),
            Job::Observe => Box::pin(self.people.keep_up_the_map(lease, &self.stopping)),
            Job::CatchUp => {
                Box::pin(async move { self.replies.catch_up(&*self.leader.chats()?, lease).await })
            }
            Job::Probe => Box::pin(self.outbox.probe(lease)),
            Job::Settle => Box::pin(self.replies.settle(lease)),
            Job::Lead => Box::pin(async { Ok(()) }),
        }
    }

    /// A job that succeeds gives up its lease in the transaction that holds its results.
    async fn attempt(&self, lease: &Lease) {
        let outcome = self.work_of(lease).await;
        self.ops.faults.note(lease, outcome.as_ref().err(), self.storage.now());
        let Err(error) = outcome else { return tracing::debug!("done") };
        let mut changes = self.storage.changes();
        changes.finish(lease, self.after_failure(lease, &error));
        if let (Job::Evaluate(Subject::Pull(pull)), Error::GitHub(error)) = (lease.job, &error) {
            changes.fail_read(pull, &error.to_string());
        }
        // If this fails too, the lease runs out and the job is claimed again.
        self.storage.store.commit(changes).await.ok();
    }

    fn after_failure(&self, lease: &Lease, error: &Error) -> Next {
        let now = self.storage.now();
        if error.is_overtaken() || matches!(error, Error::NotLeading) {
            return lease.postpone(now);
        }
        let jitter = retry::jitter(lease.job, now);
        if let Error::GitHub(github::Error::TooSoon { until }) = error {
            // Spread out, so that a long line of them does not wake every second.
            return lease.postpone(until.later(WRITE_SPREAD.mul_f64(jitter))).firmly();
        }
        self.storage.metrics.failed_jobs.inc();
        tracing::warn!(failures = lease.failures + 1, "{error}");
        if let Error::GitHub(github::Error::RateLimited { until }) = error {
            return lease.postpone(*until).firmly();
        }
        let every = self.ops.sweep_every;
        let delay = retry::delay(lease.failures + 1, Duration::ZERO, jitter);
        lease.retry(now.later(delay.unwrap_or(every).min(every)))
    }
}
