//! The audit log files each message under whoever got it.

use serde_json::{Value, json};

use crate::support::world::*;

#[tokio::test]
async fn a_digest_and_a_direct_alert_are_found_by_their_person_and_their_pull_request() {
    let world = World::build()
        .policy("solicit = 'off'")
        .without("operator_room")
        .config("operators = ['eve']")
        .roster(|roster| roster.set(CY, "reach = ['dm:matrix']\ndigest = '10:00'"))
        .start()
        .await;
    world.github.open_for(&["cy"]).await;
    world.github.open_for(&[]).await;
    world.advance("2h").await;

    for (kind, login, name, id, number) in
        [("digest", "cy", CY, CY_MATRIX, 1), ("alert", "eve", EVE, EVE_MATRIX, 2)]
    {
        let filed = |entry: &Value| json!([entry["recipient"], entry["target"], entry["subjects"]]);
        for filter in [format!("person={login}"), format!("subject=acme/api%23{number}")] {
            let entries = world.list(&format!("/api/v1/audit?{filter}")).await;
            let found: Vec<_> = entries.iter().filter(|entry| entry["kind"] == kind).map(filed).collect();
            assert_eq!(found, [json!([name, id, [format!("acme/api#{number}")]])], "{kind} by {filter}");
        }
    }
    world.abandon().await;
}

#[tokio::test]
async fn operators_without_a_room_hear_once_that_somebody_was_not_told() {
    let world = World::build().without("operator_room").config("operators = ['cy', 'eve']").start().await;
    world.github.open_for(&["zed"]).await;
    world.advance("1h").await;
    for operator in [CY_MATRIX, EVE_MATRIX] {
        assert_says(
            &world.only_text(operator),
            &["zed was not told about acme/api#1", "Add them to the roster"],
        );
    }
    world.abandon().await;
}
