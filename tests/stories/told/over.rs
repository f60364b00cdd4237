//! An alert is said once, and is edited when it is over.

use crate::support::github::pr::Pr;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

fn unpicked() -> Builder {
    World::build().policy("solicit = 'off'")
}

#[tokio::test]
async fn each_line_of_an_alert_ends_with_its_pull_request_or_its_trouble() {
    let world = unpicked().start().await;
    let merged = world.github.open_for(&[]).await;
    let taken = world.github.open_for(&[]).await;
    world.advance("1h").await;
    assert_says(&world.alerts(), &["2 pull requests are stuck"]);

    merged.merge().await;
    world.advance("1m").await;
    assert_says(&world.alerts(), &["1 pull request is stuck", "is merged · acme/api#1"]);
    taken.request("ada").await;
    world.advance("1m").await;
    assert_says(&world.alerts(), &["All of this is over", "is no longer stuck · acme/api#2"]);

    taken.unrequest("ada").await;
    world.advance("1h").await;
    assert_says(&world.alerts(), &["1 pull request is stuck"]);
    assert_eq!(world.matrix.messages_in(OPS).len(), 1);
    world.abandon().await;
}

/// Lets time pass until an alert is waiting for others to share its message.
async fn raised(world: &World) {
    for _ in 0..100 {
        if !world.sql("SELECT key FROM alerts").await.is_empty() {
            return;
        }
        world.advance("20s").await;
    }
    panic!("no alert was raised");
}

#[tokio::test]
async fn an_alert_that_is_over_before_it_goes_out_is_not_sent_and_can_still_come_later() {
    let world = unpicked().start().await;
    let pr = world.github.open_for(&[]).await;
    raised(&world).await;
    pr.request("ada").await;
    world.advance("1h").await;
    assert_eq!(world.alerts(), "");

    pr.unrequest("ada").await;
    world.advance("1h").await;
    assert_says(&world.alerts(), &["is stuck"]);
    world.abandon().await;
}

#[tokio::test]
async fn an_alert_in_a_repositorys_own_room_is_edited_too() {
    let world = unpicked().policy("alert_room = 'channel'").start().await;
    let pr = world.github.open_for(&[]).await;
    world.advance("1h").await;
    pr.close().await;
    world.advance("1m").await;
    let [alert] = world.discord.sent_in(CHANNEL).try_into().ok().unwrap();
    assert_says(&as_seen(&alert.content), &["✓", "is closed"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_refusal_is_over_once_they_are_told_and_a_fault_once_it_heals() {
    let world = World::start().await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    assert_says(&world.alerts(), &["zed was not told", "Fix:"]);
    world.write("roster.toml", "[[people");
    world.advance("1m").await;
    assert_says(&world.alerts(), &["The roster cannot be read"]);

    let zed = "@zed:example.org";
    world
        .edit_roster(|roster| {
            roster.person("Zed", &format!("github = 'zed'\nmatrix = '{zed}'\nreach = ['reviews']"))
        })
        .await;
    world.matrix.join(REVIEWS, zed).await;
    world.advance("1m").await;
    assert_eq!(world.pings(zed), 1);
    assert_says(&world.alerts(), &["not in the map. (no longer so)", "still in force. (no longer so)"]);
    assert_omits(&world.alerts(), &["Fix:", "needs an operator"]);
    world.finish().await;
}

#[tokio::test]
async fn a_stuck_block_is_reported_once_however_long_it_lasts() {
    let world = World::build().config("retention = '2d'").start().await;
    blocked_for_good(&world).await;
    world.advance("7d").await;
    assert_eq!(world.alerts().matches("ada asked for changes").count(), 1, "{}", world.alerts());
    world.abandon().await;
}

/// Ada asks for changes, and passes when they have been made.
async fn blocked_for_good(world: &World) -> Pr {
    let pr = world.github.open_for(&[]).await;
    pr.block("ada").await;
    pr.push().await;
    world.advance("11m").await;
    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "pass").await;
    world.let_settle().await;
    pr
}

#[tokio::test]
async fn a_pull_request_that_is_still_stuck_once_its_block_is_gone_is_reported_anew() {
    let world = World::plain().start().await;
    let pr = blocked_for_good(&world).await;
    world.advance("1h").await;
    assert_says(&world.alerts(), &["ada asked for changes"]);
    pr.dismiss("ada").await;
    world.advance("1h").await;
    let alerts = world.matrix.messages_in(OPS);
    assert_says(&alerts[0].text, &["✓"]);
    assert_says(&alerts.last().unwrap().text, &["is stuck"]);
    assert_omits(&alerts.last().unwrap().text, &["✓"]);
    world.abandon().await;
}

#[tokio::test]
async fn an_alert_that_is_held_up_does_not_blame_somebody_whose_block_is_gone() {
    let world = World::plain().start().await;
    world.matrix.server.fail("^PUT .*!ops.*/send/", usize::MAX, Fault::Reply(Reply::text(429, "")));
    let pr = blocked_for_good(&world).await;
    raised(&world).await;
    pr.dismiss("ada").await;
    world.matrix.server.heal();
    world.advance("1h").await;
    assert_says(&world.alerts(), &["is stuck"]);
    assert_omits(&world.alerts(), &["ada"]);
    world.abandon().await;
}
