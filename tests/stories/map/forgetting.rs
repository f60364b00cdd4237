//! Forgetting takes one person out, and touches nobody else.

use reqwest::Method;
use serde_json::json;

use super::observe;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

/// Every row that can name somebody, each as one line.
async fn rows(world: &World) -> Vec<String> {
    let tables = [
        ("pulls", "body || verdict"),
        ("asks", "holder_id || body"),
        ("pings", "holder_id || body || delivery"),
        ("notices", "body"),
        ("audit", "COALESCE(requested, '') || COALESCE(recipient, '') || body"),
        ("decisions", "body"),
        ("alerts", "body"),
        ("facts", "body"),
        ("pins", "folded_login || user_id"),
    ];
    let mut rows = Vec::new();
    for (table, columns) in tables {
        rows.extend(world.sql(&format!("SELECT '{table} ' || {columns} FROM {table}")).await);
    }
    rows
}

#[tokio::test]
async fn only_a_person_who_is_known_can_be_forgotten() {
    let world = World::start().await;
    world.github.open_for(&["ada", "bo"]).await;
    world.advance("12m").await;
    assert_eq!([ADA_STAND, BO_STAND].map(|id| world.pings(id)), [1, 1]);
    let before = rows(&world).await;
    for typed in ["12", "2027", "@nobody:example.org", "github:nobody", "reviews", CHANNEL] {
        let ran = world.cli(&["map", "forget", typed]).await;
        assert_eq!(ran.code, 1, "{typed}: {}", ran.stdout);
        assert_says(&ran.stderr, &["Nothing was forgotten"]);
    }
    assert_eq!(rows(&world).await, before);
    world.finish().await;
}

#[tokio::test]
async fn a_preview_says_what_would_go_and_changes_nothing() {
    let world = World::plain().start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    let before = rows(&world).await;
    let preview = world.map(&["forget", "ada", "--preview"]).await;
    assert_says(&preview, &[ADA, "Ada's Stand", ADA_MATRIX, "github:ada", "asks: 1", "audit: 1"]);
    assert_eq!(rows(&world).await, before);
    assert_says(&world.map(&["forget", "ada", "--yes"]).await, &["Forgotten."]);
    world.finish().await;
}

/// Each seed gives one person names and ids that are parts of everybody else's, or of a date.
#[tokio::test]
async fn forgetting_anybody_leaves_the_rows_of_everybody_else_byte_for_byte() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let name = random.choice(["ada", "bo", "pat", "Example", "by", "2027"]).unwrap();
        let login = random.choice(["required", "approved", "a", "acme", "of", "2027"]).unwrap();
        let discord = random.choice(["12", "2027", "1", "100000000000000", "20"]).unwrap();
        let keys = format!("github = '{login}'\ndiscord = '{discord}'\nmatrix = '@ada:example.or'");
        let world = World::build().roster(|roster| roster.person(name, &keys)).start().await;
        world.github.require_approvals(2);
        let others = world.github.open_for(&["ada", "bo"]).await;
        others.approve("ada").await;
        let token = world.token("Ada's Stand", &[]).await;
        observe(&world, &token, "reviews", &[&["slack:U01", "alias", "Kim", &format!("said {login} once")]])
            .await;
        world.advance("12m").await;
        let before = rows(&world).await;

        let theirs = NewPr { repo: "acme/web", author: "cy", reviewers: &[login], ..NewPr::default() };
        let policy_free = world.github.open(theirs).await;
        policy_free.close().await;
        world.idle().await;
        let untouched: Vec<_> = rows(&world).await.into_iter().filter(|row| before.contains(row)).collect();
        let body = json!({ "action": "forget", "person": format!("github:{login}") });
        assert_eq!(world.call(Method::POST, "/api/v1/map/settle", Some(body)).await.0, 200);
        world.idle().await;

        let after = rows(&world).await;
        let is_theirs = |row: &&String| row.starts_with(&format!("pins {login}"));
        for row in untouched.iter().filter(|row| !is_theirs(row)) {
            assert!(after.contains(row), "forgetting {name}, {login}, {discord} changed {row}");
        }
        assert_omits(&after.join("\n"), &[&format!(r#""login":"{login}""#)]);
        world.abandon().await;
    }
}
