//! The Settings page, in a browser.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::json;

use crate::outages::readiness;
use crate::support::browser::Browser;
use crate::support::discord;
use crate::support::http::{Fault, Reply};
use crate::support::world::*;

async fn open(world: &World, browser: &Browser, link: &str) {
    browser.go(&(world.url() + "/settings")).await;
    browser.follow(link).await;
}

async fn value(browser: &Browser, key: &str) -> String {
    let value = browser
        .run("return document.getElementsByName(arguments[0])[0].value", json!([format!("key_{key}")]))
        .await;
    value.as_str().unwrap().to_owned()
}

async fn assert_saved(browser: &Browser) {
    assert_says(&browser.text("main").await, &["Saved, and in force."]);
}

fn file(world: &World, name: &str) -> String {
    fs::read_to_string(world.dir().join(name)).unwrap()
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_change_of_policy_shows_what_it_would_do_before_it_is_saved() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let annotated =
        format!("# Ours.\n{}\n[policy]\nhorizon = \"2d\"  # agreed in May\n", file(&world, "standcall.toml"));
    world.write("standcall.toml", &annotated);
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "All repositories").await;
    browser.keep("settings-policy").await;

    browser.fill("Time to respond", "soon").await;
    browser.fill("Urgent labels", "p0, sev 1").await;
    browser.follow("See what would change").await;
    assert_says(&browser.text("[role=alert]").await, &["Nothing was saved", "horizon", "Fix:"]);
    assert_eq!(
        [value(&browser, "horizon").await, value(&browser, "urgent_labels").await],
        ["soon", "p0, sev 1"]
    );

    browser.fill("Time to respond", "3d").await;
    browser.follow("See what would change").await;
    assert_says(
        &browser.text("#effects").await,
        &["1 of 1 open pull request", "acme/api#1", "ada would be due Thu"],
    );
    // What is changed after the preview is previewed again.
    browser.fill("Time to respond", "1d").await;
    browser.follow("Save").await;
    assert_says(&browser.text("#effects").await, &["ada would be due Tue", "is now due Wed"]);
    browser.keep("settings-preview").await;
    assert_eq!(file(&world, "standcall.toml"), annotated);

    browser.follow("Save").await;
    assert_saved(&browser).await;
    browser.keep("settings").await;
    let saved = annotated.replace("\"2d\"", "\"1d\"") + "urgent_labels = [\"p0\", \"sev 1\"]\n";
    assert_eq!(file(&world, "standcall.toml"), saved);
    assert_says(world.verdict(&pr).await["holders"][0]["due"].as_str().unwrap(), &["2027-01-05"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn some_repositories_get_an_exception_and_lose_it_again() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "Add an exception").await;
    browser.fill("Repositories", "https://github.com/acme/api").await;
    browser.fill("Authors to ignore", "pat").await;
    browser.follow("See what would change").await;
    assert_says(&browser.text("#effects").await, &["“Waiting on ada” would become “Ignored”"]);
    browser.follow("Save").await;
    assert_says(&browser.text("main").await, &["acme/api", "Authors to ignore: pat"]);
    assert_eq!(world.verdict(&pr).await["state"], "ignored");

    browser.follow("acme/api").await;
    browser.follow("Remove this exception").await;
    assert_says(&browser.text("#effects").await, &["“Ignored” would become “Waiting on ada”"]);
    browser.follow("Yes, remove it").await;
    assert_eq!(world.verdict(&pr).await["state"], "waiting");
    assert_omits(&file(&world, "standcall.toml"), &["repos"]);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn rooms_holidays_and_the_address_are_written_to_their_files() {
    let world = World::start().await;
    world.matrix.room("!web:example.org", &[ADA_MATRIX, crate::support::matrix::BOT]);
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "Add a room").await;
    browser.fill("Its id on Matrix", "!web:example.org").await;
    for (name, cause) in [("web team", "one word"), ("ops", "has that one already"), ("web", "audience")] {
        browser.fill("Name", name).await;
        browser.follow("Save").await;
        assert_says(&browser.text("[role=alert]").await, &["Nothing was saved", cause]);
    }
    browser.click("[name=key_audience] [value=internal]").await;
    browser.follow("Save").await;
    assert_saved(&browser).await;
    assert_eq!(world.get("/api/v1/status").await["rooms"], 4);

    open(&world, &browser, "reviews").await;
    browser.follow("Remove this room").await;
    assert_says(&browser.text("[role=alert]").await, &["Nothing was saved", "reviews"]);
    open(&world, &browser, "web").await;
    browser.follow("Remove this room").await;
    assert_eq!(world.get("/api/v1/status").await["rooms"], 3);

    open(&world, &browser, "Days off").await;
    browser.fill("Everybody's days off", "2027-01-05, missing.ics").await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["missing.ics"]);
    browser.fill("Everybody's days off", "2027-01-05").await;
    browser.follow("Save").await;
    assert_says(&browser.text("main").await, &["5 Jan 2027"]);

    open(&world, &browser, "Public address").await;
    browser.fill("Where people reach", "https://standcall.example.org").await;
    browser.follow("Save").await;
    assert_saved(&browser).await;
    assert_says(&file(&world, "standcall.toml"), &["public_url = \"https://standcall.example.org\""]);

    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(world.verdict(&pr).await["holders"][0]["due"].as_str().unwrap(), &["2027-01-07"]);
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_token_is_tried_before_it_is_saved_and_goes_only_to_its_own_address() {
    let world = World::start().await;
    world.discord.reset_token("a-new-token");
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    assert_eq!(readiness(&world).await["status"], "degraded");
    let before = file(&world, "standcall.toml");
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "Discord").await;
    assert_eq!(value(&browser, "token").await, "");

    browser.fill("Address of its API", &world.slack.url()).await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["give each token again"]);
    browser.fill("Address of its API", &world.discord.url()).await;
    browser.fill("Bot token", discord::TOKEN).await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["Discord did not accept that token"]);
    browser.fill("Bot token", "a-new-token").await;
    world.discord.server.fail("users/@me", 1, Fault::Reply(Reply::text(503, "")));
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["Discord could not be asked"]);
    assert_eq!(file(&world, "standcall.toml"), before);

    browser.follow("Save").await;
    assert_saved(&browser).await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(readiness(&world).await["status"], "ready");
    let [token] = fs::read_dir(world.dir().join("secrets")).unwrap().collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(token.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_omits(&(file(&world, "standcall.toml") + world.database_text().await.as_str()), &["a-new-token"]);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_provider_is_connected_and_disconnected_without_a_restart() {
    let world = World::build().without("discord").start().await;
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "Discord").await;
    browser.fill("Bot token", discord::TOKEN).await;
    browser.fill("Address of its API", &world.discord.url()).await;
    browser.follow("Save").await;
    assert_saved(&browser).await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 1);

    open(&world, &browser, "Discord").await;
    browser.follow("Disconnect Discord").await;
    assert_eq!(world.get("/api/v1/status").await["providers"].as_array().unwrap().len(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn nothing_is_saved_over_somebody_elses_change_or_into_a_file_that_is_read_only() {
    let mut world = World::start().await;
    let browser = world.browse_as_operator().await;
    open(&world, &browser, "Accounts and repositories").await;
    world.configure("github = { allow = ['acme/*', 'initech/*'] }");
    browser.fill("What to watch", "acme, globex").await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=alert]").await, &["changed in the file meanwhile"]);

    open(&world, &browser, "Accounts and repositories").await;
    fs::set_permissions(world.dir().join("standcall.toml"), fs::Permissions::from_mode(0o400)).unwrap();
    browser.fill("What to watch", "acme, globex").await;
    browser.follow("Save").await;
    assert_says(
        &browser.text("[role=alert]").await,
        &["cannot be written", "[github]\nallow = [\"acme/*\", \"globex/*\"]"],
    );
    assert_says(&file(&world, "standcall.toml"), &["initech"]);
    world.finish().await;
}

#[tokio::test]
async fn requests_and_the_map_are_in_the_navigation_only_once_they_are_used() {
    let world = World::start().await;
    let operator = world.sign_in_as_operator().await;
    let tabs = async || {
        let page = operator.get("/status").await;
        [">Requests</a>", ">Map</a>"].map(|tab| page.contains(tab))
    };
    assert_eq!(tabs().await, [false, false]);
    let token = world.token("Pat's Stand", &[]).await;
    assert_eq!(tabs().await, [false, true]);
    let request = json!({ "to": "ada", "subject": "Rotate the keys", "horizon": "1d", "room": "reviews" });
    assert_eq!(world.call_as(&token, Method::POST, "/api/v1/tools/ask", Some(request)).await.0, 200);
    assert_eq!(tabs().await, [true, true]);
    world.abandon().await;
}
