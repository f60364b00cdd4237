//! An outage is Standcall's, never the reviewer's, and the operator can see it.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::http::{Fault, Reply};
use crate::support::matrix::SEND;
use crate::support::world::*;

fn bad_gateway() -> Fault {
    Fault::Reply(Reply::json(503, json!({ "errcode": "M_UNKNOWN", "error": "down" })))
}

/// Whatever is wrong, `/readyz` answers 200.
pub async fn readiness(world: &World) -> Value {
    let response = world.request(Method::GET, "/readyz").send().await.unwrap();
    assert_eq!(response.status(), 200);
    response.json().await.unwrap()
}

#[tokio::test]
async fn a_question_that_could_not_be_sent_costs_nobody_their_review() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("47h").await;
    world.matrix.server.fail("/rooms/", usize::MAX, bad_gateway());
    world.advance("8d").await;
    world.matrix.server.heal();
    world.advance("12h").await;

    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    assert_says(&world.only_text(ADA_MATRIX), &["unless you keep it"]);
    assert_eq!([ADA_STAND, PAT_STAND, BO_STAND].map(|id| world.pings(id)), [2, 0, 0]);
    world.finish().await;
}

#[tokio::test]
async fn after_an_outage_what_waited_goes_first_and_only_the_operator_hears_of_it() {
    let world = World::build().config("github = { sweep_every = '10m' }").start().await;
    world.matrix.server.fail("/rooms/", usize::MAX, bad_gateway());
    world.github.open_for(&["ada"]).await;
    world.advance("25m").await;
    assert_eq!(readiness(&world).await["status"], "degraded");
    world.matrix.server.heal();
    world.advance("30m").await;

    assert_eq!([ADA_STAND, PAT_STAND].map(|id| world.pings(id)), [1, 0]);
    assert_says(&world.alerts(), &["Nothing could be sent on matrix"]);
    assert_omits(&world.alerts(), &["was not told"]);
    assert_eq!(readiness(&world).await["status"], "ready");
    world.finish().await;
}

#[tokio::test]
async fn chat_that_is_down_shows_even_with_nothing_to_send() {
    let world = World::start().await;
    assert_eq!(world.cli(&["status", "--check"]).await.code, 0);
    world.discord.server.fail(".", usize::MAX, bad_gateway());
    world.advance("1d").await;

    let ready = readiness(&world).await;
    assert_eq!(ready["status"], "degraded");
    assert_says(&ready.to_string(), &["Nothing can be sent on discord", "Check its address"]);
    let checked = world.cli(&["status", "--check"]).await;
    assert_eq!((checked.code, world.cli(&["status"]).await.code), (1, 0));
    assert_says(&checked.stdout, &["degraded", "Nothing can be sent on discord"]);

    world.discord.server.heal();
    world.advance("1h").await;
    assert_eq!(world.cli(&["status", "--check"]).await.code, 0);
    world.finish().await;
}

#[tokio::test]
async fn an_author_is_not_told_of_trouble_that_has_just_healed() {
    let world = World::build().config("github = { sweep_every = '10m' }").start().await;
    let forbidden = Reply::json(403, json!({ "errcode": "M_FORBIDDEN", "error": "muted" }));
    world.matrix.server.fail(SEND, usize::MAX, Fault::Reply(forbidden));
    world.github.open_for(&["ada"]).await;
    world.advance("25m").await;
    world.matrix.server.heal();
    world.advance("30m").await;
    assert_eq!([ADA_STAND, PAT_STAND].map(|id| world.pings(id)), [1, 0]);
    world.finish().await;
}
