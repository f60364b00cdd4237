//! Companies are made of teams.

mod cards;
mod company;
mod figures;
mod members;
mod passing;
mod roster;
mod standups;

use serde_json::Value;

use crate::support::github::pr::{NewPr, Pr};
use crate::support::matrix::{BOT, Message};
use crate::support::world::*;

const PLATFORM: &str = "!platform:example.org";
const WEB: &str = "!web:example.org";

/// Platform is Ada, Cy and Di on GitHub. Web lists Eve and Pat. Each owns a folder, and has a room.
fn two_teams() -> Builder {
    World::build().roster(|roster| {
        for (name, id) in [("platform", PLATFORM), ("web", WEB)] {
            roster.room(name, &format!("matrix = '{id}'\naudience = 'internal'"));
            roster.team(name, &format!("room = '{name}'\nowns = ['acme/api:/{name}/']"));
        }
        roster.team("platform", "github = 'acme/platform'");
        roster.team("web", &format!("members = ['{EVE}', '{PAT}']"))
    })
}

async fn staged(builder: Builder) -> World {
    let world = builder.stopped().await;
    for room in [PLATFORM, WEB] {
        world.matrix.room(room, &[&ON_MATRIX[..], &[BOT]].concat());
    }
    world.github.set_team("acme/platform", &["ada", "cy", "di"]).await;
    world
}

async fn started(builder: Builder) -> World {
    let mut world = staged(builder).await;
    world.resume().await;
    world
}

/// Pat opens one that changes this file.
async fn open(world: &World, path: &str, title: &str, reviewers: &[&str]) -> Pr {
    world.github.open(NewPr { paths: &[path], title, reviewers, ..NewPr::default() }).await
}

/// The messages in a room that the audit log calls cards, oldest first.
async fn cards_in(world: &World, room: &str) -> Vec<Message> {
    let log = world.audit().await;
    let is_a_card = |message: &Message| {
        log.iter().any(|entry| entry["kind"] == "card" && entry["message_id"] == message.id.as_str())
    };
    world.matrix.messages_in(room).into_iter().filter(is_a_card).collect()
}

/// All that a room shows now.
fn shown_in(world: &World, room: &str) -> String {
    world.matrix.messages_in(room).iter().map(|message| as_seen(&message.text) + "\n").collect()
}

async fn teams_of(world: &World, pr: &Pr) -> Value {
    world.verdict(pr).await["teams"].take()
}
