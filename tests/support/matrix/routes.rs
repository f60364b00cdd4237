//! The client-server API.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::state::State;
use super::{BOT, TOKEN};
use crate::support::http::{Reply, Request};

/// Enough that the client never stops to make more.
const ONE_TIME_KEYS: u32 = 50;

pub async fn answer(state: Arc<Mutex<State>>, request: Request) -> Reply {
    let (line, hangs) = (format!("{} {}", request.method, request.path), state.lock().unwrap().hangs.clone());
    for (_, released) in hangs.iter().filter(|(pattern, _)| pattern.is_match(&line)) {
        released.cancelled().await;
    }
    let segments = request.segments();
    let path = match &segments[..] {
        ["_matrix", "client", "versions"] => return Reply::json(200, json!({ "versions": ["v1.12"] })),
        ["_matrix", "client", "v3", path @ ..] => path,
        _ => return failure(404, "M_UNRECOGNIZED"),
    };
    let token = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
    if token != Some(TOKEN) || !state.lock().unwrap().token_is_valid {
        return failure(401, "M_UNKNOWN_TOKEN");
    }
    let answer = match path {
        ["sync"] => Ok(long_poll(&state, &request).await),
        ["rooms", room, path @ ..] => in_room(&mut state.lock().unwrap(), &request, room, path),
        _ => of_account(&mut state.lock().unwrap(), &request, path),
    };
    answer.map_or_else(|refusal| refusal, |body| Reply::json(200, body))
}

fn of_account(state: &mut State, request: &Request, path: &[&str]) -> Result<Value, Reply> {
    Ok(match (request.method.as_str(), path) {
        ("GET", ["account", "whoami"]) => json!({ "user_id": BOT, "device_id": "STANDCALL" }),
        ("POST", ["keys", "upload"]) => {
            json!({ "one_time_key_counts": { "signed_curve25519": ONE_TIME_KEYS } })
        }
        // Nobody has published a device, so direct conversations are not encrypted.
        ("POST", ["keys", "query"]) => {
            let body = request.json();
            let asked = body["device_keys"].as_object().into_iter().flatten();
            json!({ "device_keys": asked.map(|(user, _)| (user.as_str(), json!({}))).collect::<Value>() })
        }
        ("GET", ["user", BOT, "account_data", kind]) => {
            state.account_data.get(*kind).cloned().ok_or_else(|| failure(404, "M_NOT_FOUND"))?
        }
        ("PUT", ["user", BOT, "account_data", kind]) => {
            state.account_data.insert(kind.to_string(), request.json());
            json!({})
        }
        ("POST", ["join", room]) => in_room(state, request, room, &["join"])?,
        ("POST", ["createRoom"]) => {
            let room = format!("!direct{}:example.org", state.rooms.len());
            let guest = request.json()["invite"][0].as_str().unwrap().to_owned();
            state.create(&room, BOT);
            state.set_membership(&room, &guest, "invite");
            if !state.leaves_invitations_open {
                state.set_membership(&room, &guest, "join");
            }
            state.rooms.get_mut(&room).unwrap().direct = Some(guest);
            json!({ "room_id": room })
        }
        _ => return Err(failure(404, "M_UNRECOGNIZED")),
    })
}

fn in_room(state: &mut State, request: &Request, room: &str, path: &[&str]) -> Result<Value, Reply> {
    let is_public =
        state.get(room, "m.room.join_rules", "").is_some_and(|rule| rule["join_rule"] == "public");
    let membership = state.membership(room, BOT);
    let joined = membership == Some("join");
    // A room of another server is found only through an invitation, or a server that is in it.
    let home = room.split_once(':').map(|(_, server)| server).filter(|server| *server != "example.org");
    let is_named =
        |server| ["via", "server_name"].iter().any(|key| request.query(key).as_deref() == Some(server));
    Ok(match (request.method.as_str(), path) {
        ("POST", ["join"]) if membership.is_none() && home.is_some_and(|server| !is_named(server)) => {
            return Err(failure(404, "M_UNKNOWN"));
        }
        ("POST", ["join"]) if joined || is_public || membership == Some("invite") => {
            if !joined {
                state.set_membership(room, BOT, "join");
            }
            json!({ "room_id": room })
        }
        _ if !joined => return Err(failure(403, "M_FORBIDDEN")),
        ("GET", ["state", kind, key @ ..]) => {
            state.get(room, kind, &key.concat()).cloned().ok_or_else(|| failure(404, "M_NOT_FOUND"))?
        }
        ("GET", ["members"]) => {
            let members = state.rooms[room].state.iter().filter(|((kind, _), _)| kind == "m.room.member");
            json!({ "chunk": events(state, members.map(|(_, place)| place)) })
        }
        ("GET", ["joined_members"]) => {
            let members = state.rooms[room]
                .state
                .keys()
                .filter(|(kind, id)| kind == "m.room.member" && state.membership(room, id) == Some("join"));
            json!({ "joined": members.map(|(_, id)| (id.as_str(), json!({}))).collect::<Value>() })
        }
        ("GET", ["messages"]) => history(state, request, room),
        ("PUT", ["send", ..]) if request.body.len() > 65_536 => return Err(failure(413, "M_TOO_LARGE")),
        ("PUT", ["send", kind, transaction]) => {
            json!({ "event_id": state.send(room, kind, transaction, request.json()) })
        }
        _ => return Err(failure(404, "M_UNRECOGNIZED")),
    })
}

/// Backwards only, and unfiltered.
fn history(state: &State, request: &Request, room: &str) -> Value {
    let from = number(request, "from").unwrap_or(state.events.len());
    let range = number(request, "to").unwrap_or(0)..from;
    let mut earlier = state.rooms[room].timeline.iter().rev().filter(|place| range.contains(*place));
    let page: Vec<_> = earlier.by_ref().take(number(request, "limit").unwrap_or(10)).collect();
    let end = earlier.next().map(|place| (place + 1).to_string());
    json!({ "start": from.to_string(), "end": end, "chunk": events(state, page) })
}

async fn long_poll(state: &Mutex<State>, request: &Request) -> Value {
    let since = number(request, "since");
    if let Some(since) = since {
        let mut news = {
            let state = state.lock().unwrap();
            state.read.send_modify(|read| *read = since.max(*read));
            state.news.subscribe()
        };
        let timeout = Duration::from_millis(number(request, "timeout").unwrap_or(0) as u64);
        drop(tokio::time::timeout(timeout, news.wait_for(|end| *end > since)).await);
    }
    let filter: Value = request.query("filter").and_then(|text| text.parse().ok()).unwrap_or_default();
    let limit = filter["room"]["timeline"]["limit"].as_u64().unwrap_or(10) as usize;
    sync(&state.lock().unwrap(), since.unwrap_or(0), limit)
}

fn sync(state: &State, since: usize, limit: usize) -> Value {
    let mut rooms = json!({});
    for (id, room) in &state.rooms {
        let Some(place) = room.state.get(&("m.room.member".into(), BOT.into())) else { continue };
        let changed = *place >= since;
        match state.membership(id, BOT) {
            Some("invite") if changed => {
                rooms["invite"][id] =
                    json!({ "invite_state": { "events": events(state, room.state.values()) } });
            }
            Some("leave") if changed => {
                rooms["leave"][id] = json!({ "timeline": { "events": events(state, [place]) } });
            }
            // A room that was just joined comes whole.
            Some("join") if room.timeline.last() >= Some(&since) => {
                let new: Vec<_> = room.timeline.iter().filter(|place| changed || **place >= since).collect();
                let left_out = if state.limits_timelines { new.len().saturating_sub(limit) } else { 0 };
                let (earlier, shown) = new.split_at(left_out);
                let changes = earlier.iter().filter(|place| state.events[***place]["state_key"].is_string());
                rooms["join"][id] = json!({
                    "state": { "events": events(state, changes.copied()) },
                    "timeline": {
                        "events": events(state, shown.iter().copied()),
                        "limited": left_out > 0,
                        "prev_batch": shown.first().map(ToString::to_string),
                    },
                });
            }
            _ => {}
        }
    }
    let data = state.account_data.iter().map(|(kind, content)| json!({ "type": kind, "content": content }));
    json!({
        "next_batch": state.events.len().to_string(),
        "rooms": rooms,
        "account_data": { "events": data.collect::<Value>() },
        "device_one_time_keys_count": { "signed_curve25519": ONE_TIME_KEYS },
    })
}

fn events<'a>(state: &State, places: impl IntoIterator<Item = &'a usize>) -> Value {
    places.into_iter().map(|place| state.events[*place].clone()).collect()
}

fn number(request: &Request, key: &str) -> Option<usize> {
    request.query(key)?.parse().ok()
}

fn failure(status: u16, code: &str) -> Reply {
    Reply::json(status, json!({ "errcode": code, "error": "refused by the stand-in" }))
}
