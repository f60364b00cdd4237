//! Sweeps, and GitHub's limits and faults.

use jiff::SignedDuration;
use serde_json::json;

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

const GRAPHQL: &str = "^POST .*graphql";

async fn swept_often() -> World {
    World::plain().config("github.sweep_every = '10m'").start().await
}

#[tokio::test]
async fn a_sweep_finds_a_lost_request_a_new_rule_and_a_merge() {
    let world = swept_often().await;
    world.github.webhooks_are(Webhooks::Lost);
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("11m").await;
    assert_eq!(world.pings(ADA_STAND), 1);

    world.github.require_approvals(3);
    world.advance("10m").await;
    assert_eq!(world.verdict(&pr).await["approvals"]["required"], 3);

    pr.merge().await;
    world.advance("10m").await;
    assert_eq!(world.verdict(&pr).await["state"], "closed");
    world.finish().await;
}

#[tokio::test]
async fn a_sweep_reads_only_what_changed_on_any_page() {
    let mut world = World::plain().config("github.sweep_every = '10m'").stopped().await;
    let mut prs = Vec::new();
    for _ in 0..205 {
        prs.push(world.github.open(NewPr { age: SignedDuration::from_hours(1), ..NewPr::default() }).await);
    }
    world.resume().await;
    world.advance("25m").await;
    assert_eq!((world.github.reads("Pull"), world.github.reads("OpenPulls")), (205, 27));

    world.github.webhooks_are(Webhooks::Lost);
    for closed in [0, 100, 204] {
        prs[closed].close().await;
    }
    prs[150].push().await;
    world.advance("10m").await;
    assert_eq!(world.github.reads("Pull"), 209);
    assert_eq!(world.list("/api/v1/pulls").await.len(), 202);
    world.finish().await;
}

#[tokio::test]
async fn what_happened_during_downtime_is_read_before_anything_is_sent() {
    let mut world = World::plain().start().await;
    let (gains, merges) = (world.github.open_for(&[]).await, world.github.open_for(&["bo"]).await);
    world.advance("5s").await;
    world.stop().await;
    gains.request("ada").await;
    merges.merge().await;
    world.advance("1h").await;
    world.resume().await;
    world.advance("1m").await;
    for late in world.github.recent_webhooks() {
        world.github.deliver(&late).await;
    }
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 0));
    world.finish().await;
}

#[tokio::test]
async fn a_secondary_limit_is_waited_out_and_is_not_lost_access() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let limit = Reply::json(403, json!({ "message": "You have exceeded a secondary rate limit" }))
        .header("retry-after", 120);
    world.github.server.fail(GRAPHQL, 1, Fault::Reply(limit));
    pr.request("bo").await;
    world.idle().await;
    let calls = world.github.server.calls("");
    pr.push().await;
    world.advance("110s").await;
    assert_eq!(world.github.server.calls(""), calls);
    let verdict = world.verdict(&pr).await;
    assert_says(verdict["read_error"].as_str().unwrap(), &["rate limit"]);
    assert!(verdict["read_at"].as_str() < Some("2027-01-04T09:00:05Z"), "it shows its age");
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);

    world.advance("1m").await;
    assert!(world.verdict(&pr).await["read_error"].is_null());
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn a_failed_or_partial_read_changes_nothing() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let not_found = json!({ "data": { "repository": null }, "errors": [{ "type": "NOT_FOUND", "message": "Could not resolve" }] });
    let faults = [
        Reply::json(200, json!({ "data": null, "errors": [{ "message": "Oops" }] })),
        Reply::text(502, "<html>"),
        Reply::json(200, not_found),
    ];
    for fault in faults.map(Fault::Reply).into_iter().chain([Fault::Drop]) {
        world.github.server.fail(GRAPHQL, 2, fault);
        world.github.repeat_last_webhook().await;
        assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
        world.advance("5m").await;
    }
    world.github.state().broken_field = Some("reviewRequests");
    world.github.repeat_last_webhook().await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);
    world.github.state().broken_field = None;
    world.advance("13h").await;
    assert!(world.matrix.messages_to(ADA_STAND)[0].edits.is_empty());
    world.finish().await;
}

#[tokio::test]
async fn a_token_that_expired_or_was_revoked_is_replaced() {
    let world = World::plain().start().await;
    world.advance("2h").await;
    world.github.open_for(&["ada"]).await;
    world.idle().await;
    world.github.revoke_tokens();
    world.github.open_for(&["bo"]).await;
    world.advance("20s").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn sweeps_leave_half_the_quota_to_webhooks_and_go_on_in_the_next_hour() {
    let mut world = World::plain().stopped().await;
    world.github.installation("acme", |acme| acme.hourly_limit = 60);
    for _ in 0..50 {
        world.github.open_for(&[]).await;
    }
    world.resume().await;
    world.advance("1m").await;
    assert!((20..40).contains(&world.github.reads("Pull")), "{}", world.github.reads("Pull"));

    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.advance("1h").await;
    assert_eq!(world.list("/api/v1/pulls").await.len(), 51);
    world.finish().await;
}

#[tokio::test]
async fn one_installation_out_of_quota_stalls_no_other() {
    let world = World::plain().config("github.allow = ['acme/*', 'apex/*']").start().await;
    world.github.installation("acme", |acme| acme.graphql.used = acme.hourly_limit);
    world.github.open_for(&["ada"]).await;
    world.github.open(NewPr { repo: "apex/web", reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (0, 1));
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn the_slow_rotation_finds_what_no_fingerprint_shows() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.block("bo").await;
    world.idle().await;
    world.github.set_write_access("bo", false);
    world.advance("37h").await;
    assert_eq!(world.silence(&pr, "bo").await, "no_write_access");
    world.finish().await;
}

#[tokio::test]
async fn finished_rows_are_forgotten_after_the_retention_and_open_ones_are_not() {
    let world = World::plain().config("retention = '2d'").policy("horizon = '30d'").start().await;
    let (merged, open) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["bo"]).await);
    world.advance("1m").await;
    merged.merge().await;
    world.advance("3d").await;
    assert!(world.audit().await.is_empty());
    assert_eq!(world.asks().await.len(), 1);
    open.retitle("Still here").await;
    world.advance("1m").await;
    assert_says(&world.only_text(BO_STAND), &["Still here"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}
