//! Notices, direct messages and audiences on Slack's stand-in.

use reqwest::Method;
use serde_json::json;

use crate::support::github::pr::NewPr;
use crate::support::http::{Fault, Reply};
use crate::support::slack::{self, BOT, POST};
use crate::support::world::*;

const TITLE: &str = "Tighten token expiry";

#[tokio::test]
async fn a_notice_wakes_its_stand_once_and_its_title_stays_text_when_sent_and_when_edited() {
    let world = World::build().on_slack().start().await;
    let title = format!("Vec<T> <https://x.example|here> <!channel> <@{BO_SLACK}> *bold*");
    let pr = world.github.open(NewPr { title: &title, reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    let sent = world.slack.sent_to(BO_STAND_SLACK).remove(0);
    assert!(sent.text.starts_with(&format!("<@{BO_STAND_SLACK}> ")), "{}", sent.text);
    assert_says(&sent.text, &[&format!("<{}|Vec&lt;T&gt;", pr.url())]);
    assert_eq!(sent.labels(), [""; 0], "a Stand gets plain text");
    let entry = world.audit().await.remove(0);
    assert_eq!(
        [&entry["via"], &entry["target"], &entry["outcome"], &entry["message_id"]],
        [&json!("slack"), &json!(format!("user:{BO_STAND_SLACK}")), &json!("confirmed"), &json!(sent.ts)]
    );

    pr.retitle(&format!("{title}!")).await;
    world.advance("1m").await;
    let [edited] = &world.slack.sent()[..] else { panic!("not one message") };
    assert_eq!((edited.edits, &edited.pinged[..]), (1, &[BO_STAND_SLACK.to_owned()][..]));
    for message in [&sent, edited] {
        assert_omits(&message.text, &["<!channel>", &format!("<@{BO_SLACK}>"), "<https://x.example"]);
        assert_omits(&message.blocks.to_string(), &["mrkdwn", "https://x.example"]);
    }
    world.finish().await;
}

#[tokio::test]
async fn a_send_with_no_clear_answer_is_settled_from_history_and_never_repeated() {
    let internal_error = Fault::Reply(Reply::json(200, json!({ "ok": false, "error": "internal_error" })));
    for (fault, posts) in [(Fault::LoseReply, 1), (Fault::Drop, 2), (internal_error, 2)] {
        let world = World::build().on_slack().start().await;
        world.slack.state().page_size = 2;
        world.slack.server.fail(POST, 1, fault);
        world.github.open_for(&["ada"]).await;
        world.advance("20s").await;
        assert_eq!(world.slack.server.calls(POST), 1);
        (0..5).for_each(|_| drop(world.slack.say(TEAM, CY_SLACK, "Lunch?")));
        world.advance("10m").await;
        assert_eq!((world.pings(ADA_SLACK), world.slack.server.calls(POST)), (1, posts));
        assert_eq!(world.outcomes("ada").await.last().unwrap(), "confirmed");
        world.finish().await;
    }
}

#[tokio::test]
async fn without_history_a_lost_reply_stays_unknown_and_doctor_names_the_scope() {
    let world = World::build().on_slack().start().await;
    assert_says(
        &world.cli(&["doctor"]).await.stdout,
        &["Slack accepts the token", "may post in the room team"],
    );
    world.slack.withhold_scope("groups:history");
    world.slack.server.fail(POST, 1, Fault::LoseReply);
    world.github.open_for(&["ada"]).await;
    world.advance("30m").await;
    assert_eq!(world.pings(ADA_SLACK), 1);
    assert_eq!(world.outcomes("ada").await.last().unwrap(), "unknown: history_unreadable");
    let report = world.cli(&["doctor"]).await.stdout;
    assert_says(
        &report,
        &["lacks these scopes: groups:history", "may not read the history of the room team"],
    );
    world.abandon().await;
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    let world = World::build().on_slack().start().await;
    world.slack.rate_limit(POST, 300);
    world.github.open_for(&["ada"]).await;
    world.advance("5m").await;
    assert_eq!(world.slack.server.calls(POST), 1);
    world.advance("3m").await;
    assert_eq!(world.pings(ADA_SLACK), 1);
    world.finish().await;
}

#[tokio::test]
async fn somebody_who_has_left_the_channel_gets_a_direct_message_and_so_does_a_tell() {
    let world = World::build().on_slack().roster(|roster| roster.set(ADA, "reach = ['team', 'dm:slack']"));
    let world = world.start().await;
    world.slack.leave(TEAM, ADA_SLACK);
    world.until(async || world.slack.is_heard()).await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let tell = json!({ "to": ADA, "text": "It is at xyzzy\n<!here>", "via": "slack" });
    let (status, entry) = world.call(Method::POST, "/api/v1/tell", Some(tell)).await;
    assert_eq!((status, &entry["outcome"]), (200, &json!("confirmed")));

    let direct = world.slack.state().direct(ADA_SLACK);
    let [notice, told] = &world.slack.sent_to(ADA_SLACK)[..] else { panic!("not two messages") };
    assert_eq!([&notice.channel, &told.channel], [&direct; 2]);
    assert_says(&told.text, &["&gt; It is at xyzzy\n&gt; &lt;!here&gt;"]);
    world.assert_not_stored(&["xyzzy"]).await;
    world.finish().await;
}

#[tokio::test]
async fn a_guest_or_a_share_with_another_organisation_widens_a_channel() {
    const OUTSIDER: &str = "U0000000099";
    let openings: [fn(&slack::Slack); 4] = [
        |slack| {
            slack.state().user(OUTSIDER).guest = true;
            slack.join(TEAM, OUTSIDER);
        },
        |slack| {
            slack.state().user(OUTSIDER).foreign = true;
            slack.join(TEAM, OUTSIDER);
        },
        |slack| slack.change_user(BO_SLACK, |user| user.guest = true),
        // No event tells of this one.
        |slack| slack.state().channels.get_mut(TEAM).unwrap().share_pending = true,
    ];
    for (open, is_announced) in openings.into_iter().zip([true, true, true, false]) {
        let world = World::build().on_slack().start().await;
        world.slack.state().channels.get_mut(TEAM).unwrap().public = true;
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        assert_says(&world.only_text(ADA_SLACK), &[TITLE]);

        open(&world.slack);
        world.until(async || world.slack.is_heard()).await;
        world.github.open_for(&["cy"]).await;
        world.advance("1m").await;
        let bare = world.slack.sent_to(CY_SLACK).remove(0);
        assert_omits(&format!("{} {}", bare.text, bare.blocks), &[TITLE, "acme/api"]);
        assert!(
            !is_announced || world.alerts().contains("a guest or another organisation"),
            "{}",
            world.alerts()
        );
        world.finish().await;
    }
}

#[tokio::test]
async fn a_large_channel_is_checked_for_guests_in_few_requests() {
    let mut world = World::build().on_slack().stopped().await;
    (0..450).for_each(|number| world.slack.add_channel(TEAM, &[&format!("U1{number:09}")]));
    world.slack.state().user("U1000000449").guest = true;
    world.resume().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_omits(&world.only_text(ADA_SLACK), &[TITLE]);
    assert!(world.slack.server.calls("/users[.]") < 60);
    world.finish().await;
}

#[tokio::test]
async fn the_operator_hears_of_a_bot_that_was_removed_and_of_a_revoked_token() {
    let world = World::build().on_slack().start().await;
    world.slack.leave(TEAM, BOT);
    world.github.open_for(&["ada"]).await;
    world.advance("2m").await;
    assert_says(&world.alerts(), &["Nothing can be sent to the room team"]);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["/invite"]);

    world.slack.state().token_is_valid = false;
    world.github.open_for(&["cy"]).await;
    world.advance("2m").await;
    assert_says(&world.alerts(), &["Nothing can be sent on slack"]);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["slack.bot_token"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_wrong_app_token_stops_no_send() {
    let world = World::build().on_slack().config("slack.app_token = 'xapp-wrong'").start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_SLACK), 1);
    assert_omits(&world.alerts(), &["slack"]);
    assert_says(
        &world.cli(&["doctor"]).await.stdout,
        &["Slack does not accept slack.app_token", "connections:write"],
    );
    world.finish().await;
}

#[tokio::test]
async fn agents_discuss_in_a_thread_read_it_back_and_react() {
    let second = "U00000000A2";
    let world = World::build().on_slack().roster(|roster| {
        roster
            .set("Ada's Stand", &format!("slack = '{second}'\nreach = ['team']"))
            .set("Bo's Stand", "accepts = ['*']")
    });
    let mut world = world.stopped().await;
    world.slack.state().user(second).bot = true;
    world.slack.add_channel(TEAM, &[second]);
    world.resume().await;
    let token = world.token("Ada's Stand", &[]).await;
    let tool = async |name: &str, mut arguments: serde_json::Value| {
        arguments["room"] = json!("team");
        let (status, body) =
            world.call_as(&token, Method::POST, &format!("/api/v1/tools/{name}"), Some(arguments)).await;
        assert_eq!(status, 200, "{body}");
        body
    };
    for text in ["Which key?", "The old one?"] {
        tool("say", json!({ "to": "Bo's Stand", "topic": "Keys", "text": text })).await;
    }
    let [first, next] = &world.slack.sent_to(BO_STAND_SLACK)[..] else { panic!("not two messages") };
    assert_eq!(next.thread.as_ref(), Some(&first.ts));
    let reply = world.slack.reply(first, BO_STAND_SLACK, "Use Vec&lt;Key&gt;");
    let read = tool("catch_up", json!({ "topic": "Keys" })).await;
    assert_says(&read["messages"][2].to_string(), &["Use Vec<Key>", "Bo's Stand"]);
    for _ in 0..2 {
        tool("react", json!({ "message_id": reply.ts, "status": "done", "topic": "Keys" })).await;
    }
    assert_eq!(world.slack.state().messages.last().unwrap().reactions, ["white_check_mark"]);
    world.finish().await;
}
