//! Who reads a room changes while Standcall is not listening.

use serde_json::json;

use crate::support::http::{Fault, Reply};
use crate::support::world::*;

const TITLE: &str = "Tighten token expiry";
const WIDENED: &str = "now counts as mixed";
const CONNECT: &str = "/apps.connections.open$";

/// Standcall has checked the channel for guests, found none, and told Ada a private title there.
async fn with_a_trusted_channel(builder: Builder) -> World {
    let world = builder.start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_SLACK), &[TITLE]);
    world
}

/// No event tells of it.
fn bo_becomes_a_guest(world: &World) {
    world.slack.state().user(BO_SLACK).guest = true;
}

async fn cut_the_socket(world: &World) {
    let before = world.slack.server.calls(CONNECT);
    world.slack.server.fail(CONNECT, usize::MAX, Fault::Reply(Reply::text(503, "Service Unavailable")));
    world.slack.state().sockets.close_oldest();
    world.until(async || world.slack.server.calls(CONNECT) > before).await;
}

async fn assert_the_next_notice_is_bare(world: World) {
    world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    assert_omits(&world.only_text(CY_SLACK), &[TITLE, "acme/api"]);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_became_a_guest_in_a_gap_of_slacks_socket_is_found_when_it_is_back() {
    let world = with_a_trusted_channel(World::build().on_slack()).await;
    cut_the_socket(&world).await;
    bo_becomes_a_guest(&world);
    world.slack.server.heal();
    world.until(async || world.alerts().contains(WIDENED)).await;
    assert_the_next_notice_is_bare(world).await;
}

#[tokio::test]
async fn while_slacks_socket_is_down_a_new_guest_is_found_before_the_next_notice() {
    let world = with_a_trusted_channel(World::build().on_slack()).await;
    cut_the_socket(&world).await;
    bo_becomes_a_guest(&world);
    assert_the_next_notice_is_bare(world).await;
}

#[tokio::test]
async fn somebody_who_became_a_guest_while_standcall_was_stopped_is_found_at_the_start() {
    let mut world = with_a_trusted_channel(World::build().on_slack()).await;
    world.stop().await;
    world.until(async || !world.slack.is_listening()).await;
    bo_becomes_a_guest(&world);
    world.resume().await;
    world.until(async || world.alerts().contains(WIDENED)).await;
    assert_the_next_notice_is_bare(world).await;
}

#[tokio::test]
async fn a_matrix_room_that_was_opened_while_the_key_store_was_lost_is_found_at_the_start() {
    let mut world = World::start().await;
    world.stop().await;
    std::fs::remove_dir_all(world.dir().join("data")).unwrap();
    world.matrix.set_state(REVIEWS, "m.room.join_rules", json!({ "join_rule": "public" })).await;
    world.resume().await;
    world.until(async || world.alerts().contains(WIDENED)).await;
    assert_says(&world.alerts(), &["The room reviews", "anybody can join or read it"]);
    world.finish().await;
}
