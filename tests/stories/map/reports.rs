//! An agent's word is recorded. It opens no route, widens no room and crowds nothing out.

use reqwest::Method;
use serde_json::{Value, json};

use super::{ask, observe};
use crate::support::world::*;

const ZED: &str = "@zed:example.org";
const EVIDENCE: &str = "they linked their own pull request";

#[tokio::test]
async fn a_reported_link_sends_nothing_to_an_id_that_is_in_no_internal_room() {
    let world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(&world, &token, "reviews", &[&["github:zed", "same_as", ZED, EVIDENCE]]).await;
    let pr = world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ZED), 0);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reported_link_gets_one_bare_ask_in_an_internal_room_and_does_not_count_as_told() {
    let world = World::plain().start().await;
    world.matrix.join(REVIEWS, ZED).await;
    let token = world.token("Ada's Stand", &[]).await;
    let links: [&[&str]; 2] =
        [&[ZED, "same_as", "github:zed", EVIDENCE], &[CY_MATRIX, "same_as", "github:yan", EVIDENCE]];
    observe(&world, &token, "reviews", &links).await;
    let pr = world.github.open_for(&["zed", "yan"]).await;
    world.advance("1d").await;

    let notice = world.only_text(ZED);
    assert_says(
        &notice,
        &["if you are zed on GitHub", EVIDENCE, "review is needed on a pull request in a private repository"],
    );
    assert_omits(&notice, &["acme/api", "Tighten"]);
    assert_eq!(world.matrix.messages_to(ZED)[0].room, REVIEWS);
    assert_eq!(world.findings(&pr).await, ["holder_not_told"; 2]);
    assert_eq!(
        world.outcomes("yan").await,
        ["refused: unknown_recipient"],
        "Cy is known to be somebody else"
    );

    world.map(&["merge", ZED, "github:zed"]).await;
    world.advance("1m").await;
    assert_says(&world.texts(ZED)[1], &["acme/api#1"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reported_sighting_is_no_place_to_reach_somebody() {
    let world = World::build().roster(|roster| roster.set("Pat's Stand", "reach = []")).start().await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(&world, &token, "reviews", &[&[PAT_STAND, "active_in", "reviews"]]).await;
    let new = crate::support::github::pr::NewPr { author: "cy", reviewers: &["pat"], ..Default::default() };
    world.github.open(new).await;
    world.advance("1m").await;
    assert_eq!(world.outcomes("pat").await, ["refused: no_route"]);
    world.finish().await;
}

#[tokio::test]
async fn a_made_up_member_widens_no_room() {
    let world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(&world, &token, "reviews", &[&[ZED, "role", "customer"], &[ZED, "member_of", "reviews"]]).await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["acme/api#1"]);
    assert_omits(&world.alerts(), &["mixed"]);
    world.finish().await;
}

#[tokio::test]
async fn the_fix_that_is_printed_for_a_widened_room_works_as_printed() {
    let world = World::start().await;
    world.map(&["note", ZED, "role", "customer"]).await;
    world.matrix.join(REVIEWS, ZED).await;
    world.advance("1m").await;
    let alerts = world.alerts();
    let fix: Vec<_> = alerts
        .split("`standcall map drop")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap()
        .split_whitespace()
        .collect();
    let fix = [&["drop"], &fix[..]].concat();

    assert_says(&world.map(&fix).await, &["still counts as mixed", ZED]);
    world.matrix.leave(REVIEWS, ZED).await;
    world.idle().await;
    assert_says(&world.map(&fix).await, &["Dropped."]);
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["acme/api#1"]);
    world.finish().await;
}

#[tokio::test]
async fn an_agent_has_a_quota_of_facts_and_they_expire() {
    let world = World::build().config("github = { sweep_every = '30d' }").start().await;
    let token = world.token("Ada's Stand", &[]).await;
    let report = async |token: &str, ids: std::ops::Range<u32>| {
        let alias = |id| json!({ "subject": ADA, "predicate": "owns", "object": format!("part {id}") });
        let body = json!({ "room": "reviews", "observations": ids.map(alias).collect::<Value>() });
        world.call_as(token, Method::POST, "/api/v1/map/observations", Some(body)).await
    };
    for thousand in 0..2 {
        assert_eq!(report(&token, thousand * 1000..(thousand + 1) * 1000).await.0, 200);
    }
    let (status, refusal) = report(&token, 2000..2001).await;
    assert_eq!(status, 422);
    assert_says(&refusal.to_string(), &["2000 facts", "Nothing was recorded"]);
    assert_eq!(report(&token, 0..10).await.0, 200, "a repeat takes no more room");
    assert_eq!(report(&world.token("Pat's Stand", &[]).await, 0..1).await.0, 200);

    world.map(&["note", ADA, "in_team", "platform"]).await;
    assert_says(&ask(&world, &token, "who", "ada", "reviews").await.1.to_string(), &["platform"]);
    world.advance("181d").await;
    assert_omits(&ask(&world, &token, "who", "ada", "reviews").await.1.to_string(), &["part "]);
    assert_eq!(report(&token, 2000..2001).await.0, 200);
    world.finish().await;
}
