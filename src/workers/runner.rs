//! Claims the jobs of its queues as they fall due. With nothing due it sleeps until something is.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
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

pub async fn run(features: Arc<Features>, queues: Vec<Queue>, width: usize, mut probe: Probe) {
    let (mut running, mut questions) = (JoinSet::new(), Vec::new());
    // It outlives each look at the queues, so that the clock always knows when there is work.
    let mut due;
    while !features.stopping.is_cancelled() {
        let mut width = width;
        if queues.contains(&Queue::Urgent) && features.reviews.take_storm() {
            // This shares out the processor, so it keeps to the operating system's time.
            tokio::time::sleep(STORM_PACE.1).await;
            reap(std::iter::from_fn(|| running.try_join_next()), &probe);
            width = width.min(STORM_PACE.0);
        }
        let wake_at = start_due(&features, &queues, width, &mut running).await.unwrap_or_else(|error| {
            tracing::error!(?queues, "{error}");
            Some(features.storage.now().later(AFTER_FAILURE))
        });
        due = Box::pin(features.storage.time.sleep_until(wake_at.unwrap_or(Timestamp::MAX)));
        if running.is_empty() && wake_at.is_none_or(|at| at > features.storage.now()) {
            questions.clear();
        }
        let rung = select_all(queues.iter().map(|queue| Box::pin(features.storage.store.rung(*queue))));
        tokio::select! {
            Some(ended) = running.join_next() => {
                reap([ended].into_iter().chain(std::iter::from_fn(|| running.try_join_next())), &probe);
            }
            () = &mut due => {}
            _ = rung => {}
            () = features.storage.store.time_to_poll() => {}
            Some(question) = probe.asked() => questions.push(question),
            () = features.stopping.cancelled() => {}
        }
    }
    while running.join_next().await.is_some() {}
}

fn reap(ended: impl Iterator<Item = Result<(), JoinError>>, probe: &Probe) {
    ended.filter_map(Result::err).for_each(|error| tracing::error!("a job ended early: {error}"));
    probe.stir();
}

/// Returns when to look again, unless something else wakes the loop first.
async fn start_due(
    features: &Arc<Features>,
    queues: &[Queue],
    width: usize,
    running: &mut JoinSet<()>,
) -> Result<Option<Timestamp>, store::Error> {
    if running.len() >= width {
        return Ok(None);
    }
    // Asking is a read. Claiming is a write, which on SQLite waits for the disk.
    let Some((due, queue)) = first_due(features, queues).await? else { return Ok(None) };
    let now = features.storage.now();
    if due <= now {
        for lease in features.storage.store.claim(queue, now, width - running.len()).await? {
            running.spawn(work(Arc::clone(features), lease));
        }
    }
    Ok(Some(due))
}

async fn first_due(
    features: &Features,
    queues: &[Queue],
) -> Result<Option<(Timestamp, Queue)>, store::Error> {
    let mut next = Vec::new();
    for &queue in queues {
        if queue != Queue::Deliver || features.leader.leads() {
            next.extend(features.storage.store.next_due(queue).await?.map(|due| (due, queue)));
        }
    }
    Ok(next.into_iter().min_by_key(|(due, _)| *due))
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
