//! The set-up page loses nothing that was typed, and starts a team off quietly.

use serde_json::json;

use super::browser::Sitting;
use crate::support::http::{Fault, Reply};
use crate::support::slack::{APP_TOKEN, BOT_TOKEN};
use crate::support::world::*;

async fn use_slack(at: &Sitting, bot_token: &str) {
    at.browser.run("document.querySelectorAll('details').forEach(one => one.open = true)", json!([])).await;
    at.browser.fill("Address of Slack's API", &at.world.slack.url()).await;
    at.browser.fill("Bot User OAuth Token", bot_token).await;
    at.browser.fill("App-level token", APP_TOKEN).await;
    at.browser.follow("Use Slack").await;
}

async fn set_rows(at: &Sitting, rows: &[[&str; 2]]) {
    let script = "for (const [at, name] of ['login', 'id'].entries()) document.getElementsByName(name)
        .forEach((field, row) => field.value = arguments[0][row]?.[at] ?? '')";
    at.browser.run(script, json!([rows])).await;
    at.browser.follow("Continue").await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_wrong_app_id_keeps_the_key_and_a_mistyped_address_can_be_corrected() {
    let at = Sitting::begin().await;
    at.browser.fill("Public address", "standcall.exmaple.org").await;
    at.world.github.server.fail("conversions", 1, Fault::Reply(Reply::text(404, "")));
    at.browser.follow("Continue").await;
    at.browser.follow("Create it on GitHub").await;
    at.history("history.back()").await;
    assert_says(&at.browser.text("h1").await, &["This is all that the App may do"]);
    at.browser.follow("Back").await;

    let key = at.world.github.private_key();
    at.browser.run("document.querySelector('textarea').value = arguments[0]", json!([key])).await;
    at.browser.fill("Webhook secret", "one that was made up").await;
    at.browser.fill("App ID", "2").await;
    at.browser.follow("Use that App").await;
    at.is_told(&["no App with the id 2"]).await;
    assert_eq!(at.value("[name=webhook_secret]").await, "one that was made up");
    at.browser.fill("App ID", "1").await;
    at.browser.follow("Use that App").await;
    assert_says(&at.browser.text("h1").await, &["Install it"]);

    at.browser.follow("GitHub App").await;
    at.browser.fill("Public address", "standcall.example.org").await;
    at.browser.follow("Correct the address").await;
    at.is_told(&["Callback URL", "https://standcall.example.org/sign-in/callback"]).await;
    let moved_to = at.world.github.state().hooks.moved_to.clone();
    assert_eq!(moved_to.as_deref(), Some("https://standcall.example.org/webhooks/github"));
    at.browser.follow("GitHub App").await;
    assert_eq!(at.value("[name=public_url]").await, "https://standcall.example.org/");
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn on_slack_no_mistake_empties_a_form_and_the_room_hears_nothing_at_first() {
    let mut at = Sitting::begin().await;
    at.browser.time_zone("Asia/Tokyo").await;
    at.world.slack.state().channels.get_mut(TEAM).unwrap().name = Some("reviews".into());
    at.world.github.open_for(&["zed"]).await;
    at.make_the_app().await;

    at.world.slack.server.fail(".", usize::MAX, Fault::Reply(Reply::text(503, "Service Unavailable")));
    use_slack(&at, BOT_TOKEN).await;
    at.is_told(&["is failing", "try again"]).await;
    assert_omits(&at.browser.text("[role=alert]").await, &["token"]);
    at.world.slack.server.heal();
    use_slack(&at, "xoxb-wrong").await;
    at.is_told(&["Slack did not accept that token"]).await;
    at.history("location.reload()").await;
    assert_eq!(at.browser.text("form h2").await, "Slack");
    assert_eq!(
        [at.value("[name=secret]").await, at.value("[name=app_token]").await],
        ["xoxb-wrong", APP_TOKEN]
    );
    at.browser.fill("Bot User OAuth Token", BOT_TOKEN).await;
    at.browser.follow("Use Slack").await;
    at.history("history.back()").await;
    assert_says(&at.browser.text("h1").await, &["Give it a voice"]);
    at.history("history.forward()").await;

    assert_eq!(
        [at.value("[name=timezone]").await, at.value("[name=tell]:checked").await],
        ["Asia/Tokyo", "direct"]
    );
    at.browser.click("[value=internal]").await;
    at.browser.fill("Working hours", "Mon-Sun 00:00-24:00").await;
    for (room, is_there) in [("#revews", false), ("#Reviews", true)] {
        at.browser.fill("Or a room", room).await;
        at.browser.follow("Continue").await;
        assert_eq!(at.browser.text("main").await.contains("sees no room called"), !is_there);
    }

    at.browser.fill("Your own GitHub login", "cy").await;
    set_rows(&at, &[["ada", ADA_SLACK], ["cyy", CY_SLACK], ["pat", "Pat"]]).await;
    at.is_told(&["GitHub has no account called \"cyy\"", "\"Pat\" is not an id on Slack"]).await;
    at.browser.follow("Room").await;
    at.browser.follow("People").await;
    assert_eq!(at.value("[name=id]").await, ADA_SLACK);
    set_rows(&at, &[["ada", ADA_SLACK], ["cy", CY_SLACK]]).await;
    at.browser.follow("Go live").await;
    assert_says(&at.browser.text("h1").await, &["Standcall is live"]);
    let roster = at.file("roster.toml");
    assert_says(&roster, &["reach = [\"dm:slack\", \"reviews\"]"]);
    assert_eq!(roster.matches("timezone = \"Asia/Tokyo\"").count(), 3, "the room's and both people's");

    at.process.as_mut().unwrap().printed("(is serving at)").await;
    let slack = &at.world.slack;
    at.world.until(async || slack.sent().iter().any(|message| message.text.contains("zed"))).await;
    at.world.until(async || at.world.pings(ADA_SLACK) == 1).await;
    let in_the_room: Vec<_> = slack.sent().into_iter().filter(|message| message.channel == TEAM).collect();
    assert!(
        in_the_room.iter().all(|message| !message.text.contains("operator") && !message.text.contains("<@"))
    );
}
