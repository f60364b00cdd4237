//! A dry run says nothing of what it covers, and loses nothing.

use jiff::SignedDuration;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn ending_one_sends_the_backlog_and_the_newer_asks_as_one_ping() {
    for lasting in ["2m", "1d"] {
        let mut world = World::build().policy("dry_run = true").stopped().await;
        for _ in 0..2 {
            let age = SignedDuration::from_hours(48);
            world.github.open(NewPr { reviewers: &["cy"], age, ..NewPr::default() }).await;
        }
        world.resume().await;
        world.advance("1m").await;
        for _ in 0..3 {
            world.github.open_for(&["cy"]).await;
        }
        world.advance(lasting).await;

        world.stop().await;
        world.advance("1s").await;
        world.configure("policy.dry_run = false");
        world.resume().await;
        world.advance("3m").await;
        let named = ["api#1", "api#2", "api#3", "api#4", "api#5"];
        assert_says(&world.only_text(CY_MATRIX), &named);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_refusal_from_a_dry_run_reaches_the_operator_when_it_ends() {
    let mut world = World::build().policy("dry_run = true").start().await;
    world.github.open_for(&["zed"]).await;
    world.advance("1h").await;
    assert_eq!(world.alerts(), "");
    world.configure("policy.dry_run = false");
    world.restart().await;
    world.advance("13h").await;
    assert_eq!(world.alerts().matches("zed was not told").count(), 1, "{}", world.alerts());
    world.abandon().await;
}

#[tokio::test]
async fn the_one_live_repository_has_its_answers_and_its_alerts() {
    let world = World::build()
        .policy("dry_run = true\nsolicit = 'off'")
        .config("[[repos]]\nmatch = 'acme/api'\ndry_run = false")
        .roster(|roster| roster.room("channel", "digest = '10:00'"))
        .start()
        .await;
    for repo in ["acme/api", "acme/web"] {
        for reviewers in [&["cy"][..], &["zed"], &[]] {
            world.github.open(NewPr { repo, reviewers, ..NewPr::default() }).await;
        }
    }
    world.advance("2h").await;
    world.matrix.reply(&world.matrix.messages_to(CY_MATRIX)[0], CY_MATRIX, "keep").await;
    world.idle().await;

    assert_says(&world.matrix.messages_in(REVIEWS).pop().unwrap().text, &["Kept."]);
    assert_says(&world.alerts(), &["zed was not told about acme/api#2", "acme/api#3"]);
    let digest = as_seen(&world.discord.sent_in(CHANNEL).pop().unwrap().content);
    assert_says(&digest, &["acme/api#3"]);
    for said in [world.alerts(), world.only_text(CY_MATRIX), digest] {
        assert_omits(&said, &["acme/web"]);
    }
    world.abandon().await;
}
