//! What is said to Standcall on Slack's stand-in.

use crate::support::github::pr::Pr;
use crate::support::http::Fault;
use crate::support::slack::{BOT, Interaction, Message, POST};
use crate::support::world::*;

pub async fn asked(world: &World, login: &str, target: &str) -> (Pr, Message) {
    let pr = world.github.open_for(&[login]).await;
    world.advance("1m").await;
    (pr, world.slack.sent_to(target).pop().unwrap())
}

pub async fn answer(world: &World, interaction: Interaction) -> String {
    world.until(async || world.slack.answer(interaction).is_some()).await;
    as_seen(&world.slack.answer(interaction).unwrap())
}

/// How many responses the latest ask has, once all that was said has been heard.
async fn responses(world: &World) -> usize {
    world.until(async || world.slack.is_heard()).await;
    world.asks().await[0]["responses"].as_array().unwrap().len()
}

#[tokio::test]
async fn threads_reactions_mentions_and_direct_messages_are_commands() {
    let world = World::build().on_slack().start().await;
    let (_, notice) = asked(&world, "ada", ADA_SLACK).await;
    world.slack.react(&notice, ADA_SLACK, "eyes");
    world.slack.reply(&notice, ADA_SLACK, "snooze 4h");
    assert_eq!(responses(&world).await, 2);
    assert_eq!(world.slack.sent().pop().unwrap().thread, Some(notice.ts));

    world.slack.say(TEAM, ADA_SLACK, "keep");
    assert_eq!(responses(&world).await, 2, "that was not said to the bot");
    world.slack.say(TEAM, ADA_SLACK, &format!("<@{BOT}> keep"));
    assert_eq!(responses(&world).await, 3);

    let direct = world.slack.state().direct(ADA_SLACK);
    world.slack.say(&direct, ADA_SLACK, "queue");
    world.until(async || world.slack.is_heard()).await;
    let queue = world.slack.sent_to(ADA_SLACK).pop().unwrap();
    assert_eq!((queue.channel, queue.thread), (direct, None));
    assert_says(&queue.text, &["Tighten token expiry"]);
    world.finish().await;
}

#[tokio::test]
async fn a_stands_bounce_is_known_in_slacks_spelling() {
    let world = World::build().on_slack().start().await;
    let (_, notice) = asked(&world, "bo", BO_STAND_SLACK).await;
    world.slack.reply(&notice, BO_STAND_SLACK, ":wave: You are not on my allowlist.\n_(automated notice)_");
    world.until(async || world.slack.is_heard()).await;
    world.advance("1m").await;
    assert_says(&world.only_text(BO_SLACK), &["Your Stand turned this away"]);
    world.finish().await;
}

#[tokio::test]
async fn the_slash_command_answers_only_its_sender_and_links_an_account() {
    let world = World::build()
        .with_github_sign_in()
        .on_slack()
        .roster(|roster| roster.unset(CY, "slack").set(CY, "reach = ['reviews']"));
    let world = world.start().await;
    let (pr, _) = asked(&world, "ada", ADA_SLACK).await;
    let slash = async |user, text: &str| answer(&world, world.slack.slash(TEAM, user, text)).await;
    assert_says(&slash(ADA_SLACK, "queue").await, &["Tighten token expiry"]);
    assert_says(&slash(ADA_SLACK, "").await, &["`later`"]);
    assert_says(&slash(ADA_SLACK, &format!("keep <{}>", pr.url())).await, &["Kept"]);
    assert_omits(&slash(CY_SLACK, "queue").await, &["Cy Example"]);

    let page = world.sign_in("cy").await.post("/link", &[("stand", "false")]).await;
    let code = &page.split("<pre>link ").nth(1).unwrap()[..12];
    assert_says(&slash(CY_SLACK, &format!("link {code}")).await, &["is now linked"]);
    assert_says(&world.map(&["who", CY_SLACK]).await, &[CY]);
    assert_eq!(world.slack.sent().len(), 1);
    world.finish().await;
}

#[tokio::test]
async fn the_home_tab_shows_each_person_their_own_queue() {
    let world = World::build().on_slack().start().await;
    asked(&world, "ada", ADA_SLACK).await;
    let users = [ADA_SLACK, CY_SLACK, "U0000000099"];
    users.iter().for_each(|user| world.slack.open_home(user));
    world.slack.state().user(users[2]);
    world.until(async || world.slack.is_heard()).await;
    assert_says(&world.slack.home(ADA_SLACK), &["Waiting for you", "Tighten token expiry"]);
    assert_says(&world.slack.home(CY_SLACK), &["Nothing is waiting"]);
    assert_omits(&world.slack.home(users[2]), &["Tighten"]);
    world.finish().await;
}

#[tokio::test]
async fn a_refresh_and_a_dropped_socket_lose_nothing() {
    let world = World::build().on_slack().start().await;
    let (_, notice) = asked(&world, "ada", ADA_SLACK).await;
    world.slack.state().sockets.announce_disconnect("refresh_requested");
    world.until(async || world.slack.state().sockets.opened == 2).await;
    // This still goes to the old connection.
    world.slack.reply(&notice, ADA_SLACK, "keep");
    assert_eq!(responses(&world).await, 1);

    (0..2).for_each(|_| world.slack.state().sockets.close_oldest());
    world.slack.reply(&notice, ADA_SLACK, "keep");
    world.until(async || world.slack.is_listening()).await;
    world.slack.state().sockets.retry();
    assert_eq!(responses(&world).await, 2);
    world.finish().await;
}

#[tokio::test]
async fn what_a_stop_left_unstored_was_not_acknowledged_and_comes_again() {
    let mut world = World::plain().on_slack().start().await;
    let (pr, notice) = asked(&world, "ada", ADA_SLACK).await;
    world.slack.server.fail(POST, 1, Fault::Late(std::time::Duration::from_secs(60)));
    for text in ["keep", "pass"] {
        world.slack.reply(&notice, ADA_SLACK, text);
    }
    world.until_busy(async || world.slack.server.calls(POST) == 2).await;
    world.stop().await;
    world.until(async || !world.slack.is_listening()).await;

    // History has it too, and would bring it first.
    world.slack.server.fail("conversations.(history|replies)", usize::MAX, Fault::Drop);
    world.resume().await;
    assert_eq!(world.holders(&pr).await.len(), 1);
    world.slack.state().sockets.retry();
    assert_eq!(responses(&world).await, 2, "the keep came twice, and counts once");
    assert_eq!(world.silence(&pr, "ada").await, "passed");

    world.slack.server.heal();
    world.advance("1m").await;
    assert_eq!(responses(&world).await, 2, "what history has was heard already");
    world.finish().await;
}
