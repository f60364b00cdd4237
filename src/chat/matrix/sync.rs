//! The sync loop: it keeps the device's keys and rooms current, and reports what was said.

use std::collections::VecDeque;
use std::time::Duration;

use matrix_sdk::Room;
use matrix_sdk::config::SyncSettings;
use matrix_sdk::deserialized_responses::TimelineEvent;
use matrix_sdk::room::MessagesOptions;
use matrix_sdk::ruma::api::client::filter::{Filter, FilterDefinition, LazyLoadOptions, RoomEventFilter};
use matrix_sdk::ruma::events::room::encrypted::OriginalSyncRoomEncryptedEvent;
use matrix_sdk::ruma::uint;
use matrix_sdk::sync::Timeline;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use super::errors::reading;
use super::heard::Wire;
use super::session::Session;
use super::{Matrix, chat_id, room_id};
use crate::chat::pace::{Deadline, Link, emit};
use crate::chat::{ChatError, Effect, Event, Heard, Origin, Said};

const LONG_POLL: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// The least time between syncs that bring nothing, should a server not hold them open.
const IDLE_PACE: Duration = Duration::from_millis(500);
/// How many pages of 100 events are read back, per room, after downtime.
const MAX_GAP_PAGES: usize = 10;
/// How many encrypted messages may wait for their keys.
const MAX_LOCKED: usize = 100;

struct Listener {
    events: mpsc::Sender<Event>,
    /// Messages that came before their keys.
    locked: VecDeque<(Room, TimelineEvent)>,
}

pub async fn run(matrix: &Matrix, events: mpsc::Sender<Event>) {
    let mut link = Link::new(events.clone(), LONGEST_PAUSE);
    let mut listener = Listener { events, locked: VecDeque::new() };
    let mut wait = Duration::ZERO;
    loop {
        let outcome = listener.sync(matrix, wait).await;
        link.report(outcome.clone()).await;
        match outcome {
            Ok(()) => {
                link.steady();
                wait = LONG_POLL;
            }
            Err(error) => {
                matrix.synced.send_replace(false);
                wait = Duration::ZERO;
                let pause = sleep(link.next_pause());
                sleep(error.wait().max(IDLE_PACE)).await;
                tokio::select! {
                    () = pause => {}
                    () = matrix.sync_wanted.notified() => {}
                }
            }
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

impl Listener {
    async fn sync(&mut self, matrix: &Matrix, wait: Duration) -> Result<(), ChatError> {
        let session = Deadline::start().run(Effect::Reads, matrix.session()).await?;
        let since = session.sync_token().await?;
        let began = Instant::now();
        let settings = SyncSettings::new().filter(filter().into()).timeout(wait);
        let response = session.client.sync_once(settings).await.map_err(reading)?;
        matrix.synced.send_replace(true);
        // The very first sync is history, from before anyone could have been speaking to us.
        let Some(since) = since else { return Ok(()) };

        if !response.to_device.is_empty() {
            self.unlock(session).await;
        }
        for id in response.rooms.left.keys() {
            emit(&self.events, Event::Membership(room_id(id))).await;
        }
        for (id, update) in response.rooms.joined {
            if let Some(room) = session.client.get_room(&id) {
                self.read(session, &room, update.timeline, &since).await;
            }
        }
        if response.next_batch == since && !wait.is_zero() {
            sleep_until(began + IDLE_PACE).await;
        }
        Ok(())
    }

    async fn read(&mut self, session: &Session, room: &Room, timeline: Timeline, since: &str) {
        let mut events = match timeline.prev_batch {
            Some(from) if timeline.limited => gap(room, from, since).await,
            _ => Vec::new(),
        };
        events.extend(timeline.events);
        let wires: Vec<_> = events.iter().map(Wire::of).collect();
        if timeline.limited || wires.iter().any(Wire::changes_audience) {
            emit(&self.events, Event::Membership(room_id(room.room_id()))).await;
        }
        let admitted = wires.iter().rposition(|wire| wire.admits(&session.me)).unwrap_or(0);
        for (event, wire) in events.into_iter().zip(wires).skip(admitted) {
            self.hear(session, room, event, wire).await;
        }
    }

    async fn unlock(&mut self, session: &Session) {
        for (room, event) in std::mem::take(&mut self.locked) {
            let sealed = event.raw().cast_ref_unchecked::<OriginalSyncRoomEncryptedEvent>();
            let event = room.decrypt_event(sealed, None).await.unwrap_or(event);
            let wire = Wire::of(&event);
            self.hear(session, &room, event, wire).await;
        }
    }

    async fn hear(&mut self, session: &Session, room: &Room, event: TimelineEvent, wire: Wire) {
        if wire.is_undecrypted() {
            if self.locked.len() == MAX_LOCKED {
                self.locked.pop_front();
            }
            self.locked.push_back((room.clone(), event));
            return;
        }
        if let Some((member, joined)) = wire.member(&session.me) {
            emit(&self.events, Event::Member { room: room_id(room.room_id()), member, joined }).await;
        }
        if let Some(post) = wire.post(room_id(room.room_id())).filter(|_| wire.sender != session.me.as_str())
        {
            emit(&self.events, Event::Posted(post)).await;
        }
        let member = room.get_member_no_sync(&session.me).await.ok().flatten();
        let name = member.as_ref().and_then(|member| member.display_name());
        let Some(utterance) = wire.utterance(&session.me, name) else { return };
        let direct = is_alone_with(session, room, &wire.sender).await;
        let addressed = direct || utterance.mentions_me;
        if !addressed && utterance.about.is_none() {
            return;
        }
        let under = match utterance.said {
            Said::Text(_) => Some(wire.event_id.as_str().into()),
            Said::Reaction(_) | Said::Press(_) => utterance.about.clone(),
        };
        let room = room_id(room.room_id());
        let heard = Heard {
            origin: Origin { room, id: wire.event_id.into(), under, direct, interaction: None },
            sender: chat_id(&wire.sender),
            automated: utterance.automated,
            about: utterance.about,
            addressed,
            said: utterance.said,
        };
        emit(&self.events, Event::Heard(heard)).await;
    }
}

/// Private things are said in a direct conversation, so one that has gained a member is none.
async fn is_alone_with(session: &Session, room: &Room, sender: &str) -> bool {
    let Some(partner) = session.partner(room.room_id()).filter(|partner| partner == sender) else {
        return false;
    };
    session.is_private_with(room.room_id(), &partner).await.unwrap_or(false)
}

/// What a sync left out between `since` and `from`, oldest first.
async fn gap(room: &Room, mut from: String, since: &str) -> Vec<TimelineEvent> {
    let mut events = Vec::new();
    for _ in 0..MAX_GAP_PAGES {
        let mut options = MessagesOptions::backward().from(from.as_str());
        options.to = Some(since.to_owned());
        options.limit = uint!(100);
        let page = match room.messages(options).await {
            Ok(page) => page,
            Err(error) => {
                tracing::warn!(room = %room.room_id(), error = %reading(error), "missed messages cannot be read");
                break;
            }
        };
        let next = page.end.filter(|_| !page.chunk.is_empty());
        events.extend(page.chunk);
        let Some(next) = next else { break };
        from = next;
    }
    events.reverse();
    events
}
