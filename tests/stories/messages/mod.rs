//! Messages that people like to get, and a bot that they can talk to. These run on the default policy.

mod authors;
mod emulate;
mod notices;
mod settings;
mod sign_in;
mod status_comment;
mod talk;
mod undo;

use crate::support::github::pr::{NewPr, Pr};
use crate::support::slack::Interaction;
use crate::support::world::*;

/// Everybody is mentioned in person.
fn in_person() -> Builder {
    World::build().policy("notify = 'person'")
}

/// Pat's pull request, a minute after it was opened.
async fn opened(world: &World, reviewers: &[&str]) -> Pr {
    let pr = world.github.open_for(reviewers).await;
    world.advance("1m").await;
    pr
}

fn latest(world: &World, id: &str) -> String {
    world.texts(id).pop().unwrap_or_else(|| panic!("{id} was never mentioned"))
}

/// Mentions Standcall in a Matrix room, and gives its answer there.
async fn say_in(world: &World, room: &str, id: &str, words: &str) -> String {
    let before = world.matrix.sent_count();
    world.matrix.say(room, id, words).await;
    world.idle().await;
    let mut since = world.matrix.messages().into_iter().skip(before);
    let answer = since.find(|message| message.room == room && message.content["msgtype"] == "m.notice");
    answer.map(|message| as_seen(&message.text)).unwrap_or_default()
}

async fn say(world: &World, id: &str, words: &str) -> String {
    say_in(world, REVIEWS, id, words).await
}

/// What the bot answers to a direct message on Slack, if anything.
async fn tell_on_slack(world: &World, user: &str, words: &str) -> String {
    let channel = world.slack.state().direct(user);
    let before = world.slack.sent().len();
    world.slack.say(&channel, user, words);
    world.until(async || world.slack.is_heard()).await;
    let answer = world.slack.sent().into_iter().skip(before).find(|message| message.channel == channel);
    world.pings(user);
    answer.map(|message| as_seen(&message.text)).unwrap_or_default()
}

async fn answer_to(world: &World, interaction: Interaction) -> String {
    world.until(async || world.slack.answer(interaction).is_some()).await;
    as_seen(&world.slack.answer(interaction).unwrap())
}
