//! The App itself: suspended, removed, without a webhook, on an old server, and writing its check.

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn a_suspension_holds_every_ask_and_its_horizon_and_is_the_operators_news() {
    for webhooks in [Webhooks::Delivered, Webhooks::Lost] {
        let world = World::build().policy("notify_author = false").start().await;
        let pr = world.github.open_for(&[]).await;
        world.advance("11m").await;
        let told = world.only_text(ADA_STAND);

        world.github.webhooks_are(webhooks);
        world.github.change_installation("acme", "suspend").await;
        world.advance("7d").await;
        assert_eq!(world.only_text(ADA_STAND), told);
        assert_says(&world.alerts(), &["suspended", "Fix:"]);
        let ready = world.get("/readyz").await.to_string();
        assert_says(&ready, &["degraded", "suspended", "Unsuspend"]);
        assert_omits(&ready, &["acme"]);

        world.github.change_installation("acme", "unsuspend").await;
        world.advance("1d").await;
        assert_eq!(world.holders(&pr).await, ["ada: solicited"]);
        assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 0));
        assert_omits(&world.get("/readyz").await.to_string(), &["suspended"]);
        world.advance("36h").await;
        assert_says(&world.only_text(ADA_MATRIX), &["unless you keep it"]);
        assert_eq!(world.pings(ADA_STAND), 2, "the horizon runs again");
        world.finish().await;
    }
}

#[tokio::test]
async fn one_suspended_account_stops_no_horizon_of_another() {
    let world = World::build().config("github.allow = ['acme/*', 'apex/*']").start().await;
    world.github.open_for(&["ada"]).await;
    world.github.open(NewPr { repo: "apex/web", reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    world.github.change_installation("acme", "suspend").await;
    world.advance("3d").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 2));
    world.abandon().await;
}

#[tokio::test]
async fn an_app_that_is_installed_nowhere_is_degraded_until_it_is_installed() {
    let world = World::start().await;
    world.github.change_installation("acme", "deleted").await;
    assert_says(&world.get("/readyz").await.to_string(), &["degraded", "not installed"]);
    world.github.change_installation("acme", "created").await;
    assert_omits(&world.get("/readyz").await.to_string(), &["not installed"]);
    world.finish().await;
}

#[tokio::test]
async fn an_enforced_check_answers_the_merge_queue_with_or_without_its_event() {
    for unsubscribed in [vec!["pull_request"], vec!["merge_group"]] {
        let world = World::plain().policy("check_run = 'enforce'").start().await;
        let pr = world.github.open_for(&[]).await;
        pr.approve("ada").await;
        world.advance("2m").await;
        world.github.installation("acme", |installation| installation.unsubscribed = unsubscribed);
        let group = pr.enqueue().await;
        world.advance("5s").await;
        let runs = world.github.state().check_runs.clone().into_values();
        let conclusions: Vec<_> = runs.filter(|run| run.head == group).map(|run| run.conclusion).collect();
        assert_eq!(conclusions, ["success"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn running_the_check_again_reads_afresh_and_posts_a_new_run() {
    let world = World::plain().policy("check_run = 'enforce'").start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("2m").await;
    world.github.webhooks_are(Webhooks::Lost);
    pr.approve("ada").await;
    world.github.webhooks_are(Webhooks::Delivered);
    pr.rerun_check().await;
    world.advance("5s").await;
    let runs = pr.check_runs();
    assert_eq!((runs.len(), &*runs[runs.len() - 1].conclusion), (2, "success"));
    world.finish().await;
}

#[tokio::test]
async fn a_write_follows_a_repository_that_was_renamed_unseen() {
    let world = World::build().policy("solicit = 'request'\nnotify_author = false").start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("5s").await;
    world.github.webhooks_are(Webhooks::Lost);
    world.github.move_repo("acme/api", "acme/core").await;
    world.advance("11m").await;
    assert_eq!(pr.requested(), ["ada"]);
    assert_eq!(world.github.server.calls("^POST /repositories/"), 1);
    world.abandon().await;
}

async fn doctored() -> World {
    World::plain().system_clock().roster(|roster| roster.set(CY, "notify = 'person'")).start().await
}

#[tokio::test]
async fn doctor_passes_an_app_without_a_webhook() {
    let mut world = doctored().await;
    world.github.state().hooks.inactive = true;
    world.configure("github.sweep_every = '2m'");
    world.restart().await;
    let ran = world.cli(&["doctor"]).await;
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    assert_says(&ran.stdout, &["no webhook", "every 2m"]);
}

#[tokio::test]
async fn doctor_passes_the_first_manifest_and_says_what_more_would_bring() {
    let mut world = doctored().await;
    world.github.installation("acme", |acme| acme.unsubscribed = vec!["pull_request_review_thread"]);
    world.configure("policy.check_run = 'enforce'");
    world.restart().await;
    let ran = world.cli(&["doctor"]).await;
    assert_eq!(ran.code, 0, "{}", ran.stdout);
    assert_says(&ran.stdout, &["pull_request_review_thread", "merge_queues", "administration"]);
}

#[tokio::test]
async fn the_oldest_enterprise_server_is_sent_no_newer_field_and_an_older_one_fails_doctor() {
    let mut world = doctored().await;
    world.github.state().server_version = Some("3.17.4");
    world.configure(&format!("github.api_url = '{}/api/v3'", world.github.url()));
    world.restart().await;
    let pr = world.github.open(NewPr { base_branch: "topic-1", ..NewPr::default() }).await;
    assert_eq!(world.verdict(&pr).await["state"], "waiting");
    assert_eq!(world.cli(&["doctor"]).await.code, 0);

    world.github.state().server_version = Some("3.9.12");
    let ran = world.cli(&["doctor"]).await;
    assert_eq!(ran.code, 1);
    assert_says(&ran.stdout, &["3.9.12", "3.17"]);
}
