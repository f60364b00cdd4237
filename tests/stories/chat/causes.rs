//! When chat turns a message away, the operator reads the real cause, and a fix that mends it.

use serde_json::json;

use crate::support::http::{Fault, Reply};
use crate::support::slack::POST;
use crate::support::world::*;

async fn problems(world: &World) -> String {
    world.get("/api/v1/status").await["problems"].to_string()
}

#[tokio::test]
async fn an_archived_channel_is_called_that() {
    let world = World::build().on_slack().start().await;
    world.slack.state().channels.get_mut(TEAM).unwrap().archived = true;
    world.github.open_for(&["ada"]).await;
    world.advance("2m").await;
    assert_eq!(world.outcomes("ada").await, ["failed: room_archived"]);
    for told in [world.alerts(), problems(&world).await, world.cli(&["doctor"]).await.stdout] {
        assert_says(&told, &["the channel is archived", "Unarchive it"]);
        assert_omits(&told, &["nvite"]);
    }
    world.abandon().await;
}

#[tokio::test]
async fn a_direct_message_names_a_deactivated_account_a_wrong_id_and_a_missing_scope() {
    let faults: [(fn(&World), &str, &str); 3] = [
        (|world| world.slack.state().user(ADA_SLACK).deactivated = true, "deactivated", "`active = false`"),
        (
            |world| {
                world.slack.leave(TEAM, ADA_SLACK);
                world.slack.state().users.remove(ADA_SLACK);
            },
            "no_such_account",
            "Correct their id",
        ),
        (|world| world.slack.withhold_scope("im:write"), "app_settings", "match its manifest"),
    ];
    for (fault, cause, fix) in faults {
        let world = World::build().on_slack().roster(|roster| roster.set(ADA, "reach = ['dm:slack']"));
        let world = world.start().await;
        fault(&world);
        world.github.open_for(&["ada"]).await;
        world.advance("2m").await;
        assert_eq!(world.outcomes("ada").await, [format!("failed: {cause}")]);
        assert_says(&world.alerts(), &[fix]);
        assert_omits(&world.alerts(), &["nvite"]);
        world.abandon().await;
    }
}

#[tokio::test]
async fn a_deactivated_account_is_called_that_whether_or_not_its_channel_still_lists_it() {
    for is_listed in [true, false] {
        let world = World::build().on_slack().start().await;
        world.slack.change_user(ADA_SLACK, |user| user.deactivated = true);
        if !is_listed {
            world.slack.leave(TEAM, ADA_SLACK);
        }
        world.until(async || world.slack.is_heard()).await;
        world.github.open_for(&["ada"]).await;
        world.advance("2m").await;
        let report = world.cli(&["doctor"]).await.stdout;
        assert_says(&report, &["Ada Example's account on Slack is deactivated"]);
        assert_omits(&report, &[&format!("invite {ADA_SLACK}")]);
        assert_eq!(world.outcomes("ada").await, ["failed: deactivated"]);
        assert_omits(&world.alerts(), &["nvite"]);
        world.abandon().await;
    }
}

#[tokio::test]
async fn a_long_rate_limit_on_slack_speaks_of_no_homeserver() {
    let world = World::build().on_slack().start().await;
    let limited = Reply::json(429, json!({ "ok": false, "error": "ratelimited" })).header("retry-after", 600);
    world.slack.server.fail(POST, usize::MAX, Fault::Reply(limited));
    world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    for told in [world.alerts(), problems(&world).await] {
        assert_says(&told, &["limiting the bot's rate"]);
        assert_omits(&told, &["homeserver"]);
    }
    world.abandon().await;
}

#[tokio::test]
async fn slack_failing_to_post_and_to_show_history_is_an_outage_and_wakes_no_author() {
    let world = World::build().on_slack().start().await;
    let failing = Fault::Reply(Reply::text(503, "Service Unavailable"));
    world.slack.server.fail("/(chat.postMessage|conversations.history)$", usize::MAX, failing);
    world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    assert_says(&problems(&world).await, &["could not be reached"]);
    assert_omits(&world.alerts(), &["history"]);
    assert_eq!((world.pings(PAT_STAND), world.pings(PAT_MATRIX)), (0, 0));

    world.slack.server.heal();
    world.advance("13h").await;
    assert_eq!(world.pings(ADA_SLACK), 1);
    world.finish().await;
}
