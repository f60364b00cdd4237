//! Makes one replica at a time the one that is connected to chat, since a Matrix device cannot be in
//! two places. On SQLite there is only one.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::listen;
use super::rest::{Probe, Question, Rest};
use crate::chat::Chats;
use crate::clock::DRIFT;
use crate::config::{ChatConfig, Config, from_here};
use crate::domain::base::time::Later;
use crate::ops::Features;
use crate::store::{self, Changes, Job, LEASE, Lease, Next, Queue, TERM};

const RENEW_EVERY: Duration = Duration::from_secs(5);
/// How long a clean stop goes on with events that have arrived. Discord will not deliver them again.
const LAST_EVENTS: Duration = Duration::from_secs(3);

/// What this replica needs in order to lead.
pub struct Replica {
    /// Where the others reach it.
    url: String,
}

impl Replica {
    pub fn new(config: &Config, listening_on: SocketAddr) -> Self {
        let url = config
            .replica_url
            .as_ref()
            .map_or(format!("http://{}/", from_here(listening_on)), ToString::to_string);
        Self { url }
    }
}

/// This replica's time as the leader. Dropping it disconnects.
struct Term {
    features: Arc<Features>,
    /// `None` on SQLite.
    lease: Option<Lease>,
    renewed_at: Timestamp,
    /// What `chats` was made from.
    access: ChatConfig,
    chats: Arc<Chats>,
    listeners: JoinSet<()>,
    closing: CancellationToken,
}

impl Drop for Term {
    fn drop(&mut self) {
        self.features.leader.end_term();
        self.chats.end();
    }
}

/// `first` is answered once it is known whether this replica leads.
pub async fn run(
    features: Arc<Features>,
    first: Question,
    replica: Replica,
    rest: Arc<Rest>,
    mut probe: Probe,
    resign: CancellationToken,
) {
    let time = &features.storage.time;
    let mut term = None::<Term>;
    let mut question = Some(first);
    let mut set_backs = time.set_backs();
    let mut config = features.config.watch();
    while !resign.is_cancelled() {
        let access = config.borrow_and_update().chat();
        if let Some(outdated) = term.take_if(|term| term.access != access) {
            term = Some(outdated.reconnect(&rest).await);
            probe.stir();
        }
        if time.set_backs() > set_backs {
            // Every wait that the connections to chat remember was timed by the wrong clock.
            set_backs = time.set_backs();
            if let Some(term) = term.take() {
                term.end().await;
                probe.stir();
            }
        }
        let led = term.is_some();
        if let Err(error) = step(&features, &replica, &rest, &mut term).await {
            tracing::error!("this replica cannot lead: {error}");
            term = None;
        }
        if led != term.is_some() {
            probe.stir();
        }
        let renew_at =
            term.as_ref().filter(|term| term.lease.is_some()).map(|term| term.renewed_at.later(RENEW_EVERY));
        let renewal = features.storage.time.sleep_until(renew_at.unwrap_or(Timestamp::MAX));
        drop(question.take());
        tokio::select! {
            () = renewal => {}
            _ = config.changed() => {}
            () = time.set_back_after(set_backs) => {}
            () = features.storage.store.time_to_poll(), if term.is_none() => {}
            Some(asked) = probe.asked() => question = Some(asked),
            () = resign.cancelled() => {}
        }
    }
    if let Some(term) = term {
        term.end().await;
    }
}

impl Term {
    /// Goes on with the events that have arrived, and takes no more.
    async fn disconnect(&mut self) {
        self.closing.cancel();
        let drained = async { while self.listeners.join_next().await.is_some() {} };
        tokio::time::timeout(LAST_EVENTS, drained).await.ok();
        self.listeners.shutdown().await;
        self.chats.end();
    }

    /// With the tokens and providers that are now in force, under the same lease.
    async fn reconnect(mut self, rest: &Rest) -> Self {
        self.disconnect().await;
        let (features, lease, renewed_at) = (Arc::clone(&self.features), self.lease.take(), self.renewed_at);
        drop(self);
        let mut term = begin(&features, lease, rest);
        term.renewed_at = renewed_at;
        if let Err(error) = features.ops.try_chat_again().await {
            tracing::warn!("what could not be sent waits for the next sweep: {error}");
        }
        term
    }

    /// The next leader may take up the device as soon as the lease is given back.
    async fn end(mut self) {
        self.disconnect().await;
        if let Some(lease) = &self.lease {
            let storage = &self.features.storage;
            // If this fails, the lease runs out.
            storage.finish(lease, Next::at(storage.now())).await.ok();
        }
    }
}

/// Renews the term, or begins one if nobody leads.
async fn step(
    features: &Arc<Features>,
    replica: &Replica,
    rest: &Rest,
    term: &mut Option<Term>,
) -> Result<(), store::Error> {
    let (store, now) = (&features.storage.store, features.storage.now());
    let mut changes = Changes::at(now);
    match term {
        Some(Term { lease: Some(lease), renewed_at, .. }) if renewed_at.later(RENEW_EVERY) <= now => {
            changes.hold(lease, TERM);
            *renewed_at = now;
            // A database that hangs must not leave two leaders behind.
            let renewal = tokio::time::timeout(RENEW_EVERY, store.commit(changes)).await;
            renewal.unwrap_or(Err(store::Error::Database("it did not answer in time".into())))?;
        }
        Some(_) => {}
        None if !store.is_shared() => *term = Some(begin(features, None, rest)),
        None if features.stopping.is_cancelled() => {}
        None => {
            let free_at = store.next_due(Queue::Lead).await?.unwrap_or(now);
            if free_at > now.later(LEASE + DRIFT) {
                changes.cut_leases();
                return store.commit(changes).await;
            }
            if free_at > now {
                return Ok(());
            }
            changes.mark(Job::Lead);
            store.commit(changes).await?;
            if let Some(lease) = store.claim(Queue::Lead, now, 1).await?.pop() {
                let mut changes = Changes::at(now);
                changes.hold(&lease, TERM);
                changes.lead_from(&replica.url);
                store.commit(changes).await?;
                tracing::info!("this replica now talks to chat");
                *term = Some(begin(features, Some(lease), rest));
            }
        }
    }
    Ok(())
}

fn begin(features: &Arc<Features>, lease: Option<Lease>, rest: &Rest) -> Term {
    let config = features.config.get();
    let access = config.chat();
    let chats = Arc::new(Chats::new(&access, &features.storage.time, &features.storage.metrics));
    let mut listeners = JoinSet::new();
    features.leader.hold(lease.clone());
    features.leader.begin_term(Arc::clone(&chats));
    features.storage.store.ring(Queue::Deliver);
    let closing = CancellationToken::new();
    for provider in config.providers() {
        let (features, chats) = (Arc::clone(features), Arc::clone(&chats));
        listeners.spawn(listen::run(features, chats, provider, rest.probe(), closing.clone()));
    }
    Term {
        features: Arc::clone(features),
        lease,
        renewed_at: features.storage.now(),
        access,
        chats,
        listeners,
        closing,
    }
}
