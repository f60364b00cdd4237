//! The loops that keep the service going. They decide when something runs, never what it does.

mod backlog;
mod clock;
mod lead;
mod listen;
mod reload;
mod rest;
mod runner;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::rest::Rest;
use crate::config::Config;
use crate::ops::Features;
use crate::reviews::Marks;
use crate::store::Queue;

/// The most jobs of each queue that run at once. Lanes mostly wait for their turn in a room.
const RUNNERS: [(Queue, usize); 4] =
    [(Queue::Urgent, 64), (Queue::Background, 8), (Queue::Deliver, 256), (Queue::Sweep, 4)];
/// Long enough for a send in flight, and short of the 30 seconds that supervisors allow.
const LAST_JOBS: Duration = Duration::from_secs(20);

/// Dropping it stops every loop at once.
pub struct Workers {
    features: Arc<Features>,
    rest: Arc<Rest>,
    runners: JoinSet<()>,
    lead: JoinSet<()>,
    resign: CancellationToken,
    _others: JoinSet<()>,
}

impl Workers {
    /// `addr` is where this replica listens.
    pub async fn start(config: &Config, features: Arc<Features>, marks: Marks, addr: SocketAddr) -> Self {
        let (rest, resign) = (Arc::new(Rest::default()), CancellationToken::new());
        let [mut runners, mut lead, mut others] = std::array::from_fn(|_| JoinSet::new());
        let (question, answer) = tokio::sync::oneshot::channel();
        lead.spawn(lead::run(
            Arc::clone(&features),
            question,
            lead::Replica::new(config, addr),
            Arc::clone(&rest),
            rest.probe(),
            resign.clone(),
        ));
        answer.await.ok();
        for (queues, width) in share_out(config.jobs_at_once) {
            runners.spawn(runner::run(Arc::clone(&features), queues, width, rest.probe()));
        }
        others.spawn(clock::run(Arc::clone(&features), rest.probe()));
        others.spawn(reload::run(Arc::clone(&features)));
        let reviews = Arc::clone(&features.reviews);
        others.spawn(async move { reviews.store_marks(marks).await });
        Self { features, rest, runners, lead, resign, _others: others }
    }

    pub async fn idle(&self) {
        reload::once(&self.features).await;
        self.rest.reached().await;
    }

    /// Starts no more jobs, and waits for those that are running.
    pub async fn finish_jobs(&mut self) {
        self.features.stopping.cancel();
        let finished = async { while self.runners.join_next().await.is_some() {} };
        if tokio::time::timeout(LAST_JOBS, finished).await.is_err() {
            tracing::warn!("some jobs did not finish in time; the next start takes them up");
            self.runners.shutdown().await;
        }
    }

    /// Leaves chat to another replica.
    pub async fn resign(mut self) {
        self.resign.cancel();
        self.lead.join_next().await;
    }
}

/// The queues of each runner, and how many jobs it runs at once.
fn share_out(jobs_at_once: usize) -> Vec<(Vec<Queue>, usize)> {
    if jobs_at_once == 1 {
        return vec![(RUNNERS.map(|(queue, _)| queue).into(), 1)];
    }
    RUNNERS.map(|(queue, width)| (vec![queue], width.min(jobs_at_once))).into()
}
