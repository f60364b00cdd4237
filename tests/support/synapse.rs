//! People on a real Synapse: their rooms, what they say, and what highlights them.

use matrix_sdk::authentication::matrix::MatrixSession;
use matrix_sdk::config::SyncSettings;
use matrix_sdk::room::MessagesOptions;
use matrix_sdk::ruma::{RoomId, uint};
use matrix_sdk::{Client, Room, SessionMeta, SessionTokens};
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use super::world::{ADA, Builder, World};

pub const PASSWORD: &str = "only-for-a-throwaway-homeserver";

pub fn url() -> String {
    std::env::var("STANDCALL_TEST_SYNAPSE").expect("STANDCALL_TEST_SYNAPSE is not set: run scripts/test")
}

/// One device of one user, which speaks plain HTTP and has no encryption keys.
#[derive(Clone)]
pub struct Account {
    pub id: String,
    pub token: String,
    device: String,
    http: reqwest::Client,
}

impl Account {
    /// The server is shared, so the id is `name` with a random ending.
    pub async fn register(name: &str) -> Self {
        let username = format!("{name}-{:012x}", fastrand::u64(..1 << 48));
        Self::admit("register", json!({ "username": username, "auth": { "type": "m.login.dummy" } })).await
    }

    /// The same user on a new device.
    pub async fn log_in(&self) -> Self {
        let identifier = json!({ "type": "m.id.user", "user": self.id });
        Self::admit("login", json!({ "type": "m.login.password", "identifier": identifier })).await
    }

    async fn admit(endpoint: &str, mut body: Value) -> Self {
        let http = super::http::client();
        body["password"] = json!(PASSWORD);
        let reply = succeed(http.post(address(&[endpoint])).json(&body)).await;
        Self {
            id: text(&reply["user_id"]),
            token: text(&reply["access_token"]),
            device: text(&reply["device_id"]),
            http,
        }
    }

    pub async fn call(&self, method: Method, path: &[&str], body: Value) -> Value {
        succeed(self.http.request(method, address(path)).bearer_auth(&self.token).json(&body)).await
    }

    async fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Value {
        succeed(self.http.get(address(path)).query(query).bearer_auth(&self.token)).await
    }

    pub async fn set_display_name(&self, name: &str) {
        self.call(Method::PUT, &["profile", &self.id, "displayname"], json!({ "displayname": name })).await;
    }

    /// A private room that `members` have joined. Anyone in it may ping the whole room.
    pub async fn create_room(&self, members: &[&Account]) -> String {
        let invited: Vec<_> = members.iter().map(|member| &member.id).collect();
        let powers = json!({ "notifications": { "room": 0 } });
        let body =
            json!({ "preset": "private_chat", "invite": invited, "power_level_content_override": powers });
        let room = text(&self.call(Method::POST, &["createRoom"], body).await["room_id"]);
        for member in members {
            member.join(&room).await;
        }
        room
    }

    /// Invites `with` to a direct conversation.
    pub async fn open_direct(&self, with: &Account) -> String {
        let body = json!({ "preset": "trusted_private_chat", "is_direct": true, "invite": [with.id] });
        text(&self.call(Method::POST, &["createRoom"], body).await["room_id"])
    }

    pub async fn invite(&self, room: &str, who: &Account) {
        self.call(Method::POST, &["rooms", room, "invite"], json!({ "user_id": who.id })).await;
    }

    pub async fn kick(&self, room: &str, who: &Account) {
        self.call(Method::POST, &["rooms", room, "kick"], json!({ "user_id": who.id })).await;
    }

    pub async fn join(&self, room: &str) {
        self.call(Method::POST, &["rooms", room, "join"], json!({})).await;
    }

    pub async fn leave(&self, room: &str) {
        self.call(Method::POST, &["rooms", room, "leave"], json!({})).await;
    }

    pub async fn set_state(&self, room: &str, kind: &str, content: Value) {
        self.call(Method::PUT, &["rooms", room, "state", kind], content).await;
    }

    pub async fn encrypt(&self, room: &str) {
        self.set_state(room, "m.room.encryption", json!({ "algorithm": "m.megolm.v1.aes-sha2" })).await;
    }

    /// Whether this device bears the signature of its user's self-signing key.
    pub async fn is_cross_signed(&self) -> bool {
        let keys =
            self.call(Method::POST, &["keys", "query"], json!({ "device_keys": { &self.id: [] } })).await;
        let signatures = &keys["device_keys"][&self.id][&self.device]["signatures"][&self.id];
        let signers = keys["self_signing_keys"][&self.id]["keys"].as_object();
        signers.is_some_and(|signers| signers.keys().any(|key| signatures[key].is_string()))
    }

    pub async fn has_joined(&self, room: &str) -> bool {
        self.get(&["joined_rooms"], &[]).await["joined_rooms"].as_array().unwrap().contains(&json!(room))
    }

    /// The rooms that they are invited to and have not joined.
    pub async fn invitations(&self) -> Vec<String> {
        // A first sync does not wait, whatever its timeout. Varying that gets past Synapse's cache.
        let sync = self.get(&["sync"], &[("timeout", &fastrand::u16(..).to_string())]).await;
        sync["rooms"]["invite"].as_object().map(|rooms| rooms.keys().cloned().collect()).unwrap_or_default()
    }

    /// What `sender` has posted, edits too, as the server holds it. Oldest first.
    pub async fn events_from(&self, sender: &Account, room: &str) -> Vec<Value> {
        let filter =
            json!({ "senders": [sender.id], "types": ["m.room.message", "m.room.encrypted"] }).to_string();
        let query = [("dir", "f"), ("limit", "500"), ("filter", &filter)];
        self.get(&["rooms", room, "messages"], &query).await["chunk"].as_array().unwrap().clone()
    }

    /// Without those that were taken back.
    pub async fn reactions_in(&self, room: &str) -> Vec<String> {
        let query = [("dir", "f"), ("limit", "500"), ("filter", r#"{"types":["m.reaction"]}"#)];
        let page = self.get(&["rooms", room, "messages"], &query).await;
        page["chunk"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|event| event["content"]["m.relates_to"]["key"].as_str().map(str::to_owned))
            .collect()
    }

    /// The events that Synapse's own push rules made a highlight for them. Oldest first.
    pub async fn highlights(&self) -> Vec<Value> {
        let reply = self.get(&["notifications"], &[("only", "highlight"), ("limit", "100")]).await;
        reply["notifications"].as_array().unwrap().iter().rev().map(|found| found["event"].clone()).collect()
    }

    /// Each of these gives the new event's id.
    pub async fn send(&self, room: &str, kind: &str, content: Value) -> String {
        let path = ["rooms", room, "send", kind, &fastrand::u64(..).to_string()];
        text(&self.call(Method::PUT, &path, content).await["event_id"])
    }

    pub async fn say(&self, room: &str, body: &str) -> String {
        self.send(room, "m.room.message", json!({ "msgtype": "m.text", "body": body, "m.mentions": {} }))
            .await
    }

    pub async fn say_to(&self, room: &str, who: &Account, words: &str) -> String {
        let body = format!("{}: {words}", who.id);
        let content = json!({ "msgtype": "m.text", "body": body, "m.mentions": { "user_ids": [who.id] } });
        self.send(room, "m.room.message", content).await
    }

    pub async fn reply(&self, room: &str, to: &str, body: &str) -> String {
        self.send(room, "m.room.message", reply(to, body)).await
    }

    pub async fn react(&self, room: &str, to: &str, key: &str) -> String {
        let relation = json!({ "rel_type": "m.annotation", "event_id": to, "key": key });
        self.send(room, "m.reaction", json!({ "m.relates_to": relation })).await
    }

    /// Logs in with a real client, which publishes its encryption keys.
    pub async fn add_device(&self) -> Device {
        let Self { id, token, device, http } = self.log_in().await;
        let client = Client::builder().homeserver_url(url()).http_client(http).build().await.unwrap();
        let meta = SessionMeta { user_id: id.parse().unwrap(), device_id: device.into() };
        let tokens = SessionTokens { access_token: token, refresh_token: None };
        client.restore_session(MatrixSession { meta, tokens }).await.unwrap();
        let device = Device(client);
        device.sync().await;
        device
    }
}

/// The bot, Ada and her Stand, in a room to which the bot is only invited.
pub struct Scene {
    pub bot: Account,
    pub ada: Account,
    pub stand: Account,
    pub room: String,
}

impl Scene {
    pub async fn set() -> Self {
        let (bot, ada, stand) =
            tokio::join!(Account::register("bot"), Account::register("ada"), Account::register("stand"));
        let room = ada.create_room(&[&stand]).await;
        ada.invite(&room, &bot).await;
        Self { bot, ada, stand, room }
    }

    /// A world on this Synapse, with nobody else in its roster.
    pub fn world(&self) -> Builder {
        let world =
            World::plain().without("discord").without("operator_room").homeserver(&url(), &self.bot.token);
        world.roster(|roster| {
            let reach = |who: &Account| format!("matrix = '{}'\nreach = ['reviews']", who.id);
            roster.replace("").room("reviews", &format!("matrix = '{}'\naudience = 'internal'", self.room));
            roster.person(ADA, &format!("github = 'ada'\n{}", reach(&self.ada)));
            roster
                .agent("Ada's Stand", &format!("owner = '{ADA}'\nallowlisted = true\n{}", reach(&self.stand)))
        })
    }
}

/// A matrix-sdk client, whose keys are its own and are held in memory.
pub struct Device(Client);

/// A message that arrived encrypted, and that a device could open.
pub struct Opened {
    pub id: String,
    pub content: Value,
    /// The server cannot see into it, so the client applies the push rules.
    pub highlights: bool,
}

impl Device {
    async fn sync(&self) {
        self.0.sync_once(SyncSettings::new().timeout(std::time::Duration::ZERO)).await.unwrap();
    }

    async fn room(&self, room: &str) -> Room {
        self.sync().await;
        self.0.get_room(&RoomId::parse(room).unwrap()).expect("the device knows the room")
    }

    /// Oldest first. What came in the clear, or cannot be decrypted, is left out.
    pub async fn decrypted_from(&self, sender: &Account, room: &str) -> Vec<Opened> {
        let mut options = MessagesOptions::forward();
        options.limit = uint!(500);
        let events = self.room(room).await.messages(options).await.unwrap().chunk;
        let opened = events.iter().filter(|event| event.encryption_info().is_some()).filter_map(|event| {
            let json: Value = event.raw().deserialize_as_unchecked().unwrap();
            let highlights =
                event.push_actions().is_some_and(|all| all.iter().any(|action| action.is_highlight()));
            let opened = Opened { id: text(&json["event_id"]), content: json["content"].clone(), highlights };
            (json["sender"] == sender.id).then_some(opened)
        });
        opened.collect()
    }

    /// Encrypted, if the room is.
    pub async fn reply(&self, room: &str, to: &str, body: &str) {
        self.room(room).await.send_raw("m.room.message", reply(to, body)).await.unwrap();
    }
}

fn reply(to: &str, body: &str) -> Value {
    let relation = json!({ "m.in_reply_to": { "event_id": to } });
    json!({ "msgtype": "m.text", "body": body, "m.mentions": {}, "m.relates_to": relation })
}

fn address(path: &[&str]) -> Url {
    let mut address = Url::parse(&url()).unwrap();
    address.path_segments_mut().unwrap().pop_if_empty().extend(["_matrix", "client", "v3"]).extend(path);
    address
}

async fn succeed(request: reqwest::RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    let (status, path) = (response.status(), response.url().path().to_owned());
    let body: Value = response.json().await.unwrap();
    assert!(status.is_success(), "Synapse answered {path} with {status}: {body}");
    body
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}
