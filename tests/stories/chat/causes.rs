//! When chat turns a message away, the operator reads the real cause, and a fix that mends it.

use serde_json::json;

use crate::support::http::{Fault, Reply};
use crate::support::slack::{APP_TOKEN, BOT_TOKEN, POST};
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
    type Mishap = fn(&World);
    let faults: [(Mishap, &str, &str); 3] = [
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

#[tokio::test]
async fn slack_without_a_working_app_token_needs_an_operator() {
    let mut world = World::build().on_slack().config("slack.app_token = 'xapp-wrong'").start().await;
    world.until(async || problems(&world).await.contains("does not accept slack.app_token")).await;
    assert_says(&problems(&world).await, &["on Slack go unheard", "connections:write"]);
    assert_eq!(world.get("/readyz").await["status"], "degraded");

    world.configure(&format!("slack.app_token = '{APP_TOKEN}'"));
    world.restart().await;
    assert_eq!(problems(&world).await, "[]");
    world.finish().await;

    let mut world = World::build().stopped().await;
    world.configure(&format!("[slack]\napi_url = '{}'\nbot_token = '{BOT_TOKEN}'", world.slack.url()));
    world.resume().await;
    world.until(async || problems(&world).await.contains("there is no slack.app_token")).await;
    assert_says(&world.cli(&["status"]).await.stdout, &["on Slack go unheard", "connections:write"]);
    world.finish().await;
}

#[tokio::test]
async fn a_socket_that_is_down_needs_an_operator_until_it_is_back() {
    let world = World::build().on_slack().start().await;
    let failing = Fault::Reply(Reply::text(503, "Service Unavailable"));
    world.slack.server.fail("/apps.connections.open$", usize::MAX, failing);
    world.slack.state().sockets.close_oldest();
    world.until(async || problems(&world).await.contains("its WebSocket is down")).await;
    world.slack.server.heal();
    world.until(async || problems(&world).await == "[]").await;
    world.finish().await;
}
