//! The set-up page, with a user who is interrupted, goes back and mistypes.

use serde_json::json;
use tempfile::TempDir;
use twilight_model::guild::Permissions;

use super::*;
use crate::support::browser::Browser;
use crate::support::http::{Fault, Reply};
use crate::support::synapse::{self, Scene};

pub struct Sitting {
    pub world: World,
    pub browser: Browser,
    pub folder: TempDir,
    address: String,
    pub process: Option<Process>,
}

impl Sitting {
    pub async fn begin() -> Self {
        let address = crate::support::http::spare_address().to_string();
        let (world, browser, folder) = (acme().await, Browser::start().await, tempfile::tempdir().unwrap());
        let mut sitting = Self { world, browser, folder, address, process: None };
        let link = sitting.kill().await;
        sitting.browser.go(&link).await;
        assert_eq!(http::client().get(link).send().await.unwrap().status(), 403, "the link works once");
        sitting.browser.fill("Organisation", "acme").await;
        sitting.browser.fill("GitHub's address", &sitting.world.github.url()).await;
        sitting
    }

    /// Kills the service and starts it again. Gives the link that it prints.
    pub async fn kill(&mut self) -> String {
        self.process = None;
        let mut command = self.world.command();
        command.current_dir(&self.folder).args(["serve", "--setup-listen", &self.address]);
        let process = self.process.insert(Process::spawn(command, self.world.dir().join("serve.log")));
        process.printed(r"(http://\S+code=\w+)").await
    }

    pub async fn history(&self, script: &str) {
        self.browser.leaving(self.browser.run(script, json!([]))).await;
    }

    /// Is killed, reloads, visits every earlier step, and is then still at `heading`.
    pub async fn is_interrupted_at(&mut self, heading: &str) {
        self.kill().await;
        self.history("location.reload()").await;
        assert_says(&self.browser.text("h1").await, &[heading]);
        for step in self.browser.texts(".steps a").await {
            self.browser.follow(&step).await;
            self.history("history.back()").await;
        }
        assert_says(&self.browser.text("h1").await, &[heading]);
    }

    pub async fn is_told(&self, words: &[&str]) {
        assert_says(&self.browser.text("[role=alert]").await, words);
    }

    pub async fn value(&self, selector: &str) -> String {
        let value =
            self.browser.run("return document.querySelector(arguments[0])?.value", json!([selector])).await;
        value.as_str().unwrap_or_default().to_owned()
    }

    pub async fn make_the_app(&self) {
        for button in ["Continue", "Create it on GitHub", "Install on GitHub"] {
            self.browser.follow(button).await;
        }
    }

    pub async fn use_discord(&self, token: &str) {
        self.browser
            .run("document.querySelectorAll('details').forEach(one => one.open = true)", json!([]))
            .await;
        self.browser.fill("Address of Discord's API", &self.world.discord.url()).await;
        self.browser.fill("Discord bot token", token).await;
        self.browser.follow("Use Discord").await;
    }

    pub async fn choose_room(&self, id: &str) {
        self.browser.click(&format!("[name=room][value='{id}']")).await;
        self.browser.click("[value=internal]").await;
        // A story may run at any hour.
        self.browser.fill("Working hours", "Mon-Sun 00:00-24:00").await;
        self.browser.follow("Continue").await;
    }

    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    pub fn apps_made(&self) -> usize {
        self.world.github.server.calls("POST .*/settings/apps/new")
    }
}

#[tokio::test]
#[ignore = "needs Chromium and Synapse: run scripts/test"]
async fn killed_reloaded_and_sent_back_at_every_step_it_ends_with_one_app_and_the_chosen_room() {
    let (mut at, scene) = (Sitting::begin().await, Scene::set().await);
    let other = scene.ada.create_room(&[&scene.stand]).await;
    scene.ada.invite(&other, &scene.bot).await;
    for (room, name) in [(&scene.room, "Core Team"), (&other, "Lobby")] {
        scene.ada.set_state(room, "m.room.name", json!({ "name": name })).await;
    }
    at.browser.click("[name=public][value=true]").await;
    at.browser.keep("setup-app").await;
    at.browser.follow("Continue").await;
    let manifest = at.browser.run("return document.querySelector('form').outerHTML", json!([])).await;
    at.browser.follow("Back").await;
    at.is_interrupted_at("Create your GitHub App").await;
    assert_eq!(
        [at.value("[name=organization]").await, at.value("[name=public]:checked").await],
        ["acme", "true"]
    );

    // It restarts while the browser is on its way, and then GitHub fails once.
    at.browser.follow("Continue").await;
    at.kill().await;
    at.world.github.server.fail("conversions", 1, Fault::Reply(Reply::text(500, "")));
    at.browser.follow("Create it on GitHub").await;
    at.is_told(&["GitHub has created the App", "try again"]).await;
    at.is_interrupted_at("Create your GitHub App").await;
    at.browser.follow("Try again").await;
    assert_eq!(at.world.github.state().site.manifest["public"], true);
    at.is_interrupted_at("Install it").await;
    // An old tab still has the form.
    at.browser.run("document.querySelector('main').innerHTML = arguments[0]", json!([manifest])).await;
    at.browser.follow("Create it on GitHub").await;
    at.is_told(&["created already"]).await;
    at.browser.follow("Install on GitHub").await;

    at.is_interrupted_at("Give it a voice").await;
    for (homeserver, password, cause) in [
        (at.world.github.url(), synapse::PASSWORD, "No Matrix homeserver answers"),
        (synapse::url(), "not the password", "user and password were not accepted"),
    ] {
        at.browser.fill("Homeserver", &homeserver).await;
        at.browser.fill("User", &scene.bot.id).await;
        at.browser.fill("Password", password).await;
        at.browser.follow("Use Matrix").await;
        at.is_told(&[cause, "Fix:"]).await;
    }
    at.browser.keep("setup-chat").await;
    at.browser.fill("Password", synapse::PASSWORD).await;
    at.browser.follow("Use Matrix").await;

    at.is_interrupted_at("Where are people told").await;
    assert_eq!(at.value("[name=room]:checked").await, "", "no room is chosen for them");
    let (second, name) = match at.value("[name=room]").await == other {
        true => (&scene.room, "core-team"),
        false => (&other, "lobby"),
    };
    at.browser.click("[name=tell][value=room]").await;
    at.browser.fill("Or a room", "#no-such-room:localhost").await;
    at.choose_room(second).await;
    at.is_told(&["cannot use that room"]).await;
    assert_eq!(at.value("[name=room]:checked").await, *second);
    at.browser.fill("Or a room", &format!("https://matrix.to/#/{second}")).await;
    at.browser.keep("setup-room").await;
    at.browser.follow("Continue").await;

    at.is_interrupted_at("Who is who").await;
    at.browser.fill("Your own GitHub login", "@ada").await;
    at.browser.fill("Stand's chat id", &scene.stand.id).await;
    for (id, cause) in [(&*scene.bot.id, "the bot's own id"), ("@adda:localhost", "Not in the room: @adda")] {
        at.browser.fill("Chat id", id).await;
        at.browser.follow("Continue").await;
        at.is_told(&[cause]).await;
    }
    at.browser.keep("setup-people").await;
    at.browser.fill("Chat id", &scene.ada.id).await;
    at.browser.follow("Continue").await;

    at.browser.follow("Room").await;
    assert_eq!(
        [at.value("[name=room]:checked").await, at.value("[name=audience]:checked").await],
        [second, "internal"]
    );
    at.browser.follow("Continue").await;
    assert_says(&at.browser.text("tbody").await, &["acme/api#2", &format!("{} in {name}", scene.stand.id)]);
    assert!(scene.ada.events_from(&scene.bot, second).await.is_empty(), "it is a dry run");
    at.browser.follow("Send a test mention").await;
    at.is_told(&["is confirmed"]).await;
    at.browser.keep("setup-launch").await;
    std::fs::write(at.folder.path().join("roster.toml"), "# edited meanwhile").unwrap();
    at.is_interrupted_at("This is who would be pinged").await;
    at.browser.follow("Go live").await;
    assert_says(&at.browser.text("main").await, &["allowlist", &scene.bot.id, "secrets/admin-token"]);

    at.process.as_mut().unwrap().printed("(is serving at)").await;
    at.history("location.reload()").await;
    assert_says(&at.browser.text("tbody").await, &["Tighten token expiry"]);
    at.world.until(async || scene.stand.highlights().await.len() >= 2).await;
    let [_test, review] = &scene.stand.highlights().await[..] else { panic!("a mention was repeated") };
    assert_says(review["content"]["body"].as_str().unwrap(), &["needs your review", "/pull/2"]);
    assert_eq!((at.apps_made(), at.file("roster.toml.old1").as_str()), (1, "# edited meanwhile"));
    assert_says(&at.file("roster.toml"), &[second, "digest"]);
    assert_says(&at.file("standcall.toml"), &["operators = [\"ada\"]", &format!("alert_room = \"{name}\"")]);
    assert_private(at.folder.path());
    assert_omits(&at.process.unwrap().log(), &[synapse::PASSWORD, "syt_", "PRIVATE KEY"]);
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn on_discord_it_picks_a_channel_and_says_what_is_really_wrong() {
    let at = Sitting::begin().await;
    let (read_only, stranger) = ("300000000000000002", "100000000000000099");
    at.world.discord.permit(read_only, discord::BOT, Permissions::VIEW_CHANNEL);
    // GitHub has forgotten the code, so the App that exists is taken by its key.
    at.world.github.server.fail("conversions", 1, Fault::Reply(Reply::text(404, "")));
    at.browser.follow("Continue").await;
    at.browser.follow("Create it on GitHub").await;
    at.browser.fill("App ID", "1").await;
    let key = at.world.github.private_key();
    at.browser.run("document.querySelector('textarea').value = arguments[0]", json!([key])).await;
    at.browser.follow("Use that App").await;
    at.browser.follow("It is installed").await;

    at.use_discord("the client secret").await;
    at.is_told(&["Discord did not accept that token", "Reset Token"]).await;
    at.use_discord(discord::TOKEN).await;
    assert_says(&at.browser.text("main").await, &["Add the bot to your server", "#channel in Acme"]);
    at.browser.click("[name=tell][value=room]").await;
    at.choose_room(read_only).await;
    at.is_told(&["may not send messages"]).await;
    at.world.github.set_team("acme/platform", &["ada"]).await;
    at.choose_room(CHANNEL).await;

    at.browser.click("[name=team]").await;
    at.browser.keep("setup-teams").await;
    at.browser.fill("Your own GitHub login", "ada").await;
    at.browser.fill("Chat id", &format!("<@{stranger}>")).await;
    at.browser.follow("Continue").await;
    at.browser.click("[name=keep_absent]").await;
    at.world.github.server.fail("graphql", usize::MAX, Fault::Reply(Reply::text(500, "")));
    at.browser.follow("Continue").await;
    let page = at.browser.text("main").await;
    assert_says(&page, &["GitHub is failing"]);
    assert_omits(&page, &["Nobody, for now"]);
    at.world.github.server.heal();
    at.browser.follow("Look again").await;
    assert_says(&at.browser.text("tbody").await, &["refused", "in none of the rooms"]);
    at.browser.follow("Send a test mention").await;
    assert_says(&at.browser.text("[role=alert].bad").await, &["unconfirmed", "check the id"]);
    let roster = std::fs::read_to_string(at.folder.path().join("secrets/trial-roster.toml")).unwrap();
    assert_says(&roster, &["[teams.platform]\ngithub = \"acme/platform\""]);
    assert_eq!(at.apps_made(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn on_slack_it_suggests_ids_by_verified_address_and_another_bot_keeps_the_people() {
    let at = Sitting::begin().await;
    at.world.github.state().user("ada").email = Some("ada@example.org".into());
    at.world.slack.state().user(ADA_SLACK).email = Some(("ada@example.org".into(), true));
    at.world.slack.state().user(CY_SLACK).email = Some(("cy@example.org".into(), true));
    let use_slack = async || {
        at.browser
            .run("document.querySelectorAll('details').forEach(one => one.open = true)", json!([]))
            .await;
        at.browser.fill("Address of Slack's API", &at.world.slack.url()).await;
        at.browser.fill("Bot User OAuth Token", slack::BOT_TOKEN).await;
        at.browser.fill("App-level token", slack::APP_TOKEN).await;
        at.browser.follow("Use Slack").await;
        at.choose_room(TEAM).await;
    };
    at.make_the_app().await;
    use_slack().await;
    assert_says(&at.browser.text(".notice").await, &["ada shows \"ada@example.org\" on GitHub", ADA_SLACK]);
    at.browser.fill("Your own GitHub login", "ada").await;
    at.browser.run("document.querySelectorAll('[name=id]')[1].value = 'cy@example.org'", json!([])).await;
    at.browser.follow("Continue").await;
    at.is_told(&[CY_SLACK, "If that is right"]).await;
    at.browser.follow("Continue").await;

    at.browser.follow("Chat").await;
    assert_says(&at.browser.text("main").await, &["on Slack", "Keep it"]);
    at.use_discord(discord::TOKEN).await;
    at.choose_room(CHANNEL).await;
    assert_eq!([at.value("[name=login]").await, at.value("[name=id]").await], ["ada", ""]);
    at.browser.follow("Chat").await;
    use_slack().await;
    at.browser.follow("Stay in dry run").await;
    assert_says(&at.file("roster.toml"), &[ADA_SLACK, CY_SLACK, TEAM]);
}
