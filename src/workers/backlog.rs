//! Chat events that wait their turn: one at a time in each room, and fairly between its senders.

use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::chat::{Event, Incoming};
use crate::domain::base::provider::{ChatId, RoomId};
use crate::replies::Weight;

/// How many of one sender's events may wait in a room before more of each weight is dropped.
const SIGHTINGS: usize = 10;
const PROSE: usize = 1000;
const COMMANDS: usize = 10_000;
/// A room that has this many waiting takes no more from a sender who floods it.
const IN_A_ROOM: usize = 20_000;
/// With this many waiting, the listener waits too.
const IN_ALL: usize = 50_000;
/// A sender with more than this waiting is flooding.
const FLOOD: usize = 50;

/// `None` is the connection itself.
pub type Place = Option<RoomId>;

#[derive(Default)]
pub struct Backlog {
    /// A room is here while it has an event waiting or running.
    rooms: HashMap<Place, Room>,
    /// Those with an event waiting and none running, longest first.
    ready: VecDeque<Place>,
    waiting: usize,
    arrivals: u64,
}

#[derive(Default)]
struct Room {
    senders: HashMap<Option<ChatId>, VecDeque<Incoming>>,
    /// By how many turns each has had since they last had nothing waiting, then by when they came.
    turns: BTreeMap<(u64, u64), Option<ChatId>>,
    waiting: usize,
    dropped: usize,
}

impl Backlog {
    pub fn is_full(&self) -> bool {
        self.waiting >= IN_ALL
    }

    pub fn is_empty(&self) -> bool {
        self.rooms.is_empty()
    }

    pub fn push(&mut self, incoming: Incoming) {
        let (place, sender) = (incoming.event.room().cloned(), incoming.event.sender().cloned());
        if !self.rooms.contains_key(&place) {
            self.ready.push_back(place.clone());
        }
        let room = self.rooms.entry(place).or_default();
        let queue = room.senders.entry(sender.clone()).or_default();
        if queue.len() >= SIGHTINGS && sender.is_some() {
            let (limit, matters) = match Weight::of(&incoming.event) {
                Weight::Sighting => (SIGHTINGS, false),
                Weight::Prose => (PROSE, true),
                Weight::Command => (COMMANDS, true),
            };
            if queue.len() >= limit || (room.waiting >= IN_A_ROOM && queue.len() > FLOOD) {
                room.dropped += usize::from(matters);
                if let Some(stored) = incoming.stored {
                    stored.send(()).ok();
                }
                return;
            }
        }
        if queue.is_empty() {
            self.arrivals += 1;
            room.turns.insert((0, self.arrivals), sender);
        }
        queue.push_back(incoming);
        room.waiting += 1;
        self.waiting += 1;
    }

    /// Nothing more comes from its room until [`Backlog::finish`] is called for that.
    pub fn take(&mut self) -> Option<(Place, Incoming)> {
        let place = self.ready.pop_front()?;
        let room = self.rooms.get_mut(&place)?;
        let ((turns, arrival), sender) = room.turns.pop_first()?;
        let queue = room.senders.get_mut(&sender)?;
        let mut incoming = queue.pop_front()?;
        if let Event::Heard(heard) = &mut incoming.event {
            heard.origin.flooded = queue.len() > FLOOD;
        }
        if queue.is_empty() {
            room.senders.remove(&sender);
        } else {
            room.turns.insert((turns + 1, arrival), sender);
        }
        room.waiting -= 1;
        self.waiting -= 1;
        Some((place, incoming))
    }

    pub fn finish(&mut self, place: Place) {
        if self.rooms.get(&place).is_some_and(|room| room.waiting > 0) {
            self.ready.push_back(place);
        } else if let (Some(Room { dropped: dropped @ 1.., .. }), Some(room)) =
            (self.rooms.remove(&place), place)
        {
            tracing::warn!(%room, dropped, "a flood of messages was not all read");
        }
    }
}
