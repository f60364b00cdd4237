//! An author sees who has their pull requests, and can change that.

use super::*;

#[tokio::test]
async fn an_author_sees_who_was_picked_since_when_and_whether_they_are_at_work() {
    let world = in_person().roster(|roster| {
        roster.set(ADA, "timezone = 'Europe/Berlin'").set(CY, "timezone = 'America/New_York'")
    });
    let world = world.start().await;
    opened(&world, &[]).await;
    opened(&world, &["cy"]).await;
    world.advance("15m").await;
    let mine = say(&world, PAT_MATRIX, "my prs").await;
    assert_says(
        &mine,
        &[
            "You have 2 open pull requests",
            "With Ada Example to review it, since Monday 09:00",
            "at work now",
        ],
    );
    assert_says(&mine, &["With Cy Example to review it", "back at work on Monday 14:00 UTC · not told yet"]);

    assert_says(&say(&world, DI_MATRIX, "status acme/api#1").await, &["With Ada Example", "0 of 1 approval"]);
    assert_says(&say(&world, DI_MATRIX, "mine").await, &["no open pull requests"]);
    assert_says(&say(&world, DI_MATRIX, "status acme/api#9").await, &["no such pull request"]);
    world.finish_with(&[(ADA_MATRIX, 1)]).await;
}

#[tokio::test]
async fn status_says_nothing_of_a_repository_that_the_asker_or_the_room_may_not_see() {
    let mut world = in_person().stopped().await;
    world.github.configure("acme/api", |settings| settings.closed_to = vec!["di"]);
    world.resume().await;
    opened(&world, &["cy"]).await;
    assert_says(&say(&world, DI_MATRIX, "status acme/api#1").await, &["no such pull request"]);
    world.edit_roster(|roster| roster.room("reviews", "audience = 'mixed'")).await;
    for words in ["status acme/api#1", "mine"] {
        let answer = say(&world, PAT_MATRIX, words).await;
        assert_says(&answer, &["private repository"]);
        assert_omits(&answer, &["Tighten", "acme/api", "cy"]);
    }
    world.abandon().await;
}

#[tokio::test]
async fn an_author_adds_a_reviewer_and_moves_a_review_and_nobody_else_can() {
    let world = in_person().start().await;
    let pr = opened(&world, &["cy"]).await;
    assert_says(
        &say(&world, EVE_MATRIX, "reassign acme/api#1 to di").await,
        &["only its author or an operator"],
    );
    assert_omits(&say(&world, EVE_MATRIX, "add di to acme/api#1").await, &["is asked"]);

    assert_says(&say(&world, PAT_MATRIX, "reassign acme/api#1 to di").await, &["goes to Di Example"]);
    assert_says(&say(&world, PAT_MATRIX, "add Eve Example").await, &["Eve Example is asked"]);
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["di: solicited", "eve: solicited"]);
    assert_says(&world.only_text(CY_MATRIX), &["was given to somebody else"]);
    assert_says(&world.only_text(EVE_MATRIX), &["Pat Example would like your review"]);
    world.finish_with(&[(DI_MATRIX, 1), (PAT_MATRIX, 0)]).await;
}

#[tokio::test]
async fn an_author_cannot_move_a_request_for_changes_out_of_their_way() {
    let world = in_person().start().await;
    let pr = opened(&world, &[]).await;
    pr.block("cy").await;
    pr.push().await;
    world.advance("11m").await;
    assert_says(&say(&world, PAT_MATRIX, "reassign acme/api#1 to di").await, &["nobody else can lift"]);
    assert_eq!(world.holders(&pr).await, ["cy: finding_addressed"]);
    world.abandon().await;
}

#[tokio::test]
async fn slacks_home_has_their_queue_their_pull_requests_and_their_settings() {
    let world = World::build().on_slack().start().await;
    world
        .github
        .open(NewPr { author: "cy", title: "Cache the loader", reviewers: &["ada"], ..NewPr::default() })
        .await;
    opened(&world, &["cy"]).await;
    world.slack.open_home(CY_SLACK);
    world.until(async || !world.slack.home(CY_SLACK).is_empty()).await;
    assert_says(
        &world.slack.home(CY_SLACK),
        &["Waiting for you", "Tighten", "Cache the loader", "With Ada Example", "Your settings"],
    );

    world.slack.press_in_home(CY_SLACK, "Asia/Tokyo");
    world
        .until(async || world.slack.home(CY_SLACK).matches("Your time zone is Asia/Tokyo").count() == 2)
        .await;
    world.slack.press_in_home(CY_SLACK, "Don't pick me");
    world.until(async || world.slack.home(CY_SLACK).contains("Pick me")).await;
    world.finish_with(&[(ADA_SLACK, 1), (CY_SLACK, 1)]).await;
}
