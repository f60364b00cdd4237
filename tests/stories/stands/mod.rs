//! Stands as they really behave: they react before they read, stream, fail, and leave out the reply relation.

mod answers;
mod doctor;
mod hermes;
mod owners;
mod tools;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::github::pr::Pr;
use crate::support::matrix::Message;
use crate::support::world::*;

async fn asked(world: &World, login: &str, stand: &str) -> (Pr, Message) {
    let pr = world.github.open_for(&[login]).await;
    world.advance("1m").await;
    (pr, world.matrix.messages_to(stand).pop().unwrap())
}

/// To the room at large, with no reply relation.
async fn says(world: &World, stand: &str, words: &str) {
    world.matrix.remark(REVIEWS, stand, words).await;
    world.let_settle().await;
}

async fn replies(world: &World, to: &Message, stand: &str, words: &str) {
    world.matrix.reply(to, stand, words).await;
    world.let_settle().await;
}

async fn is_adas(world: &World, pr: &Pr) -> bool {
    world.holders(pr).await == ["ada: review_requested"]
}

async fn call(world: &World, agent: &str, tool: &str, arguments: Value) -> (u16, Value) {
    let token = world.token(agent, &[]).await;
    let answer = world.call_as(&token, Method::POST, &format!("/api/v1/tools/{tool}"), Some(arguments)).await;
    world.idle().await;
    answer
}
