//! What is said in chat while Standcall is down.

use jiff::SignedDuration;

use crate::support::http::{Fault, Reply};
use crate::support::world::*;
use crate::support::{discord, slack};

/// Long enough for Slack to have given up on its events.
async fn come_back_after_an_hour(world: &mut World) {
    world.slack.state().sockets.unacknowledged.clear();
    world.clock.set(world.clock.time() + SignedDuration::from_hours(1));
    world.resume().await;
}

fn answers_on_slack(world: &World, words: &str) -> usize {
    world
        .slack
        .sent()
        .iter()
        .filter(|message| message.text.contains(words) && message.metadata.is_null())
        .count()
}

#[tokio::test]
async fn on_slack_a_thread_a_channel_and_a_direct_conversation_are_read_and_obeyed_once() {
    let mut world =
        World::build().on_slack().roster(|roster| roster.set(CY, "reach = ['dm:slack']")).start().await;
    let pr = world.github.open_for(&["ada", "bo", "cy"]).await;
    world.advance("1m").await;
    let [to_ada, _, to_cy] =
        [ADA_SLACK, BO_STAND_SLACK, CY_SLACK].map(|id| world.slack.sent_to(id).remove(0));
    world.stop().await;
    world.until(async || !world.slack.is_listening()).await;
    world.slack.reply(&to_ada, ADA_SLACK, "keep");
    world.slack.say(&to_cy.channel, CY_SLACK, "keep");
    world.slack.say(TEAM, BO_SLACK, &format!("<@{}> keep {}", slack::BOT, pr.name()));
    world.slack.say(TEAM, ADA_SLACK, "pass");

    // An outage of Slack's history only puts it off.
    world.slack.server.fail("/conversations.history$", 1, Fault::Reply(Reply::text(503, "")));
    come_back_after_an_hour(&mut world).await;
    world.advance("1m").await;
    world.until(async || answers_on_slack(&world, "Kept") == 3).await;
    assert_eq!(world.holders(&pr).await.len(), 3, "what was not said to the bot is no command");

    world.restart().await;
    world.advance("1m").await;
    assert_eq!(answers_on_slack(&world, "Kept"), 3);
    assert_eq!(world.pings(CY_SLACK), 2, "the notice, and the answer in the same direct conversation");
    world.finish().await;
}

#[tokio::test]
async fn a_command_that_is_read_late_is_not_about_a_review_that_came_after_it() {
    let mut world =
        World::build().on_slack().roster(|roster| roster.set(CY, "reach = ['dm:slack']")).start().await;
    let meant = world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    let notice = world.slack.sent_to(CY_SLACK).remove(0);
    world.stop().await;
    world.until(async || !world.slack.is_listening()).await;
    world.slack.say(&notice.channel, CY_SLACK, "pass");
    let later = world.github.open_for(&["cy"]).await;

    world.slack.server.fail("/conversations.history$", usize::MAX, Fault::Reply(Reply::text(503, "")));
    come_back_after_an_hour(&mut world).await;
    world.advance("1m").await;
    assert_says(&world.texts(CY_SLACK)[1], &[&later.name()]);
    world.slack.server.heal();
    world.advance("15m").await;
    assert_eq!(world.holders(&later).await, ["cy: review_requested"]);
    assert_eq!(world.holders(&meant).await, ["ada: solicited"]);
    world.abandon().await;
}

#[tokio::test]
async fn nor_is_one_on_matrix_whether_a_person_or_a_stand_has_said_it() {
    for (login, speaker) in [("di", DI_MATRIX), ("ada", ADA_STAND)] {
        let mut world = World::plain().start().await;
        let meant = world.github.open_for(&[login]).await;
        world.advance("1m").await;
        world.stop().await;
        world.matrix.say(REVIEWS, speaker, "pass").await;
        let later = world.github.open_for(&[login]).await;

        let hang = world.matrix.hang("/sync$");
        world.clock.set(world.clock.time() + SignedDuration::from_hours(1));
        world.resume_busy().await;
        world.advance("1m").await;
        assert_says(&world.texts(speaker)[1], &[&later.name()]);
        drop(hang);
        world.matrix.heard().await;
        world.advance("1m").await;
        assert_eq!(world.holders(&later).await, [format!("{login}: review_requested")]);
        assert_eq!(world.silence(&meant, login).await, "passed");
        world.abandon().await;
    }
}

#[tokio::test]
async fn on_discord_a_reply_and_a_thread_are_read_and_obeyed_once() {
    let mut world = World::build().with_gateway().start().await;
    world.until(async || world.discord.is_listening()).await;
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let notice = world.discord.sent_to(BO_STAND).remove(0);
    world.stop().await;
    world.discord.reply(&notice, BO_DISCORD, "keep");
    let thread = world.discord.open_thread(&notice);
    world.discord.say(&thread, BO_DISCORD, &format!("<@{}> snooze 3d", discord::BOT));

    let said = |world: &World, words| {
        world.discord.sent().iter().filter(|one| one.id != notice.id && one.content.contains(words)).count()
    };
    for _ in 0..2 {
        come_back_after_an_hour(&mut world).await;
        world.until(async || world.discord.is_listening() && said(&world, "3 days more") > 0).await;
        world.advance("1m").await;
        assert_eq!((said(&world, "Kept"), said(&world, "3 days more")), (1, 1));
        assert_eq!(world.holders(&pr).await.len(), 1);
        world.stop().await;
    }
    world.resume().await;
    world.finish().await;
}
