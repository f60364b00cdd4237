//! Whose turn it is, and one ping for each.

use jiff::SignedDuration;

use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn a_request_becomes_one_mention_that_says_what_why_and_by_when() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("19s").await;
    assert_eq!(world.pings(ADA_STAND), 0, "it settles first");
    world.advance("1s").await;
    insta::assert_snapshot!(world.only_text(ADA_STAND));
    assert_eq!(world.outcomes("ada").await, ["confirmed"]);
    assert_eq!(world.findings(&pr).await, [""; 0]);
    world.finish().await;
}

#[tokio::test]
async fn a_delivery_that_comes_twice_and_again_after_a_restart_is_one_mention() {
    let mut world = World::start().await;
    world.github.open_for(&["bo"]).await;
    world.github.repeat_last_webhook().await;
    world.advance("1m").await;
    world.restart().await;
    for hook in world.github.recent_webhooks().iter().rev() {
        assert_eq!(world.github.deliver(hook).await, Some(202));
    }
    world.advance("1h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_block_is_the_authors_turn_and_comes_back_with_one_ping() {
    let world = World::build().policy("solicit = 'off'").start().await;
    world.github.require_approvals(2);
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    pr.block("bo").await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["pat: changes_requested"]);
    assert_eq!(world.silence(&pr, "bo").await, "waiting_for_author");
    assert_says(&world.only_text(PAT_STAND), &["Bo Example asked you for changes"]);
    assert_eq!(world.pings(BO_STAND), 1);

    pr.push().await;
    pr.request("bo").await;
    world.advance("1h").await;
    assert_eq!(world.pings(BO_STAND), 2);
    assert_says(&world.only_text(PAT_STAND), &["has its answer"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reviewer_is_asked_only_once_the_author_has_stopped_pushing() {
    let world = World::start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    for _ in 0..3 {
        pr.push().await;
        world.advance("9m").await;
    }
    assert_eq!((world.pings(ADA_STAND), world.silence(&pr, "ada").await), (0, "grace".into()));
    world.advance("2m").await;
    assert_says(&world.only_text(ADA_STAND), &["You asked for changes, and the code has changed since"]);
    world.finish().await;
}

#[tokio::test]
async fn a_reply_pings_and_so_does_the_code_that_follows_it_but_only_once() {
    let world = World::start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    pr.comment("pat").await;
    world.advance("1h").await;
    assert_says(&world.only_text(ADA_STAND), &["they have replied"]);
    for _ in 0..2 {
        pr.push().await;
        world.advance("1h").await;
        assert_eq!(world.pings(ADA_STAND), 2);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_request_that_is_taken_back_leaves_the_block_with_the_author() {
    let world = World::start().await;
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    world.advance("5m").await;
    pr.request("ada").await;
    world.advance("5m").await;
    assert_eq!(world.holders(&pr).await, ["ada: review_requested"]);

    pr.unrequest("ada").await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["pat: changes_requested"]);
    assert_says(&world.only_text(ADA_STAND), &["no longer needs you"]);
    assert_says(&world.only_text(PAT_STAND), &["asked you for changes"]);

    pr.push().await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["ada: finding_addressed"]);
    assert_eq!((world.pings(ADA_STAND), world.pings(PAT_STAND)), (2, 1));
    assert_says(&world.texts(ADA_STAND)[1], &["needs another look", "the code has changed since"]);
    world.finish().await;
}

#[tokio::test]
async fn a_turn_that_came_back_between_two_snapshots_is_a_new_turn() {
    let mut world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    world.stop().await;
    pr.block("ada").await;
    pr.push().await;
    pr.request("ada").await;
    world.resume().await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 2);
    world.finish().await;
}

#[tokio::test]
async fn changes_during_a_turn_edit_its_message_and_wake_nobody() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("1m").await;
    assert!(world.matrix.messages_to(ADA_STAND)[0].edits.is_empty(), "being told is no change");
    pr.push_change("src/more.rs").await;
    pr.retitle("Tighten expiry everywhere").await;
    world.advance("1h").await;
    for stand in [ADA_STAND, BO_STAND] {
        assert_says(&world.only_text(stand), &["Tighten expiry everywhere", "2 files"]);
    }
    pr.merge().await;
    world.advance("1m").await;
    for stand in [ADA_STAND, BO_STAND] {
        assert_says(&world.only_text(stand), &["✓", "is merged"]);
        assert_omits(&world.only_text(stand), &[stand]);
    }
    world.finish().await;
}

#[tokio::test]
async fn twenty_pull_requests_from_a_bot_are_one_notice_that_fits() {
    let world = World::start().await;
    for _ in 0..20 {
        let title = "Bump a dependency with a rather long name from 1.2.3 to 1.2.4 in the backend group";
        world
            .github
            .open(NewPr { author: "dependabot[bot]", title, reviewers: &["ada", "bo"], ..NewPr::default() })
            .await;
    }
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["needs 20 reviews", "/pull/20"]);
    assert_says(&world.only_text(BO_STAND), &["needs 20 reviews", " more", "/pulls/review-requested"]);
    world.finish().await;
}

#[tokio::test]
async fn a_notice_takes_along_what_is_only_settling() {
    let world = World::start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("15s").await;
    world.github.open_for(&["ada"]).await;
    world.advance("5s").await;
    assert_says(&world.only_text(ADA_STAND), &["/pull/1", "/pull/2"]);
    world.finish().await;
}

#[tokio::test]
async fn a_draft_is_silent_and_its_horizon_starts_when_it_is_ready() {
    let world = World::start().await;
    let pr = world.github.open(NewPr { draft: true, reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("3d").await;
    assert_eq!(world.pings(BO_STAND), 0);
    pr.ready().await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(world.asks().await[0]["horizon"], "2027-01-11T09:00:20Z");
    world.finish().await;
}

#[tokio::test]
async fn toggling_a_draft_or_a_request_keeps_the_same_asks_and_picks() {
    let world = World::start().await;
    world.github.require_approvals(2);
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    let (holders, asks) = (world.holders(&pr).await, world.asks().await);
    assert_eq!(holders, ["ada: review_requested", "bo: solicited"]);

    pr.draft().await;
    world.advance("30s").await;
    pr.ready().await;
    pr.unrequest("ada").await;
    pr.request("ada").await;
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, holders);
    assert_eq!(world.list("/api/v1/asks?open=true").await, asks);
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn ready_to_merge_goes_to_the_person_and_never_to_their_stand() {
    let world =
        World::build().roster(|roster| roster.set("Pat's Stand", "github = 'pat-stand[bot]'")).start().await;
    for author in ["pat", "pat-stand[bot]"] {
        world.github.open_pr("acme/api", author).await.approve("ada").await;
        world.advance("1h").await;
    }
    assert_eq!(world.pings(PAT_STAND), 0);
    let texts = world.texts(PAT_MATRIX);
    assert!(
        texts.len() == 2
            && texts
                .iter()
                .all(|text| text.contains("ready for you to merge") && text.contains("Ada Example approved")),
        "{texts:#?}"
    );
    world.finish().await;
}

#[tokio::test]
async fn two_agents_cannot_answer_each_other_for_ever() {
    let world = World::build().policy("max_pings = 2\ngrace = '0s'").start().await;
    let pr = world.github.open_for(&["ada"]).await;
    for _ in 0..5 {
        world.advance("1m").await;
        pr.block("ada").await;
        world.advance("1m").await;
        pr.push().await;
    }
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(PAT_STAND)), (2, 2));
    assert!(world.findings(&pr).await.contains(&"ping_pong".into()));
    assert_eq!((world.pings(ADA_MATRIX), world.pings(PAT_MATRIX)), (1, 1), "the owners hear once");

    world.advance("24h").await;
    assert_eq!(world.pings(ADA_STAND), 3, "what waited goes out");
    world.finish().await;
}

#[tokio::test]
async fn a_backlog_is_released_a_few_at_a_time_newest_first() {
    let mut world = World::plain().policy("max_open_asks = 2").stopped().await;
    let mut prs = Vec::new();
    for days in [40, 5, 4, 3, 2] {
        let age = SignedDuration::from_hours(24 * days);
        prs.push(world.github.open(NewPr { age, reviewers: &["ada"], ..NewPr::default() }).await);
    }
    world.resume().await;
    world.advance("1h").await;
    let first = world.only_text(ADA_STAND);
    assert_says(&first, &["/pull/5", "/pull/4"]);
    assert_omits(&first, &["/pull/3"]);
    assert_eq!(world.silence(&prs[2], "ada").await, "backlog");

    prs[4].approve("ada").await;
    world.advance("1m").await;
    assert_says(&world.texts(ADA_STAND)[1], &["Example · Pat Example needs your review", "/pull/3"]);

    assert_eq!(world.silence(&prs[0], "ada").await, "idle_backlog");
    prs[0].push().await;
    world.advance("1m").await;
    assert_says(&world.texts(ADA_STAND)[2], &["/pull/1"]);
    world.finish().await;
}

#[tokio::test]
async fn a_dry_run_tells_nobody_and_its_asks_go_out_when_it_ends() {
    let mut world =
        World::build().policy("dry_run = true\nsolicit = 'request'\ncheck_run = 'report'").start().await;
    let asked = world.github.open_for(&["ada"]).await;
    let vacant = world.github.open(NewPr { paths: &["web/app.js"], ..NewPr::default() }).await;
    world.advance("5d").await;
    assert!(world.matrix.messages().is_empty() && world.discord.sent().is_empty());
    assert!(vacant.requested().is_empty() && asked.check_runs().is_empty());
    assert_eq!(world.outcomes("ada").await, ["withheld: dry_run"]);

    world.configure("policy.dry_run = false");
    world.restart().await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    assert_eq!(vacant.requested(), ["bo"]);
    world.finish().await;
}

#[tokio::test]
async fn with_wait_for_checks_red_is_the_authors_turn_and_green_the_reviewers() {
    let world = World::build().policy("wait_for_checks = true").start().await;
    let pr =
        world.github.open(NewPr { checks: Some("PENDING"), reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("1h").await;
    assert_eq!(world.silence(&pr, "ada").await, "waiting_for_checks");
    pr.checks("FAILURE").await;
    world.advance("11m").await;
    assert_says(&world.only_text(PAT_STAND), &["checks fail"]);
    assert_eq!(world.pings(ADA_STAND), 0);
    pr.checks("SUCCESS").await;
    world.advance("1s").await;
    assert_says(&world.only_text(ADA_STAND), &["checks pass"]);
    world.finish().await;
}

#[tokio::test]
async fn checks_that_never_finish_hold_an_ask_for_one_horizon() {
    let world = World::build().policy("wait_for_checks = true").start().await;
    world.github.open(NewPr { checks: Some("PENDING"), reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("47h").await;
    assert_eq!(world.pings(ADA_STAND), 0);
    world.advance("2h").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn a_notice_comes_to_say_how_the_checks_ended() {
    let world = World::start().await;
    let pr =
        world.github.open(NewPr { checks: Some("PENDING"), reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("5m").await;
    assert_says(&world.only_text(ADA_STAND), &["checks running"]);
    pr.checks("FAILURE").await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["checks fail"]);
    world.finish().await;
}
