//! What comes over the socket, as events.

use serde_json::Value;

use super::api::decode;
use super::memory::Account;
use super::wire::{Me, Posted, User, as_typed, chat_id, emoji_named, room_id};
use super::{Slack, home};
use crate::chat::{Event, Heard, Member, Origin, Said};
use crate::domain::asks::command::{self, Speaker, Speech};
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::locks::lock;

fn user(id: &Value) -> Option<ChatId> {
    ChatId::new(Provider::Slack, id.as_str()?)
}

fn room(id: &Value) -> Option<RoomId> {
    RoomId::new(Provider::Slack, id.as_str()?)
}

fn is_direct(room: &RoomId) -> bool {
    room.id.starts_with('D')
}

/// `rooms` are those of the roster.
pub fn event(slack: &Slack, me: &Me, payload: &Value, rooms: &[RoomId]) -> Option<Vec<Event>> {
    let (event, id) = (&payload["event"], payload["event_id"].as_str());
    Some(match event["type"].as_str()? {
        "message" if event["subtype"] == "message_changed" => {
            let heard = heard_in(slack, &decode(&event["message"]).ok()?, room(&event["channel"])?, me)?;
            vec![Event::Edited(heard.into())]
        }
        "message" if event["subtype"] == "message_deleted" => {
            vec![Event::Deleted {
                room: room(&event["channel"])?,
                message: event["deleted_ts"].as_str()?.into(),
            }]
        }
        "message" => message(slack, &decode(event).ok()?, room(&event["channel"])?, me)?,
        "reaction_added" => vec![Event::Heard(reaction(event, id?, me)?)],
        "app_home_opened" if event["tab"] == "home" => {
            vec![Event::Heard(home::heard(&user(&event["user"])?.id, id?.to_owned(), None))]
        }
        kind @ ("member_joined_channel" | "member_left_channel") => {
            let (room, id) = (room(&event["channel"])?, user(&event["user"])?);
            let mut memory = lock(&slack.memory);
            memory.forget_channels();
            memory.doubt(&id.id);
            let member = (id.id != me.user_id).then_some(Member { id, bot: false, name: None });
            let joined = kind == "member_joined_channel";
            let change = member.map(|member| Event::Member { room: room.clone(), member, joined });
            [Event::Membership(room)].into_iter().chain(change).collect()
        }
        "channel_shared" | "channel_unshared" => {
            lock(&slack.memory).forget_channels();
            vec![Event::Membership(room(&event["channel"])?)]
        }
        "user_change" => {
            let account = Account::of(&decode::<User>(&event["user"]).ok()?, me);
            if !lock(&slack.memory).hear_of(account) {
                return None;
            }
            [vec![Event::Accounts], any_room_may_have_changed(rooms)].concat()
        }
        _ => return None,
    })
}

pub fn any_room_may_have_changed(rooms: &[RoomId]) -> Vec<Event> {
    let ours = rooms.iter().filter(|room| room.provider == Provider::Slack);
    ours.cloned().map(Event::Membership).collect()
}

fn message(slack: &Slack, posted: &Posted, room: RoomId, me: &Me) -> Option<Vec<Event>> {
    let mut post = posted.post(&room)?;
    post.mentions.retain(|member| member.id.id != me.user_id);
    let mut events = vec![Event::Posted(post)];

    let heard = heard_in(slack, posted, room, me)?;
    let is_in_a_thread = posted.thread_ts.as_ref().is_some_and(|root| *root != posted.ts);
    if heard.addressed || heard.about.is_some() {
        events.push(Event::Heard(heard));
    } else if !is_in_a_thread {
        events.push(Event::Overheard(heard));
    }
    Some(events)
}

pub fn heard_in(slack: &Slack, posted: &Posted, room: RoomId, me: &Me) -> Option<Heard> {
    let post = posted.post(&room).filter(|_| !posted.is_by(me))?;
    let (direct, bot) = (is_direct(&room), chat_id(&me.user_id));
    let addressed = direct || post.mentions.iter().any(|member| member.id == bot);

    let thread = posted.thread_ts.as_deref().filter(|root| *root != posted.ts).map(MessageId::from);
    let about =
        thread.clone().filter(|_| posted.parent_user_id.as_ref().is_none_or(|author| *author == me.user_id));
    // What a person sends through an app is marked as a bot's too.
    let is_a_person =
        lock(&slack.memory).account(&post.sender.id.id).is_some_and(|account| !account.member.bot);
    let text = as_typed(&posted.text);
    let after_mention = text.trim_start().strip_prefix(&format!("slack:{}", me.user_id));
    Some(Heard {
        origin: Origin {
            // In a channel an answer goes in a thread, which only its first message can name.
            under: thread.or_else(|| (!direct).then(|| post.id.clone())),
            direct,
            ..Origin::new(room, post.id.clone())
        },
        sender: post.sender.id.clone(),
        automated: post.sender.bot && !is_a_person,
        about,
        addressed,
        said: Said::text(after_mention.map_or(&*text, |rest| rest.trim_start_matches([':', ',']))),
    })
}

fn reaction(event: &Value, id: &str, me: &Me) -> Option<Heard> {
    let sender = user(&event["user"]).filter(|sender| sender.id != me.user_id)?;
    let is_ours = event["item_user"].as_str().is_none_or(|author| author == me.user_id);
    let about = MessageId::from(event["item"]["ts"].as_str().filter(|_| is_ours)?);
    let room = room(&event["item"]["channel"])?;
    let direct = is_direct(&room);
    Some(Heard {
        origin: Origin { under: Some(about.clone()), direct, ..Origin::new(room, id.into()) },
        sender,
        automated: false,
        about: Some(about),
        addressed: direct,
        said: Said::Reaction(emoji_named(event["reaction"].as_str()?).to_owned()),
    })
}

/// It is always answered, so what is no command asks for the list of them.
pub fn slash_command(payload: &Value) -> Option<Vec<Event>> {
    let said = match Said::text(&as_typed(payload["text"].as_str().unwrap_or_default())) {
        Said::Text(text)
            if !matches!(command::parse(&text, Speaker::Person), Speech::Words | Speech::Bounce) =>
        {
            Said::Text(text)
        }
        _ => Said::text("help"),
    };
    // It may be typed in a conversation between two people, so it is never taken to be in ours.
    let origin =
        Origin::new(room_id(payload["channel_id"].as_str()?), payload["trigger_id"].as_str()?.into());
    Some(vec![Event::Heard(Heard {
        origin: Origin { interaction: Some(payload["response_url"].as_str()?.into()), ..origin },
        sender: user(&payload["user_id"])?,
        automated: false,
        about: None,
        addressed: true,
        said,
    })])
}

/// Anybody who sees a button can press it, so this says only who did.
pub fn press(payload: &Value) -> Option<Vec<Event>> {
    if payload["type"] != "block_actions" {
        return None;
    }
    let action = &payload["actions"][0];
    let offer = action["value"].as_str().or(action["selected_option"]["value"].as_str())?;
    let (said, sender) = (Said::pressed(offer)?, user(&payload["user"]["id"])?);
    let id = payload["trigger_id"].as_str()?;
    if payload["view"]["type"] == "home" {
        let redrawn = home::heard(&sender.id, format!("{id} redrawn"), None);
        return Some([home::heard(&sender.id, id.to_owned(), Some(said)), redrawn].map(Event::Heard).into());
    }
    let container = &payload["container"];
    let room = room(&container["channel_id"]).or_else(|| room(&payload["channel"]["id"]))?;
    Some(vec![Event::Heard(Heard {
        origin: Origin {
            interaction: Some(payload["response_url"].as_str()?.into()),
            ..Origin::new(room, id.into())
        },
        sender,
        automated: false,
        about: container["message_ts"].as_str().map(MessageId::from),
        addressed: true,
        said,
    })])
}
