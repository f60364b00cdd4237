//! Matrix's rooms, devices and clients.

use reqwest::Method;
use serde_json::json;

use super::{asked, said};
use crate::support::matrix::BOT;
use crate::support::synapse::Scene;
use crate::support::world::*;

#[tokio::test]
async fn a_command_is_heard_when_its_mention_is_a_markdown_link() {
    let world = World::start().await;
    asked(&world, "ada", ADA_STAND).await;
    let element_x = format!("[{BOT}](https://matrix.to/#/{BOT}) keep");
    for body in [&element_x, "[Standcall](<https://matrix.to/#/%40standcall%3Aexample.org>): keep"] {
        let content = json!({ "msgtype": "m.text", "body": body, "m.mentions": { "user_ids": [BOT] } });
        world.matrix.post(REVIEWS, ADA_MATRIX, "m.room.message", content).await;
    }
    world.idle().await;
    assert_eq!(world.matrix.messages().iter().filter(|sent| sent.text.contains("Kept")).count(), 2);
    assert!(said(&world, "Sorry").is_none());
    world.finish().await;
}

#[tokio::test]
async fn a_room_that_a_whole_space_may_join_hears_nothing_private() {
    let space = json!([{ "type": "m.room_membership", "room_id": "!space:example.org" }]);
    for (rule, allow, hears) in
        [("restricted", &space, false), ("knock_restricted", &space, false), ("restricted", &json!([]), true)]
    {
        let world = World::start().await;
        world
            .matrix
            .set_state(REVIEWS, "m.room.join_rules", json!({ "join_rule": rule, "allow": allow }))
            .await;
        let (_, notice) = asked(&world, "ada", ADA_STAND).await;
        assert_eq!(notice.text.contains("Tighten"), hears, "{rule} {allow}");
        world.finish().await;
    }
}

#[tokio::test]
async fn a_direct_message_is_confirmed_only_once_its_invitation_is_accepted() {
    let world = World::start().await;
    world.matrix.leave_invitations_open();
    world.cli(&["tell", ADA, "One"]).await;
    world.matrix.join(&world.matrix.messages_to(ADA_MATRIX)[0].room, ADA_MATRIX).await;
    world.cli(&["tell", ADA, "Two"]).await;
    assert_eq!(
        (world.outcomes(ADA).await, world.pings(ADA_MATRIX)),
        (vec!["unconfirmed".into(), "confirmed".into()], 2)
    );
    world.finish().await;
}

#[tokio::test]
async fn an_upgraded_room_is_reported_and_neither_it_nor_its_successor_is_used() {
    let world = World::start().await;
    let successor = "!successor:example.org";
    world.matrix.room(successor, &[ADA_MATRIX, ADA_STAND]);
    world
        .matrix
        .set_state(REVIEWS, "m.room.tombstone", json!({ "body": "Moved", "replacement_room": successor }))
        .await;
    world.github.open_for(&["ada"]).await;
    world.advance("2m").await;
    assert_eq!((world.pings(ADA_STAND), world.matrix.has_bot(successor)), (0, false));
    assert_says(&world.alerts(), &["the room reviews", "has been upgraded", "who can read"]);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["has been upgraded", successor]);

    world.edit_roster(|roster| roster.room("reviews", &format!("matrix = '{successor}'"))).await;
    world.advance("2m").await;
    assert_eq!(world.matrix.messages_to(ADA_STAND)[0].room, successor);
    world.finish().await;
}

#[tokio::test]
async fn a_public_room_of_another_server_is_joined_through_that_server() {
    let remote = "!town:elsewhere.example";
    let keys = format!("matrix = '{remote}'\naudience = 'mixed'");
    let mut world = World::build().roster(|roster| roster.room("town", &keys)).stopped().await;
    world.matrix.public_room(remote, "@mayor:elsewhere.example");
    world.resume().await;
    world.until(async || world.matrix.server.calls("join.*town|town.*join$") > 0).await;
    assert!(world.matrix.has_bot(remote));
    world.finish().await;
}

#[tokio::test]
async fn an_edit_keeps_a_persons_pill_and_wakes_nobody() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada", "di"]).await;
    world.advance("1m").await;
    pr.retitle("Loosen token expiry").await;
    world.advance("1m").await;
    let mut edit = world.matrix.messages_to(DI_MATRIX)[0].edits[0].clone();
    let new = edit["m.new_content"].take();
    assert_says(new["formatted_body"].as_str().unwrap(), &[&format!("matrix.to/#/{DI_MATRIX}"), "Loosen"]);
    assert_eq!(
        (&new["msgtype"], &new["m.mentions"]),
        (&json!("m.text"), &json!({ "user_ids": [DI_MATRIX] }))
    );
    assert_eq!(edit["m.mentions"], json!({}));
    assert_omits(&edit.to_string(), &[DI_MATRIX]);
    // A Stand may wake on its id anywhere in an event.
    assert_omits(&world.matrix.messages_to(ADA_STAND)[0].edits[0].to_string(), &[ADA_STAND]);
    world.finish().await;
}

#[tokio::test]
async fn doctor_warns_of_a_token_that_will_die_within_minutes() {
    let world = World::build().config("matrix.access_token = 'mat_copied_from_element'").stopped().await;
    assert_says(&world.cli(&["doctor"]).await.stdout, &["expires within minutes"]);
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn the_bots_device_is_cross_signed_and_doctor_says_when_it_cannot_be() {
    let scene = Scene::set().await;
    let mut world = scene.world().start().await;
    world.until(async || scene.bot.is_cross_signed().await).await;
    assert_omits(&world.cli(&["doctor"]).await.stdout, &["cross-signed"]);

    // The account now has an identity, whose keys a new device does not hold.
    world.stop().await;
    let second = scene.bot.log_in().await;
    world.configure(&format!("matrix.access_token = '{}'", second.token));
    world.resume().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.cli(&["doctor"]).await.stdout, &["is not cross-signed", "/verify"]);
    assert!(scene.bot.is_cross_signed().await, "the identity was replaced");
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn the_creator_of_a_version_12_room_may_post_whatever_its_levels() {
    let scene = Scene::set().await;
    let body = json!({ "room_version": "12", "power_level_content_override": { "events_default": 50 } });
    let created = scene.bot.call(Method::POST, &["createRoom"], body).await;
    let keys = format!("matrix = {}\naudience = 'internal'", created["room_id"]);
    let world = scene.world().roster(|roster| roster.room("own", &keys)).stopped().await;
    assert_says(&world.cli(&["doctor"]).await.stdout, &["The bot may post in the room own"]);
}
