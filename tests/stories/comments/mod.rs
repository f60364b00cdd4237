//! Whose turn it is, as people really review. These run on the default policy: Cy is the author and has
//! no Stand, and Ada and Bo are reached through theirs.

mod approvals;
mod bots;
mod failures;
mod holds;
mod remarks;

use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

/// Cy's pull request, a minute after it was opened.
async fn opened(world: &World, reviewers: &[&str]) -> Pr {
    let pr = world.github.open(NewPr { author: "cy", reviewers, ..NewPr::default() }).await;
    world.advance("1m").await;
    pr
}

fn latest(world: &World, id: &str) -> String {
    world.texts(id).pop().unwrap_or_else(|| panic!("{id} was never mentioned"))
}

/// Replies to their latest notice on Matrix.
async fn reply(world: &World, id: &str, words: &str) {
    let notice = world.matrix.messages_to(id).pop().unwrap();
    world.matrix.reply(&notice, id, words).await;
    world.let_settle().await;
}

fn everything_said(world: &World) -> String {
    world.matrix.messages().iter().map(|message| as_seen(&message.text)).collect()
}
