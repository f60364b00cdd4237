//! After the set-up, nothing takes a terminal or a restart.

use super::browser::Sitting;
use crate::support::discord;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

async fn open(at: &Sitting, link: &str) {
    at.browser.follow("Settings").await;
    at.browser.follow(link).await;
}

async fn save(at: &Sitting) {
    at.browser.follow("Save").await;
    assert_says(&at.browser.text("main").await, &["Saved, and in force."]);
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_operator_who_has_just_finished_changes_everything_from_the_pages() {
    let mut at = Sitting::begin().await;
    at.make_the_app().await;
    at.use_discord(discord::TOKEN).await;
    at.browser.click("[name=tell][value=room]").await;
    at.choose_room(CHANNEL).await;
    at.browser.fill("Your own GitHub login", "ada").await;
    at.browser.fill("Chat id", BO_DISCORD).await;
    at.browser.follow("Continue").await;
    at.browser.follow("Stay in dry run").await;
    at.process.as_mut().unwrap().printed("(is serving at)").await;
    at.history("location.reload()").await;
    assert_eq!(at.world.pings(BO_DISCORD), 0);

    at.browser.follow("go live").await;
    assert_says(&at.browser.text("#effects").await, &["acme/api#2", "ada would be told"]);
    at.browser.keep("settings-live").await;
    at.browser.follow("Go live").await;
    at.world.until(async || at.world.pings(BO_DISCORD) == 1).await;
    at.process.as_mut().unwrap().printed("(kind=ask .*outcome=confirmed)").await;

    open(&at, "All repositories").await;
    at.browser.fill("Time to respond", "4h").await;
    at.browser.fill("Wait before a message goes", "0s").await;
    at.browser.follow("See what would change").await;
    save(&at).await;
    assert_says(&at.browser.text("main").await, &["Time to respond: 4h"]);

    open(&at, "Add a team").await;
    at.browser.fill("Name", "platform").await;
    at.browser.fill("Members", "adda").await;
    at.browser.follow("Save").await;
    at.is_told(&["Nothing was saved", "adda"]).await;
    at.browser.fill("Members", "ada").await;
    save(&at).await;
    assert_says(&at.file("roster.toml"), &["[teams.platform]\nmembers = [\"ada\"]"]);

    at.world.discord.reset_token("a-new-token");
    open(&at, "Discord").await;
    at.browser.fill("Bot token", "a-new-token").await;
    save(&at).await;

    at.world.github.open(NewPr { repo: "globex/site", reviewers: &["ada"], ..NewPr::default() }).await;
    open(&at, "Accounts and repositories").await;
    at.browser.fill("What to watch", "acme, globex").await;
    save(&at).await;
    at.world.until(async || at.world.pings(BO_DISCORD) == 2).await;
    assert_says(&at.world.texts(BO_DISCORD)[1], &["globex/site"]);

    assert_eq!(at.process.as_ref().unwrap().log().matches("is serving at").count(), 1);
    super::assert_private(at.folder.path());
}
