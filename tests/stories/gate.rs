//! What the gate finds.

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn a_pull_request_with_nobody_who_can_act_is_queued_on_nobody() {
    let world = World::plain().roster(|roster| roster.set(ADA, "active = false")).start().await;
    for reviewers in [&[][..], &["copilot[bot]"], &["ada"], &["acme/auth"]] {
        let pr = world.github.open_for(reviewers).await;
        world.advance("1m").await;
        assert_eq!(world.findings(&pr).await, ["queued_on_nobody"], "{reviewers:?}");
    }
    world.finish().await;
}

#[tokio::test]
async fn approving_twice_counts_once_and_ends_only_that_ask() {
    let world = World::plain().start().await;
    world.github.configure("acme/api", |repo| (repo.rulesets, repo.classic) = (vec![1, 2], Some(1)));
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("1m").await;
    world.github.webhooks_are(Webhooks::OneByOne);
    pr.approve("bo").await;
    pr.approve("bo").await;
    pr.remark("bo").await;
    world.advance("1m").await;

    let approvals = &world.verdict(&pr).await["approvals"];
    assert_eq!([&approvals["required"], &approvals["fresh"], &approvals["missing"]], [2, 1, 1]);
    assert_eq!(approvals["source"], "ruleset");
    assert_eq!(world.findings(&pr).await, ["short_of_approvals"]);
    assert_eq!(world.holders(&pr).await, ["ada: review_requested", "pat: feedback"]);
    assert_says(&world.only_text(BO_STAND), &["You approved"]);
    assert_says(&world.only_text(ADA_STAND), &["needs your review"]);
    world.finish().await;
}

#[tokio::test]
async fn the_count_comes_from_protection_or_else_from_the_repositorys_policy() {
    let world = World::build().config("[[repos]]\nmatch = 'acme/web'\nrequired_approvals = 3").start().await;
    world.github.configure("acme/api", |repo| (repo.rulesets, repo.classic) = (vec![], Some(2)));
    world.github.configure("acme/web", |repo| (repo.rulesets, repo.free_plan) = (vec![], true));
    for (repo, required, source) in [("acme/api", 2, "branch_protection"), ("acme/web", 3, "policy")] {
        let pr = world.github.open_pr(repo, "pat").await;
        let approvals = &world.verdict(&pr).await["approvals"];
        assert_eq!((&approvals["required"], &approvals["source"]), (&required.into(), &source.into()));
    }
    world.finish().await;
}

#[tokio::test]
async fn only_writers_approve_or_block() {
    let world = World::plain().start().await;
    world.github.set_write_access("visitor", false);
    let pr = world.github.open_for(&[]).await;
    pr.approve("visitor").await;
    assert_eq!(world.verdict(&pr).await["state"], "waiting");
    pr.approve("ada").await;
    pr.block("visitor").await;
    assert_eq!(world.verdict(&pr).await["state"], "ready");
    world.finish().await;
}

#[tokio::test]
async fn a_rebase_is_silent_and_new_code_pings_once() {
    let world = World::plain().start().await;
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    pr.rebase().await;
    world.advance("1h").await;
    assert_eq!(world.verdict(&pr).await["state"], "ready");
    assert_eq!(world.pings(ADA_STAND), 0);

    pr.push_change("src/auth.rs").await;
    world.github.repeat_last_webhook().await;
    world.advance("1h").await;
    assert_eq!(world.findings(&pr).await, ["short_of_approvals", "stale_approval"]);
    assert_says(&world.only_text(ADA_STAND), &["You approved, and the code has changed since", &pr.head()]);
    assert_eq!(world.github.server.calls("/compare/"), 3, "each commit is compared once");
    world.finish().await;
}

#[tokio::test]
async fn stale_can_mean_any_new_head_or_never() {
    for (stale, after_rebase, after_push) in [("head", "waiting", "waiting"), ("never", "ready", "ready")] {
        let world = World::plain().policy(&format!("stale = '{stale}'")).start().await;
        let pr = world.github.open_for(&[]).await;
        pr.approve("ada").await;
        pr.rebase().await;
        assert_eq!(world.verdict(&pr).await["state"], after_rebase);
        pr.push().await;
        assert_eq!(world.verdict(&pr).await["state"], after_push);
        world.finish().await;
    }
}

#[tokio::test]
async fn an_approval_that_a_push_dismissed_is_asked_for_again_with_the_difference() {
    let world = World::start().await;
    world.github.configure("acme/api", |repo| repo.dismiss_stale = true);
    let pr = world.github.open_for(&[]).await;
    pr.approve("bo").await;
    let approved = pr.head();
    pr.push().await;
    world.advance("1h").await;
    assert_says(&world.only_text(BO_STAND), &["dismissed", &format!("/files/{approved}..{}", pr.head())]);
    world.finish().await;
}

#[tokio::test]
async fn what_github_still_requires_is_missing_even_if_no_rule_shows_it() {
    let world = World::start().await;
    world.github.configure("acme/api", |repo| repo.unseen_requirement = true);
    let pr = world.github.open_for(&[]).await;
    pr.approve("ada").await;
    let verdict = world.verdict(&pr).await;
    assert_eq!((&verdict["state"], &verdict["approvals"]["missing"]), (&"waiting".into(), &1.into()));
    world.finish().await;
}

#[tokio::test]
async fn reviews_past_the_first_page_are_read() {
    let world = World::plain().start().await;
    world.github.webhooks_are(Webhooks::Lost);
    let pr = world.github.open_for(&[]).await;
    pr.block("bo").await;
    for _ in 0..120 {
        pr.approve("ada").await;
    }
    world.github.repeat_last_webhook().await;
    assert_eq!(world.holders(&pr).await, ["pat: changes_requested"]);
    world.finish().await;
}

#[tokio::test]
async fn ignored_labels_and_authors_have_no_holder_and_brackets_are_no_glob() {
    let policy = "ignore_labels = ['On Hold']\nignore_authors = ['dependabot[bot]']";
    let world = World::build().policy(policy).start().await;
    let by =
        async |author| world.github.open(NewPr { author, reviewers: &["ada"], ..NewPr::default() }).await;
    let (bump, lookalike) = (by("dependabot[bot]").await, by("dependabott").await);
    world.advance("1m").await;
    assert_eq!(world.verdict(&bump).await["state"], "ignored");
    assert_says(&world.only_text(ADA_STAND), &[&lookalike.url()]);

    lookalike.label("on hold").await;
    assert_eq!(world.holders(&lookalike).await, [""; 0]);
    world.finish().await;
}
