//! Every input has a limit, and every output a size that a person can read.

use reqwest::Method;
use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn an_import_or_a_key_past_its_limit_is_refused_with_the_limit() {
    let world = World::start().await;
    let text = format!("github,matrix\nzed,@zed:example.org{}", " ".repeat(600 << 10));
    let calls = [
        ("map/import", json!({ "format": "csv", "text": text }), "512 KiB"),
        (
            "tell",
            json!({ "to": CY, "text": "Hello", "idempotency_key": "k".repeat(900_000) }),
            "1000 characters",
        ),
    ];
    for (route, body, limit) in calls {
        let (status, problem) = world.call(Method::POST, &format!("/api/v1/{route}"), Some(body)).await;
        assert_eq!(status, 422, "{route}");
        assert_says(&problem.to_string(), &[limit]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_name_cannot_turn_the_text_of_a_message_round() {
    let keys = format!("github = 'zed'\nmatrix = '{CY_MATRIX}'\nreach = ['reviews']\nnotify = 'person'");
    let world =
        World::build().roster(|roster| roster.remove(CY).person("Zed \u{202e}Example", &keys)).start().await;
    world.github.open(NewPr { author: "zed", reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["Zed Example needs your review"]);
    world.finish().await;
}

#[tokio::test]
async fn the_doctor_groups_what_has_the_same_fix() {
    let world = World::build().roster(|roster| {
        for number in 0..60 {
            roster.person(
                &format!("P{number}"),
                &format!("github = 'p{number}'\nmatrix = '@p{number}:example.org'\nreach = ['reviews']"),
            );
        }
        roster
    });
    let world = world.start().await;
    let report = world.cli(&["doctor"]).await.stdout;
    assert!(report.lines().count() < 80, "{report}");
    assert_says(&report, &["P0 is not in the room reviews", "57 more like these", "doctor --json"]);
    assert_says(&world.cli(&["doctor", "--json"]).await.stdout, &["P59 is not in the room"]);
    world.finish().await;
}
