//! Chat as its servers and clients really behave.

mod causes;
mod discord;
mod gaps;
mod listening;
mod matrix;
mod mentions;
mod missed;
mod proxy;
mod slack_limits;
mod slack_listening;
mod slack_sending;
mod strangers;
mod taps;
mod terms;

use crate::support::github::pr::Pr;
use crate::support::matrix::Message;
use crate::support::world::*;

/// A review is requested of `login`, and `target` is told on Matrix.
async fn asked(world: &World, login: &str, target: &str) -> (Pr, Message) {
    let pr = world.github.open_for(&[login]).await;
    world.advance("1m").await;
    (pr, world.matrix.messages_to(target).pop().unwrap())
}

/// Where the bot's first Matrix message with these words stands among all of them.
fn said(world: &World, words: &str) -> Option<usize> {
    world.matrix.messages().iter().position(|message| as_seen(&message.text).contains(words))
}
