//! Picks out the messages and reactions that could be for us.

use serde::Deserialize;
use twilight_model::id::Id;
use twilight_model::id::marker::UserMarker;

use super::wire::{Posted, User, chat_id, room_id};
use crate::chat::{Heard, Origin, Said};
use crate::domain::base::ids::MessageId;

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

pub fn message(posted: Posted, me: Id<UserMarker>) -> Option<Heard> {
    let author = posted.author.filter(|author| author.id != me)?;
    let direct = posted.guild_id.is_none();
    let addressed = direct || posted.mentions.iter().any(|user| user.id == me);
    let parent = posted.referenced_message.filter(|parent| parent.is_by(me));
    let about = parent.and_then(|parent| parent.id).map(MessageId::from);
    // Discord withholds the text of a reply that does not ping us. It might be an automated bounce,
    // so it must not pass for an answer.
    if !addressed && (about.is_none() || posted.content.is_empty()) {
        return None;
    }
    let text = posted.content.trim_start();
    let mentions = [format!("<@{me}>"), format!("<@!{me}>")];
    let rest = mentions.iter().find_map(|mention| text.strip_prefix(mention));
    let text = rest.map_or(text, |rest| rest.trim_start_matches([':', ',']));
    let id = MessageId::from(posted.id?);
    Some(Heard {
        origin: Origin { under: Some(id.clone()), direct, ..Origin::new(room_id(posted.channel_id?), id) },
        sender: chat_id(author.id),
        automated: author.bot,
        about,
        addressed,
        said: Said::text(text),
    })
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
