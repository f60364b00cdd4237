//! Somebody leaves the company, and only Slack knows.

use crate::support::github::pr::Pr;
use crate::support::world::*;

/// Ada and Cy own the code, and have only their accounts on Slack. Ada has been told of a review.
async fn with_ada_reviewing() -> (World, Pr) {
    let builder = World::build().on_slack().roster(|roster| {
        roster.remove("Ada's Stand").unset(ADA, "matrix");
        roster.set(ADA, "owns = ['acme/api']").set(CY, "owns = ['acme/api']")
    });
    let world = builder.start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_SLACK), world.pings(CY_SLACK)), (1, 0));
    (world, pr)
}

async fn has_left(world: &World) -> bool {
    world.asks().await.iter().any(|ask| ask["holder"] == "ada" && ask["end"] == "left")
}

#[tokio::test]
async fn their_review_moves_on_and_they_are_not_picked_until_they_are_back() {
    let (world, pr) = with_ada_reviewing().await;
    world.slack.change_user(ADA_SLACK, |user| user.deactivated = true);
    world.until(async || has_left(&world).await).await;
    world.advance("15m").await;
    assert_eq!(world.silence(&pr, "ada").await, "inactive");
    assert_eq!(world.pings(CY_SLACK), 1);
    assert_omits(&world.cli(&["suggest", &pr.name()]).await.stdout, &["ada"]);

    world.slack.change_user(ADA_SLACK, |user| user.deactivated = false);
    world.until(async || !world.map(&["who", "ada"]).await.contains("deactivated")).await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_SLACK), 2);
    world.abandon().await;
}

#[tokio::test]
async fn it_is_found_out_after_it_happened_while_standcall_was_stopped() {
    let (mut world, _) = with_ada_reviewing().await;
    world.stop().await;
    world.slack.state().user(ADA_SLACK).deactivated = true;
    world.resume().await;
    world.until(async || has_left(&world).await).await;
    world.advance("15m").await;
    assert_eq!(world.pings(CY_SLACK), 1);
    world.abandon().await;
}

#[tokio::test]
async fn somebody_whose_stand_can_be_told_keeps_their_review() {
    let world = World::build().on_slack().roster(|roster| roster.unset(BO, "discord")).start().await;
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    world.slack.change_user(BO_SLACK, |user| user.deactivated = true);
    world.until(async || world.map(&["who", "bo"]).await.contains("deactivated")).await;
    world.advance("15m").await;
    assert_eq!((world.holders(&pr).await.len(), world.pings(BO_STAND_SLACK)), (1, 1));
    assert_says(&world.holders(&pr).await[0], &["bo"]);
    world.finish().await;
}
