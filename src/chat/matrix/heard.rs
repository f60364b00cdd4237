//! Picks out the messages and reactions that could be for us.

use jiff::Timestamp;
use matrix_sdk::deserialized_responses::TimelineEvent;
use matrix_sdk::ruma::UserId;
use serde::Deserialize;
use serde_json::Value;

use super::pills;
use crate::chat::{Member, Post, Posting, Said};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;

const MENTIONS_READ: usize = 100;

/// The fields that we read of any timeline event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wire {
    #[serde(rename = "type")]
    pub kind: String,
    pub event_id: String,
    pub sender: String,
    pub origin_server_ts: i64,
    pub state_key: Option<String>,
    pub content: Value,
    /// Before room version 11, a redaction names its target here.
    pub redacts: Option<String>,
    pub unsigned: Value,
}

/// What an event says, before it is known whether its room is a direct conversation.
pub struct Utterance {
    pub said: Said,
    pub about: Option<MessageId>,
    pub mentions_me: bool,
    pub automated: bool,
}

impl Wire {
    pub fn of(event: &TimelineEvent) -> Self {
        event.raw().deserialize_as_unchecked().unwrap_or_default()
    }

    pub fn is_undecrypted(&self) -> bool {
        self.kind == "m.room.encrypted"
    }

    /// It changes who is in the room or who may read it.
    pub fn changes_audience(&self) -> bool {
        match self.kind.as_str() {
            "m.room.member" => self.content["membership"] != self.unsigned["prev_content"]["membership"],
            kind => matches!(kind, "m.room.join_rules" | "m.room.history_visibility" | "m.room.tombstone"),
        }
    }

    /// It is the bot's invitation, or its joining without one. Nothing before that was meant for it.
    pub fn admits(&self, me: &UserId) -> bool {
        let before = self.unsigned["prev_content"]["membership"].as_str();
        self.kind == "m.room.member"
            && self.state_key.as_deref() == Some(me.as_str())
            && match self.content["membership"].as_str() {
                Some("invite") => true,
                Some("join") => !matches!(before, Some("invite" | "join")),
                _ => false,
            }
    }

    /// Somebody else who has joined or left, and which.
    pub fn member(&self, me: &UserId) -> Option<(Member, bool)> {
        let id = self.state_key.as_deref().filter(|id| self.kind == "m.room.member" && *id != me.as_str())?;
        let joined = self.content["membership"] == "join";
        let name = self.content["displayname"].as_str().map(Untrusted::new);
        (joined || self.unsigned["prev_content"]["membership"] == "join")
            .then_some((Member { name, ..member(id)? }, joined))
    }

    /// A new message, and whom it mentions.
    pub fn post(&self, room: RoomId) -> Option<Post> {
        let is_new = (self.kind == "m.room.message" || self.is_undecrypted())
            && self.content["m.relates_to"]["rel_type"] != "m.replace";
        let mentioned =
            self.content["m.mentions"]["user_ids"].as_array().into_iter().flatten().take(MENTIONS_READ);
        let mentions = mentioned.filter_map(|id| member(id.as_str()?)).collect();
        is_new.then_some(Post {
            room,
            id: self.event_id.as_str().into(),
            sender: member(&self.sender)?,
            mentions,
        })
    }

    /// With its text, less any quote of what it answers: those are somebody else's words.
    /// As it reads after its sender's latest edit. `others` are the events around it, newest first.
    pub fn posting(&self, room: &RoomId, others: &[Self]) -> Option<Posting> {
        let edits_it = |edit: &&Self| {
            let relation = &edit.content["m.relates_to"];
            edit.sender == self.sender
                && relation["rel_type"] == "m.replace"
                && relation["event_id"] == self.event_id.as_str()
        };
        let content =
            others.iter().find(edits_it).map_or(&self.content, |edit| &edit.content["m.new_content"]);
        let is_reply = !content["m.relates_to"]["m.in_reply_to"].is_null();
        let text = content["body"]
            .as_str()
            .map(|body| Untrusted::new(if is_reply { without_quote(body) } else { body }));
        Some(Posting {
            post: self.post(room.clone())?,
            at: Timestamp::from_millisecond(self.origin_server_ts).ok(),
            text,
        })
    }

    /// If it is an edit: the message that it replaces, as that reads now.
    pub fn as_edited(&self) -> Option<Self> {
        let relation = &self.content["m.relates_to"];
        if relation["rel_type"] != "m.replace" {
            return None;
        }
        Some(Self {
            kind: self.kind.clone(),
            event_id: relation["event_id"].as_str()?.to_owned(),
            sender: self.sender.clone(),
            content: self.content["m.new_content"].clone(),
            ..Self::default()
        })
    }

    /// If it is a redaction: what it removes.
    pub fn redacted(&self) -> Option<MessageId> {
        let target = self.redacts.as_deref().or(self.content["redacts"].as_str())?;
        (self.kind == "m.room.redaction").then(|| target.into())
    }

    /// `name` is the bot's display name, which clients write in place of its id.
    pub fn utterance(&self, me: &UserId, name: Option<&str>) -> Option<Utterance> {
        let relation = &self.content["m.relates_to"];
        if self.sender == me.as_str() || relation["rel_type"] == "m.replace" {
            return None;
        }
        let target = relation["event_id"].as_str();
        if self.kind == "m.reaction" {
            let said = Said::Reaction(relation["key"].as_str()?.to_owned());
            return Some(Utterance {
                said,
                about: Some(target?.into()),
                mentions_me: false,
                automated: false,
            });
        }
        let kind = self.content["msgtype"].as_str().filter(|_| self.kind == "m.room.message")?;
        let body = self.content["body"].as_str().filter(|_| matches!(kind, "m.text" | "m.notice"))?;

        // In a thread, a message that is no explicit reply is about the thread's first message.
        let parent = relation["m.in_reply_to"]["event_id"].as_str();
        let root = target.filter(|_| relation["rel_type"] == "m.thread");
        let about = if relation["is_falling_back"] == true { root.or(parent) } else { parent.or(root) };
        let html = self.content["formatted_body"].as_str().unwrap_or_default();
        let text = &pills::as_ids(if parent.is_some() { without_quote(body) } else { body.trim() }, html);

        let listed = self.content["m.mentions"]["user_ids"].as_array();
        let names = [Some(me.as_str()), name, Some(me.localpart())];
        let after_name = names.into_iter().flatten().find_map(|name| after(text, name));
        // Clients from before `m.mentions` only write the id, or link to it.
        let mentions_me = listed.is_some_and(|ids| ids.iter().any(|id| id == me.as_str()))
            || after(text, me.as_str()).is_some()
            || (after_name.is_some() && html.contains(me.as_str()));
        Some(Utterance {
            said: Said::text(after_name.unwrap_or(text)),
            about: about.map(MessageId::from),
            mentions_me,
            automated: kind == "m.notice",
        })
    }
}

fn member(id: &str) -> Option<Member> {
    Some(Member { id: ChatId::new(Provider::Matrix, id)?, bot: false, name: None })
}

/// Older clients begin a reply by quoting what it answers.
fn without_quote(mut body: &str) -> &str {
    while body.starts_with('>') {
        body = body.split_once('\n').map_or("", |(_, rest)| rest);
    }
    body.trim()
}

/// What follows `name`, if the text opens with it as a whole word.
fn after<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(name).or_else(|| text.strip_prefix('@')?.strip_prefix(name))?;
    let rest = rest.strip_prefix([':', ',']).unwrap_or(rest);
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use matrix_sdk::ruma::user_id;
    use serde_json::json;

    use super::*;

    fn hear(mut content: Value) -> Option<(String, Option<MessageId>, bool)> {
        content["msgtype"] = json!("m.text");
        let event =
            Wire { kind: "m.room.message".into(), sender: "@ada:hs".into(), content, ..Wire::default() };
        let heard = event.utterance(user_id!("@bot:hs"), Some("Stand Call"))?;
        let Said::Text(text) = heard.said else { return None };
        Some((text.line(80), heard.about, heard.mentions_me))
    }

    #[test]
    fn a_leading_mention_is_dropped_however_a_client_writes_it() {
        for body in
            ["@bot:hs queue", "@bot:hs: queue", "Stand Call: queue", "@Stand Call queue", "bot, queue"]
        {
            let content = json!({ "body": body, "m.mentions": { "user_ids": ["@bot:hs"] } });
            assert_eq!(hear(content), Some(("queue".into(), None, true)), "{body}");
        }
        assert_eq!(
            hear(json!({ "body": "@bot:hs.org queue" })),
            Some(("@bot:hs.org queue".into(), None, false))
        );
    }

    #[test]
    fn a_reply_loses_its_quote_and_a_thread_is_about_its_root() {
        let parent = json!({ "event_id": "$parent" });
        let reply = json!({ "body": "> <@bot:hs> say pass\n> more\n\nkeep", "m.relates_to": { "m.in_reply_to": parent } });
        assert_eq!(hear(reply), Some(("keep".into(), Some("$parent".into()), false)));
        let thread = json!({ "rel_type": "m.thread", "event_id": "$root", "is_falling_back": true, "m.in_reply_to": parent });
        assert_eq!(hear(json!({ "body": "keep", "m.relates_to": thread })).unwrap().1, Some("$root".into()));
    }

    #[test]
    fn an_edit_is_not_heard() {
        let edit = json!({ "rel_type": "m.replace", "event_id": "$e" });
        assert_eq!(hear(json!({ "body": "@bot:hs pass", "m.relates_to": edit })), None);
    }
}
