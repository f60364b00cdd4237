//! The sync loop: it keeps the device's keys and rooms current, and reports what was said.
//!
//! It runs ahead of what has been stored. The position that the next start syncs from follows behind.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use futures_util::stream::{FuturesOrdered, StreamExt};
use jiff::Timestamp;
use matrix_sdk::config::SyncSettings;
use matrix_sdk::ruma::api::client::filter::{Filter, FilterDefinition, LazyLoadOptions, RoomEventFilter};
use matrix_sdk::ruma::{OwnedRoomId, OwnedUserId, uint};
use matrix_sdk::sync::Timeline;
use matrix_sdk::{Room, RoomState};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::errors::reading;
use super::session::Session;
use super::timeline::{Arrival, Locked, Reader};
use super::{Matrix, chat_id, room_id};
use crate::chat::pace::{Deadline, Link, emit, emit_all};
use crate::chat::{ChatError, Effect, Event, Incoming};
use crate::domain::base::time::Later;

const LONG_POLL: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// The least time between syncs that bring nothing, should a server not hold them open.
const IDLE_PACE: Duration = Duration::from_millis(500);
/// How many syncs may be ahead of the stored position.
const MAX_AHEAD: usize = 10_000;
/// How often open invitations are reported again, and from how many people each time.
const OFFER_EVERY: Duration = Duration::from_mins(1);
const OFFERED_AGAIN: usize = 100;

/// Resolves to a sync's token once all that it brought is stored, or to `None` if that will not be.
type Pending<'a> = BoxFuture<'a, Option<String>>;

struct Listener<'a> {
    matrix: &'a Matrix,
    events: &'a mpsc::Sender<Incoming>,
    locked: &'a Locked,
    pending: mpsc::Sender<Pending<'a>>,
    /// Rooms that are being read back. Each token is cancelled once its room has been reported.
    behind: HashMap<OwnedRoomId, CancellationToken>,
    is_first: bool,
}

pub async fn run(matrix: &Matrix, events: &mpsc::Sender<Incoming>) {
    let locked = Locked::default();
    let (pending, unstored) = mpsc::channel(1);
    let listener =
        Listener { matrix, events, locked: &locked, pending, behind: HashMap::new(), is_first: true };
    tokio::join!(listener.run(), keep_position(matrix, unstored), offer_again(matrix, events));
}

async fn keep_position(matrix: &Matrix, mut syncs: mpsc::Receiver<Pending<'_>>) {
    let (mut ahead, mut is_whole) = (FuturesOrdered::new(), true);
    loop {
        tokio::select! {
            Some(sync) = syncs.recv(), if ahead.len() < MAX_AHEAD => ahead.push_back(sync),
            Some(token) = ahead.next() => {
                is_whole &= token.is_some();
                if let (true, Some(token), Some(session)) = (is_whole, token, matrix.session.get())
                    && let Err(error) = session.keep_position(&token).await
                {
                    tracing::warn!(%error, "the next start will read some messages again");
                }
            }
            else => return,
        }
    }
}

/// An invitation that was not accepted may only have come at a busy time. One for each inviter.
async fn offer_again(matrix: &Matrix, events: &mpsc::Sender<Incoming>) {
    let (mut synced, mut due) = (matrix.synced.subscribe(), None);
    loop {
        let timer = matrix.time.sleep_until(due.unwrap_or(Timestamp::MAX));
        let is_due = tokio::select! {
            () = timer => true,
            _ = synced.changed(), if due.is_none() => false,
        };
        let Some(session) = matrix.session.get() else { continue };
        let mut rooms = session.client.invited_rooms();
        fastrand::shuffle(&mut rooms);
        let mut open: HashMap<OwnedUserId, &Room> = HashMap::new();
        for room in rooms.iter().take(OFFERED_AGAIN) {
            open.extend(session.direct_inviter(room.room_id()).await.map(|inviter| (inviter, room)));
        }
        due = (!open.is_empty()).then(|| matrix.time.now().later(OFFER_EVERY));
        for (inviter, room) in open.into_iter().filter(|_| is_due) {
            emit(events, Event::Invited { room: room_id(room.room_id()), by: chat_id(inviter) }).await;
        }
    }
}

fn filter() -> FilterDefinition {
    let mut filter = FilterDefinition::default();
    filter.presence = Filter::ignore_all();
    filter.room.ephemeral = RoomEventFilter::ignore_all();
    filter.room.state.lazy_load_options = LazyLoadOptions::Enabled { include_redundant_members: false };
    filter.room.timeline.limit = Some(uint!(50));
    filter
}

impl<'a> Listener<'a> {
    async fn run(mut self) {
        let mut link = Link::new(self.events.clone(), LONGEST_PAUSE);
        let mut wait = Duration::ZERO;
        loop {
            let outcome = self.sync(wait).await;
            link.report(outcome.clone()).await;
            match outcome {
                Ok(()) => {
                    link.steady();
                    wait = LONG_POLL;
                }
                Err(error) => {
                    self.matrix.synced.send_replace(false);
                    wait = Duration::ZERO;
                    let pause = sleep(link.next_pause());
                    sleep(error.wait().max(IDLE_PACE)).await;
                    tokio::select! {
                        () = pause => {}
                        () = self.matrix.sync_wanted.notified() => {}
                    }
                }
            }
        }
    }

    async fn sync(&mut self, wait: Duration) -> Result<(), ChatError> {
        let session = Deadline::start().run(Effect::Reads, self.matrix.session()).await?;
        let since = session.sync_token().await?;
        if let Some(since) = since.as_ref().filter(|_| self.is_first) {
            session.keep_position(since).await?;
            self.is_first = false;
        }
        let began = Instant::now();
        let settings = SyncSettings::new().filter(filter().into()).timeout(wait);
        let response = session.client.sync_once(settings).await.map_err(reading)?;
        self.matrix.synced.send_replace(true);

        let mut events = Vec::new();
        for id in response.rooms.invited.keys() {
            let inviter = session.direct_inviter(id).await;
            events.extend(inviter.map(|inviter| Event::Invited { room: room_id(id), by: chat_id(inviter) }));
        }
        // The very first sync is history, from before anyone could have been speaking to us.
        let Some(since) = since else {
            // The map may be older than this device, and who reads a room may have changed meanwhile.
            events.extend(response.rooms.joined.keys().map(|id| Event::Membership(room_id(id))));
            drop(emit_all(self.events, events).await);
            return Ok(());
        };
        if !response.to_device.is_empty() {
            events.extend(self.locked.unlock(session).await);
        }
        events.extend(response.rooms.left.keys().map(|id| Event::Membership(room_id(id))));
        let mut parts: Vec<BoxFuture<'a, bool>> = vec![Box::pin(emit_all(self.events, events).await)];
        // Only the first sync after a start or a failure does not wait.
        let arrival = if wait.is_zero() { Arrival::Missed } else { Arrival::Live };
        self.behind.retain(|_, reported| !reported.is_cancelled());
        for (id, update) in response.rooms.joined {
            if let Some(room) = session.client.get_room(&id).filter(|room| room.state() == RoomState::Joined)
            {
                parts.push(self.read(session, room, update.timeline, since.clone(), arrival).await);
            }
        }
        let token = response.next_batch;
        if token != since {
            let stored =
                async move { join_all(parts).await.into_iter().all(|stored| stored).then_some(token) };
            self.pending.send(Box::pin(stored)).await.ok();
        } else if !wait.is_zero() {
            sleep_until(began + IDLE_PACE).await;
        }
        Ok(())
    }

    /// A room that has to be read back is left to the future that is returned, so no other waits for it.
    async fn read(
        &mut self,
        session: &'a Session,
        room: Room,
        timeline: Timeline,
        since: String,
        arrival: Arrival,
    ) -> BoxFuture<'a, bool> {
        let (id, events) = (room.room_id().to_owned(), self.events);
        let reader = Reader::new(session, self.locked, room, arrival).await;
        if !timeline.limited && !self.behind.contains_key(&id) {
            return Box::pin(emit_all(events, reader.read(timeline, &since).await).await);
        }
        let reported = CancellationToken::new();
        let earlier = self.behind.insert(id, reported.clone());
        Box::pin(async move {
            if let Some(earlier) = earlier {
                earlier.cancelled().await;
            }
            let stored = emit_all(events, reader.read(timeline, &since).await).await;
            reported.cancel();
            stored.await
        })
    }
}
