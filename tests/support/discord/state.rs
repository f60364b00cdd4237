//! What the stand-in knows, and the rules by which a message mentions and notifies.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::{Value, json};
use twilight_model::guild::Permissions;

use super::gateway::{Out, Session};
use super::{BOT, GUILD};
use crate::support::checked::Checked;
use crate::support::clock::TestClock;

pub const MEMBER: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::ADD_REACTIONS)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::SEND_MESSAGES_IN_THREADS);
const SNOWFLAKE_EPOCH_MS: i64 = 1_420_070_400_000;

pub struct State {
    pub clock: TestClock,
    pub token: String,
    pub token_is_valid: bool,
    /// The application has the Message Content intent switched on.
    pub reads_content: bool,
    pub users: HashMap<String, User>,
    pub channels: HashMap<String, Channel>,
    /// Oldest first.
    pub messages: Vec<Message>,
    pub checked: Checked,
    pub quirks: Vec<Quirk>,
    pub commands: Vec<Value>,
    pub interactions: HashMap<String, Interaction>,
    pub gateway_url: Option<String>,
    pub sessions: Vec<Session>,
    /// How many gateway sessions were begun, and how often one was resumed.
    pub identifies: usize,
    pub resumes: usize,
    last_id: u64,
}

#[derive(Default)]
pub struct User {
    pub bot: bool,
    pub left_the_server: bool,
    pub refuses_direct_messages: bool,
}

#[derive(Default)]
pub struct Channel {
    /// Set for a direct conversation.
    pub recipient: Option<String>,
    /// Its `type`, if it is in a server and is no thread: 0 for text, 4 for a category, 15 for a forum.
    pub kind: u8,
    /// Set for a thread.
    pub parent: Option<String>,
    pub granted: BTreeMap<String, Permissions>,
    pub limited_until: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub channel: String,
    pub author: String,
    pub at: Timestamp,
    /// As it reads now.
    pub content: String,
    /// As it read before each edit, oldest first.
    pub earlier: Vec<String>,
    /// Who was notified when it was posted. An edit notifies nobody.
    pub pinged: Vec<String>,
    /// Who it mentions now. An edit works this out anew.
    pub mentions: Vec<String>,
    pub mention_roles: Vec<String>,
    pub mention_everyone: bool,
    /// Rows of buttons. An edit that names none keeps them.
    pub components: Value,
    pub reply_to: Option<String>,
    pub nonce: Option<String>,
    pub deleted: bool,
    /// The bot's own.
    pub reactions: Vec<String>,
}

impl Message {
    pub fn buttons(&self) -> Vec<Value> {
        buttons(&self.components)
    }
}

pub fn buttons(rows: &Value) -> Vec<Value> {
    rows.as_array()
        .into_iter()
        .flatten()
        .flat_map(|row| row["components"].as_array().unwrap().clone())
        .collect()
}

/// A reply that does not tell the truth.
#[derive(Clone, Debug, PartialEq)]
pub enum Quirk {
    /// A message is posted, and the reply is an empty object.
    NoId,
    /// A message is posted, and the reply says that it mentions this user instead.
    Mentions(String),
    /// A message is posted, and the reply says that it is in this channel.
    InChannel(String),
    /// Opening a conversation gives the one with this user.
    ConversationWith(String),
}

#[derive(Clone, Debug, Default)]
pub struct Interaction {
    pub acknowledged: bool,
    /// Only its sender sees the answer.
    pub ephemeral: bool,
    pub answer: Option<String>,
}

impl State {
    pub fn new(clock: TestClock) -> Self {
        Self {
            clock,
            token: super::TOKEN.to_owned(),
            token_is_valid: true,
            reads_content: false,
            users: HashMap::from([(BOT.into(), User { bot: true, ..User::default() })]),
            channels: HashMap::new(),
            messages: Vec::new(),
            checked: Checked::default(),
            quirks: Vec::new(),
            commands: Vec::new(),
            interactions: HashMap::new(),
            gateway_url: None,
            sessions: Vec::new(),
            identifies: 0,
            resumes: 0,
            last_id: 0,
        }
    }

    /// A snowflake, which holds the time.
    pub fn next_id(&mut self) -> String {
        let elapsed = u64::try_from(self.clock.time().as_millisecond() - SNOWFLAKE_EPOCH_MS).unwrap();
        self.last_id = (self.last_id + 1).max(elapsed << 22);
        self.last_id.to_string()
    }

    pub fn user(&mut self, id: &str) -> &mut User {
        self.users.entry(id.into()).or_default()
    }

    pub fn is_member(&self, id: &str) -> bool {
        self.users.get(id).is_some_and(|user| !user.left_the_server)
    }

    pub fn direct(&mut self, user: &str) -> String {
        self.user(user);
        let open = self.channels.iter().find(|(_, channel)| channel.recipient.as_deref() == Some(user));
        if let Some((id, _)) = open {
            return id.clone();
        }
        let id = self.next_id();
        let granted = [user, BOT].map(|user| (user.to_owned(), MEMBER)).into();
        self.channels
            .insert(id.clone(), Channel { recipient: Some(user.into()), granted, ..Channel::default() });
        id
    }

    pub fn may(&self, user: &str, wanted: Permissions, channel: &str) -> bool {
        let channel = &self.channels[channel];
        (channel.recipient.is_some() || self.is_member(user))
            && channel.granted.get(user).is_some_and(|has| has.contains(Permissions::VIEW_CHANNEL | wanted))
    }

    pub fn message(&self, id: &str) -> Option<&Message> {
        self.messages.iter().rev().find(|message| message.id == id && !message.deleted)
    }

    pub fn post(&mut self, channel: &str, author: &str, body: &Value) -> Message {
        self.user(author);
        let parent = body["message_reference"]["message_id"].as_str().and_then(|id| self.message(id));
        let reply_to = parent.map(|parent| parent.id.clone());
        let mut message = Message {
            id: self.next_id(),
            channel: channel.into(),
            author: author.into(),
            at: self.clock.time(),
            content: String::new(),
            earlier: Vec::new(),
            pinged: Vec::new(),
            mentions: Vec::new(),
            mention_roles: Vec::new(),
            mention_everyone: false,
            components: json!([]),
            reply_to,
            nonce: body["nonce"].as_str().map(str::to_owned),
            deleted: false,
            reactions: Vec::new(),
        };
        self.write(&mut message, body);
        let place = &self.channels[channel];
        let wakes_all = place.recipient.is_some() || message.mention_everyone;
        let readers = place
            .granted
            .keys()
            .filter(|user| *user != author && self.may(user, Permissions::empty(), channel));
        message.pinged =
            readers.filter(|user| wakes_all || message.mentions.contains(user)).cloned().collect();
        self.messages.push(message.clone());
        self.dispatch_in(channel, "MESSAGE_CREATE", self.message_json(&message));
        message
    }

    /// Sets the text and whom it mentions. Without `allowed_mentions`, all that is written counts.
    pub fn write(&self, message: &mut Message, body: &Value) {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<@([!&]?)([0-9]+)>").unwrap());
        let allowed = &body["allowed_mentions"];
        let lists =
            |key: &str, value: &str| allowed[key].as_array().is_some_and(|all| all.contains(&json!(value)));
        let parses = |kind: &str| allowed.is_null() || lists("parse", kind);
        let text = body["content"].as_str().unwrap_or_default().trim();

        let (mut users, mut roles) = (Vec::new(), Vec::new());
        for (_, [sigil, id]) in MENTION.captures_iter(text).map(|found| found.extract()) {
            let (kind, found) = if sigil == "&" { ("roles", &mut roles) } else { ("users", &mut users) };
            if parses(kind) || lists(kind, id) {
                found.push(id.to_owned());
            }
        }
        let parent = message.reply_to.as_ref().and_then(|id| self.message(id));
        let pings_parent = allowed.is_null() || allowed["replied_user"] == true;
        users.extend(parent.filter(|_| pings_parent).map(|parent| parent.author.clone()));
        users.retain(|user| self.is_member(user));
        users.sort();
        users.dedup();

        message.content = text.into();
        if body["components"].is_array() {
            message.components = body["components"].clone();
        }
        (message.mentions, message.mention_roles) = (users, roles);
        message.mention_everyone =
            parses("everyone") && (text.contains("@everyone") || text.contains("@here"));
    }

    pub fn user_json(&self, id: &str) -> Value {
        let bot = self.users.get(id).is_some_and(|user| user.bot);
        json!({ "id": id, "username": format!("user{id}"), "discriminator": "0", "public_flags": 0, "bot": bot })
    }

    /// As the bot sees it. It never holds the nonce.
    pub fn message_json(&self, message: &Message) -> Value {
        let bare = |message: &Message| {
            let is_legible = self.reads_content
                || message.author == BOT
                || message.mentions.iter().any(|user| user == BOT)
                || self.channels[&message.channel].recipient.is_some();
            json!({
                "id": message.id,
                "channel_id": message.channel,
                "author": self.user_json(&message.author),
                "content": if is_legible { message.content.as_str() } else { "" },
                "timestamp": message.at.to_string().replace('Z', "+00:00"),
                "type": if message.reply_to.is_some() { 19 } else { 0 },
                "mentions": message.mentions.iter().map(|user| self.user_json(user)).collect::<Value>(),
                "mention_roles": message.mention_roles,
                "mention_everyone": message.mention_everyone,
                "tts": false, "pinned": false, "attachments": [], "embeds": [],
            })
        };
        let mut json = bare(message);
        if let Some(parent) = &message.reply_to {
            json["referenced_message"] = json!(self.message(parent).map(bare));
        }
        json
    }

    /// The fields that say who did something, and where.
    pub fn acting(&mut self, channel: &str, user: &str) -> Value {
        self.user(user);
        let user = self.user_json(user);
        match self.channels[channel].recipient {
            Some(_) => json!({ "channel_id": channel, "user": user }),
            None => {
                json!({ "channel_id": channel, "guild_id": GUILD, "member": { "user": user, "roles": [] } })
            }
        }
    }

    /// The bot hears nothing from a channel that it cannot see.
    pub fn dispatch_in(&mut self, channel: &str, kind: &str, mut event: Value) {
        if self.channels[channel].recipient.is_none() {
            event["guild_id"] = json!(GUILD);
        }
        if self.may(BOT, Permissions::empty(), channel) {
            self.dispatch(kind, event);
        }
    }

    pub fn dispatch(&mut self, kind: &str, event: Value) {
        self.sessions.iter_mut().for_each(|session| session.dispatch(kind, &event));
    }

    pub fn hang_up(&mut self, last: Out) {
        self.sessions.iter_mut().for_each(|session| session.hang_up(last.clone()));
    }
}
