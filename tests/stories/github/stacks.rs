//! Stacked pull requests, and bases that move.

use crate::support::github::PERSONAL_TOKEN;
use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

async fn stack(world: &World) -> (Pr, Pr) {
    let lower = world.github.open_for(&[]).await;
    let upper =
        world.github.open_above(&lower, NewPr { paths: &["src/web/login.rs"], ..NewPr::default() }).await;
    (lower, upper)
}

#[tokio::test]
async fn a_stack_takes_its_rules_from_its_base_and_a_mere_chain_does_not() {
    let world = World::start().await;
    world.github.require_approvals(2);
    let (_, upper) = stack(&world).await;
    let chained = world.github.open(NewPr { base_branch: "topic-1", ..NewPr::default() }).await;
    world.advance("5s").await;
    for (pr, required, source) in [(upper, 2, "ruleset"), (chained, 1, "policy")] {
        let approvals = &world.verdict(&pr).await["approvals"];
        assert_eq!((&approvals["required"], &approvals["source"]), (&required.into(), &source.into()));
    }
    world.finish().await;
}

#[tokio::test]
async fn a_restack_or_retarget_with_the_same_change_keeps_its_approvals() {
    let world = World::plain().start().await;
    let (lower, upper) = stack(&world).await;
    upper.approve("ada").await;
    world.advance("1m").await;
    lower.rebase().await;
    upper.restack(&lower).await;
    world.advance("1h").await;
    assert_eq!(world.verdict(&upper).await["state"], "ready");

    lower.merge().await;
    upper.retarget().await;
    world.advance("1h").await;
    assert_eq!(world.verdict(&upper).await["state"], "ready");
    assert_eq!(world.pings(ADA_STAND), 0);

    upper.push().await;
    world.advance("1h").await;
    assert_says(&world.only_text(ADA_STAND), &["You approved"]);
    world.finish().await;
}

#[tokio::test]
async fn a_restack_that_was_never_watched_keeps_its_approvals_too() {
    let world = World::build().system_clock().stopped().await;
    let (lower, upper) = stack(&world).await;
    upper.approve("ada").await;
    lower.rebase().await;
    upper.restack(&lower).await;
    let mut scan = world.command();
    scan.args(["scan", "acme/api", "--fail-on=stale_approval"]);
    scan.env("GITHUB_TOKEN", PERSONAL_TOKEN).env("GITHUB_API_URL", world.github.url());
    let ran = world.run(scan).await;
    assert_eq!(ran.code, 0, "{}", ran.stdout);
}

#[tokio::test]
async fn an_approval_dismissed_for_a_new_merge_base_is_asked_for_again() {
    let world = World::start().await;
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.change_merge_base().await;
    world.advance("1h").await;
    assert_says(&world.only_text(ADA_STAND), &["You approved", "merge base"]);
    world.finish().await;
}

#[tokio::test]
async fn the_top_of_a_stack_is_not_ready_to_merge_before_what_is_below_it() {
    let world = World::build().policy("solicit = 'off'").start().await;
    let (lower, upper) = stack(&world).await;
    upper.approve("ada").await;
    world.advance("1h").await;
    assert_eq!(world.verdict(&upper).await["headline"], "Approved, and waiting for the pull request below");
    assert_eq!(world.pings(PAT_MATRIX), 0);
    world.advance("7d").await;
    assert_eq!((world.findings(&upper).await.len(), world.pings(PAT_MATRIX)), (0, 0));

    lower.merge().await;
    upper.retarget().await;
    assert_eq!(world.holders(&upper).await, ["pat: ready_to_merge"]);
    world.abandon().await;
}
