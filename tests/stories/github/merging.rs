//! What a snapshot says of checks, threads and the queue.

use serde_json::{Value, json};

use super::snapshot;
use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::Pr;
use crate::support::http::Fault;
use crate::support::world::*;

async fn approved(world: &World) -> Pr {
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr
}

/// Webhooks about checks are gathered for a minute.
async fn merging(world: &World, pr: &Pr) -> Value {
    world.advance("2m").await;
    snapshot(world, pr).await["merging"].take()
}

#[tokio::test]
async fn a_check_that_ends_while_its_head_is_being_read_needs_no_sweep() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("1m").await;
    let reads = world.github.reads("Pull");
    world.github.webhooks_are(Webhooks::Racing);
    world.github.server.fail("/graphql$", 1, Fault::Late(std::time::Duration::from_secs(1)));
    pr.push().await;
    world.until_busy(async || world.github.reads("Pull") > reads).await;
    pr.checks("FAILURE").await;
    world.advance("1m").await;
    assert_eq!(world.verdict(&pr).await["cost"]["checks"], "failing");
    world.finish().await;
}

#[tokio::test]
async fn only_the_latest_run_of_a_required_check_stands_in_the_way() {
    let world = World::start().await;
    let pr = approved(&world).await;
    for shard in 0..120 {
        pr.optional_check(&format!("shard {shard}"), "FAILURE").await;
    }
    pr.required_check("build", "FAILURE").await;
    assert_eq!(merging(&world, &pr).await["failed_checks"], json!(["build"]));
    assert_eq!(world.verdict(&pr).await["cost"]["checks"], "failing");

    pr.required_check("build", "SUCCESS").await;
    let now = snapshot(&world, &pr).await["merging"].take();
    assert_eq!((&now["failed_checks"], &now["pending"]), (&json!([]), &json!(false)));
    assert_eq!(world.verdict(&pr).await["cost"]["checks"], "passing");

    pr.rebase().await;
    assert_eq!(merging(&world, &pr).await["pending"], true, "it has not reported on the new head");
    world.abandon().await;
}

#[tokio::test]
async fn each_refusal_is_found_by_its_webhook_or_else_by_a_sweep() {
    for webhooks in [Webhooks::Delivered, Webhooks::Lost] {
        let every = if webhooks == Webhooks::Lost { "2m" } else { "12h" };
        let world = World::build().config(&format!("github.sweep_every = '{every}'")).start().await;
        world.github.webhooks_are(webhooks);
        let pr = approved(&world).await;
        let expect = async |refusal: Option<&str>, automatic: bool| {
            let now = merging(&world, &pr).await;
            assert_eq!((&now["refusal"], &now["automatic"]), (&json!(refusal), &json!(automatic)));
        };
        pr.open_thread("ada").await;
        expect(None, false).await;
        pr.require_resolved_threads();
        pr.nudge().await;
        expect(Some("open_threads"), false).await;
        pr.resolve_threads().await;
        expect(None, false).await;

        pr.auto_merge(true).await;
        expect(None, true).await;
        pr.enqueue().await;
        pr.throw_from_queue().await;
        expect(Some("thrown_out"), false).await;
        pr.enqueue().await;
        expect(None, true).await;
        pr.dequeue().await;
        expect(None, false).await;

        pr.fall_behind();
        world.advance(every).await;
        expect(Some("behind"), false).await;
        world.abandon().await;
    }
}

#[tokio::test]
async fn blocked_is_believed_only_with_a_rule_that_could_be_the_cause() {
    let world = World::start().await;
    let pr = approved(&world).await;
    let cases = [
        (vec!["UPDATE"], None),
        (vec!["REQUIRED_SIGNATURES"], Some("blocked")),
        (vec!["A_RULE_OF_NEXT_YEAR"], Some("blocked")),
        (vec!["REQUIRED_SIGNATURES", "UPDATE"], None),
        (vec!["DELETION", "NON_FAST_FORWARD"], None),
    ];
    for (rules, refusal) in cases {
        world.github.configure("acme/api", |repo| repo.other_rules = rules);
        pr.nudge().await;
        assert_eq!(merging(&world, &pr).await["refusal"], json!(refusal));
    }
    world.abandon().await;
}

#[tokio::test]
async fn two_workflows_checks_of_one_name_are_two_checks() {
    for reads_actions in [true, false] {
        let world = World::start().await;
        world.github.installation("acme", |acme| acme.reads_actions = reads_actions);
        let pr = approved(&world).await;
        pr.require_check("test");
        pr.check_in_workflow(1, "test", "FAILURE").await;
        pr.check_in_workflow(2, "test", "SUCCESS").await;
        assert_eq!(merging(&world, &pr).await["failed_checks"], json!(["test"]));
        pr.check_in_workflow(1, "test", "SUCCESS").await;
        assert_eq!(merging(&world, &pr).await["failed_checks"], json!([]));
        world.abandon().await;
    }
}

#[tokio::test]
async fn a_red_optional_check_an_unreported_one_and_each_ejection_are_known() {
    let world = World::start().await;
    let pr = approved(&world).await;
    for _ in 0..2 {
        pr.enqueue().await;
        pr.throw_from_queue().await;
    }
    pr.enqueue().await;
    pr.dequeue().await;
    pr.require_check("licence");
    pr.optional_check("spelling", "FAILURE").await;

    let read = merging(&world, &pr).await;
    assert_eq!((&read["failed_optional"], &read["unreported"]), (&json!(["spelling"]), &json!(["licence"])));
    assert_eq!(read["ejections"].as_array().unwrap().len(), 2);
    assert_eq!(world.verdict(&pr).await["cost"]["checks"], "pending");
    world.abandon().await;
}

#[tokio::test]
async fn a_forbidden_detail_neither_fails_a_read_nor_passes_for_nothing() {
    for field in ["below", "baseRef", "checks"] {
        let world = World::start().await;
        world.github.require_approvals(2);
        world.github.state().forbidden_field = Some(field);
        let pr = approved(&world).await;
        pr.required_check("build", "SUCCESS").await;
        assert_eq!(merging(&world, &pr).await["unreported"], json!([]), "{field}");
        let approvals = world.verdict(&pr).await["approvals"].take();
        assert_eq!((&approvals["required"], &approvals["fresh"]), (&json!(2), &json!(1)), "{field}");
        world.abandon().await;
    }
}

#[tokio::test]
async fn the_assignees_the_pusher_and_an_author_who_cannot_merge_are_known() {
    let world = World::start().await;
    world.github.set_write_access("visitor", false);
    let (inside, outside) = (approved(&world).await, world.github.open_pr("acme/api", "visitor").await);
    outside.push_as("bo").await;
    outside.approve("ada").await;
    outside.assign("eve").await;
    world.advance("5s").await;

    let read = snapshot(&world, &outside).await;
    assert_eq!([&read["pushes"][1]["by"]["login"], &read["assignees"][0]["login"]], ["bo", "eve"]);
    assert_eq!(read["author_is_outsider"], true);
    assert_eq!(snapshot(&world, &inside).await["author_is_outsider"], false);
    world.abandon().await;
}
