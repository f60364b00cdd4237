//! What is read of comments and pushes, when, and at what price.

use serde_json::{Value, json};

use super::snapshot;
use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::Pr;
use crate::support::world::*;

/// The points that were spent on what happened since `before`.
async fn points_since(world: &World, before: u32) -> u32 {
    world.advance("5s").await;
    world.github.points() - before
}

async fn conversation(world: &World, pr: &Pr) -> Value {
    world.advance("5s").await;
    snapshot(world, pr).await["conversation"].take()
}

/// Each comment as its writer and its shape.
async fn shapes(world: &World, pr: &Pr) -> Vec<String> {
    let line = |comment: &Value| format!("{} {}", comment["by"]["login"], comment["shape"]).replace('"', "");
    conversation(world, pr).await["comments"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn with_a_hundred_threads_a_push_costs_one_point_and_a_comment_at_most_three() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.github.webhooks_are(Webhooks::Lost);
    for thread in 0..100 {
        pr.open_thread("ada").await;
        pr.reply_in(thread, "pat", "Done.").await;
        pr.reply_in(thread, "ada", "Thanks!").await;
    }
    world.github.webhooks_are(Webhooks::Delivered);
    world.idle().await;

    let before = world.github.points();
    pr.say("ada", "Is that all of them?").await;
    assert_eq!(points_since(&world, before).await, 3);
    assert_eq!(shapes(&world, &pr).await.len(), 301);

    let before = world.github.points();
    pr.push().await;
    assert_eq!(points_since(&world, before).await, 1);
    assert_eq!(shapes(&world, &pr).await.len(), 301);
    world.abandon().await;
}

#[tokio::test]
async fn words_are_not_asked_for_while_only_apps_have_spoken() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    pr.say("codecov[bot]", "Coverage is 91%.").await;
    pr.push().await;
    assert_eq!(shapes(&world, &pr).await, [""; 0]);
    assert_eq!(world.github.reads("Conversation"), 0);

    pr.say("ada", "Why?").await;
    world.advance("5s").await;
    pr.edit_comment_of("codecov[bot]", "Coverage is 92%.").await;
    pr.push().await;
    assert_eq!(shapes(&world, &pr).await, ["ada question"]);
    assert_eq!(world.github.reads("Conversation"), 1);
    world.abandon().await;
}

#[tokio::test]
async fn a_comment_that_is_edited_hidden_or_deleted_is_read_again() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    pr.say("ada", "Why?").await;
    assert_eq!(shapes(&world, &pr).await, ["ada question"]);
    pr.edit_comment_of("ada", "LGTM").await;
    assert_eq!(shapes(&world, &pr).await, ["ada praise"]);
    pr.hide_comment_of("ada");
    pr.nudge().await;
    assert_eq!(shapes(&world, &pr).await, ["ada silent"]);
    pr.delete_comment_of("ada").await;
    assert_eq!(shapes(&world, &pr).await, [""; 0]);
    world.abandon().await;
}

#[tokio::test]
async fn no_word_of_a_comment_is_kept_or_passed_on() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    pr.say("ada", "@pat is xyzzy still used? Ask @plugh").await;
    pr.review("bo", "CHANGES_REQUESTED", "Drop the xyzzy.").await;
    pr.review_with_threads("cy", "COMMENTED", &["Another xyzzy."]).await;
    pr.reply_in(0, "pat", "This xyzzy stays.").await;
    world.advance("1h").await;

    let read = snapshot(&world, &pr).await;
    assert_eq!(read["conversation"]["comments"][0]["to"], json!([read["author"]["id"]]));
    assert_eq!(shapes(&world, &pr).await, ["ada question", "bo statement", "cy statement", "pat statement"]);
    assert_omits(&world.texts(PAT_STAND).concat(), &["xyzzy", "plugh"]);
    world.assert_not_stored(&["xyzzy", "plugh"]).await;
    world.abandon().await;
}

#[tokio::test]
async fn a_private_member_is_known_to_have_write_access_and_a_stranger_to_lack_it() {
    let world = World::start().await;
    world.github.set_write_access("visitor", false);
    let pr = world.github.open_for(&[]).await;
    pr.say("zed", "Why?").await;
    pr.say("visitor", "When?").await;
    let comments = conversation(&world, &pr).await["comments"].take();
    assert_eq!([&comments[0]["can_write"], &comments[1]["can_write"]], [true, false]);
    world.abandon().await;
}

#[tokio::test]
async fn a_sweep_finds_a_comment_and_a_resolved_thread_and_its_time_then_holds_still() {
    let world = World::build().config("github.sweep_every = '2m'").start().await;
    world.github.webhooks_are(Webhooks::Lost);
    let pr = world.github.open_for(&["ada"]).await;
    pr.open_thread("ada").await;
    world.advance("10m").await;
    pr.resolve(0, "pat").await;
    let resolved_at = world.clock.time();
    world.advance("4m").await;
    let resolved = conversation(&world, &pr).await["threads"][0]["resolved"].take();
    assert!(resolved["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap() >= resolved_at);

    pr.say("bo", "Why?").await;
    world.advance("2m").await;
    assert_eq!(shapes(&world, &pr).await, ["ada statement", "bo question"]);
    assert_eq!(conversation(&world, &pr).await["threads"][0]["resolved"], resolved);
    world.abandon().await;
}

#[tokio::test]
async fn a_commit_that_was_made_before_a_comment_and_pushed_after_it_comes_after_it() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    pr.say("ada", "Why?").await;
    world.advance("1h").await;
    world.github.webhooks_are(Webhooks::Held);
    pr.push().await;
    pr.with(|pull| pull.head.at = pull.created_at);
    world.github.webhooks_are(Webhooks::Delivered);
    world.advance("5s").await;

    let read = snapshot(&world, &pr).await;
    let time = |of: &Value| of["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!(time(&read["pushes"][1]) > time(&read["conversation"]["comments"][0]));
    world.abandon().await;
}
