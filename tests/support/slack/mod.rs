//! A stand-in for one Slack workspace, with the app of `app-manifest/slack.json` installed.
//!
//! It keeps state, checks tokens, scopes and blocks, and decides who is woken. Channels are private,
//! and they and their members come to exist when first named.

mod api;
mod blocks;
mod socket;
pub mod state;

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use self::socket::SocketServer;
pub use self::state::Message;
use self::state::{State, User, buttons};
use super::clock::TestClock;
use super::http::{Fault, Reply, Server};

pub const BOT_TOKEN: &str = "xoxb-of-the-stand-in";
pub const APP_TOKEN: &str = "xapp-of-the-stand-in";
/// Standcall's own member id.
pub const BOT: &str = "U0STANDCALL";
pub const BOT_ID: &str = "B0STANDCALL";
pub const APP: &str = "A0STANDCALL";
pub const TEAM: &str = "T0000000001";
/// For [`Server::fail`] and [`Server::calls`].
pub const POST: &str = "/chat.postMessage$";

#[derive(Clone)]
pub struct Slack {
    pub server: Arc<Server>,
    state: Arc<Mutex<State>>,
    _sockets: Option<Arc<SocketServer>>,
}

/// A press or a command, by which its answers are found.
#[derive(Clone, Copy)]
pub struct Interaction(usize);

impl Slack {
    /// Socket Mode takes a thread, so it is there only if it is wanted.
    pub async fn start(clock: TestClock, socket_mode: bool) -> Self {
        let state = Arc::new(Mutex::new(State::new(clock)));
        let served = Arc::clone(&state);
        let server = Server::start(move |request| api::answer(&mut served.lock().unwrap(), request)).await;
        state.lock().unwrap().url = server.url();
        let sockets = socket_mode.then(|| Arc::new(SocketServer::start(&state)));
        Self { server: Arc::new(server), state, _sockets: sockets }
    }

    pub fn url(&self) -> String {
        self.server.url() + "/api"
    }

    /// For whatever has no method here.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A private channel with the bot and `members` in it.
    pub fn add_channel(&self, channel: &str, members: &[&str]) {
        let mut state = self.state();
        for member in members.iter().chain([&BOT]) {
            state.user(member);
            state.channels.entry(channel.into()).or_default().members.insert(member.to_string());
        }
    }

    pub fn join(&self, channel: &str, user: &str) {
        self.add_channel(channel, &[user]);
        let event =
            json!({ "type": "member_joined_channel", "user": user, "channel": channel, "team": TEAM });
        self.state().dispatch("member_joined_channel", event);
    }

    pub fn leave(&self, channel: &str, user: &str) {
        let mut state = self.state();
        state.channels.get_mut(channel).unwrap().members.remove(user);
        if user != BOT {
            let event =
                json!({ "type": "member_left_channel", "user": user, "channel": channel, "team": TEAM });
            state.dispatch("member_left_channel", event);
        }
    }

    pub fn change_user(&self, id: &str, change: impl FnOnce(&mut User)) {
        let mut state = self.state();
        change(state.user(id));
        let event = json!({ "type": "user_change", "user": state.user_json(id) });
        state.dispatch("user_change", event);
    }

    pub fn withhold_scope(&self, scope: &str) {
        let mut state = self.state();
        state.manifest["oauth_config"]["scopes"]["bot"]
            .as_array_mut()
            .unwrap()
            .retain(|granted| granted != scope);
    }

    pub fn rate_limit(&self, pattern: &str, seconds: u64) {
        let reply =
            Reply::json(429, json!({ "ok": false, "error": "ratelimited" })).header("retry-after", seconds);
        self.server.fail(pattern, 1, Fault::Reply(reply));
    }

    /// All that the bot has posted, oldest first.
    pub fn sent(&self) -> Vec<Message> {
        self.state().messages.iter().filter(|message| message.user == BOT).cloned().collect()
    }

    /// Each of the bot's messages, once for every time that it woke `user`.
    pub fn sent_to(&self, user: &str) -> Vec<Message> {
        let times = |message: &Message| message.pinged.iter().filter(|id| *id == user).count();
        let theirs: Vec<_> =
            self.sent().iter().flat_map(|message| vec![message.clone(); times(message)]).collect();
        self.state().checked.note(user, theirs.len());
        theirs
    }

    /// Pings that came after the last look at their recipient's messages.
    pub fn unchecked(&self) -> Vec<String> {
        let sent = self.sent();
        self.state().checked.overlooked(sent.iter().map(|message| (&message.pinged, &message.text)))
    }

    /// `text` is as Slack writes it, with `<@U…>` for a mention.
    pub fn say(&self, channel: &str, user: &str, text: &str) -> Message {
        self.state().post(Message {
            channel: channel.into(),
            user: user.into(),
            text: text.into(),
            ..Message::default()
        })
    }

    /// In the message's thread.
    pub fn reply(&self, to: &Message, user: &str, text: &str) -> Message {
        let (channel, thread) = (to.channel.clone(), to.thread.clone().or(Some(to.ts.clone())));
        self.state().post(Message {
            channel,
            user: user.into(),
            text: text.into(),
            thread,
            ..Message::default()
        })
    }

    /// Its own sender changes it.
    pub fn edit(&self, message: &Message, text: &str) {
        let mut state = self.state();
        let edited = state.message_json(&Message { text: text.into(), ..message.clone() }, true);
        let event = json!({ "type": "message", "subtype": "message_changed", "ts": state.next_ts(), "message": edited });
        state.tell_of_message(&message.channel, event);
    }

    pub fn react(&self, to: &Message, user: &str, name: &str) {
        let item = json!({ "type": "message", "channel": to.channel, "ts": to.ts });
        let event = json!({ "type": "reaction_added", "user": user, "reaction": name, "item_user": to.user, "item": item });
        self.state().dispatch("reaction_added", event);
    }

    pub fn slash(&self, channel: &str, user: &str, text: &str) -> Interaction {
        let command = self.state().manifest["features"]["slash_commands"][0]["command"].clone();
        let payload = json!({ "command": command, "text": text, "user_id": user, "channel_id": channel, "team_id": TEAM });
        self.interact("slash_commands", payload, true)
    }

    /// The first button, or line of a menu, with this label, in the message as it was when it was looked at.
    pub fn press(&self, message: &Message, user: &str, label: &str) -> Interaction {
        let mut payload = self.block_action(&message.blocks, user, label);
        payload["container"] = json!({ "type": "message", "message_ts": message.ts, "channel_id": message.channel, "is_ephemeral": false });
        (payload["channel"], payload["message"]) =
            (json!({ "id": message.channel }), self.state().message_json(message, true));
        self.interact("interactive", payload, true)
    }

    /// A control in what its sender alone was shown.
    pub fn press_in_answer(&self, Interaction(number): Interaction, user: &str, label: &str) -> Interaction {
        let blocks = self.state().responses[number].last().unwrap()["blocks"].clone();
        let mut payload = self.block_action(&blocks, user, label);
        let (channel, ts) = (self.state().direct(user), "1.000001");
        payload["container"] =
            json!({ "type": "message", "message_ts": ts, "channel_id": channel, "is_ephemeral": true });
        self.interact("interactive", payload, true)
    }

    pub fn open_home(&self, user: &str) {
        let mut state = self.state();
        let event =
            json!({ "type": "app_home_opened", "user": user, "channel": state.direct(user), "tab": "home" });
        state.dispatch("app_home_opened", event);
    }

    /// Its blocks as JSON, or nothing if it was never published.
    pub fn home(&self, user: &str) -> String {
        self.state().homes.get(user).map(Value::to_string).unwrap_or_default()
    }

    pub fn press_in_home(&self, user: &str, label: &str) {
        let blocks = self.state().homes[user].clone();
        let mut payload = self.block_action(&blocks, user, label);
        payload["container"] = json!({ "type": "view", "view_id": "V0000000001" });
        payload["view"] = json!({ "id": "V0000000001", "type": "home", "blocks": blocks });
        self.interact("interactive", payload, false);
    }

    /// What its sender alone was shown. Anything that others could see fails the story.
    pub fn answer(&self, Interaction(number): Interaction) -> Option<String> {
        let body = self.state().responses[number].last()?.clone();
        assert!(body["response_type"] != "in_channel" && body["replace_original"] == false, "{body}");
        body["text"].as_str().map(str::to_owned)
    }

    pub fn is_listening(&self) -> bool {
        self.state().sockets.is_connected()
    }

    /// Whether the app has acknowledged all that it was sent.
    pub fn is_heard(&self) -> bool {
        self.state().sockets.unacknowledged.is_empty()
    }

    fn block_action(&self, blocks: &Value, user: &str, label: &str) -> Value {
        let found = buttons(blocks).into_iter().find_map(|mut control| {
            let options = control.as_object_mut()?.remove("options").unwrap_or_default();
            if let Some(option) =
                options.as_array().into_iter().flatten().find(|option| option["text"]["text"] == label)
            {
                control["selected_option"] = option.clone();
                return Some(control);
            }
            (control["text"]["text"] == label).then_some(control)
        });
        let mut action = found.unwrap_or_else(|| panic!("no button {label} in {blocks}"));
        (action["block_id"], action["action_ts"]) = (json!("made-by-slack"), json!(self.state().next_ts()));
        json!({ "type": "block_actions", "user": { "id": user, "team_id": TEAM }, "team": { "id": TEAM }, "actions": [action] })
    }

    fn interact(&self, kind: &str, mut payload: Value, can_respond: bool) -> Interaction {
        let mut state = self.state();
        let number = state.responses.len();
        state.responses.push(Vec::new());
        (payload["trigger_id"], payload["api_app_id"]) =
            (json!(format!("{number}.{}", state.next_ts())), json!(APP));
        if can_respond {
            payload["response_url"] = json!(format!("{}/respond/{number}", state.url));
        }
        state.sockets.send(kind, payload);
        Interaction(number)
    }
}
