//! Bodies in GitHub's own shape, with the nulls, errors and other fields that the stand-in leaves out.

use std::path::Path;

use serde_json::{Value, json};

use super::snapshot_of;
use crate::support::github::hooks::Hook;
use crate::support::world::*;

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/github");
    std::fs::read_to_string(folder.join(format!("{name}.json"))).unwrap()
}

async fn world_of_the_fixtures() -> World {
    let mut world = World::build().stopped().await;
    world.github.installation("acme", |acme| acme.id = 61_234_567);
    world.github.state().repos[0].id = 723_381_001;
    for operation in ["Pull", "Conversation"] {
        let answer = fixture(&format!("graphql/{operation}")).parse().unwrap();
        world.github.state().fixed_answers.insert(operation, answer);
    }
    world.resume().await;
    world
}

/// A fixture is named for its event and its action.
async fn deliver(world: &World, name: &'static str) {
    let event = name.split('.').next().unwrap();
    let hook = Hook { event, guid: name.into(), body: fixture(&format!("webhooks/{name}")) };
    assert_eq!(world.github.deliver(&hook).await, Some(202), "{name}");
    world.advance("2m").await;
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[tokio::test]
async fn each_webhook_has_the_pull_request_read_once() {
    let world = world_of_the_fixtures().await;
    let names = [
        "pull_request.synchronize",
        "pull_request_review.submitted",
        "pull_request_review_thread.resolved",
        "issue_comment.created",
        "check_suite.completed",
        "status",
    ];
    for name in names {
        let before = world.github.reads("Pull");
        deliver(&world, name).await;
        assert_eq!(world.github.reads("Pull"), before + 1, "{name}");
    }
    assert_eq!(world.github.reads("Conversation"), 1);
    world.abandon().await;
}

#[tokio::test]
async fn an_answer_with_refusals_and_deleted_accounts_is_read_for_what_it_has() {
    let world = world_of_the_fixtures().await;
    deliver(&world, "pull_request.synchronize").await;
    let read = snapshot_of(&world, 7).await;

    assert_eq!(each(&read["pushes"], "/by/login"), json!([null, "pat", "pre-commit-ci[bot]"]));
    assert_eq!(each(&read["reviews"], "/kind"), json!(["changes_requested"]));
    assert_eq!(each(&read["requests"], "/of"), json!(["unreachable"]));
    assert_eq!(read["labelled"]["security"]["by"]["login"], "github-actions[bot]");

    let comments = &read["conversation"]["comments"];
    assert_eq!(each(comments, "/by/login"), json!(["ada", "ada", "ada", "ada", "pat", "bo", "bo"]));
    let shapes = ["question", "statement", "statement", "statement", "statement", "silent", "question"];
    assert_eq!(each(comments, "/shape"), json!(shapes));
    assert_eq!(comments[6]["to"], json!([read["author"]["id"]]));
    assert_eq!(each(&read["conversation"]["threads"], "/resolved/by/login"), json!([null, "pat", null]));

    let merging = &read["merging"];
    assert_eq!(merging["failed_checks"], json!([]), "the cancelled run is superseded");
    assert_eq!(merging["failed_optional"], json!(["spelling"]));
    assert_eq!(merging["unreported"], json!(["licence/cla"]));
    assert_eq!(merging["refusal"], "open_threads");
    world.assert_not_stored(&["xyzzy"]).await;
    world.abandon().await;
}
