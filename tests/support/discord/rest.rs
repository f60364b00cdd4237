//! The part of Discord's REST API that a bot needs to post, edit and find a message.

use std::collections::HashSet;

use jiff::SignedDuration;
use serde_json::{Value, json};
use twilight_model::guild::Permissions;

use super::state::{Channel, Message, Quirk, State, buttons};
use super::{BOT, GUILD};
use crate::support::http::{Reply, Request};

/// Discord says only "a few minutes".
const NONCE_WINDOW: SignedDuration = SignedDuration::from_mins(2);
const OWNER: &str = "900000000000000003";
const EPHEMERAL: u64 = 1 << 6;
/// `GATEWAY_MESSAGE_CONTENT_LIMITED`.
const CONTENT_SWITCH: u64 = 1 << 19;

type Answer = Result<Value, Reply>;

pub fn answer(state: &mut State, request: &Request) -> Reply {
    match route(state, request) {
        Ok(Value::Null) => Reply::text(204, ""),
        Ok(body) => Reply::json(200, body),
        Err(refusal) => refusal,
    }
}

fn route(state: &mut State, request: &Request) -> Answer {
    let (segments, body) = (request.segments(), request.json());
    let ["api", "v10", path @ ..] = segments.as_slice() else { return Err(not_found()) };
    // An interaction's token is its own credential.
    let is_authorized =
        state.token_is_valid && request.header("authorization") == Some(&format!("Bot {}", state.token));
    if !is_authorized && !matches!(path, ["interactions" | "webhooks", ..]) {
        return Err(refuse(401, 0, "401: Unauthorized"));
    }
    if let ["channels", channel, ..] = path {
        require(state.channels.contains_key(*channel), 404, 10003, "Unknown Channel")?;
        require(state.may(BOT, Permissions::empty(), channel), 403, 50001, "Missing Access")?;
    }
    match (request.method.as_str(), path) {
        ("GET", ["users", "@me"]) => Ok(state.user_json(BOT)),
        ("POST", ["users", "@me", "channels"]) => open_direct(state, &body),
        ("GET", ["gateway", "bot"]) => {
            Ok(json!({ "url": state.gateway_url.as_ref().ok_or_else(not_found)?, "shards": 1 }))
        }
        ("GET", ["guilds", GUILD]) => Ok(json!({ "id": GUILD, "owner_id": OWNER })),
        ("GET", ["applications", "@me"]) => {
            Ok(json!({ "id": BOT, "flags": if state.reads_content { CONTENT_SWITCH } else { 0 } }))
        }
        ("GET", ["users", "@me", "guilds"]) => Ok(json!([{ "id": GUILD, "name": "Acme" }])),
        // It lists hidden channels too, and no threads.
        ("GET", ["guilds", GUILD, "channels"]) => {
            let plain =
                state.channels.iter().filter(|(_, one)| one.recipient.is_none() && one.parent.is_none());
            Ok(plain.map(|(id, _)| channel_json(state, id)).collect())
        }
        // That takes the Server Members intent.
        ("GET", ["guilds", GUILD, "members"]) => Err(refuse(403, 50001, "Missing Access")),
        ("GET", ["guilds", GUILD, "roles"]) => {
            Ok(json!([{ "id": GUILD, "permissions": super::state::MEMBER }]))
        }
        ("GET", ["guilds", GUILD, "members", user]) => {
            require(state.is_member(user), 404, 10007, "Unknown Member")?;
            Ok(
                json!({ "user": state.user_json(user), "roles": [], "deaf": false, "mute": false, "flags": 0 }),
            )
        }
        ("GET", ["channels", channel]) => Ok(channel_json(state, channel)),
        ("GET", ["channels", channel, "messages"]) => history(state, channel, request),
        ("POST", ["channels", channel, "messages"]) => create(state, channel, &body),
        ("PATCH", ["channels", channel, "messages", id]) => edit(state, channel, id, &body),
        ("GET", ["channels", channel, "messages", id]) => {
            Ok(state.message_json(message_in(state, channel, id)?))
        }
        ("POST", ["channels", channel, "messages", id, "threads"]) => open_thread(state, channel, id, &body),
        ("PUT", ["channels", channel, "messages", id, "reactions", emoji, "@me"]) => {
            react(state, channel, id, emoji)
        }
        ("PUT", ["applications", BOT, "commands"]) => register(state, body),
        ("POST", ["interactions", id, token, "callback"]) => {
            let known = state.interactions.get_mut(*id).filter(|_| token.strip_prefix("token-") == Some(id));
            let interaction = known.ok_or_else(|| refuse(404, 10062, "Unknown interaction"))?;
            require(!interaction.acknowledged, 400, 40060, "Interaction has already been acknowledged.")?;
            interaction.acknowledged = true;
            interaction.ephemeral =
                body["data"]["flags"].as_u64().is_some_and(|flags| flags & EPHEMERAL != 0);
            interaction.answer = body["data"]["content"].as_str().map(str::to_owned);
            Ok(Value::Null)
        }
        ("PATCH", ["webhooks", BOT, token, "messages", "@original"]) => {
            let known = token.strip_prefix("token-").and_then(|id| state.interactions.get_mut(id));
            let interaction = known.filter(|interaction| interaction.acknowledged);
            let interaction = interaction.ok_or_else(|| refuse(404, 10015, "Unknown Webhook"))?;
            validate(&body)?;
            interaction.answer = body["content"].as_str().map(str::to_owned);
            Ok(json!({ "content": interaction.answer }))
        }
        _ => Err(not_found()),
    }
}

fn open_direct(state: &mut State, body: &Value) -> Answer {
    let asked = body["recipient_id"].as_str().ok_or_else(invalid)?;
    let user = state.users.get(asked).ok_or_else(|| refuse(404, 10013, "Unknown User"))?;
    require(!user.bot, 400, 50007, "Cannot send messages to this user")?;
    let channel = match take_quirk(state, |quirk| matches!(quirk, Quirk::ConversationWith(_))) {
        Some(Quirk::ConversationWith(other)) => state.direct(&other),
        _ => state.direct(asked),
    };
    Ok(channel_json(state, &channel))
}

fn message_in<'a>(state: &'a State, channel: &str, id: &str) -> Result<&'a Message, Reply> {
    state
        .message(id)
        .filter(|message| message.channel == channel)
        .ok_or_else(|| refuse(404, 10008, "Unknown Message"))
}

/// It has its first message's id.
fn open_thread(state: &mut State, channel: &str, id: &str, body: &Value) -> Answer {
    require(state.may(BOT, Permissions::CREATE_PUBLIC_THREADS, channel), 403, 50013, "Missing Permissions")?;
    message_in(state, channel, id)?;
    require(
        body["name"].as_str().is_some_and(|name| (1..=100).contains(&name.chars().count())),
        400,
        50035,
        "Invalid Form Body",
    )?;
    require(
        !state.channels.contains_key(id),
        400,
        160004,
        "A thread has already been created for this message",
    )?;
    let granted = state.channels[channel].granted.clone();
    state.channels.insert(id.into(), Channel { parent: Some(channel.into()), granted, ..Channel::default() });
    Ok(channel_json(state, id))
}

fn react(state: &mut State, channel: &str, id: &str, emoji: &str) -> Answer {
    require(state.may(BOT, Permissions::ADD_REACTIONS, channel), 403, 50013, "Missing Permissions")?;
    message_in(state, channel, id)?;
    let reactions = &mut state.messages.iter_mut().find(|message| message.id == id).unwrap().reactions;
    reactions.retain(|old| old != emoji);
    reactions.push(emoji.into());
    Ok(Value::Null)
}

fn channel_json(state: &State, id: &str) -> Value {
    let channel = &state.channels[id];
    if let Some(recipient) = &channel.recipient {
        return json!({ "id": id, "type": 1, "recipients": [state.user_json(recipient)] });
    }
    if let Some(parent) = &channel.parent {
        return json!({ "id": id, "type": 11, "guild_id": GUILD, "parent_id": parent });
    }
    let private = json!({ "id": GUILD, "type": 0, "allow": "0", "deny": Permissions::VIEW_CHANNEL });
    let members = channel.granted.iter().map(|(user, granted)| {
        json!({ "id": user, "type": 1, "allow": granted, "deny": super::state::MEMBER - *granted })
    });
    let overwrites: Value = members.chain([private]).collect();
    json!({ "id": id, "type": channel.kind, "guild_id": GUILD, "name": "channel", "permission_overwrites": overwrites })
}

/// Newest first. With `after`, the page is the one that follows it.
fn history(state: &State, channel: &str, request: &Request) -> Answer {
    let number =
        |key: &str| request.query(key).map(|text| text.parse::<u64>().map_err(|_| invalid())).transpose();
    let (after, limit) = (number("after")?, number("limit")?.unwrap_or(50) as usize);
    require((1..=100).contains(&limit), 400, 50035, "Invalid Form Body")?;
    if !state.may(BOT, Permissions::READ_MESSAGE_HISTORY, channel) {
        return Ok(json!([]));
    }
    let there = state.messages.iter().filter(|message| message.channel == channel && !message.deleted);
    let mut page: Vec<&Message> = there.filter(|message| message.id.parse().ok() > after).collect();
    if after.is_some() {
        page.truncate(limit);
    }
    Ok(page.iter().rev().take(limit).map(|message| state.message_json(message)).collect())
}

fn create(state: &mut State, channel: &str, body: &Value) -> Answer {
    let (place, now) = (&state.channels[channel], state.clock.time());
    if let Some(until) = place.limited_until.filter(|until| *until > now) {
        return Err(rate_limited(until.duration_since(now).as_secs_f64()));
    }
    require(place.kind == 0, 400, 50008, "Cannot send messages in a non-text channel")?;
    if let Some(recipient) = &place.recipient {
        let user = &state.users[recipient];
        require(!user.refuses_direct_messages, 403, 50007, "Cannot send messages to this user")?;
        require(!user.left_the_server, 403, 50278, "No mutual guilds")?;
    }
    require(state.may(BOT, Permissions::SEND_MESSAGES, channel), 403, 50013, "Missing Permissions")?;
    validate(body)?;
    if let Some(parent) = body["message_reference"]["message_id"].as_str() {
        let reads = state.may(BOT, Permissions::READ_MESSAGE_HISTORY, channel);
        require(reads, 403, 160002, "Cannot reply without permission to read message history")?;
        let is_there = state.message(parent).is_some_and(|parent| parent.channel == channel);
        let is_optional = body["message_reference"]["fail_if_not_exists"] == false;
        require(is_there || is_optional, 400, 50035, "Invalid Form Body")?;
    }

    let nonce = body["nonce"].as_str().filter(|_| body["enforce_nonce"] == true);
    let recent =
        state.messages.iter().rev().take_while(|message| now.duration_since(message.at) < NONCE_WINDOW);
    let repeated = recent
        .filter(|message| message.author == BOT)
        .find(|message| nonce.is_some() && message.nonce.as_deref() == nonce);
    let message = match repeated.cloned() {
        Some(message) if message.deleted => return Err(refuse(404, 10008, "Unknown Message")),
        Some(message) => message,
        None => state.post(channel, BOT, body),
    };
    let mut reply = state.message_json(&message);
    match take_quirk(state, |quirk| !matches!(quirk, Quirk::ConversationWith(_))) {
        Some(Quirk::NoId) => reply = json!({}),
        Some(Quirk::Mentions(user)) => reply["mentions"] = json!([state.user_json(&user)]),
        Some(Quirk::InChannel(other)) => reply["channel_id"] = json!(other),
        _ => {}
    }
    Ok(reply)
}

fn edit(state: &mut State, channel: &str, id: &str, body: &Value) -> Answer {
    let index = state.messages.iter().rposition(|old| old.id == id && old.channel == channel && !old.deleted);
    let index = index.ok_or_else(|| refuse(404, 10008, "Unknown Message"))?;
    let mut message = state.messages[index].clone();
    require(message.author == BOT, 403, 50005, "Cannot edit a message authored by another user")?;
    validate(body)?;
    message.earlier.push(message.content.clone());
    state.write(&mut message, body);
    let reply = state.message_json(&message);
    state.messages[index] = message;
    Ok(reply)
}

fn register(state: &mut State, body: Value) -> Answer {
    let commands = body.as_array().ok_or_else(invalid)?;
    for command in commands {
        let options = command["options"].as_array().map_or(&[][..], Vec::as_slice);
        let fits = |text: &Value, limit| text.as_str().is_some_and(|text| (1..=limit).contains(&text.len()));
        let is_valid = options
            .iter()
            .chain([command])
            .all(|part| fits(&part["name"], 32) && fits(&part["description"], 100))
            && options.is_sorted_by_key(|option| option["required"] != true);
        require(is_valid, 400, 50035, "Invalid Form Body")?;
    }
    state.commands = commands.clone();
    Ok(body)
}

fn validate(body: &Value) -> Result<(), Reply> {
    let text = body["content"].as_str().unwrap_or_default();
    require(!text.trim().is_empty(), 400, 50006, "Cannot send an empty message")?;
    let allowed = &body["allowed_mentions"];
    let parses_users = allowed["parse"].as_array().is_some_and(|kinds| kinds.contains(&json!("users")));
    let lists_users = allowed["users"].as_array().is_some_and(|users| !users.is_empty());
    let (rows, mut ids) = (body["components"].as_array().map_or(&[][..], Vec::as_slice), HashSet::new());
    let fits =
        |text: &Value, limit| text.as_str().is_some_and(|text| (1..=limit).contains(&text.chars().count()));
    let is_valid = text.chars().count() <= 2000
        && rows.len() <= 5
        && rows.iter().all(|row| {
            row["type"] == 1 && row["components"].as_array().is_some_and(|all| (1..=5).contains(&all.len()))
        })
        && rows.iter().all(|row| {
            let all = row["components"].as_array().unwrap();
            all.len() == 1 || all.iter().all(|component| component["type"] == 2)
        })
        && buttons(&body["components"]).iter().all(|component| {
            if component["style"] == 5 {
                return fits(&component["label"], 80)
                    && fits(&component["url"], 512)
                    && component["custom_id"].is_null();
            }
            let options = component["options"].as_array().map_or(&[][..], Vec::as_slice);
            let is_a_menu = component["type"] == 3
                && fits(&component["placeholder"], 150)
                && (1..=25).contains(&options.len())
                && options.iter().all(|option| fits(&option["label"], 100) && fits(&option["value"], 100));
            let is_a_button = component["type"] == 2 && fits(&component["label"], 80);
            (is_a_button || is_a_menu)
                && fits(&component["custom_id"], 100)
                && ids.insert(component["custom_id"].to_string())
        })
        && body["nonce"].as_str().is_none_or(|nonce| nonce.len() <= 25)
        && !(parses_users && lists_users);
    require(is_valid, 400, 50035, "Invalid Form Body")
}

fn take_quirk(state: &mut State, applies: impl Fn(&Quirk) -> bool) -> Option<Quirk> {
    let index = state.quirks.iter().position(applies)?;
    Some(state.quirks.remove(index))
}

/// Without the headers that describe a bucket.
fn rate_limited(seconds: f64) -> Reply {
    Reply::json(
        429,
        json!({ "message": "You are being rate limited.", "retry_after": seconds, "global": false }),
    )
    .header("retry-after", seconds.ceil())
}

/// A 429 for one route.
pub fn empty_bucket(seconds: f64) -> Reply {
    rate_limited(seconds)
        .header("x-ratelimit-scope", "user")
        .header("x-ratelimit-bucket", "messages")
        .header("x-ratelimit-limit", 5)
        .header("x-ratelimit-remaining", 0)
        .header("x-ratelimit-reset-after", seconds)
}

fn require(holds: bool, status: u16, code: u64, message: &str) -> Result<(), Reply> {
    if holds { Ok(()) } else { Err(refuse(status, code, message)) }
}

fn refuse(status: u16, code: u64, message: &str) -> Reply {
    Reply::json(status, json!({ "code": code, "message": message }))
}

fn invalid() -> Reply {
    refuse(400, 50035, "Invalid Form Body")
}

fn not_found() -> Reply {
    refuse(404, 0, "404: Not Found")
}
