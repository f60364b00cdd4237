//! The collaboration map.

mod answers;
mod forgetting;
mod imports;
mod on_synapse;
mod reports;
mod routing;
mod tokens;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::world::World;

/// Each observation is a subject, a predicate, an object, and its evidence if it has any.
async fn observe(world: &World, token: &str, room: &str, seen: &[&[&str]]) -> (u16, Value) {
    let observation = |words: &&[&str]| json!({ "subject": words[0], "predicate": words[1], "object": words[2], "detail": words.get(3) });
    let report = json!({ "room": room, "observations": seen.iter().map(observation).collect::<Value>() });
    world.call_as(token, Method::POST, "/api/v1/map/observations", Some(report)).await
}

async fn ask(world: &World, token: &str, question: &str, about: &str, room: &str) -> (u16, Value) {
    let query = serde_urlencoded::to_string([("about", about), ("room", room)]).unwrap();
    world.call_as(token, Method::GET, &format!("/api/v1/map/{question}?{query}"), None).await
}
