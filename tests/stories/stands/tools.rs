//! What the tools give a model to work with.

use super::*;
use crate::support::github::pr::NewPr;

#[tokio::test]
async fn the_inbox_and_explain_pull_give_the_address_the_head_the_files_and_what_fails() {
    let world = World::start().await;
    let (pr, _) = asked(&world, "ada", ADA_STAND).await;
    pr.push_change("src/new.rs").await;
    pr.checks("FAILURE").await;
    world.advance("1m").await;
    let inbox = call(&world, "Ada's Stand", "inbox", json!({})).await.1;
    let explained = call(&world, "Ada's Stand", "explain_pull", json!({ "pull": pr.name() })).await.1;
    for answer in [&inbox["items"][0]["asks"][0], &explained] {
        assert_eq!(json!([answer["url"], answer["head"]]), json!([pr.url(), pr.head()]));
        assert_says(&answer["files"].to_string(), &["src/auth/token.rs", "src/new.rs"]);
        assert_eq!(answer["failing_checks"], json!(["ci"]));
    }
    world.abandon().await;
}

#[tokio::test]
async fn the_inbox_names_none_of_that_where_the_notice_could_not() {
    let world = World::build().roster(|roster| roster.room("reviews", "repos = ['acme/api']")).start().await;
    let pr =
        world.github.open(NewPr { repo: "acme/takeover", reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("1m").await;
    let inbox = call(&world, "Ada's Stand", "inbox", json!({})).await.1;
    assert_eq!(inbox["items"][0]["asks"].as_array().unwrap().len(), 1);
    for said in [inbox.to_string(), world.only_text(ADA_STAND)] {
        assert_omits(&said, &["takeover", "token.rs", &pr.head()]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_reviewer_whom_an_agent_adds_is_told_which_agent_and_so_is_the_log() {
    let world = World::start().await;
    asked(&world, "ada", ADA_STAND).await;
    let add = json!({ "subject": "acme/api#1", "action": "add_reviewer", "to": "cy" });
    assert_eq!(call(&world, "Pat's Stand", "respond", add).await.0, 200);
    world.advance("1m").await;
    assert_says(&world.only_text(CY_MATRIX), &["Pat's Stand would like your review"]);
    assert_eq!(world.list("/api/v1/audit?person=cy").await[0]["senders"], json!(["Pat's Stand"]));
    world.finish().await;
}

#[tokio::test]
async fn a_files_owner_is_a_short_answer() {
    let world = World::start().await;
    world.github.code_owners("/src/auth/ @ada");
    asked(&world, "ada", ADA_STAND).await;
    let question = json!({ "about": "acme/api:src/auth/token.rs", "question": "owner" });
    let answer = call(&world, "Pat's Stand", "who_is", question).await.1;
    assert_eq!(answer["matches"][0]["name"], ADA);
    assert!(answer.to_string().len() < 1000, "{answer}");
    world.finish().await;
}
