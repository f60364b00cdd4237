//! A request follows whoever holds it or sent it through a change of name, and leaves whoever has left.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::world::*;

const SAM: &str = "@sam:example.org";

/// Sam has no GitHub account, and neither has a Stand.
async fn scene() -> (World, String) {
    let sam = format!("matrix = '{SAM}'\nreach = ['reviews']");
    let world =
        World::build().roster(|roster| roster.person("Sam", &sam).set("Ada's Stand", "accepts = ['*']"));
    let world = world.start().await;
    world.matrix.join(REVIEWS, SAM).await;
    let token = world.token("Pat's Stand", &[]).await;
    (world, token)
}

async fn call(world: &World, token: &str, tool: &str, arguments: Value) -> Value {
    let (status, answer) =
        world.call_as(token, Method::POST, &format!("/api/v1/tools/{tool}"), Some(arguments)).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

async fn ask(world: &World, token: &str, to: &str) {
    call(
        world,
        token,
        "ask",
        json!({ "room": "reviews", "to": to, "subject": format!("For {to}"), "horizon": "1d" }),
    )
    .await;
    world.advance("1m").await;
}

/// Oldest first.
async fn each(world: &World, field: &str) -> Value {
    world.list("/api/v1/requests").await.iter().rev().map(|request| request[field].clone()).collect()
}

#[tokio::test]
async fn requests_follow_their_holders_and_their_sender_with_no_second_ping() {
    let (mut world, token) = scene().await;
    for to in ["Sam", "Ada's Stand", CY] {
        ask(&world, &token, to).await;
    }
    world
        .edit_roster(|roster| {
            roster.set("Sam", "name = 'Samuel'").set(CY, "name = 'Cyril'");
            roster.set("Ada's Stand", "name = 'Scout'").set("Pat's Stand", "name = 'Ranger'")
        })
        .await;
    world.stop().await;
    world.edit_roster(|roster| roster.set("Samuel", "name = 'Sam Example'")).await;
    world.resume().await;
    world.advance("1h").await;
    assert_eq!(each(&world, "holder").await, json!(["Sam Example", "Scout", "Cyril"]));
    assert_eq!(each(&world, "sender").await, json!(["Ranger", "Ranger", "Ranger"]));
    assert_eq!([SAM, ADA_STAND, CY_MATRIX, PAT_STAND].map(|id| world.pings(id)), [1, 1, 1, 0]);
    assert_says(&call(&world, &token, "asks", json!({})).await.to_string(), &["For Sam"]);

    world.matrix.reply(&world.matrix.messages_to(SAM)[0], SAM, "done").await;
    world.advance("1m").await;
    assert_eq!(each(&world, "open").await, json!([false, true, true]));
    assert_says(&world.only_text(SAM), &["✓"]);
    world.edit_roster(|roster| roster.set("Ranger", "name = 'Rover'")).await;
    assert_eq!(call(&world, &token, "inbox", json!({})).await["items"][0]["kind"], "closed");
    world.abandon().await;
}

#[tokio::test]
async fn a_newcomer_with_a_former_name_gets_nothing_of_whoever_had_it() {
    const OTHER: &str = "@other-sam:example.org";
    let (world, token) = scene().await;
    world.matrix.join(REVIEWS, OTHER).await;
    ask(&world, &token, "Sam").await;
    world.edit_roster(|roster| roster.set("Sam", "name = 'Samuel'")).await;
    world
        .edit_roster(|roster| roster.person("Sam", &format!("matrix = '{OTHER}'\nreach = ['reviews']")))
        .await;
    world.advance("1h").await;
    assert_eq!(each(&world, "holder").await, json!(["Samuel"]));
    assert_eq!(world.list("/api/v1/asks?person=Samuel&open=true").await.len(), 1);
    assert_eq!(world.list("/api/v1/asks?person=Sam&open=true").await.len(), 0);
    assert_eq!(world.pings(OTHER), 0);
    world.abandon().await;
}

#[tokio::test]
async fn a_request_leaves_somebody_who_is_made_inactive_and_never_waits_unseen() {
    let (world, token) = scene().await;
    ask(&world, &token, CY).await;
    world.edit_roster(|roster| roster.set(CY, "active = false")).await;
    world.advance("1m").await;
    assert_eq!(each(&world, "holder").await, json!([null]));
    assert_says(&world.only_text(PAT_STAND), &["request#1", "no longer in the roster"]);
    assert_omits(&world.alerts(), &["request#1"]);

    world.edit_roster(|roster| roster.set("Pat's Stand", "active = false")).await;
    world.advance("5m").await;
    assert_says(&world.alerts(), &["request#1"]);
    world.abandon().await;
}
