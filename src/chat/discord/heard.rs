//! Picks out the messages and reactions that could be for us.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use twilight_model::id::Id;
use twilight_model::id::marker::UserMarker;

use super::wire::{Posted, User, chat_id, room_id};
use crate::chat::{Event, Heard, Origin, Said};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::RoomId;

#[derive(Deserialize)]
pub struct Reaction {
    user_id: Id<UserMarker>,
    channel_id: String,
    message_id: String,
    guild_id: Option<String>,
    message_author_id: Option<Id<UserMarker>>,
    member: Option<Member>,
    emoji: Emoji,
}

#[derive(Deserialize)]
pub struct Member {
    pub user: User,
}

#[derive(Deserialize)]
struct Emoji {
    name: String,
}

const HOW_TO_BE_HEARD: &str = "Discord does not show me that message. Mention me rather than my role, leave the \
                               ping on when you reply, or use a slash command such as `/keep`.";

/// What the gateway knows that a message does not say.
pub struct Surroundings<'a> {
    pub me: Id<UserMarker>,
    /// The roles that Discord has made for the bot, which a client offers under the bot's own name.
    pub own_roles: &'a HashSet<String>,
    pub rooms: &'a [RoomId],
}

pub fn message(posted: Posted, surroundings: &Surroundings) -> Option<Event> {
    let is_a_reply = posted.referenced_message.is_some();
    let heard = heard_in(posted, surroundings)?;
    if heard.addressed || heard.about.is_some() || heard.origin.thread.is_some() {
        return Some(Event::Heard(heard));
    }
    let is_legible = matches!(heard.said, Said::Text(_));
    (is_legible && !is_a_reply).then_some(Event::Overheard(heard))
}

pub fn edit(posted: Posted, surroundings: &Surroundings) -> Option<Event> {
    Some(Event::Edited(heard_in(posted, surroundings)?.into()))
}

fn heard_in(posted: Posted, &Surroundings { me, own_roles, rooms }: &Surroundings) -> Option<Heard> {
    let author = posted.author.filter(|author| author.id != me)?;
    let (room, direct) = (room_id(posted.channel_id?), posted.guild_id.is_none());
    let role = posted.mention_roles.iter().find(|role| own_roles.contains(*role));
    let is_legible = direct || posted.mentions.iter().any(|user| user.id == me);
    let addressed = is_legible || role.is_some();
    let parent = posted.referenced_message.filter(|parent| parent.is_by(me));
    let about = parent.and_then(|parent| parent.id).map(MessageId::from);
    // It may be a thread under a notice, which only a request can tell.
    let thread = (!direct && !rooms.contains(&room)).then(|| MessageId::from(&*room.id));
    let text = posted.content.trim_start();
    let mut mentions =
        [format!("<@{me}>"), format!("<@!{me}>")].into_iter().chain(role.map(|role| format!("<@&{role}>")));
    let rest = mentions.find_map(|mention| text.strip_prefix(&mention));
    let said = match rest {
        // It might be an automated bounce, so it must not pass for an answer.
        _ if text.is_empty() && !is_legible => Said::Withheld(HOW_TO_BE_HEARD),
        Some(rest) => said(rest.trim_start_matches([':', ','])),
        None => said(text),
    };
    let id = MessageId::from(posted.id?);
    Some(Heard {
        origin: Origin { under: Some(id.clone()), thread, direct, ..Origin::new(room, id) },
        sender: chat_id(author.id),
        automated: author.bot,
        about,
        addressed,
        said,
    })
}

/// With each mention as an id that the map can look up.
pub fn said(text: &str) -> Said {
    static MENTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<@!?([0-9]+)>").expect("the pattern is valid"));
    Said::text(&MENTION.replace_all(text, "discord:$1"))
}

/// A reaction has no id of its own. Its place in the gateway's session stands in for one.
pub fn reaction(reaction: Reaction, place: String, me: Id<UserMarker>) -> Option<Heard> {
    if reaction.user_id == me || reaction.message_author_id.is_some_and(|author| author != me) {
        return None;
    }
    let direct = reaction.guild_id.is_none();
    let about = Some(MessageId::from(reaction.message_id));
    let room = room_id(reaction.channel_id);
    Some(Heard {
        origin: Origin { under: about.clone(), direct, ..Origin::new(room, place.into()) },
        sender: chat_id(reaction.user_id),
        automated: reaction.member.is_some_and(|member| member.user.bot),
        about,
        addressed: direct,
        said: Said::Reaction(reaction.emoji.name),
    })
}
