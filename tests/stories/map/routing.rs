//! What routing makes of the map.

use serde_json::json;

use crate::support::world::*;

#[tokio::test]
async fn a_room_where_somebody_was_seen_is_a_place_to_reach_them_unless_they_are_exclusive() {
    let world = World::build()
        .roster(|roster| {
            roster.set("Ada's Stand", "reach = []").set("Pat's Stand", "reach = []\nexclusive = true")
        })
        .start()
        .await;
    world
        .github
        .open(crate::support::github::pr::NewPr {
            author: "cy",
            reviewers: &["ada", "pat"],
            ..Default::default()
        })
        .await;
    world.advance("1m").await;
    for stand in [ADA_STAND, PAT_STAND] {
        world
            .matrix
            .post(REVIEWS, stand, "m.room.message", json!({ "msgtype": "m.text", "body": "hello" }))
            .await;
    }
    assert_eq!(world.outcomes("ada").await, ["refused: no_route", "confirmed"]);
    assert_eq!(world.outcomes("pat").await, ["refused: no_route"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_priority_halves_the_horizon_copies_the_owner_and_grants_nothing_else() {
    let world = World::build().roster(|roster| roster.room("reviews", "audience = 'mixed'")).start().await;
    assert_eq!(world.cli(&["map", "note", PAT, "priority", "acme/*"]).await.code, 3, "it needs a reason");
    world.map(&["note", PAT, "priority", "acme/*", "--detail", "the release", "--expires-in", "12h"]).await;
    world.github.open_for(&["ada", "di"]).await;
    world.advance("1m").await;

    assert_omits(&world.only_text(ADA_STAND), &["acme/api"]);
    assert_eq!([ADA_MATRIX, DI_MATRIX, DI_STAND].map(|id| world.pings(id)), [1, 1, 0]);
    assert_says(world.asks().await[0]["horizon"].as_str().unwrap(), &["2027-01-05T09:00"]);
    world.advance("13h").await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!([ADA_STAND, ADA_MATRIX].map(|id| world.pings(id)), [2, 1], "it has expired");
    world.finish().await;
}

#[tokio::test]
async fn a_slash_command_links_a_discord_account_and_a_code_runs_out() {
    let world = World::build().with_gateway().with_github_sign_in().start().await;
    world.until(async || world.discord.is_listening()).await;
    let (zed, session) = ("100000000000000077", world.sign_in("zed").await);
    world.discord.join(CHANNEL, zed);
    let say = async |code: &str| {
        let id = world.discord.slash(CHANNEL, zed, "link", &[("code", code)]);
        world.until(async || world.discord.interaction(&id).answer.is_some()).await;
        world.discord.interaction(&id).answer.unwrap()
    };
    let new_code = async || {
        session.post("/link", &[("stand", "false")]).await.split("<pre>link ").nth(1).unwrap()[..12]
            .to_owned()
    };

    let stale = new_code().await;
    world.advance("11m").await;
    assert_says(&say(&stale).await, &["over ten minutes old"]);
    assert_says(&say(&new_code().await).await, &["now linked to zed"]);
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(zed), &["acme/api#1"]);
    world.finish().await;
}

#[tokio::test]
async fn the_operator_decides_who_may_link() {
    for (setting, login, may) in [
        ("members", "zed", true),
        ("members", "outsider", false),
        ("roster", "zed", false),
        ("roster", "cy", true),
        ("off", "cy", false),
    ] {
        let world =
            World::build().with_github_sign_in().config(&format!("self_link = '{setting}'")).start().await;
        world.github.set_write_access("outsider", false);
        let page = world.sign_in(login).await.post("/link", &[("stand", "false")]).await;
        assert_eq!(page.contains("<pre>link "), may, "{login} under {setting}");
        world.finish().await;
    }
}
