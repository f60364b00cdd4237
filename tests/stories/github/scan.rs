//! `standcall scan` among limits, and with people's tokens.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::github::PERSONAL_TOKEN;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

async fn with_pulls(count: usize) -> World {
    let world = World::build().system_clock().stopped().await;
    for _ in 0..count {
        world.github.open_for(&[]).await;
    }
    world
}

fn scan(world: &World) -> Command {
    let mut command = world.command();
    command.args(["scan", "acme", "--json"]);
    command.env("GITHUB_TOKEN", PERSONAL_TOKEN).env("GITHUB_API_URL", world.github.url());
    command
}

#[tokio::test]
async fn it_outlasts_a_secondary_limit_and_a_timeout_and_says_that_it_waits() {
    let world = with_pulls(3).await;
    world.github.configure("acme/api", |repo| repo.slow_above = Some(50));
    let limit = Reply::json(403, json!({ "message": "You have exceeded a secondary rate limit" }));
    world.github.server.fail("graphql", 1, Fault::Reply(limit.header("retry-after", 1)));
    let ran = world.run(scan(&world)).await;
    assert_eq!(ran.json()["items"].as_array().unwrap().len(), 3);
    assert_says(&ran.stderr, &["rate limit"]);
}

#[tokio::test]
async fn it_prints_what_it_has_when_it_is_stopped() {
    let world = with_pulls(30).await;
    world.github.installation("acme", |acme| acme.hourly_limit = 20);
    let mut child = scan(&world).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let interrupt = move || {
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(notes.any(|note| note.contains("Waiting")), "it did not wait");
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
        child.wait_with_output().unwrap()
    };
    let output = tokio::task::spawn_blocking(interrupt).await.unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [read, unread] = ["items", "unread"].map(|list| report[list].as_array().unwrap().len());
    assert!(read >= 10 && read + unread == 30, "{read} and {unread}");
    assert_eq!(output.status.code(), Some(1));
}

#[tokio::test]
async fn it_finds_a_persons_private_repositories() {
    let world = with_pulls(1).await;
    world.github.installation("acme", |acme| acme.personal = true);
    assert_eq!(world.run(scan(&world)).await.json()["items"][0]["private"], true);
}

#[tokio::test]
async fn an_administrators_token_sees_classic_protection() {
    let world = with_pulls(1).await;
    world.github.configure("acme/api", |repo| (repo.rulesets, repo.classic) = (vec![], Some(2)));
    world.github.state().token_is_admins = true;
    assert_eq!(world.run(scan(&world)).await.json()["items"][0]["approvals"]["required"], 2);
}
