//! `sign in` sends a link that works once.

use regex::Regex;

use super::*;

/// The one in the latest direct message to Cy.
async fn link_for(world: &World) -> String {
    world.slack.say(TEAM, CY_SLACK, &format!("<@{}> sign in", crate::support::slack::BOT));
    world.until(async || world.slack.is_heard()).await;
    let sent = world.slack.sent_to(CY_SLACK).pop().unwrap();
    assert!(sent.channel.starts_with('D'), "it was asked for in a room, and must not be shown there");
    Regex::new(r"<(http[^|]+)\|").unwrap().captures(&sent.text).unwrap()[1].to_owned()
}

#[tokio::test]
async fn the_link_works_once_and_for_ten_minutes_and_is_never_stored() {
    let world = World::build().on_slack().with_public_address().start().await;
    opened(&world, &["cy"]).await;
    let (link, late) = (link_for(&world).await, link_for(&world).await);
    assert_says(
        &world.follow_sign_in_link(&link).await.get("/queue").await,
        &["Tighten token expiry", "Your settings"],
    );
    assert_omits(&world.follow_sign_in_link(&link).await.get("/queue").await, &["Tighten"]);

    world.advance("11m").await;
    assert_omits(&world.follow_sign_in_link(&late).await.get("/queue").await, &["Tighten"]);
    world.assert_not_stored(&[late.rsplit_once('=').unwrap().1]).await;
    world.finish().await;
}

#[tokio::test]
async fn it_makes_nobody_an_operator_and_ends_when_the_chat_id_is_corrected() {
    let world = World::build().on_slack().with_public_address().config("operators = ['cy']").start().await;
    opened(&world, &["cy"]).await;
    let visitor = world.follow_sign_in_link(&link_for(&world).await).await;
    assert_says(&visitor.get("/settings").await, &["for operators"]);
    assert_says(&visitor.get("/link").await, &["Sign in with GitHub"]);

    world.edit_roster(|roster| roster.set(CY, "slack = 'U0000000077'")).await;
    world.edit_roster(|roster| roster.set(CY, &format!("slack = '{CY_SLACK}'"))).await;
    assert_omits(&visitor.get("/queue").await, &["Tighten"]);
    world.abandon().await;
}

#[tokio::test]
async fn without_a_public_address_it_says_why_there_is_no_link() {
    let world = World::build().on_slack().start().await;
    assert_says(&tell_on_slack(&world, CY_SLACK, "sign in").await, &["no public address"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn in_a_browser_the_link_leads_to_their_page_where_they_set_their_hours() {
    let world = World::build().on_slack().with_public_address().start().await;
    let browser = crate::support::browser::Browser::start().await;
    browser.go(&link_for(&world).await).await;
    browser.follow("Sign in").await;
    browser.fill("Time zone", "Lisbon").await;
    browser.fill("Working hours", "8 until late").await;
    browser.follow("Save").await;
    assert_says(&browser.text("[role=status]").await, &["cannot be read"]);
    browser.fill("Working hours", "8:00-16:00").await;
    browser.follow("Save").await;
    browser.keep("own-settings").await;
    assert_says(&browser.text("[role=status]").await, &["Europe/Lisbon", "Mon-Fri 08:00-16:00"]);
    world.finish().await;
}
