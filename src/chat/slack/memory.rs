//! What was read of channels and accounts, and for how long it is believed. Slack's limits are too tight
//! to ask afresh for every message.
//!
//! An account is believed for long only while a socket would tell of a change to it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;

use super::wire::{Channel, Me, User};
use crate::chat::Member;
use crate::domain::base::time::Later;
use crate::locks::lock;

const CHANNEL_KEPT: Duration = Duration::from_secs(5);
const KEPT_WHILE_LISTENING: Duration = Duration::from_mins(30);
const KEPT_OTHERWISE: Duration = Duration::from_secs(10);
/// Slack lists 20,000 accounts a minute. Unless the first outlast that, a large workspace is never known whole.
const LISTING_ONE: Duration = Duration::from_millis(6);

pub struct Audience {
    pub channel: Channel,
    pub members: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Account {
    pub member: Member,
    pub outsider: bool,
    pub deactivated: bool,
    pub zone: Option<String>,
}

impl Account {
    pub fn of(user: &User, me: &Me) -> Self {
        Self {
            member: user.member(),
            outsider: user.is_outsider(me),
            deactivated: user.deleted,
            zone: user.tz.clone(),
        }
    }
}

/// When a request began: by the clock, and among the events.
#[derive(Clone, Copy)]
pub struct Asked {
    at: Timestamp,
    events: u64,
}

struct Known {
    account: Account,
    /// `None` once an event has put it in doubt.
    asked: Option<Asked>,
    /// The number of the latest such event.
    doubted_by: u64,
}

#[derive(Default)]
pub struct Memory {
    channels: HashMap<String, (Asked, Arc<Audience>)>,
    accounts: HashMap<String, Known>,
    /// Counts events, so that an answer which one has overtaken is not believed.
    events: u64,
    open_sockets: usize,
    /// The number of the event that ended the latest time without a socket.
    gap_ended_by: u64,
    /// Where a listing of the workspace goes on, after a rate limit or a deadline has cut it short.
    cursor: String,
    listed: Option<Asked>,
}

impl Memory {
    pub fn asking(&self, now: Timestamp) -> Asked {
        Asked { at: now, events: self.events }
    }

    pub fn audience(&mut self, channel: &str, now: Timestamp) -> Option<Arc<Audience>> {
        self.channels.retain(|_, (asked, _)| asked.at.later(CHANNEL_KEPT) > now);
        self.channels.get(channel).map(|(_, audience)| Arc::clone(audience))
    }

    pub fn keep_audience(&mut self, channel: &str, audience: &Arc<Audience>, asked: Asked) {
        if asked.events == self.events {
            self.channels.insert(channel.to_owned(), (asked, Arc::clone(audience)));
        }
    }

    pub fn forget_channels(&mut self) {
        self.channels.clear();
        self.events += 1;
    }

    /// The latest that is known, however old.
    pub fn account(&self, id: &str) -> Option<&Account> {
        self.accounts.get(id).map(|known| &known.account)
    }

    pub fn is_sure_of(&self, id: &str, now: Timestamp) -> bool {
        let asked = self.accounts.get(id).and_then(|known| known.asked);
        asked.is_some_and(|asked| self.still_holds(asked, now))
    }

    pub fn keep_account(&mut self, account: Account, asked: Asked) {
        let id = account.member.id.id.clone();
        let doubted_by = self.accounts.get(&id).map_or(0, |known| known.doubted_by);
        if asked.events >= doubted_by {
            self.accounts.insert(id, Known { account, asked: Some(asked), doubted_by });
        }
    }

    /// Returns whether that changes who counts as an outsider, or as gone. An event may come minutes late,
    /// so the account is then read again before it is believed.
    pub fn hear_of(&mut self, account: Account) -> bool {
        let id = account.member.id.id.clone();
        let is_news = match self.account(&id) {
            Some(known) => {
                known.outsider != account.outsider
                    || known.deactivated != account.deactivated
                    || known.zone != account.zone
            }
            None => account.outsider || account.deactivated,
        };
        if is_news {
            self.events += 1;
            self.accounts.insert(id, Known { account, asked: None, doubted_by: self.events });
        }
        is_news
    }

    pub fn doubt(&mut self, id: &str) {
        self.events += 1;
        if let Some(known) = self.accounts.get_mut(id) {
            known.asked = None;
            known.doubted_by = self.events;
        }
    }

    /// Where a listing of the workspace goes on. `None` if one has just been finished.
    pub fn unlisted_from(&self, now: Timestamp) -> Option<String> {
        let is_listed = self.listed.is_some_and(|asked| self.still_holds(asked, now));
        (!is_listed).then(|| self.cursor.clone())
    }

    /// A page of the listing has been read, and `next` is where the next begins.
    pub fn turn_page(&mut self, next: Option<String>, asked: Asked) {
        if asked.events < self.gap_ended_by {
            return;
        }
        if next.is_none() {
            self.listed = Some(asked);
        }
        self.cursor = next.unwrap_or_default();
    }

    pub fn restart_listing(&mut self) {
        self.cursor.clear();
    }

    fn still_holds(&self, asked: Asked, now: Timestamp) -> bool {
        let kept = if self.open_sockets > 0 {
            KEPT_WHILE_LISTENING
        } else {
            KEPT_OTHERWISE + LISTING_ONE * self.accounts.len() as u32
        };
        asked.events >= self.gap_ended_by && asked.at.later(kept) > now
    }
}

/// One open socket. Events are heard for as long as any of these lives.
pub struct Watch<'a> {
    memory: &'a Mutex<Memory>,
    /// There was no other, so anything may have changed unheard.
    pub ends_a_gap: bool,
    /// How many sockets were open when it began, itself among them.
    pub of_ours: usize,
}

impl<'a> Watch<'a> {
    pub fn begin(memory: &'a Mutex<Memory>) -> Self {
        let mut remembered = lock(memory);
        let ends_a_gap = remembered.open_sockets == 0;
        remembered.open_sockets += 1;
        if ends_a_gap {
            remembered.forget_channels();
            remembered.restart_listing();
            remembered.gap_ended_by = remembered.events;
        }
        Self { memory, ends_a_gap, of_ours: remembered.open_sockets }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        lock(self.memory).open_sockets -= 1;
    }
}
