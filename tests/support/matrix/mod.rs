//! A homeserver in memory: as much of Matrix as the real adapter needs for rooms without encryption.
//!
//! It serves one client, the bot. Everybody else acts through the methods here.

mod routes;
mod state;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::state::Message;
use self::state::State;
use super::clock::TestClock;
use super::http::{Fault, Reply, Server};

pub const BOT: &str = "@standcall:example.org";
pub const TOKEN: &str = "the-stand-ins-matrix-token";
/// For [`Server::fail`] and [`Server::calls`]: every message and edit.
pub const SEND: &str = "^PUT .*/send/";
const API: &str = "/_matrix/client/v3";

#[derive(Clone)]
pub struct Matrix {
    pub server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Matrix {
    pub async fn start(clock: TestClock) -> Self {
        let state = Arc::new(Mutex::new(State::new(clock)));
        let served = Arc::clone(&state);
        let server = Server::start_async(move |request| routes::answer(Arc::clone(&served), request)).await;
        Self { server: Arc::new(server), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Makes a private room, which `members` have joined. If the bot is not one, it is invited.
    pub fn room(&self, room: &str, members: &[&str]) {
        let mut state = self.state();
        state.create(room, members.first().unwrap_or(&"@admin:example.org"));
        members.iter().skip(1).for_each(|member| state.set_membership(room, member, "join"));
        if !members.contains(&BOT) {
            state.set_membership(room, BOT, "invite");
        }
    }

    pub async fn join(&self, room: &str, user: &str) {
        self.act(|state| state.set_membership(room, user, "join")).await;
    }

    /// For the bot, this is a kick.
    pub async fn leave(&self, room: &str, user: &str) {
        self.act(|state| state.set_membership(room, user, "leave")).await;
    }

    pub async fn invite(&self, room: &str, user: &str) {
        self.act(|state| state.set_membership(room, user, "invite")).await;
    }

    /// `inviter` makes a room, and invites the bot to it as a direct conversation.
    pub async fn invite_direct(&self, room: &str, inviter: &str) {
        self.act(|state| {
            state.create(room, inviter);
            state.set(room, "m.room.member", BOT, json!({ "membership": "invite", "is_direct": true }));
        })
        .await;
    }

    /// A room that anybody may join, to which the bot is not invited.
    pub fn public_room(&self, room: &str, creator: &str) {
        let mut state = self.state();
        state.create(room, creator);
        state.set(room, "m.room.join_rules", "", json!({ "join_rule": "public" }));
    }

    pub fn leave_invitations_open(&self) {
        self.state().leaves_invitations_open = true;
    }

    pub fn has_bot(&self, room: &str) -> bool {
        self.state().membership(room, BOT) == Some("join")
    }

    /// Replies that all arrive at once, each as its sender and its text. It does not wait for the bot.
    pub fn pile_up<'a>(&self, replies: impl IntoIterator<Item = (&'a Message, &'a str, &'a str)>) {
        let mut state = self.state();
        for (to, sender, text) in replies {
            let relation = json!({ "m.in_reply_to": { "event_id": to.id } });
            let content = json!({ "msgtype": "m.text", "body": text, "m.relates_to": relation });
            state.append(&to.room, json!({ "type": "m.room.message", "sender": sender, "content": content }));
        }
    }

    /// From now on a sync has no more of a room's events than its filter asks for, as on a homeserver.
    /// The bot reads the rest in the background, which `heard` does not wait for.
    pub fn limit_timelines(&self) {
        self.state().limits_timelines = true;
    }

    /// Requests whose `METHOD /path` matches are not looked at until the guard is dropped.
    #[must_use]
    pub fn hang(&self, pattern: &str) -> DropGuard {
        let released = CancellationToken::new();
        self.state().hangs.push((Regex::new(pattern).unwrap(), released.clone()));
        released.drop_guard()
    }

    /// `kind` is an event type such as `m.room.join_rules`.
    pub async fn set_state(&self, room: &str, kind: &str, content: Value) {
        self.act(|state| state.set(room, kind, "", content)).await;
    }

    /// Mentions the bot, and gives the event's id.
    pub async fn say(&self, room: &str, sender: &str, text: &str) -> String {
        let mentions = json!({ "user_ids": [BOT] });
        let content =
            json!({ "msgtype": "m.text", "body": format!("{BOT}: {text}"), "m.mentions": mentions });
        self.post(room, sender, "m.room.message", content).await
    }

    pub async fn mention(&self, room: &str, sender: &str, target: &str) {
        let content = json!({ "msgtype": "m.text", "body": target, "m.mentions": { "user_ids": [target] } });
        self.post(room, sender, "m.room.message", content).await;
    }

    pub async fn reply(&self, to: &Message, sender: &str, text: &str) -> String {
        let relation = json!({ "m.in_reply_to": { "event_id": to.id } });
        let content = json!({ "msgtype": "m.text", "body": text, "m.relates_to": relation });
        self.post(&to.room, sender, "m.room.message", content).await
    }

    /// To the room at large.
    pub async fn remark(&self, room: &str, sender: &str, text: &str) -> String {
        self.post(room, sender, "m.room.message", json!({ "msgtype": "m.text", "body": text })).await
    }

    pub async fn edit(&self, room: &str, sender: &str, id: &str, text: &str) {
        let content = json!({
            "msgtype": "m.text",
            "body": format!("* {text}"),
            "m.new_content": { "msgtype": "m.text", "body": text },
            "m.relates_to": { "rel_type": "m.replace", "event_id": id },
        });
        self.post(room, sender, "m.room.message", content).await;
    }

    pub async fn redact(&self, room: &str, sender: &str, id: &str) {
        self.post(room, sender, "m.room.redaction", json!({ "redacts": id })).await;
    }

    pub async fn react(&self, to: &Message, sender: &str, key: &str) -> String {
        let relation = json!({ "rel_type": "m.annotation", "event_id": to.id, "key": key });
        self.post(&to.room, sender, "m.reaction", json!({ "m.relates_to": relation })).await
    }

    /// Any event. A sender who was only invited joins first.
    pub async fn post(&self, room: &str, sender: &str, kind: &str, content: Value) -> String {
        self.act(|state| {
            if state.membership(room, sender) == Some("invite") {
                state.set_membership(room, sender, "join");
            }
            assert_eq!(state.membership(room, sender), Some("join"), "{sender} is not in {room}");
            state.append(room, json!({ "type": kind, "sender": sender, "content": content }))
        })
        .await
    }

    /// The same event once more, as after a sync whose token was not kept.
    pub async fn deliver_again(&self, id: &str) {
        self.act(|state| {
            let event = state.events.iter().find(|event| event["event_id"] == id).unwrap().clone();
            state.append(event["room_id"].as_str().unwrap(), event.clone());
            *state.events.last_mut().unwrap() = event;
        })
        .await;
    }

    /// What the bot has sent, oldest first, with edits applied.
    pub fn messages(&self) -> Vec<Message> {
        self.state().messages.clone()
    }

    /// Edits aside.
    pub fn sent_count(&self) -> usize {
        self.state().messages.len()
    }

    pub fn sent_count_in(&self, room: &str) -> usize {
        self.state().messages.iter().filter(|message| message.room == room).count()
    }

    pub fn messages_in(&self, room: &str) -> Vec<Message> {
        self.state().messages.iter().filter(|message| message.room == room).cloned().collect()
    }

    /// The messages that woke `user`: by a mention, or in their direct conversation.
    pub fn messages_to(&self, user: &str) -> Vec<Message> {
        let mut state = self.state();
        let woke = |sent: &&Message| sent.woke.iter().any(|id| id == user);
        let theirs: Vec<_> = state.messages.iter().filter(woke).cloned().collect();
        state.checked.note(user, theirs.len());
        theirs
    }

    pub fn pings(&self, user: &str) -> usize {
        self.messages_to(user).len()
    }

    /// Pings that came after the last look at their recipient's messages.
    pub fn unchecked(&self) -> Vec<String> {
        let state = self.state();
        state.checked.overlooked(state.messages.iter().map(|sent| (&sent.woke, &sent.text)))
    }

    /// As a homeserver does after a while, so that a repeated send is a second message.
    pub fn forget_transactions(&self) {
        self.state().transactions.clear();
    }

    pub fn revoke_token(&self) {
        self.state().token_is_valid = false;
    }

    pub fn restore_token(&self) {
        self.state().token_is_valid = true;
    }

    pub fn rate_limit(&self, times: usize, wait: Duration) {
        let limit = json!({ "errcode": "M_LIMIT_EXCEEDED", "error": "Too Many Requests", "retry_after_ms": wait.as_millis() });
        self.server.fail(SEND, times, Fault::Reply(Reply::json(429, limit)));
    }

    /// Whether the bot is expected to sync. While it is, every action here waits for it to hear.
    pub fn expect_listener(&self, expected: bool) {
        self.state().listening = expected;
    }

    /// Returns once the bot has asked for what follows the latest event, and so has read it.
    /// It does not wait while syncing is made to fail.
    pub async fn heard(&self) {
        if ["sync", "account/whoami"].iter().any(|path| self.server.fails(&format!("GET {API}/{path}"))) {
            return;
        }
        let (mut read, latest) = {
            let state = self.state();
            (
                state.read.subscribe(),
                if state.listening && state.token_is_valid { *state.news.borrow() } else { 0 },
            )
        };
        let caught_up = read.wait_for(|read| *read >= latest);
        drop(tokio::time::timeout(Duration::from_secs(60), caught_up).await.expect("the bot syncs"));
    }

    async fn act<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        let result = action(&mut self.state());
        self.heard().await;
        result
    }
}
