//! One room's part of a sync, as events.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use matrix_sdk::Room;
use matrix_sdk::deserialized_responses::TimelineEvent;
use matrix_sdk::room::{Messages, MessagesOptions};
use matrix_sdk::ruma::events::room::encrypted::OriginalSyncRoomEncryptedEvent;
use matrix_sdk::ruma::{OwnedUserId, uint};
use matrix_sdk::sync::Timeline;

use super::errors::reading;
use super::heard::Wire;
use super::session::Session;
use super::{chat_id, room_id};
use crate::chat::{ChatError, Event, Heard, Origin, Said};
use crate::locks::lock;

/// How many pages of 500 events are read back, per room, after downtime or a flood.
const MAX_GAP_PAGES: usize = 40;
/// The pauses before a page is asked for again.
const GAP_RETRIES: [Duration; 4] =
    [Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(30), Duration::from_secs(120)];
/// How many encrypted messages may wait for their keys.
const MAX_LOCKED: usize = 100;

/// Messages that came before their keys.
#[derive(Default)]
pub struct Locked(Mutex<VecDeque<(Room, TimelineEvent)>>);

/// When a message was said.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Live,
    /// At the time that its homeserver gives. That is another clock, so it is believed only after a gap.
    Missed,
}

pub struct Reader<'a> {
    arrival: Arrival,
    session: &'a Session,
    locked: &'a Locked,
    room: Room,
    /// What the bot is called there.
    name: Option<String>,
    partner: Option<OwnedUserId>,
    /// Newest first.
    events: Vec<Event>,
    audience_changed: bool,
}

impl Locked {
    /// What the messages whose keys have come now say.
    pub async fn unlock(&self, session: &Session) -> Vec<Event> {
        let (waiting, mut events) = (std::mem::take(&mut *lock(&self.0)), Vec::new());
        for (room, event) in waiting {
            let sealed = event.raw().cast_ref_unchecked::<OriginalSyncRoomEncryptedEvent>();
            let event = room.decrypt_event(sealed, None).await.unwrap_or(event);
            let mut reader = Reader::new(session, self, room, Arrival::Live).await;
            reader.take([event]);
            events.extend(reader.events.into_iter().rev());
        }
        events
    }
}

impl<'a> Reader<'a> {
    pub async fn new(session: &'a Session, locked: &'a Locked, room: Room, arrival: Arrival) -> Self {
        let member = room.get_member_no_sync(&session.me).await.ok().flatten();
        let name = member.and_then(|member| member.display_name().map(str::to_owned));
        let partner = session.partner(room.room_id());
        Self { arrival, session, locked, room, name, partner, events: Vec::new(), audience_changed: false }
    }

    /// Oldest first. It makes requests only if the sync left out something that came after `since`.
    pub async fn read(mut self, timeline: Timeline, since: &str) -> Vec<Event> {
        let goes_on = self.take(timeline.events.into_iter().rev());
        let mut from = timeline.prev_batch.filter(|_| timeline.limited && goes_on);
        for _ in 0..MAX_GAP_PAGES {
            let Some(token) = from.take() else { break };
            match self.page(&token, since).await {
                Ok(page) if page.chunk.is_empty() => {}
                Ok(page) => from = self.take(page.chunk).then_some(page.end).flatten(),
                Err(error) => {
                    tracing::warn!(room = %self.room.room_id(), %error, "missed messages cannot be read");
                }
            }
        }
        if from.is_some() {
            tracing::warn!(room = %self.room.room_id(), "too much was missed; the oldest of it is not read");
        }
        if timeline.limited || self.audience_changed {
            self.events.push(Event::Membership(room_id(self.room.room_id())));
        }
        self.events.reverse();
        self.events
    }

    async fn page(&self, from: &str, to: &str) -> Result<Messages, ChatError> {
        let mut pauses = GAP_RETRIES.into_iter();
        loop {
            let mut options = MessagesOptions::backward().from(from);
            (options.to, options.limit) = (Some(to.to_owned()), uint!(500));
            match (self.room.messages(options).await.map_err(reading), pauses.next()) {
                (Err(error), Some(pause)) if error.passes() => {
                    tokio::time::sleep(pause.max(error.wait())).await;
                }
                (page, _) => return page,
            }
        }
    }

    /// Takes events newest first. Returns whether those before them could be meant for the bot too.
    fn take(&mut self, events: impl IntoIterator<Item = TimelineEvent>) -> bool {
        for event in events {
            let wire = Wire::of(&event);
            self.audience_changed |= wire.changes_audience();
            if wire.admits(&self.session.me) {
                return false;
            }
            if wire.is_undecrypted() {
                let mut locked = lock(&self.locked.0);
                if locked.len() == MAX_LOCKED {
                    locked.pop_front();
                }
                locked.push_back((self.room.clone(), event));
                continue;
            }
            let (me, room) = (&self.session.me, room_id(self.room.room_id()));
            let heard = self.said_in(&wire);
            let post = wire.post(room.clone()).filter(|_| wire.sender != me.as_str()).map(|mut post| {
                post.mentions.retain(|member| member.id.id != me.as_str());
                Event::Posted(post)
            });
            let member = wire.member(me).map(|(member, joined)| Event::Member { room, member, joined });
            self.events.extend([heard, post, member].into_iter().flatten());
        }
        true
    }

    fn said_in(&self, wire: &Wire) -> Option<Event> {
        if let Some(message) = wire.redacted() {
            return Some(Event::Deleted { room: room_id(self.room.room_id()), message });
        }
        if let Some(edited) = wire.as_edited() {
            return Some(Event::Edited(self.heard(&edited)?.into()));
        }
        let heard = self.heard(wire)?;
        let may_be_direct = self.partner.as_ref().is_some_and(|partner| *partner == wire.sender);
        let may_be_for_us = may_be_direct || heard.addressed || heard.about.is_some();
        Some(if may_be_for_us { Event::Heard(heard) } else { Event::Overheard(heard) })
    }

    fn heard(&self, wire: &Wire) -> Option<Heard> {
        let utterance = wire.utterance(&self.session.me, self.name.as_deref())?;
        let under = match utterance.said {
            Said::Text(_) => Some(wire.event_id.as_str().into()),
            _ => utterance.about.clone(),
        };
        let said_at = Timestamp::from_millisecond(wire.origin_server_ts).ok();
        Some(Heard {
            origin: Origin {
                under,
                missed_at: said_at.filter(|_| self.arrival == Arrival::Missed),
                ..Origin::new(room_id(self.room.room_id()), wire.event_id.as_str().into())
            },
            sender: chat_id(&wire.sender),
            automated: utterance.automated,
            about: utterance.about,
            addressed: utterance.mentions_me,
            said: utterance.said,
        })
    }
}
