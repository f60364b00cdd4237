//! Bots as authors and as reviewers, and assignees.

use super::*;

#[tokio::test]
async fn an_assignee_is_the_first_pick_even_if_assigned_a_moment_later() {
    let world = World::start().await;
    let pr = opened(&world, &[]).await;
    pr.assign("eve").await;
    world.advance("11m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["eve: solicited".into()], 0));
    assert_says(&world.only_text(EVE_STAND), &["you are assigned to it"]);
    world.finish_with(&[(EVE_MATRIX, 1)]).await;
}

#[tokio::test]
async fn a_bots_backport_is_its_assignees_to_fix() {
    let world = World::start().await;
    for author in ["backport[bot]", "cherry-pick-robot"] {
        let pr = world.github.open(NewPr { author, reviewers: &["ada"], ..NewPr::default() }).await;
        pr.set_conflicts(true);
        pr.assign("cy").await;
        world.advance("1h").await;
        assert_eq!(world.holders(&pr).await, ["ada: review_requested", "cy: conflicts"]);
    }
    assert_says(&world.texts(CY_MATRIX)[0], &["it conflicts"]);
    world.finish_with(&[(ADA_STAND, 1)]).await;
}

#[tokio::test]
async fn a_further_comment_gives_a_bot_no_more_time_to_answer() {
    let world = World::start().await;
    let pr = world.github.open_pr("acme/api", "dependabot[bot]").await;
    pr.approve_with_threads("cy", 1).await;
    world.advance("47h").await;
    pr.say("eve", "We took the same update last week.").await;
    world.advance("2h").await;
    assert_eq!(world.holders(&pr).await, ["cy: needs_decision"]);
    world.finish_with(&[(CY_MATRIX, 1)]).await;
}

#[tokio::test]
async fn a_coding_agents_draft_is_told_once_it_requests_its_assignee() {
    let world = World::start().await;
    let pr =
        world.github.open(NewPr { author: "copilot-swe-agent[bot]", draft: true, ..NewPr::default() }).await;
    pr.assign("cy").await;
    world.advance("1h").await;
    assert_eq!(world.pings(CY_MATRIX), 0);
    pr.request("cy").await;
    world.advance("11m").await;
    assert_says(&world.only_text(CY_MATRIX), &["has finished a draft for you"]);
    world.finish().await;
}

#[tokio::test]
async fn a_standing_release_pull_request_asks_nobody_and_is_not_stuck() {
    let world = World::start().await;
    let pr = world.github.open(NewPr { author: "release-please[bot]", ..NewPr::default() }).await;
    pr.label("autorelease: pending").await;
    world.advance("20d").await;
    assert_eq!((world.matrix.sent_count(), world.discord.sent().len()), (0, 0));
    assert_eq!(world.verdict(&pr).await["stuck"], false);
    world.finish().await;
}

#[tokio::test]
async fn the_search_for_a_bots_reviewer_stops_with_the_first_who_lets_it_lapse() {
    let world = World::start().await;
    let pr = world.github.open(NewPr { author: "changesets[bot]", ..NewPr::default() }).await;
    for _ in 0..10 {
        world.advance("3d").await;
        pr.push().await;
    }
    world.idle().await;
    let asked: Vec<_> = world.asks().await.iter().map(|ask| ask["holder"].clone()).collect();
    assert_eq!(asked, ["ada"]);
    assert_eq!(world.verdict(&pr).await["stuck"], true);
    world.finish_with(&[(ADA_STAND, 2), (ADA_MATRIX, 1)]).await;
}

#[tokio::test]
async fn people_wait_until_the_review_bot_has_been_answered() {
    let world = World::build().policy("review_bots = ['coderabbitai']").start().await;
    let pr = opened(&world, &["ada"]).await;
    assert_eq!(world.silence(&pr, "ada").await, "waiting_for_bots");
    pr.review_with_threads("coderabbitai[bot]", "COMMENTED", &["This can overflow."]).await;
    world.advance("20m").await;
    assert_eq!(world.pings(ADA_STAND), 0);
    pr.push().await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
async fn they_wait_an_hour_at_most_and_not_at_all_when_it_is_urgent() {
    let world = World::build().policy("review_bots = ['copilot']").start().await;
    let (usual, urgent) = (world.github.open_for(&[]).await, opened(&world, &["bo"]).await);
    urgent.label("hotfix").await;
    world.advance("1m").await;
    assert_eq!((world.pings(BO_STAND), world.holders(&usual).await.len()), (1, 0));
    assert_eq!(world.verdict(&usual).await["parked"]["reason"], "review_bot");
    world.advance("1h").await;
    assert_eq!((world.holders(&usual).await, world.alerts()), (vec!["ada: solicited".into()], String::new()));
    world.finish_with(&[(ADA_STAND, 1)]).await;
}
