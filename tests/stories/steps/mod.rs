//! Every pull request has a next step, from opening to merging.

mod authors;
mod replies;
mod reviewers;
mod stuck;
mod time;
mod weeks;

use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

const DEPENDABOT: &str = "dependabot[bot]";

/// Everybody is mentioned in person.
fn in_person() -> Builder {
    World::build().policy("notify = 'person'")
}

async fn open_by(world: &World, author: &str, reviewers: &[&str]) -> Pr {
    world.github.open(NewPr { author, reviewers, ..NewPr::default() }).await
}

fn latest(world: &World, id: &str) -> String {
    world.texts(id).pop().unwrap_or_else(|| panic!("{id} was never mentioned"))
}

/// Replies to their latest notice, and gives Standcall's answer.
async fn reply(world: &World, id: &str, words: &str) -> String {
    let (notice, before) = (world.matrix.messages_to(id).pop().unwrap(), world.matrix.sent_count());
    world.matrix.reply(&notice, id, words).await;
    answer_since(world, before).await
}

async fn say(world: &World, id: &str, words: &str) -> String {
    let before = world.matrix.sent_count();
    world.matrix.say(REVIEWS, id, words).await;
    answer_since(world, before).await
}

async fn answer_since(world: &World, before: usize) -> String {
    world.idle().await;
    let mut since = world.matrix.messages().into_iter().skip(before);
    since
        .find(|message| message.woke.is_empty() && message.room == REVIEWS)
        .map(|message| as_seen(&message.text))
        .unwrap_or_default()
}
