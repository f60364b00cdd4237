//! Listens to one provider, and acts on what it reports.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::backlog::Backlog;
use super::rest::Probe;
use crate::chat::{Chats, Incoming};
use crate::domain::base::provider::Provider;
use crate::ops::Features;
use crate::shared::Error;
use crate::store;

const HANDED_OVER: usize = 256;
const ROOMS_AT_ONCE: usize = 64;
/// The pauses before an event that the database failed on is tried again. They outlast a term, so
/// that a leader without a database leaves the event to its successor.
const RETRIES: [Duration; 4] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4), Duration::from_secs(10)];

/// Once `closing` is cancelled it takes nothing new, and ends when nothing is left.
pub async fn run(
    features: Arc<Features>,
    chats: Arc<Chats>,
    provider: Provider,
    mut probe: Probe,
    closing: CancellationToken,
) {
    let (sender, mut events) = mpsc::channel(HANDED_OVER);
    // A task of its own, so that reading a large sync keeps no event from its turn.
    let mut listener = JoinSet::new();
    let (connected, rooms) = (Arc::clone(&chats), features.map.watch_rooms());
    listener.spawn(async move { connected.listen(provider, rooms, sender).await });

    let (mut backlog, mut running, mut places) = (Backlog::default(), JoinSet::new(), HashMap::new());
    let (mut questions, mut is_closing) = (Vec::new(), false);
    loop {
        while running.len() < ROOMS_AT_ONCE
            && let Some((place, incoming)) = backlog.take()
        {
            let span =
                tracing::error_span!("chat_event", %provider, room = place.as_ref().map(|room| &room.id));
            let acting = act_on(Arc::clone(&features), Arc::clone(&chats), provider, incoming);
            let task = running.spawn(acting.instrument(span));
            places.insert(task.id(), place);
        }
        if backlog.is_empty() && events.is_empty() {
            questions.clear();
            if is_closing {
                return listener.shutdown().await;
            }
        }
        tokio::select! {
            biased;
            () = closing.cancelled(), if !is_closing => {
                is_closing = true;
                events.close();
            }
            Some(incoming) = events.recv(), if !backlog.is_full() => backlog.push(incoming),
            Some(ended) = running.join_next_with_id() => {
                let task = ended.map_or_else(
                    |error| {
                        tracing::error!(%provider, "a chat event ended early: {error}");
                        error.id()
                    },
                    |(task, ())| task,
                );
                places.remove(&task).into_iter().for_each(|place| backlog.finish(place));
                probe.stir();
            }
            Some(question) = probe.asked() => questions.push(question),
            else => return,
        }
    }
}

async fn act_on(features: Arc<Features>, chats: Arc<Chats>, provider: Provider, incoming: Incoming) {
    let (Incoming { event, stored }, mut pauses) = (incoming, RETRIES.into_iter());
    while let Err(error) = Box::pin(features.replies.hear(&chats, provider, event.clone())).await {
        let may_pass = stored.is_some() && matches!(error, Error::Store(store::Error::Database(..)));
        match pauses.next().filter(|_| may_pass) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => {
                tracing::error!("a chat event was not acted on: {error}");
                break;
            }
        }
    }
    tracing::debug!("done");
    if let Some(stored) = stored {
        stored.send(()).ok();
    }
}
