//! What a notice says, from its first line to its end.

use super::*;
use crate::support::github::hooks::Webhooks;

#[tokio::test]
async fn a_notice_says_who_wants_what_and_ends_as_a_tick_with_its_link() {
    let zone = "timezone = 'Europe/Berlin'";
    let world = in_person().roster(|roster| roster.set(CY, zone)).start().await;
    let pr = opened(&world, &["cy"]).await;
    let text = world.only_text(CY_MATRIX);
    let first_line =
        format!("{CY_MATRIX} Pat Example needs your review: “Tighten token expiry” · acme/api#1\n");
    assert!(text.starts_with(&first_line), "{text}");
    assert_says(&text, &["by Wednesday 10:00\n"]);
    assert_omits(&text, &[CY]);

    pr.approve("cy").await;
    world.advance("1m").await;
    let done = format!("{CY_MATRIX} ✓ You approved “Tighten token expiry” · acme/api#1\n{}", pr.url());
    assert_eq!(world.only_text(CY_MATRIX), done);
    world.finish_with(&[(PAT_MATRIX, 1)]).await;
}

#[tokio::test]
async fn a_tick_names_the_review_even_if_a_comment_followed_before_it_was_read() {
    let world = World::plain().start().await;
    world.github.webhooks_are(Webhooks::OneByOne);
    let pr = opened(&world, &["ada", "bo"]).await;
    pr.approve("ada").await;
    pr.remark("ada").await;
    pr.block("bo").await;
    pr.comment("bo").await;
    world.advance("1m").await;
    assert_says(&world.only_text(ADA_STAND), &["You approved"]);
    assert_says(&world.only_text(BO_STAND), &["You asked for changes"]);
    world.finish().await;
}

#[tokio::test]
async fn the_due_question_says_what_happens_when_and_is_taken_back_by_a_keep() {
    let world = World::build().on_slack().start().await;
    opened(&world, &["cy"]).await;
    world.advance("2d").await;
    let question = world.slack.sent_to(CY_SLACK).pop().unwrap();
    assert_says(
        &question.text,
        &["Pat Example has waited 2 days for your review", "It goes to Ada Example on Friday 09:00"],
    );
    assert_eq!(question.labels(), ["I'll do it", "Later", "Give it to Ada Example"]);

    world.advance("1h").await;
    answer_to(&world, world.slack.press(&question, CY_SLACK, "I'll do it")).await;
    world.advance("1m").await;
    let kept = latest(&world, CY_SLACK);
    assert_says(&kept, &["needs your review", "by Friday 10:01"]);
    assert_omits(&kept, &["It goes to"]);
    world.finish().await;
}

#[tokio::test]
async fn later_reminds_on_their_next_working_day_and_a_teammate_can_be_chosen() {
    let team = format!("members = ['{ADA}', '{CY}', '{PAT}']");
    let world = World::build()
        .on_slack()
        .at("2027-01-08T15:00:00Z")
        .roster(|roster| roster.team("web", &team))
        .start()
        .await;
    let pr = opened(&world, &["cy"]).await;
    let notice = world.slack.sent_to(CY_SLACK).remove(0);
    assert_omits(&notice.blocks.to_string(), &["To Pat", "To Cy"]);
    assert_says(
        &answer_to(&world, world.slack.press(&notice, CY_SLACK, "Remind me tomorrow")).await,
        &["Mon 11 Jan 09:00"],
    );
    world.advance("67h").await;
    assert_says(&latest(&world, CY_SLACK), &["Reminder: "]);

    answer_to(&world, world.slack.press(&notice, CY_SLACK, "To Ada Example")).await;
    world.advance("1m").await;
    assert_eq!(world.holders(&pr).await, ["ada: solicited"]);
    world.finish_with(&[(ADA_SLACK, 1), (PAT_STAND, 1)]).await;
}

#[tokio::test]
async fn where_nothing_is_listening_there_are_no_buttons_and_no_words_to_type() {
    let world = World::build()
        .on_slack()
        .with_public_address()
        .config("slack.app_token = 'xapp-revoked'")
        .start()
        .await;
    world.until(async || world.get("/api/v1/status").await.to_string().contains("app_token")).await;
    opened(&world, &["cy"]).await;
    let notice = world.slack.sent_to(CY_SLACK).remove(0);
    assert_eq!(notice.labels(), [""; 0]);
    assert_omits(&notice.text, &["reply"]);
    assert_says(&notice.text, &["/n/", "Put it off or hand it off"]);
    world.finish().await;
}

#[tokio::test]
async fn a_room_with_outsiders_is_told_logins_and_no_names() {
    let mut world = in_person().roster(|roster| roster.room("reviews", "audience = 'mixed'")).stopped().await;
    world.github.configure("acme/api", |settings| settings.public = true);
    world.resume().await;
    opened(&world, &["cy"]).await;
    assert_says(&world.only_text(CY_MATRIX), &["pat needs your review"]);
    let status = say(&world, PAT_MATRIX, "status acme/api#1").await;
    assert_says(&status, &["With cy to review it"]);
    assert_omits(&status, &["Example", "at work"]);
    world.finish().await;
}
