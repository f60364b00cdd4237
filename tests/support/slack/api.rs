//! The Web API. Arguments come as a form, and a refusal is a 200 that says `"ok": false`.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::state::{Message, State};
use super::{APP_TOKEN, BOT, BOT_ID, BOT_TOKEN, TEAM, blocks};
use crate::support::http::{Reply, Request};

/// Slack documents no total. This is the least at which its users have been refused.
const ALL_BLOCKS: usize = 11_000;

/// `Err` is Slack's word for the refusal.
type Answer = Result<Value, &'static str>;

struct Form(HashMap<String, String>);

impl Form {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn json(&self, name: &str, refusal: &'static str) -> Answer {
        self.get(name).map_or(Ok(Value::Null), |text| text.parse().map_err(|_| refusal))
    }
}

pub fn answer(state: &mut State, request: &Request) -> Reply {
    let method = match request.segments()[..] {
        ["api", method] => method,
        ["respond", number] => return respond(state, number, request.json()),
        _ => return Reply::text(404, "Not Found"),
    };
    let form = Form(url::form_urlencoded::parse(&request.body).into_owned().collect());
    let token = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
    let answer = match (token.or(form.get("token")), method) {
        (None, _) => Err("not_authed"),
        (Some(APP_TOKEN), "apps.connections.open") => {
            state.sockets.address().map(|url| json!({ "url": url })).ok_or("internal_error")
        }
        (Some(APP_TOKEN), _) | (Some(BOT_TOKEN), "apps.connections.open") => Err("not_allowed_token_type"),
        (Some(BOT_TOKEN), _) if state.token_is_valid => call(state, method, &form),
        (Some(BOT_TOKEN), _) => Err("token_revoked"),
        _ => Err("invalid_auth"),
    };
    let mut body = answer.unwrap_or_else(|error| json!({ "error": error }));
    body["ok"] = json!(body["error"].is_null());
    Reply::json(200, body).header("x-oauth-scopes", state.scopes().join(","))
}

fn respond(state: &mut State, number: &str, body: Value) -> Reply {
    match number.parse().ok().and_then(|number: usize| state.responses.get_mut(number)) {
        Some(_) if !body["blocks"].is_null() && !blocks::are_valid(&body["blocks"], 50) => {
            Reply::text(400, "invalid_blocks")
        }
        Some(responses) if responses.len() < 5 => {
            responses.push(body);
            Reply::text(200, "ok")
        }
        _ => Reply::text(404, "used_url"),
    }
}

fn require(holds: bool, refusal: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(refusal) }
}

fn call(state: &mut State, method: &str, form: &Form) -> Answer {
    let scope = |state: &State, name: &str| {
        require(state.scopes().iter().any(|granted| granted == name), "missing_scope")
    };
    match method {
        "auth.test" => {
            return Ok(json!({ "team_id": TEAM, "user_id": BOT, "bot_id": BOT_ID, "user": "standcall" }));
        }
        "users.info" | "users.list" => scope(state, "users:read")?,
        "users.lookupByEmail" => scope(state, "users:read.email")?,
        "conversations.open" => scope(state, "im:write")?,
        "conversations.list" => scope(state, "channels:read")?,
        "conversations.join" => scope(state, "channels:join")?,
        "chat.postMessage" | "chat.update" => scope(state, "chat:write")?,
        "reactions.add" => scope(state, "reactions:write")?,
        "conversations.info" | "conversations.members" => {
            scope(state, &format!("{}:read", state.kind(visible(state, form)?)))?;
        }
        "conversations.history" | "conversations.replies" => {
            scope(state, &format!("{}:history", state.kind(visible(state, form)?)))?;
        }
        "views.publish" => {
            require(state.manifest["features"]["app_home"]["home_tab_enabled"] == true, "not_enabled")?
        }
        _ => return Err("unknown_method"),
    }
    let known = |name| form.get(name).filter(|id| state.users.contains_key(*id)).ok_or("user_not_found");
    match method {
        "users.info" => Ok(json!({ "user": state.user_json(known("user")?) })),
        "users.list" => {
            let own = state.users.iter().filter(|(_, user)| !user.foreign);
            page(state, form, "members", own.map(|(id, _)| state.user_json(id)).collect())
        }
        "users.lookupByEmail" => {
            let mut active = state.users.iter().filter(|(_, user)| !user.deactivated);
            let found = active
                .find(|(_, user)| user.email.as_ref().is_some_and(|(own, _)| form.get("email") == Some(own)));
            Ok(json!({ "user": state.user_json(found.ok_or("users_not_found")?.0) }))
        }
        "conversations.open" => {
            let user = known("users")?;
            require(!state.users[user].bot, "cannot_dm_bot")?;
            require(!state.users[user].deactivated, "user_disabled")?;
            let id = state.direct(user);
            let whole = form.get("return_im") == Some("true");
            Ok(json!({ "channel": if whole { state.channel_json(&id) } else { json!({ "id": id }) } }))
        }
        "conversations.list" => {
            require(form.get("limit").is_none_or(|limit| limit.len() <= 3), "invalid_limit")?;
            let private_too = form.get("types").is_some_and(|types| types.contains("private_channel"));
            let listed = state.channels.iter().filter(|(_, channel)| {
                channel.partner.is_none()
                    && (channel.public || (private_too && channel.members.contains(BOT)))
            });
            page(state, form, "channels", listed.map(|(id, _)| state.channel_json(id)).collect())
        }
        "views.publish" => {
            let (user, view) = (known("user_id")?, form.json("view", "invalid_arguments")?);
            require(view["type"] == "home" && blocks::are_valid(&view["blocks"], 100), "invalid_arguments")?;
            state.homes.insert(user.into(), view["blocks"].clone());
            Ok(json!({ "view": view }))
        }
        _ => in_channel(state, method, visible(state, form)?, form),
    }
}

/// A private channel that the bot is not in looks like one that does not exist.
fn visible<'a>(state: &State, form: &'a Form) -> Result<&'a str, &'static str> {
    let is_visible = |id: &&str| {
        state.channels.get(*id).is_some_and(|channel| channel.public || channel.members.contains(BOT))
    };
    form.get("channel").filter(is_visible).ok_or("channel_not_found")
}

fn in_channel(state: &mut State, method: &str, id: &str, form: &Form) -> Answer {
    let channel = &state.channels[id];
    let place_of =
        |name| state.messages.iter().position(|old| old.channel == id && form.get(name) == Some(&old.ts));
    match method {
        "conversations.info" => Ok(json!({ "channel": state.channel_json(id) })),
        "conversations.members" => {
            page(state, form, "members", channel.members.iter().map(|id| json!(id)).collect())
        }
        "conversations.join" => {
            require(channel.public, "method_not_supported_for_channel_type")?;
            state.channels.get_mut(id).unwrap().members.insert(BOT.into());
            Ok(json!({ "channel": state.channel_json(id) }))
        }
        _ if !channel.members.contains(BOT) => Err("not_in_channel"),
        "conversations.history" | "conversations.replies" => {
            let root = (method == "conversations.replies")
                .then(|| place_of("ts").ok_or("thread_not_found"))
                .transpose()?;
            let root = root.map(|place| &state.messages[place].ts);
            let wanted = state.messages.iter().filter(|message| {
                let is_recent = form.get("oldest").is_none_or(|oldest| *message.ts > *oldest);
                message.channel == id
                    && (Some(&message.ts) == root || (message.thread.as_ref() == root && is_recent))
            });
            let whole = form.get("include_all_metadata") == Some("true");
            let mut messages: Vec<_> = wanted.map(|message| state.message_json(message, whole)).collect();
            if root.is_none() {
                messages.reverse();
            }
            page(state, form, "messages", messages)
        }
        _ if channel.archived => Err("is_archived"),
        "chat.postMessage" => {
            let (text, blocks) = content(form, 40_000)?;
            let mut metadata = form.json("metadata", "invalid_metadata_format")?;
            let is_word = |kind: &str| kind.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            if !metadata["event_type"].as_str().is_some_and(is_word) || !metadata["event_payload"].is_object()
            {
                metadata = Value::Null;
            }
            let thread = place_of("thread_ts").map(|place| &state.messages[place]);
            let thread = thread.filter(|root| root.thread.is_none()).map(|root| root.ts.clone());
            let message = Message {
                channel: id.into(),
                user: BOT.into(),
                text,
                blocks,
                metadata,
                thread,
                ..Message::default()
            };
            let message = state.post(message);
            Ok(json!({ "channel": id, "ts": message.ts, "message": state.message_json(&message, true) }))
        }
        "chat.update" => {
            let place = place_of("ts").ok_or("message_not_found")?;
            let mut message = state.messages[place].clone();
            require(message.user == BOT, "cant_update_message")?;
            message.earlier.push(message.text.clone());
            (message.text, message.blocks) = content(form, 4000)?;
            message.edits += 1;
            let woken = state.mentioned(&message).into_iter().filter(|id| state.users[id].bot);
            message.pinged.extend(woken);
            let changed = json!({ "type": "message", "subtype": "message_changed", "ts": state.next_ts(), "message": state.message_json(&message, true) });
            let reply = json!({ "channel": id, "ts": message.ts, "text": message.text });
            state.messages[place] = message;
            state.tell_of_message(id, changed);
            Ok(reply)
        }
        _ => {
            let (place, name) =
                (place_of("timestamp").ok_or("message_not_found")?, form.get("name").unwrap_or_default());
            require(!name.is_empty() && name.is_ascii(), "invalid_name")?;
            require(!state.messages[place].reactions.iter().any(|old| old == name), "already_reacted")?;
            state.messages[place].reactions.push(name.into());
            Ok(json!({}))
        }
    }
}

/// `longest` is in bytes.
fn content(form: &Form, longest: usize) -> Result<(String, Value), &'static str> {
    let (text, blocks) =
        (form.get("text").unwrap_or_default(), form.json("blocks", "invalid_blocks_format")?);
    require(!text.is_empty() || !blocks.is_null(), "no_text")?;
    require(text.len() <= longest, "msg_too_long")?;
    require(blocks.to_string().chars().count() <= ALL_BLOCKS, "msg_blocks_too_long")?;
    require(blocks.is_null() || blocks::are_valid(&blocks, 50), "invalid_blocks")?;
    Ok((text.into(), blocks))
}

fn page(state: &State, form: &Form, key: &str, all: Vec<Value>) -> Answer {
    let start: usize = form.get("cursor").map_or(Ok(0), str::parse).map_err(|_| "invalid_cursor")?;
    let limit: usize = form.get("limit").map_or(Ok(100), str::parse).map_err(|_| "invalid_limit")?;
    let end = all.len().min(start + limit.min(state.page_size));
    let next = if end < all.len() { end.to_string() } else { String::new() };
    let items = all.get(start..end).ok_or("invalid_cursor")?;
    Ok(json!({ key: items, "has_more": end < all.len(), "response_metadata": { "next_cursor": next } }))
}
