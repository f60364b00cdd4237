//! The few fields of Slack's objects that we read, and its way of writing text.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use crate::chat::{Member, Post};
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;

const MENTIONS_READ: usize = 100;

/// Slack writes an emoji as its name. These are the ones that mean something to Standcall.
const EMOJI: [(&str, &str); 10] = [
    ("raising_hand", "🙋"),
    ("leftwards_arrow_with_hook", "↩️"),
    ("ok_hand", "👌"),
    ("zzz", "💤"),
    ("black_right_pointing_double_triangle_with_vertical_bar", "⏭️"),
    ("eyes", "👀"),
    ("wave", "👋"),
    ("arrows_counterclockwise", "🔄"),
    ("white_check_mark", "✅"),
    ("x", "❌"),
];

/// A mention or a link: its target, and then perhaps a label.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<([^<>|]*)(?:\|[^<>]*)?>").expect("the pattern is valid"));

/// The bot, as `auth.test` gives it.
#[derive(Deserialize)]
pub struct Me {
    pub user_id: String,
    pub team_id: String,
    /// Only a bot's token has one.
    pub bot_id: Option<String>,
    pub enterprise_id: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Channel {
    pub id: String,
    pub name: Option<String>,
    /// Whom a direct conversation is with.
    pub user: Option<String>,
    pub is_member: Option<bool>,
    pub is_archived: bool,
    pub is_ext_shared: bool,
    pub is_pending_ext_shared: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: String,
    pub team_id: Option<String>,
    pub name: Option<Untrusted>,
    pub real_name: Option<Untrusted>,
    pub deleted: bool,
    pub tz: Option<String>,
    pub is_bot: bool,
    pub is_email_confirmed: bool,
    pub is_restricted: bool,
    pub is_ultra_restricted: bool,
    pub is_stranger: bool,
    pub enterprise_user: Value,
}

impl User {
    /// A guest, or somebody of another organisation. On Enterprise Grid a colleague has another team.
    pub fn is_outsider(&self, me: &Me) -> bool {
        let same_team = self.team_id.as_ref().is_none_or(|team| *team == me.team_id);
        let same_grid =
            me.enterprise_id.as_ref().is_some_and(|grid| self.enterprise_user["enterprise_id"] == **grid);
        let is_guest = self.is_restricted || self.is_ultra_restricted;
        !self.deleted && (is_guest || self.is_stranger || !(same_team || same_grid || self.is_bot))
    }

    pub fn member(&self) -> Member {
        Member { id: chat_id(&self.id), bot: self.is_bot, name: self.real_name.clone().or(self.name.clone()) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Posted {
    pub ts: String,
    pub subtype: Option<String>,
    pub user: Option<String>,
    pub bot_id: Option<String>,
    pub text: String,
    pub thread_ts: Option<String>,
    pub parent_user_id: Option<String>,
    pub metadata: Value,
}

impl Posted {
    pub fn is_by(&self, me: &Me) -> bool {
        self.user.as_ref() == Some(&me.user_id) || (self.bot_id.is_some() && self.bot_id == me.bot_id)
    }

    /// `None` for an edit, a join or the like, which Slack also calls messages.
    pub fn post(&self, room: &RoomId) -> Option<Post> {
        let is_said = self.subtype.as_deref().is_none_or(|kind| {
            matches!(kind, "thread_broadcast" | "file_share" | "bot_message" | "me_message")
        });
        let member = |id: &str, bot| Some(Member { id: ChatId::new(Provider::Slack, id)?, bot, name: None });
        let mentioned =
            MARKUP.captures_iter(&self.text).filter_map(|found| member(found[1].strip_prefix('@')?, false));
        (is_said && !self.ts.is_empty()).then_some(Post {
            room: room.clone(),
            id: self.ts.as_str().into(),
            sender: member(self.user.as_ref()?, self.bot_id.is_some())?,
            mentions: mentioned.take(MENTIONS_READ).collect(),
        })
    }

    pub fn at(&self) -> Option<Timestamp> {
        // It always has six decimals.
        Timestamp::from_microsecond(self.ts.replace('.', "").parse().ok()?).ok()
    }
}

/// As it was typed, with each mention as an id that the map can look up.
pub fn as_typed(text: &str) -> String {
    let text = MARKUP.replace_all(text, |found: &Captures| match found[1].strip_prefix('@') {
        Some(id) => format!("slack:{id}"),
        None => found[1].to_owned(),
    });
    let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    EMOJI.iter().fold(text, |text, (name, emoji)| text.replace(&format!(":{name}:"), emoji))
}

/// A name may be followed by a skin tone.
pub fn emoji_named(name: &str) -> &str {
    EMOJI.iter().find(|(known, _)| name.split("::").next() == Some(known)).map_or(name, |(_, emoji)| emoji)
}

pub fn name_of(emoji: &str) -> Option<&'static str> {
    EMOJI.iter().find(|(_, known)| *known == emoji).map(|(name, _)| *name)
}

pub fn chat_id(id: &str) -> ChatId {
    ChatId { provider: Provider::Slack, id: id.to_owned() }
}

pub fn room_id(id: &str) -> RoomId {
    RoomId { provider: Provider::Slack, id: id.to_owned() }
}
