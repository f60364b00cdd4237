//! Who would be pinged: the service's own sweeps and plans, run once with nobody listening.

use crate::domain::people::routing::Reachability;
use std::time::Duration;

use futures_util::future::join_all;

use super::features::Features;
use crate::api::{AskView, Window};
use crate::domain::base::outcome::Cause;
use crate::domain::people::routing::{RouteQuery, route};
use crate::reviews::mentions;
use crate::shared::Error;
use crate::store::{AskQuery, Queue, Setting};

/// What is not read by then is read once the service runs.
const PATIENCE: Duration = Duration::from_secs(20);
const AT_ONCE: usize = 8;
const SHOWN: u32 = 200;

pub struct Rehearsal {
    /// Each open ask, with where it would go.
    pub asks: Vec<(AskView, Result<String, Cause>)>,
    /// Everything was read, and is shown.
    pub complete: bool,
    /// GitHub did not answer all that it was asked.
    pub failed: bool,
}

impl Features {
    pub(super) async fn rehearse(&self, reachability: &Reachability) -> Result<Rehearsal, Error> {
        self.ops.begin().await?;
        let finished = tokio::time::timeout(PATIENCE, self.drain()).await.ok().transpose()?.is_some();
        let (context, query) =
            (self.map.context().await?, AskQuery { open: Some(true), ..AskQuery::default() });
        let page = self.storage.store.asks(&query, &Window::first(SHOWN)).await?;
        let failed = self.storage.metrics.failed_jobs.get() > 0;
        let all_read = finished && !failed && context.settings.get(Setting::SweptAt).is_some();
        let asks = page.items.into_iter().filter_map(|record| {
            let (ask, map) = (&record.ask, &context.map);
            let policy = self.policies.for_subject(&ask.item.subject, ask.item.branch.as_deref());
            let routed = route(map, &RouteQuery::of(ask, record.pending()?.0.kind, &policy), reachability)
                .map(|route| {
                    route
                        .legs
                        .iter()
                        .flat_map(|leg| mentions(map, leg))
                        .map(|mention| mention.words())
                        .collect::<Vec<_>>()
                        .join("; ")
                });
            Some((record.into(), routed))
        });
        Ok(Rehearsal { asks: asks.collect(), complete: all_read && page.next.is_none(), failed })
    }

    async fn drain(&self) -> Result<(), Error> {
        loop {
            let mut leases = Vec::new();
            for queue in [Queue::Sweep, Queue::Urgent, Queue::Background] {
                leases.extend(self.storage.store.claim(queue, self.storage.now(), AT_ONCE).await?);
            }
            if leases.is_empty() {
                return Ok(());
            }
            join_all(leases.iter().map(|lease| Box::pin(self.run(lease)))).await;
        }
    }
}
