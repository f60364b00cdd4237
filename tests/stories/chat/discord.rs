//! Discord's clients, its kinds of channel and its rate limits.

use crate::support::discord::{BOT, BOT_ROLE, Message, rest};
use crate::support::http::Fault;
use crate::support::world::*;

const HINT: &str = "Discord does not show me that message";

async fn told(reads_content: bool) -> (World, Message) {
    let mut world = World::build().with_gateway().stopped().await;
    world.discord.state().reads_content = reads_content;
    world.resume().await;
    world.until(async || world.discord.is_listening()).await;
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let notice = world.discord.sent_to(BO_STAND).remove(0);
    (world, notice)
}

/// The three ways in which Discord may keep a message's text from the bot. Gives where each was said.
fn speak(world: &World, notice: &Message, way: usize, user: &str, text: &str) -> String {
    let said = match way {
        0 => world.discord.say(CHANNEL, user, &format!("<@&{BOT_ROLE}> {text}")),
        1 => world.discord.reply_without_ping(notice, user, text),
        _ => world.discord.say(&world.discord.open_thread(notice), user, text),
    };
    said.channel
}

/// What the bot has said in `channel` since the notice, once it has heard all that was said there.
async fn answers(world: &World, channel: &str) -> Vec<String> {
    let last = Some(world.discord.say(channel, BO_DISCORD, &format!("<@{BOT}> queue")).id);
    world.until(async || world.discord.sent().last().unwrap().reply_to == last).await;
    let sent = world.discord.sent();
    assert!(sent[1..].iter().all(|message| message.channel == channel));
    sent[1..sent.len() - 1].iter().map(|message| as_seen(&message.content)).collect()
}

#[tokio::test]
async fn a_role_mention_a_quiet_reply_and_a_thread_are_obeyed_when_their_text_is_there() {
    for way in 0..3 {
        let (world, notice) = told(true).await;
        let channel = speak(&world, &notice, way, BO_DISCORD, "keep");
        assert_says(&answers(&world, &channel).await.concat(), &["Kept"]);
        world.finish().await;
    }
}

#[tokio::test]
async fn without_their_text_a_person_is_told_once_how_to_be_heard_and_a_bot_never() {
    for way in 0..3 {
        let (world, notice) = told(false).await;
        let channels =
            [BO_STAND, BO_DISCORD, BO_DISCORD].map(|user| speak(&world, &notice, way, user, "keep"));
        let [hint] = &answers(&world, &channels[0]).await[..] else { panic!("not one hint for way {way}") };
        assert_says(hint, &[HINT]);
        assert_eq!(world.asks().await[0]["responses"].as_array().unwrap().len(), 0);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_forum_or_a_category_is_no_room() {
    for kind in [4, 15] {
        let world = World::build().stopped().await;
        world.discord.state().channels.get_mut(CHANNEL).unwrap().kind = kind;
        let report = world.cli(&["doctor"]).await;
        assert_says(&report.stdout, &["a category or a forum takes no messages", "text channel"]);
    }
}

#[tokio::test]
async fn a_long_rate_limit_is_known_for_one_and_waited_out() {
    let world = World::start().await;
    let post = "^POST .*/messages$";
    world.discord.server.fail(post, 1, Fault::Reply(rest::empty_bucket(600.0)));
    world.github.open_for(&["bo"]).await;
    world.advance("10m").await;
    assert_eq!(world.discord.server.calls(post), 1);
    world.advance("5m").await;
    assert_eq!((world.pings(BO_STAND), world.outcomes("bo").await), (1, vec!["confirmed".into()]));
    world.finish().await;
}
