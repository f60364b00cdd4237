//! A stand-in for Discord that keeps state, checks the token and permissions, and decides who is pinged.
//!
//! It has one server. Channels are private, and they and their members come to exist when first named.

mod gateway;
pub mod rest;
pub mod state;

use std::sync::{Arc, Mutex, MutexGuard};

use jiff::SignedDuration;
use serde_json::{Value, json};
use twilight_model::guild::Permissions;

use self::gateway::{Gateway, Out};
use self::state::{Interaction, State};
pub use self::state::{Message, Quirk};
use super::clock::TestClock;
use super::http::Server;

pub const TOKEN: &str = "the-stand-ins-discord-token";
/// Standcall's own account, and its application.
pub const BOT: &str = "900000000000000001";
pub const GUILD: &str = "900000000000000002";
/// The role that Discord makes for the bot, and offers beside it under the same name.
pub const BOT_ROLE: &str = "900000000000000004";

#[derive(Clone)]
pub struct Discord {
    pub server: Arc<Server>,
    state: Arc<Mutex<State>>,
    _gateway: Option<Arc<Gateway>>,
}

impl Discord {
    /// The REST API alone, which starts no thread. Asking for the gateway's address gives 404.
    pub async fn start(clock: TestClock) -> Self {
        let state = Arc::new(Mutex::new(State::new(clock)));
        let served = Arc::clone(&state);
        let server = Server::start(move |request| rest::answer(&mut served.lock().unwrap(), request)).await;
        Self { server: Arc::new(server), state, _gateway: None }
    }

    pub async fn with_gateway(clock: TestClock) -> Self {
        let discord = Self::start(clock).await;
        Self { _gateway: Some(Arc::new(Gateway::start(&discord.state))), ..discord }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// For whatever has no method here.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Lets the bot and `members` into a channel.
    pub fn add_channel(&self, channel: &str, members: &[&str]) {
        members.iter().chain([&BOT]).for_each(|user| self.join(channel, user));
    }

    /// A member of the server, who can then be sent direct messages.
    pub fn add_person(&self, user: &str) {
        self.state().user(user);
    }

    /// A member that Discord marks as a bot, as it does a Stand.
    pub fn add_bot(&self, user: &str) {
        self.state().user(user).bot = true;
    }

    pub fn join(&self, channel: &str, user: &str) {
        self.permit(channel, user, state::MEMBER);
    }

    /// They stay in the server, but no longer see the channel.
    pub fn leave(&self, channel: &str, user: &str) {
        self.permit(channel, user, Permissions::empty());
    }

    pub fn hide_history(&self, channel: &str) {
        self.permit(channel, BOT, state::MEMBER - Permissions::READ_MESSAGE_HISTORY);
    }

    pub fn permit(&self, channel: &str, user: &str, permissions: Permissions) {
        let mut state = self.state();
        state.user(user);
        state.channels.entry(channel.into()).or_default().granted.insert(user.into(), permissions);
        state.dispatch("CHANNEL_UPDATE", json!({ "id": channel, "guild_id": GUILD }));
    }

    pub fn revoke_token(&self) {
        self.state().token_is_valid = false;
        self.state().hang_up(Out::Close(4004));
    }

    /// As Reset Token does: the old one stops working.
    pub fn reset_token(&self, new: &str) {
        self.state().token = new.to_owned();
    }

    pub fn restore_token(&self) {
        self.state().token_is_valid = true;
    }

    /// Posts to `channel` get 429 until the clock has moved on by `wait`.
    pub fn rate_limit(&self, channel: &str, wait: SignedDuration) {
        let mut state = self.state();
        let until = state.clock.time().checked_add(wait).unwrap();
        state.channels.get_mut(channel).unwrap().limited_until = Some(until);
    }

    /// The next reply that `quirk` applies to is wrong in that way.
    pub fn misreport(&self, quirk: Quirk) {
        self.state().quirks.push(quirk);
    }

    /// All that the bot has posted, oldest first, deleted messages too.
    pub fn sent(&self) -> Vec<Message> {
        self.state().messages.iter().filter(|message| message.author == BOT).cloned().collect()
    }

    pub fn sent_in(&self, channel: &str) -> Vec<Message> {
        self.sent().into_iter().filter(|message| message.channel == channel).collect()
    }

    /// The bot's messages that notified `user`, by a mention or as a direct message.
    pub fn sent_to(&self, user: &str) -> Vec<Message> {
        let mut theirs = self.sent();
        theirs.retain(|message| message.pinged.iter().any(|id| id == user));
        self.state().checked.note(user, theirs.len());
        theirs
    }

    /// Pings that came after the last look at their recipient's messages.
    pub fn unchecked(&self) -> Vec<String> {
        let sent = self.sent();
        self.state().checked.overlooked(sent.iter().map(|message| (&message.pinged, &message.content)))
    }

    pub fn pings(&self, user: &str) -> usize {
        self.sent_to(user).len()
    }

    /// The conversation between `user` and the bot, opened if need be.
    pub fn direct(&self, user: &str) -> String {
        self.state().direct(user)
    }

    /// Posts as somebody else, with a client's defaults: whoever is written is mentioned.
    pub fn say(&self, channel: &str, user: &str, text: &str) -> Message {
        self.state().post(channel, user, &json!({ "content": text }))
    }

    /// A reply that pings its parent's author, as it does unless the sender turns that off.
    pub fn reply(&self, to: &Message, user: &str, text: &str) -> Message {
        let body = json!({ "content": text, "message_reference": { "message_id": to.id } });
        self.state().post(&to.channel, user, &body)
    }

    pub fn reply_without_ping(&self, to: &Message, user: &str, text: &str) -> Message {
        let allowed = json!({ "parse": ["users"], "replied_user": false });
        let body = json!({ "content": text, "message_reference": { "message_id": to.id }, "allowed_mentions": allowed });
        self.state().post(&to.channel, user, &body)
    }

    /// Gives the thread's id, which is the message's.
    pub fn open_thread(&self, under: &Message) -> String {
        let mut state = self.state();
        let (parent, granted) = (Some(under.channel.clone()), state.channels[&under.channel].granted.clone());
        state
            .channels
            .insert(under.id.clone(), state::Channel { parent, granted, ..state::Channel::default() });
        under.id.clone()
    }

    pub fn react(&self, to: &Message, user: &str, emoji: &str) {
        let mut state = self.state();
        let mut event = state.acting(&to.channel, user);
        event["user_id"] = json!(user);
        event["message_id"] = json!(to.id);
        event["message_author_id"] = json!(to.author);
        event["emoji"] = json!({ "id": null, "name": emoji });
        state.dispatch_in(&to.channel, "MESSAGE_REACTION_ADD", event);
    }

    /// Its own sender changes it.
    pub fn edit(&self, message: &Message, text: &str) {
        let mut state = self.state();
        let event = state.message_json(&Message { content: text.into(), ..message.clone() });
        state.dispatch_in(&message.channel, "MESSAGE_UPDATE", event);
    }

    pub fn delete(&self, message: &Message) {
        self.state().messages.iter_mut().find(|stored| stored.id == message.id).unwrap().deleted = true;
    }

    /// Uses a slash command, which must be registered with these options. Gives the interaction's id.
    pub fn slash(&self, channel: &str, user: &str, name: &str, options: &[(&str, &str)]) -> String {
        let mut state = self.state();
        let command = state.commands.iter().find(|command| command["name"] == name);
        let known = command.unwrap_or_else(|| panic!("/{name} is not registered"))["options"].as_array();
        let option = |(name, value): &(&str, &str)| {
            assert!(known.unwrap().iter().any(|option| option["name"] == *name), "no option {name}");
            json!({ "name": name, "type": 3, "value": value })
        };
        let data =
            json!({ "name": name, "type": 1, "options": options.iter().map(option).collect::<Value>() });
        let id = state.next_id();
        let mut event = state.acting(channel, user);
        (event["id"], event["token"], event["type"]) = (json!(id), json!(format!("token-{id}")), json!(2));
        event["data"] = data;
        state.interactions.insert(id.clone(), Interaction::default());
        state.dispatch("INTERACTION_CREATE", event);
        id
    }

    /// Presses a button of the message as it was when it was looked at. Gives the interaction's id.
    pub fn press(&self, message: &Message, user: &str, label: &str) -> String {
        let button = message.buttons().into_iter().find(|button| button["label"] == label);
        let button = button.unwrap_or_else(|| panic!("no button {label} in {}", message.components));
        self.use_component(message, user, json!({ "custom_id": button["custom_id"], "component_type": 2 }))
    }

    /// The same for a line of the menu whose placeholder has these words.
    pub fn choose(&self, message: &Message, user: &str, menu: &str, label: &str) -> String {
        let is_it =
            |component: &Value| component["placeholder"].as_str().is_some_and(|words| words.contains(menu));
        let menu = message
            .buttons()
            .into_iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("no {menu} in {}", message.components));
        let option =
            menu["options"].as_array().unwrap().iter().find(|option| option["label"] == label).unwrap();
        let data =
            json!({ "custom_id": menu["custom_id"], "component_type": 3, "values": [option["value"]] });
        self.use_component(message, user, data)
    }

    fn use_component(&self, message: &Message, user: &str, data: Value) -> String {
        let mut state = self.state();
        let (id, mut event) = (state.next_id(), state.acting(&message.channel, user));
        (event["id"], event["token"], event["type"]) = (json!(id), json!(format!("token-{id}")), json!(3));
        event["data"] = data;
        event["message"] = state.message_json(message);
        state.interactions.insert(id.clone(), Interaction::default());
        state.dispatch("INTERACTION_CREATE", event);
        id
    }

    pub fn interaction(&self, id: &str) -> Interaction {
        self.state().interactions[id].clone()
    }

    /// Whether the bot is on the gateway and has registered its commands.
    pub fn is_listening(&self) -> bool {
        let state = self.state();
        state.sessions.iter().any(gateway::Session::is_connected) && !state.commands.is_empty()
    }

    /// Closes the connection but keeps its session, in which events go on piling up.
    pub fn drop_connection(&self) {
        self.state().hang_up(Out::Close(4000));
    }

    /// Closes the connection and forgets its session, so that it cannot be resumed.
    pub fn expire_session(&self) {
        let mut state = self.state();
        state.hang_up(Out::Close(4000));
        state.sessions.clear();
    }
}
