//! Claims one queue's jobs as they fall due. With nothing due it sleeps until something is.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::{JoinError, JoinSet};

use super::rest::Probe;
use crate::domain::base::time::Later;
use crate::ops::Features;
use crate::store::{self, Lease, Queue};

/// A third of a lease.
const RENEW_EVERY: Duration = Duration::from_secs(10);
/// GitHub never resends a webhook, and a read can wait. So in a storm reads slow to 40 a second, which
/// is still more than the 2,000 a minute that GitHub allows.
const STORM_PACE: (usize, Duration) = (4, Duration::from_millis(100));
const AFTER_FAILURE: Duration = Duration::from_secs(1);

pub async fn run(features: Arc<Features>, queue: Queue, width: usize, mut probe: Probe) {
    let (mut running, mut questions) = (JoinSet::new(), Vec::new());
    while !features.stopping.is_cancelled() {
        let mut width = width;
        if queue == Queue::Urgent && features.reviews.take_storm() {
            // This shares out the processor, so it keeps to the operating system's time.
            tokio::time::sleep(STORM_PACE.1).await;
            reap(queue, std::iter::from_fn(|| running.try_join_next()), &probe);
            width = width.min(STORM_PACE.0);
        }
        let wake_at = start_due(&features, queue, width, &mut running).await.unwrap_or_else(|error| {
            tracing::error!(%queue, "{error}");
            Some(features.storage.now().later(AFTER_FAILURE))
        });
        let due = features.storage.time.sleep_until(wake_at.unwrap_or(Timestamp::MAX));
        if running.is_empty() && wake_at.is_none_or(|at| at > features.storage.now()) {
            questions.clear();
        }
        tokio::select! {
            Some(ended) = running.join_next() => {
                reap(queue, [ended].into_iter().chain(std::iter::from_fn(|| running.try_join_next())), &probe);
            }
            () = due => {}
            () = features.storage.store.rung(queue) => {}
            () = features.storage.store.time_to_poll() => {}
            Some(question) = probe.asked() => questions.push(question),
            () = features.stopping.cancelled() => {}
        }
    }
    while running.join_next().await.is_some() {}
}

fn reap(queue: Queue, ended: impl Iterator<Item = Result<(), JoinError>>, probe: &Probe) {
    ended.filter_map(Result::err).for_each(|error| tracing::error!(%queue, "a job ended early: {error}"));
    probe.stir();
}

/// Returns when to look again, unless something else wakes the loop first.
async fn start_due(
    features: &Arc<Features>,
    queue: Queue,
    width: usize,
    running: &mut JoinSet<()>,
) -> Result<Option<Timestamp>, store::Error> {
    if running.len() >= width || (queue == Queue::Deliver && !features.leader.leads()) {
        return Ok(None);
    }
    // Asking is a read. Claiming is a write, which on SQLite waits for the disk.
    let (due, now) = (features.storage.store.next_due(queue).await?, features.storage.now());
    if due.is_some_and(|due| due <= now) {
        for lease in features.storage.store.claim(queue, now, width - running.len()).await? {
            running.spawn(work(Arc::clone(features), lease));
        }
    }
    Ok(due)
}

async fn work(features: Arc<Features>, lease: Lease) {
    let renewing = async {
        loop {
            features.storage.time.sleep_until(features.storage.now().later(RENEW_EVERY)).await;
            // A lost lease shows at the job's own next commit, which it then cannot make.
            features.storage.renew(&lease).await.ok();
        }
    };
    tokio::select! {
        () = Box::pin(features.run(&lease)) => {}
        () = renewing => {}
    }
}
