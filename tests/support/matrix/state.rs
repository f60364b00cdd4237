//! What the homeserver knows: one stream of events, and each room's place in it.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use regex::Regex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::BOT;
use crate::support::checked::Checked;
use crate::support::clock::TestClock;

/// A message of the bot's.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub room: String,
    pub at: Timestamp,
    /// Whom it mentions, and the other party of a direct conversation.
    pub woke: Vec<String>,
    /// The event's content, as it was first sent.
    pub content: Value,
    /// The plain text as it stands now.
    pub text: String,
    /// The content of each edit.
    pub edits: Vec<Value>,
}

pub struct State {
    clock: TestClock,
    /// A sync token is a length of this.
    pub events: Vec<Value>,
    pub rooms: BTreeMap<String, Room>,
    pub account_data: HashMap<String, Value>,
    /// The event that each of the bot's transactions made.
    pub transactions: HashMap<String, String>,
    pub messages: Vec<Message>,
    pub checked: Checked,
    /// The end of the last event that is news to the bot. Its own messages wake no sync.
    pub news: watch::Sender<usize>,
    /// The latest token that the bot has synced from.
    pub read: watch::Sender<usize>,
    pub listening: bool,
    pub token_is_valid: bool,
    pub limits_timelines: bool,
    /// Otherwise people accept the bot's invitations at once.
    pub leaves_invitations_open: bool,
    pub hangs: Vec<(Regex, CancellationToken)>,
}

#[derive(Default)]
pub struct Room {
    creator: String,
    /// Places in the stream.
    pub timeline: Vec<usize>,
    /// By type and state key.
    pub state: BTreeMap<(String, String), usize>,
    /// Whom the bot opened it for.
    pub direct: Option<String>,
}

impl State {
    pub fn new(clock: TestClock) -> Self {
        Self {
            clock,
            events: Vec::new(),
            rooms: BTreeMap::new(),
            account_data: HashMap::new(),
            transactions: HashMap::new(),
            messages: Vec::new(),
            checked: Checked::default(),
            news: watch::Sender::new(0),
            read: watch::Sender::new(0),
            listening: false,
            token_is_valid: true,
            limits_timelines: false,
            leaves_invitations_open: false,
            hangs: Vec::new(),
        }
    }

    pub fn create(&mut self, room: &str, creator: &str) {
        self.rooms.insert(room.into(), Room { creator: creator.into(), ..Room::default() });
        self.set(room, "m.room.create", "", json!({ "room_version": "11" }));
        self.set_membership(room, creator, "join");
        self.set(room, "m.room.join_rules", "", json!({ "join_rule": "invite" }));
        self.set(room, "m.room.history_visibility", "", json!({ "history_visibility": "shared" }));
    }

    pub fn get(&self, room: &str, kind: &str, key: &str) -> Option<&Value> {
        let place = self.rooms.get(room)?.state.get(&(kind.into(), key.into()))?;
        Some(&self.events[*place]["content"])
    }

    pub fn set(&mut self, room: &str, kind: &str, key: &str, content: Value) {
        let sender = if content["membership"] == "join" { key } else { &self.rooms[room].creator };
        let mut event = json!({ "type": kind, "state_key": key, "sender": sender, "content": content });
        if let Some(previous) = self.get(room, kind, key) {
            event["unsigned"] = json!({ "prev_content": previous });
        }
        self.rooms.get_mut(room).unwrap().state.insert((kind.into(), key.into()), self.events.len());
        self.append(room, event);
    }

    pub fn membership(&self, room: &str, user: &str) -> Option<&str> {
        self.get(room, "m.room.member", user)?["membership"].as_str()
    }

    pub fn set_membership(&mut self, room: &str, user: &str, membership: &str) {
        self.set(room, "m.room.member", user, json!({ "membership": membership }));
    }

    /// Gives the event's id.
    pub fn append(&mut self, room: &str, mut event: Value) -> String {
        let id = format!("$event{}", self.events.len());
        event["event_id"] = json!(id);
        event["room_id"] = json!(room);
        event["origin_server_ts"] = json!(self.clock.time().as_millisecond());
        let is_news = event["sender"] != BOT || event["state_key"].is_string();
        self.rooms.get_mut(room).unwrap().timeline.push(self.events.len());
        self.events.push(event);
        if is_news {
            self.news.send_replace(self.events.len());
        }
        id
    }

    /// A message or an edit from the bot. A transaction that comes again is the same event.
    pub fn send(&mut self, room: &str, kind: &str, transaction: &str, content: Value) -> String {
        let key = format!("{room} {transaction}");
        if let Some(id) = self.transactions.get(&key) {
            return id.clone();
        }
        let unsigned = json!({ "transaction_id": transaction });
        let event = json!({ "type": kind, "sender": BOT, "content": content, "unsigned": unsigned });
        let id = self.append(room, event);
        self.transactions.insert(key, id.clone());

        let text = |content: &Value| content["body"].as_str().unwrap_or_default().to_owned();
        let relation = &content["m.relates_to"];
        if relation["rel_type"] == "m.replace" {
            let original = self.messages.iter_mut().rfind(|sent| relation["event_id"] == sent.id.as_str());
            let original = original.expect("an edit is of one of the bot's messages");
            original.text = text(&content["m.new_content"]);
            original.edits.push(content);
            return id;
        }
        let mut woke: Vec<String> =
            serde_json::from_value(content["m.mentions"]["user_ids"].clone()).unwrap_or_default();
        woke.extend(self.rooms[room].direct.clone().filter(|partner| !woke.contains(partner)));
        self.messages.push(Message {
            id: id.clone(),
            room: room.into(),
            at: self.clock.time(),
            woke,
            text: text(&content),
            content,
            edits: Vec::new(),
        });
        id
    }
}
