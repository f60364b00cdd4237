//! What counts as a Stand's answer.

use super::*;

#[tokio::test]
async fn a_stand_whose_model_is_broken_keeps_nothing() {
    let world = World::start().await;
    let (pr, _) = asked(&world, "ada", ADA_STAND).await;
    for due in 0..2 {
        world.advance("5m").await;
        let notice = world.matrix.messages_to(ADA_STAND).remove(due);
        world.matrix.react(&notice, ADA_STAND, "👀").await;
        replies(&world, &notice, ADA_STAND, "⚠️ The model provider failed after 3 retries.").await;
        world.matrix.react(&notice, ADA_STAND, "✅").await;
        assert_eq!(world.asks().await[0]["state"], "told");
        world.advance("2d").await;
    }
    assert_says(&world.texts(ADA_MATRIX)[0], &["acme/api#1"]);
    assert_eq!(world.holders(&pr).await, ["bo: solicited"]);
    world.abandon().await;
}

#[tokio::test]
async fn only_a_command_shows_that_a_stand_allows_standcall() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "eve", EVE_STAND).await;
    world.matrix.react(&notice, EVE_STAND, "👀").await;
    replies(
        &world,
        &notice,
        EVE_STAND,
        "Hi, I don't recognize you yet! Here is your pairing code: `K7PQ2MXA`",
    )
    .await;
    assert_says(&world.cli(&["doctor"]).await.stdout, &["not known whether Eve's Stand allows"]);

    let (_, notice) = asked(&world, "eve", EVE_STAND).await;
    assert_eq!(world.pings(EVE_MATRIX), 2);
    replies(&world, &notice, EVE_STAND, "keep").await;
    asked(&world, "eve", EVE_STAND).await;
    assert_eq!((world.pings(EVE_STAND), world.pings(EVE_MATRIX)), (3, 2));
    world.assert_not_stored(&["K7PQ2MXA"]).await;
    world.finish().await;
}

#[tokio::test]
async fn its_next_message_in_the_room_is_its_answer_and_a_later_one_must_name_its_item() {
    let world = World::start().await;
    let (first, _) = asked(&world, "ada", ADA_STAND).await;
    says(&world, EVE_STAND, "pass").await;
    says(&world, ADA_MATRIX, "pass").await;
    assert!(is_adas(&world, &first).await, "neither of those was asked for an answer");
    says(&world, ADA_STAND, "pass").await;
    assert!(!is_adas(&world, &first).await);

    let (second, _) = asked(&world, "ada", ADA_STAND).await;
    says(&world, ADA_STAND, "I am reading it.").await;
    says(&world, ADA_STAND, "pass").await;
    assert!(is_adas(&world, &second).await, "it may be talking to somebody else by now");
    says(&world, ADA_STAND, "pass acme/api#2").await;
    assert!(!is_adas(&world, &second).await);
    world.abandon().await;
}

#[tokio::test]
async fn with_two_notices_it_is_asked_which() {
    let world = World::start().await;
    let (first, _) = asked(&world, "ada", ADA_STAND).await;
    let (second, _) = asked(&world, "ada", ADA_STAND).await;
    says(&world, ADA_STAND, "pass").await;
    assert_says(&world.texts(ADA_STAND)[2], &["Nothing has changed", "`pass acme/api#2`", "Name the item"]);
    says(&world, ADA_STAND, "pass acme/api#1").await;
    assert_eq!((is_adas(&world, &first).await, is_adas(&world, &second).await), (false, true));
    world.abandon().await;
}

#[tokio::test]
async fn a_streamed_message_is_obeyed_as_it_ends_even_across_a_restart() {
    let mut world = World::start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    let streamed = world.matrix.reply(&notice, ADA_STAND, "Pass").await;
    for so_far in ["Pass…", "Pass", "Password handling looks fine"] {
        world.advance("8s").await;
        world.matrix.edit(REVIEWS, ADA_STAND, &streamed, so_far).await;
    }
    world.matrix.edit(REVIEWS, EVE_STAND, &streamed, "pass").await;
    let preview = world.matrix.reply(&notice, ADA_STAND, "Pass").await;
    world.idle().await;
    world.matrix.redact(REVIEWS, ADA_STAND, &preview).await;
    world.advance("1m").await;
    assert!(is_adas(&world, &pr).await);

    let streamed = world.matrix.reply(&notice, ADA_STAND, "pa").await;
    world.matrix.edit(REVIEWS, ADA_STAND, &streamed, "pass").await;
    world.restart().await;
    world.let_settle().await;
    assert!(!is_adas(&world, &pr).await);
    world.assert_not_stored(&["Password handling"]).await;
    world.abandon().await;
}

/// Once the edit has arrived, and the message has settled.
async fn acts_after_the_edit(world: &World) -> Vec<Value> {
    let has_arrived = async || world.sql("SELECT body FROM unsettled").await.concat().contains("snooze");
    world.until(has_arrived).await;
    world.let_settle().await;
    let ask = world.asks().await.remove(0);
    ask["responses"].as_array().unwrap().iter().map(|response| response["act"].clone()).collect()
}

#[tokio::test]
async fn slack_overhears_a_stand_and_follows_its_edits() {
    let world = World::build().on_slack().start().await;
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let streamed = world.slack.say(TEAM, BO_STAND_SLACK, "Pass");
    world.slack.edit(&streamed, "snooze 1d");
    assert_eq!(acts_after_the_edit(&world).await, ["snooze"]);
    world.abandon().await;
}

#[tokio::test]
async fn discord_follows_a_stands_edits() {
    let world = World::build().with_gateway().start().await;
    world.until(async || world.discord.is_listening()).await;
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let streamed = world.discord.reply(&world.discord.sent_to(BO_STAND)[0], BO_STAND, "Pass");
    world.discord.edit(&streamed, "snooze 1d");
    assert_eq!(acts_after_the_edit(&world).await, ["snooze"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_notice_gives_a_model_the_head_the_task_and_commands_that_work_as_written() {
    let world = World::start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    let text = as_seen(&notice.text);
    assert_says(&text, &[&pr.url(), &pr.head(), "Submit your review on GitHub"]);
    let commands: Vec<_> = text.split('`').skip(1).step_by(2).collect();
    assert_eq!(commands[..3], ["keep acme/api#1", "snooze acme/api#1 1d", "pass acme/api#1"]);
    for command in &commands[..3] {
        replies(&world, &notice, ADA_STAND, &format!("`{command}` — as you wrote it")).await;
    }
    assert_eq!(world.asks().await.last().unwrap()["responses"].as_array().unwrap().len(), 3);
    assert!(!is_adas(&world, &pr).await);
    world.abandon().await;
}

#[tokio::test]
async fn what_is_unclear_gets_one_hint_and_starts_no_loop() {
    let world = World::start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    replies(&world, &notice, ADA_STAND, "I'll pass on this one, sorry").await;
    let hint = world.matrix.messages_to(ADA_STAND).remove(1);
    assert_says(&as_seen(&hint.text), &["Nothing has changed", "`pass acme/api#1`"]);
    let sent = world.matrix.sent_count();
    for again in [&hint, &notice] {
        replies(&world, again, ADA_STAND, "Understood, I'll use `pass` then.").await;
    }
    assert_eq!((is_adas(&world, &pr).await, world.matrix.sent_count()), (true, sent));

    let (other, notice) = asked(&world, "ada", ADA_STAND).await;
    replies(&world, &notice, ADA_STAND, "PASS: I have no access").await;
    let hint = world.matrix.messages_to(ADA_STAND).pop().unwrap();
    replies(&world, &hint, ADA_STAND, "**pass acme/api#2**").await;
    assert!(!is_adas(&world, &other).await);
    world.abandon().await;
}
