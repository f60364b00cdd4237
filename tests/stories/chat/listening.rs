//! No room and no sender holds up another, and nothing that was said is lost.

use std::iter::repeat_n;

use super::{asked, said};
use crate::support::matrix::{Message, SEND};
use crate::support::process::Process;
use crate::support::world::*;

/// What Ada says now is answered after all that she said before has been heard.
async fn catch_up(world: &World, notice: &Message) {
    let last = world.matrix.reply(notice, ADA_MATRIX, "queue").await;
    let answers_it = |sent: &Message| sent.content["m.relates_to"]["m.in_reply_to"]["event_id"] == last;
    world.until(async || world.matrix.messages().iter().any(answers_it)).await;
}

#[tokio::test]
async fn a_room_that_hangs_holds_up_no_reply_in_another() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    let sends_to_ops = "^PUT .*!ops.*/send/";
    let (before, hang) = (world.matrix.server.calls(sends_to_ops), world.matrix.hang(sends_to_ops));
    for _ in 0..3 {
        world.matrix.say(OPS, ADA_MATRIX, "help").await;
    }
    world.matrix.reply(&notice, ADA_MATRIX, "keep").await;
    world.until_busy(async || said(&world, "Kept").is_some()).await;
    assert!(world.matrix.server.calls(sends_to_ops) < before + 3, "it waited for the other room");
    drop(hang);
    world.finish().await;
}

#[tokio::test]
async fn a_flood_holds_up_nobody_else_is_mostly_unread_and_loses_no_command() {
    let world = World::plain().start().await;
    let (pr, adas) = asked(&world, "ada", ADA_STAND).await;
    let (_, dis) = asked(&world, "di", DI_MATRIX).await;
    world.matrix.limit_timelines();
    let flood = repeat_n((&adas, ADA_MATRIX, "Still reading."), 2500);
    world.matrix.pile_up(flood.chain([(&adas, ADA_MATRIX, "pass"), (&dis, DI_MATRIX, "keep")]));
    world.until_busy(async || said(&world, "Kept").is_some()).await;
    assert_eq!(said(&world, "Handed off"), None, "the keep waited for the flood");

    world.until(async || said(&world, "Handed off").is_some()).await;
    assert_eq!(world.silence(&pr, "ada").await, "passed");
    let read = world.sql("SELECT key FROM heard").await.len();
    assert!((500..2000).contains(&read), "{read} replies were read");
    world.finish().await;
}

#[tokio::test]
async fn a_flood_of_commands_is_obeyed_without_a_flood_of_answers() {
    let world = World::start().await;
    let (_, notice) = asked(&world, "ada", ADA_STAND).await;
    world.matrix.pile_up(repeat_n((&notice, ADA_MATRIX, "keep"), 150));
    world.matrix.heard().await;
    assert_eq!(world.asks().await[0]["responses"].as_array().unwrap().len(), 150);
    let answers = world.matrix.messages().iter().filter(|message| message.text.contains("Kept")).count();
    assert!((1..75).contains(&answers), "{answers} answers");
    world.finish().await;
}

#[tokio::test]
async fn a_stop_while_catching_up_loses_no_reply_and_repeats_none() {
    let mut world = World::plain().start().await;
    let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
    world.stop().await;
    world.matrix.limit_timelines();
    let replies = repeat_n((&notice, ADA_MATRIX, "Still reading."), 299);
    world.matrix.pile_up([(&notice, DI_MATRIX, "help")].into_iter().chain(replies));
    world.matrix.pile_up([(&notice, ADA_MATRIX, "pass")]);

    // The answer to the first of them hangs, so the others are still waiting at the stop.
    let (before, hang) = (world.matrix.server.calls(SEND), world.matrix.hang(SEND));
    world.resume_busy().await;
    world.until_busy(async || world.matrix.server.calls(SEND) > before).await;
    world.stop().await;
    assert!(world.sql("SELECT key FROM heard").await.len() < 301, "the stop came too late to show anything");
    drop(hang);

    world.resume().await;
    catch_up(&world, &notice).await;
    assert_eq!(world.sql("SELECT key FROM heard").await.len(), 302);
    assert_eq!(world.silence(&pr, "ada").await, "passed");
    assert_eq!(
        world.matrix.messages().iter().filter(|sent| sent.text.contains("what you can say")).count(),
        1
    );
    world.finish().await;
}

#[tokio::test]
async fn a_crash_before_a_reply_is_stored_does_not_lose_it() {
    let world = World::build().system_clock().policy("settle = '0s'").stopped().await;
    let process = Process::serve(&world, &[]).await;
    world.github.open_for(&["ada"]).await;
    world.until(async || world.sql("SELECT outcome FROM audit").await == ["confirmed"]).await;
    let notice = world.matrix.messages_to(ADA_STAND).remove(0);

    let (before, hang) = (world.matrix.server.calls(SEND), world.matrix.hang(SEND));
    let syncs = world.matrix.server.calls("/sync$");
    world.matrix.pile_up([(&notice, ADA_MATRIX, "help"), (&notice, ADA_MATRIX, "pass")]);
    let calls = |pattern| world.matrix.server.calls(pattern);
    world.until(async || calls(SEND) > before && calls("/sync$") > syncs).await;
    drop((process, hang));

    let _process = Process::serve(&world, &[]).await;
    catch_up(&world, &notice).await;
    assert!(said(&world, "Handed off").is_some(), "the pass was lost");
}
