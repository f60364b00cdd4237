//! Giving work away can be undone for ten minutes.

use serde_json::json;

use super::*;

#[tokio::test]
async fn a_hand_off_is_undone_and_everybody_who_heard_of_it_reads_that() {
    let world = in_person().start().await;
    let pr = opened(&world, &["cy"]).await;
    assert_says(&say(&world, CY_MATRIX, "hand off to di").await, &["Handed off to Di Example", "`undo`"]);
    world.advance("5m").await;
    assert_says(&say(&world, DI_MATRIX, "undo").await, &["nothing to undo"]);

    assert_says(&say(&world, CY_MATRIX, "undo").await, &["Undone"]);
    world.advance("30m").await;
    assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);
    assert_says(&world.only_text(CY_MATRIX), &["needs your review"]);
    for id in [DI_MATRIX, PAT_MATRIX] {
        assert_says(&world.only_text(id), &["took it back"]);
    }

    say(&world, CY_MATRIX, "hand off to di").await;
    world.advance("11m").await;
    assert_says(&say(&world, CY_MATRIX, "undo").await, &["nothing to undo"]);
    assert_eq!(world.holders(&pr).await, ["di: solicited"]);
    world.finish_with(&[(DI_MATRIX, 2), (PAT_MATRIX, 2)]).await;
}

#[tokio::test]
async fn a_quick_press_on_undo_wakes_nobody() {
    let world = World::build().on_slack().start().await;
    let pr = opened(&world, &["cy"]).await;
    let handed_off = world.slack.press(&world.slack.sent_to(CY_SLACK)[0], CY_SLACK, "Hand off");
    answer_to(&world, handed_off).await;
    assert_says(
        &answer_to(&world, world.slack.press_in_answer(handed_off, CY_SLACK, "Undo")).await,
        &["Undone"],
    );
    world.advance("1h").await;
    assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);
    world.finish().await;
}

#[tokio::test]
async fn a_mute_and_a_not_mine_are_undone_too_but_not_what_has_been_acted_on() {
    let world = in_person().start().await;
    let pr = opened(&world, &["cy"]).await;
    say(&world, CY_MATRIX, "mute acme/api#1").await;
    say(&world, CY_MATRIX, "undo").await;
    assert_eq!(world.holders(&pr).await, ["cy: review_requested"]);

    pr.block("cy").await;
    world.advance("1m").await;
    say(&world, PAT_MATRIX, "not mine").await;
    assert_eq!(world.holders(&pr).await, ["cy: author_replied"]);
    say(&world, PAT_MATRIX, "undo").await;
    assert_eq!(world.holders(&pr).await, ["pat: changes_requested"]);

    let other = opened(&world, &["eve"]).await;
    say(&world, EVE_MATRIX, "hand off to di").await;
    world.advance("1m").await;
    other.approve("di").await;
    world.idle().await;
    assert_says(&say(&world, EVE_MATRIX, "undo").await, &["acted on it since"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_request_that_was_handed_off_comes_back() {
    let world = in_person().start().await;
    let token = world.token("Pat's Stand", &[]).await;
    let ask = json!({ "to": CY, "subject": "Rotate the keys", "horizon": "1d" });
    let (status, made) = world.call_as(&token, reqwest::Method::POST, "/api/v1/tools/ask", Some(ask)).await;
    assert_eq!(status, 200, "{made}");
    world.advance("1m").await;
    say(&world, CY_MATRIX, "hand off to di").await;
    world.advance("1m").await;
    say(&world, CY_MATRIX, "undo").await;
    world.advance("1m").await;
    assert_eq!(world.list("/api/v1/requests").await[0]["holder"], CY);
    assert_says(&world.only_text(DI_MATRIX), &["took it back"]);
    world.finish_with(&[(CY_MATRIX, 1)]).await;
}
