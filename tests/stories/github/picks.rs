//! What GitHub knows that bears on a pick.

use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

/// With no history, Ada is the first choice.
async fn picking() -> World {
    World::build().policy("notify_author = false").start().await
}

async fn holders(world: &World, pr: &Pr) -> Vec<String> {
    world.advance("5s").await;
    world.holders(pr).await
}

#[tokio::test]
async fn somebody_who_is_busy_is_not_picked_until_that_expires() {
    let world = picking().await;
    world.github.set_busy("ada", 2);
    for (wait, picked) in [("1s", "bo: solicited"), ("2h", "ada: solicited")] {
        world.advance(wait).await;
        let pr = world.github.open_for(&[]).await;
        assert_eq!(holders(&world, &pr).await, [picked]);
        pr.close().await;
    }
    world.finish().await;
}

#[tokio::test]
async fn whoever_reviews_the_rest_of_the_stack_is_picked_and_told_why() {
    let world = picking().await;
    let lower = world.github.open_for(&["eve"]).await;
    world.idle().await;
    let other_files = NewPr { author: "di", paths: &["web/app.js"], ..NewPr::default() };
    let upper = world.github.open_above(&lower, other_files).await;
    assert_eq!(holders(&world, &upper).await, ["eve: solicited"]);
    world.advance("11m").await;
    assert_says(&world.texts(EVE_STAND).concat(), &["Why you: you are reviewing #1 in the same stack"]);
    world.abandon().await;
}

#[tokio::test]
async fn whoever_reviews_the_authors_other_work_on_the_same_paths_ranks_first() {
    let world = picking().await;
    world.github.open(NewPr { paths: &["web/app.js"], reviewers: &["bo"], ..NewPr::default() }).await;
    world.github.open_for(&["eve"]).await;
    world.advance("5s").await;
    let pr = world.github.open_for(&[]).await;
    assert_eq!(holders(&world, &pr).await, ["ada: solicited"], "she has had none yet");
    let suggested = world.cli(&["suggest", &pr.name()]).await.stdout;
    assert_says(&suggested, &["1. eve", "is reviewing #2 by this author, on the same paths"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_member_is_picked_for_an_enterprises_team() {
    let world = picking().await;
    world.github.set_team("acme/ent:security", &["eve"]).await;
    let pr = world.github.open_for(&["acme/ent:security"]).await;
    assert_eq!(holders(&world, &pr).await, ["eve: solicited"]);
    world.abandon().await;
}

#[tokio::test]
async fn backtest_takes_a_gap_and_never_learns_a_change_from_itself() {
    let world = World::build().stopped().await;
    let line = |reviewer| {
        format!(r#"{{"at": 1767225600, "author": "pat", "files": ["a"], "reviewers": ["{reviewer}"]}}"#)
    };
    for (last, gap, top1) in [("ada", "1d", 0.0), ("ada", "0s", 1.0), ("bo", "0s", 0.0)] {
        world.write("history.jsonl", &["ada", "ada", "ada", last].map(line).join("\n"));
        assert_eq!(
            world.cli(&["backtest", "history.jsonl", "--gap", gap, "--json"]).await.json()["top1"],
            top1
        );
    }
}

#[tokio::test]
async fn whoever_set_copilot_to_work_cannot_be_its_one_approval() {
    let world = picking().await;
    let pr =
        world.github.open(NewPr { author: "copilot-swe-agent[bot]", draft: true, ..NewPr::default() }).await;
    pr.assign("ada").await;
    pr.request("ada").await;
    pr.ready().await;
    assert!(holders(&world, &pr).await.contains(&"bo: solicited".to_owned()));
    pr.approve("ada").await;
    assert_eq!(world.verdict(&pr).await["approvals"]["fresh"], 0);
    world.abandon().await;
}

#[tokio::test]
async fn the_owner_of_a_file_that_is_moved_away_is_picked() {
    let world = picking().await;
    world.github.code_owners("/src/auth/ @eve");
    let pr = world.github.open(NewPr { paths: &["lib/token.rs"], draft: true, ..NewPr::default() }).await;
    pr.with(|pull| pull.renames.push(("src/auth/token.rs", "lib/token.rs")));
    pr.ready().await;
    assert_eq!(holders(&world, &pr).await, ["eve: solicited"]);
    assert_eq!(world.verdict(&pr).await["cost"]["files"], 1);
    world.abandon().await;
}

#[tokio::test]
async fn a_team_without_write_access_is_not_picked_as_a_code_owner() {
    let world = picking().await;
    world.github.set_team("acme/readers", &["ada"]).await;
    world.github.code_owners("/src/ @acme/readers @eve");
    world.github.configure("acme/api", |repo| {
        (repo.read_only_teams, repo.code_owner_review) = (vec!["acme/readers"], true)
    });
    let pr = world.github.open_for(&[]).await;
    assert_eq!(holders(&world, &pr).await, ["eve: solicited"]);
    world.abandon().await;
}
