//! What Slack really refuses, and how it really falls silent.

use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::http::{Fault, Reply};
use crate::support::slack::POST;
use crate::support::world::*;

async fn problems(world: &World) -> String {
    world.get("/api/v1/status").await["problems"].to_string()
}

fn refusal(error: &str) -> Fault {
    Fault::Reply(Reply::json(200, json!({ "ok": false, "error": error })))
}

#[tokio::test]
async fn a_long_list_in_any_script_is_sent_with_buttons_and_can_be_edited() {
    for title in ["Fix".to_owned(), "認証トークンの期限".repeat(8)] {
        let world = World::build().on_slack().start().await;
        let mut pulls = Vec::new();
        for _ in 0..20 {
            pulls.push(
                world.github.open(NewPr { title: &title, reviewers: &["ada"], ..NewPr::default() }).await,
            );
        }
        world.advance("1m").await;
        let [sent] = &world.slack.sent_to(ADA_SLACK)[..] else { panic!("not one message") };
        assert!(!sent.labels().is_empty());
        pulls[0].retitle("Another title").await;
        pulls[19].retitle("Another title").await;
        world.advance("1m").await;
        assert_says(&world.only_text(ADA_SLACK), &["Another title"]);
        let calls = [POST, "/chat.update$"].map(|method| world.slack.server.calls(method));
        assert_eq!(calls, [1, world.slack.sent()[0].edits], "Slack refused none");
        world.finish().await;
    }
}

#[tokio::test]
async fn a_message_whose_blocks_are_refused_goes_as_text_and_a_passing_error_is_waited_out() {
    for (error, has_blocks) in
        [("invalid_blocks", false), ("msg_blocks_too_long", false), ("message_limit_exceeded", true)]
    {
        let world = World::build().on_slack().start().await;
        world.slack.server.fail(POST, 1, refusal(error));
        world.github.open_for(&["ada"]).await;
        world.advance("3m").await;
        let [sent] = &world.slack.sent_to(ADA_SLACK)[..] else { panic!("{error}: not one message") };
        assert_eq!(sent.blocks.is_array(), has_blocks, "{error}");
        assert_eq!(world.outcomes("ada").await.iter().filter(|outcome| *outcome == "confirmed").count(), 1);
        assert_eq!(world.alerts(), "");
        world.finish().await;
    }
}

#[tokio::test]
async fn an_edit_keeps_a_persons_mention_on_slack_and_on_discord() {
    let builder =
        World::build().on_slack().roster(|roster| roster.set(BO, "notify = 'person'\nreach = ['channel']"));
    let world = builder.start().await;
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.advance("1m").await;
    pr.retitle("Another title").await;
    world.advance("1m").await;
    let [on_slack] = &world.slack.sent_to(ADA_SLACK)[..] else { panic!("Ada was not woken once") };
    assert_says(&on_slack.text, &[&format!("<@{ADA_SLACK}>"), "Another title"]);
    assert_says(&on_slack.blocks.to_string(), &[ADA_SLACK]);
    let [on_discord] = &world.discord.sent_to(BO_DISCORD)[..] else { panic!("Bo was not woken once") };
    assert_says(&on_discord.content, &["Another title"]);
    assert_eq!(on_discord.mentions, [BO_DISCORD]);
    world.finish().await;
}

#[tokio::test]
async fn a_second_program_on_the_same_app_needs_an_operator_until_it_is_gone() {
    let mut world = World::build().on_slack().stopped().await;
    world.slack.state().sockets.rivals = 1;
    world.resume().await;
    assert_eq!(problems(&world).await, "[]", "it may be our own, which has only just ended");
    world.advance("2m").await;
    world.until(async || problems(&world).await.contains("another program is connected")).await;
    world.slack.state().sockets.rivals = 0;
    world.advance("2m").await;
    world.until(async || problems(&world).await == "[]").await;
    world.finish().await;
}

#[tokio::test]
async fn events_that_slack_has_switched_off_need_an_operator_and_what_was_said_is_read_afterwards() {
    let world = World::build().on_slack().start().await;
    world.slack.state().events_are_off = true;
    world.github.open_for(&["ada", "bo", "cy"]).await;
    world.advance("3m").await;
    let [to_ada, ..] = [ADA_SLACK, BO_STAND_SLACK, CY_SLACK].map(|id| world.slack.sent_to(id).remove(0));
    assert_says(
        &world.cli(&["doctor"]).await.stdout,
        &["stopped sending the app's events", "Event Subscriptions"],
    );
    world.slack.reply(&to_ada, ADA_SLACK, "keep");
    world.advance("1h").await;

    world.slack.state().events_are_off = false;
    world.slack.say(TEAM, CY_SLACK, "Good morning");
    world.until(async || world.slack.sent().iter().any(|message| message.text.contains("Kept"))).await;
    assert_eq!(problems(&world).await, "[]");
    world.finish().await;
}
