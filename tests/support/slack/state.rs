//! What the workspace knows, and how it writes that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::socket::Sockets;
use super::{APP, BOT, BOT_ID, TEAM};
use crate::support::checked::Checked;
use crate::support::clock::TestClock;

pub struct State {
    pub clock: TestClock,
    /// Where the Web API is served.
    pub url: String,
    pub token_is_valid: bool,
    /// Slack does this to an app that has long acknowledged none. Buttons and commands go on.
    pub events_are_off: bool,
    /// The app's manifest, which decides its scopes, its events and its command.
    pub manifest: Value,
    pub users: BTreeMap<String, User>,
    pub channels: BTreeMap<String, Channel>,
    /// Oldest first.
    pub messages: Vec<Message>,
    /// The blocks of each person's Home tab.
    pub homes: BTreeMap<String, Value>,
    /// What was sent to each `response_url`, by the number at its end.
    pub responses: Vec<Vec<Value>>,
    pub sockets: Sockets,
    pub checked: Checked,
    /// The most that a page holds, whatever is asked for.
    pub page_size: usize,
    last_micros: i64,
}

#[derive(Clone, Default)]
pub struct User {
    pub bot: bool,
    pub guest: bool,
    /// Of another organisation, through Slack Connect.
    pub foreign: bool,
    pub deactivated: bool,
    /// With whether they have confirmed it.
    pub email: Option<(String, bool)>,
    pub zone: Option<&'static str>,
}

#[derive(Default)]
pub struct Channel {
    /// Without one, it is called by its id.
    pub name: Option<String>,
    pub members: BTreeSet<String>,
    /// Set for a direct conversation with the bot.
    pub partner: Option<String>,
    pub public: bool,
    pub archived: bool,
    pub share_pending: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub ts: String,
    pub channel: String,
    pub user: String,
    /// As they stand now.
    pub text: String,
    pub blocks: Value,
    pub edits: usize,
    /// The text before each edit.
    pub earlier: Vec<String>,
    pub metadata: Value,
    pub thread: Option<String>,
    /// Who was woken by it. An edit that mentions an app wakes that again.
    pub pinged: Vec<String>,
    /// The bot's own.
    pub reactions: Vec<String>,
}

impl Message {
    /// Of its buttons and its menus.
    pub fn labels(&self) -> Vec<String> {
        buttons(&self.blocks)
            .iter()
            .map(|button| {
                button["text"]["text"].as_str().or(button["placeholder"]["text"].as_str()).unwrap().to_owned()
            })
            .collect()
    }
}

pub fn buttons(blocks: &Value) -> Vec<Value> {
    let rows = blocks.as_array().into_iter().flatten().filter(|block| block["type"] == "actions");
    rows.flat_map(|row| row["elements"].as_array().unwrap().clone()).collect()
}

impl State {
    pub fn new(clock: TestClock) -> Self {
        Self {
            clock,
            url: String::new(),
            token_is_valid: true,
            events_are_off: false,
            manifest: include_str!("../../../app-manifest/slack.json").parse().unwrap(),
            users: [(BOT.into(), User { bot: true, ..User::default() })].into(),
            channels: BTreeMap::new(),
            messages: Vec::new(),
            homes: BTreeMap::new(),
            responses: Vec::new(),
            sockets: Sockets::default(),
            checked: Checked::default(),
            page_size: 200,
            last_micros: 0,
        }
    }

    pub fn next_ts(&mut self) -> String {
        self.last_micros = (self.last_micros + 1).max(self.clock.time().as_microsecond());
        format!("{}.{:06}", self.last_micros / 1_000_000, self.last_micros % 1_000_000)
    }

    pub fn scopes(&self) -> Vec<String> {
        serde_json::from_value(self.manifest["oauth_config"]["scopes"]["bot"].clone()).unwrap()
    }

    pub fn user(&mut self, id: &str) -> &mut User {
        self.users.entry(id.into()).or_default()
    }

    pub fn direct(&mut self, user: &str) -> String {
        let id = format!("D{}", &user[1..]);
        let members = [user, BOT].map(str::to_owned).into();
        self.channels.entry(id.clone()).or_insert(Channel {
            members,
            partner: Some(user.into()),
            ..Channel::default()
        });
        id
    }

    /// The word that this kind of conversation has in the names of scopes and events.
    pub fn kind(&self, channel: &str) -> &'static str {
        match &self.channels[channel] {
            Channel { partner: Some(_), .. } => "im",
            Channel { public: true, .. } => "channels",
            _ => "groups",
        }
    }

    /// The members whom a text or its blocks mention.
    pub fn mentioned(&self, message: &Message) -> Vec<String> {
        static MENTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"<@(\w+)[|>]|"user_id":"(\w+)""#).unwrap());
        let written = format!("{} {}", message.text, message.blocks);
        let named: Vec<_> = MENTION.captures_iter(&written).map(|found| found.extract::<1>().1[0]).collect();
        let everybody = ["<!channel", "<!here", "<!everyone"].iter().any(|all| message.text.contains(all));
        let members =
            self.channels[&message.channel].members.iter().filter(|member| **member != message.user);
        members.filter(|member| everybody || named.contains(&member.as_str())).cloned().collect()
    }

    pub fn post(&mut self, mut message: Message) -> Message {
        message.ts = self.next_ts();
        message.pinged = match &self.channels[&message.channel].partner {
            Some(partner) if message.user == BOT => vec![partner.clone()],
            _ => self.mentioned(&message),
        };
        self.messages.push(message.clone());
        let event = self.message_json(&message, true);
        self.tell_of_message(&message.channel, event);
        message
    }

    /// The app hears of its own messages too, and of none where it is not a member.
    pub fn tell_of_message(&mut self, channel: &str, mut event: Value) {
        let kind = self.kind(channel);
        (event["channel"], event["channel_type"]) = (json!(channel), json!(kind.trim_end_matches('s')));
        if self.channels[channel].members.contains(BOT) {
            self.dispatch(&format!("message.{kind}"), event);
        }
    }

    pub fn dispatch(&mut self, subscription: &str, mut event: Value) {
        let wanted = self.manifest["settings"]["event_subscriptions"]["bot_events"].as_array().unwrap();
        if wanted.contains(&json!(subscription)) && !self.events_are_off {
            let ts = self.next_ts();
            event["event_ts"] = json!(ts);
            let payload = json!({
                "type": "event_callback",
                "team_id": TEAM,
                "api_app_id": APP,
                "event_id": format!("Ev{}", ts.replace('.', "")),
                "event_time": self.clock.time().as_second(),
                "event": event,
            });
            self.sockets.send("events_api", payload);
        }
    }

    /// Without `whole`, metadata comes without its payload.
    pub fn message_json(&self, message: &Message, whole: bool) -> Value {
        let mut json = json!({ "type": "message", "ts": message.ts, "user": message.user, "text": message.text, "team": TEAM });
        if self.users[&message.user].bot {
            json["bot_id"] =
                json!(if message.user == BOT { BOT_ID.into() } else { format!("B{}", &message.user[1..]) });
        }
        if !message.blocks.is_null() {
            json["blocks"] = message.blocks.clone();
        }
        if !message.metadata.is_null() {
            json["metadata"] = if whole {
                message.metadata.clone()
            } else {
                json!({ "event_type": message.metadata["event_type"] })
            };
        }
        if let Some(root) = self.messages.iter().find(|root| message.thread.as_ref() == Some(&root.ts)) {
            (json["thread_ts"], json["parent_user_id"]) = (json!(root.ts), json!(root.user));
        }
        json
    }

    pub fn user_json(&self, id: &str) -> Value {
        let user = &self.users[id];
        json!({
            "id": id,
            "team_id": if user.foreign { "T0ELSEWHERE" } else { TEAM },
            "name": id.to_lowercase(),
            "real_name": format!("Member {id}"),
            "deleted": user.deactivated,
            "tz": user.zone,
            "is_bot": user.bot,
            "is_restricted": user.guest,
            "is_ultra_restricted": false,
            "is_email_confirmed": user.email.as_ref().is_some_and(|(_, confirmed)| *confirmed),
        })
    }

    pub fn channel_json(&self, id: &str) -> Value {
        let channel = &self.channels[id];
        match &channel.partner {
            Some(partner) => json!({ "id": id, "is_im": true, "is_archived": false, "user": partner }),
            None => json!({
                "id": id,
                "name": channel.name.clone().unwrap_or_else(|| id.to_lowercase()),
                "is_im": false,
                "is_private": !channel.public,
                "is_member": channel.members.contains(BOT),
                "is_archived": channel.archived,
                "is_ext_shared": channel.members.iter().any(|member| self.users[member].foreign),
                "is_pending_ext_shared": channel.share_pending,
            }),
        }
    }
}
