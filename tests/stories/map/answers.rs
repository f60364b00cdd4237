//! What the map answers, and how it is put right.

use super::observe;
use crate::support::browser::Browser;
use crate::support::world::*;

#[tokio::test]
async fn the_five_questions_are_answered_with_their_sources() {
    let world = World::build()
        .roster(|roster| {
            roster.set(CY, "owns = ['acme/api:/src/auth/']").room("reviews", "repos = ['acme/*']")
        })
        .start()
        .await;
    let pr = world.github.open_for(&[]).await;
    pr.remark("di").await;

    assert_says(
        &world.map(&["who", ADA_STAND]).await,
        &["Ada's Stand (agent)", "owned_by name:Ada Example  [roster", "member_of"],
    );
    assert_says(&world.map(&["who", "di"]).await, &["commented acme/api#1  [github"]);
    assert_says(
        &world.map(&["room", "reviews"]).await,
        &["coverage full", "size small", &format!("agent   matrix:{ADA_STAND}")],
    );
    assert_says(&world.map(&["room", "channel"]).await, &["coverage partial", BO_STAND]);
    assert_says(&world.map(&["owner", "Bo's Stand"]).await, &["Bo Example (person)"]);
    assert_says(&world.map(&["owner", "acme/api:/src/auth/token.rs"]).await, &["Cy Example (person)"]);
    assert_says(&world.map(&["owner", "acme/api#1"]).await, &["Nothing is known"]);
    assert_says(&world.map(&["where", "acme/api#1"]).await, &["reviews (room)"]);
    assert_says(&world.map(&["reach", "bo"]).await, &[BO_STAND, &format!("reach discord:{CHANNEL}")]);
    assert!(world.cli(&["map", "who", BO_DISCORD, "--json"]).await.json()["observed_at"].is_string());

    pr.close().await;
    world.advance("1m").await;
    assert_omits(&world.map(&["who", "di"]).await, &["commented"]);
    world.finish().await;
}

#[tokio::test]
async fn a_repeat_changes_nothing_and_what_is_transient_expires() {
    let world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    let seen: &[&[&str]] = &[
        &["slack:U024", "alias", "Kim"],
        &["email:Kim@Example.com", "in_team", "Support"],
        &["reviews", "blocker", "The staging key expired"],
    ];
    world.advance("2h").await;
    assert_eq!(observe(&world, &token, "reviews", seen).await.1["changed"], 3);
    let changes = world.map(&["changes", "--since", "2027-01-04T10:00Z"]).await;
    assert_says(&changes, &["email:kim@example.com in_team Support  [agent Ada's Stand"]);
    assert_omits(&changes, &["member_of"]);

    world.advance("2d").await;
    assert_eq!(observe(&world, &token, "reviews", &seen[..2]).await.1["changed"], 0);
    assert_says(&world.map(&["changes"]).await, &["Nothing has changed"]);
    assert_says(&world.map(&["room", "reviews"]).await, &["staging key"]);
    world.advance("6d").await;
    assert_omits(&world.map(&["room", "reviews"]).await, &["staging key"]);
    assert_says(&world.map(&["who", "kim"]).await, &["slack:U024"]);
    assert_eq!(world.alerts(), "", "upkeep is quiet");
    world.finish().await;
}

#[tokio::test]
async fn a_contradiction_is_kept_and_the_roster_holds() {
    let world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(
        &world,
        &token,
        "reviews",
        &[&[PAT_STAND, "owned_by", ADA], &["slack:U07", "puppet_of", CY_MATRIX]],
    )
    .await;
    assert_says(
        &world.map(&["review"]).await,
        &["Contradictions", "owned_by name:Ada Example  [agent", "owned_by name:Pat Example  [roster"],
    );
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(PAT_STAND)), (1, 0));

    world.map(&["drop", PAT_STAND, "owned_by"]).await;
    assert_says(&world.map(&["review"]).await, &["Nothing is unsettled"]);
    world.map(&["note", "slack:U07", "puppet_of", CY_MATRIX]).await;
    assert_says(&world.map(&["who", "slack:U07"]).await, &["Cy Example (person)"]);
    world.finish().await;
}

#[tokio::test]
async fn a_large_room_is_kept_up_member_by_member_and_the_index_stays_short() {
    let mut world = World::build().stopped().await;
    for number in 0..150 {
        world.matrix.join(REVIEWS, &format!("@guest{number:03}:example.org")).await;
    }
    world.resume().await;
    world.advance("1m").await;
    assert_says(&world.alerts(), &["and 149 others"]);
    let reads = world.matrix.server.calls("joined_members");

    world.matrix.join(REVIEWS, "@late:example.org").await;
    world.matrix.leave(REVIEWS, "@guest007:example.org").await;
    world.matrix.say(REVIEWS, CY_MATRIX, "good morning").await;
    let room = world.map(&["room", "reviews"]).await;
    assert_says(&room, &["size large", "@late:example.org"]);
    assert_omits(&room, &["@guest007"]);
    assert_eq!(world.matrix.server.calls("joined_members"), reads);

    world.map(&["note", ADA, "priority", "acme/*", "--detail", "release week"]).await;
    let index = world.map(&[]).await;
    assert!(index.starts_with("Priority\n") && index.lines().count() < 50, "{index}");
    assert_says(&index, &["release week", "Unknown", "Cy Example", "reviews (matrix:"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn an_operator_settles_a_stranger_on_the_review_page() {
    let world = World::start().await;
    world.matrix.join(REVIEWS, "@zed:example.org").await;
    world.matrix.join(REVIEWS, "@yan:example.org").await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(
        &world,
        &token,
        "reviews",
        &[&["github:zed", "resembles", "@zed:example.org"], &[PAT_STAND, "owned_by", ADA]],
    )
    .await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings("@zed:example.org"), 0, "a name is no evidence");

    let browser: Browser = world.browse_as_operator().await;
    browser.follow("Map").await;
    browser.keep("map").await;
    browser.follow("Review and undo").await;
    browser.keep("review").await;
    browser.follow("Merge").await;
    browser.follow("Yes, change the map").await;
    world.idle().await;
    assert_says(&world.only_text("@zed:example.org"), &["acme/api#1"]);
    browser.follow("Drop").await;
    browser.follow("Yes, change the map").await;
    browser.follow("One of us").await;
    browser.follow("Yes, change the map").await;
    assert_says(&browser.text("main").await, &["Nothing is unsettled"]);

    browser.follow("Map").await;
    browser.fill("About", "zed").await;
    browser.enter().await;
    browser.viewport(380, 800).await;
    browser.keep("who").await;
    assert_says(&browser.text("article").await, &["matrix:@zed:example.org", "kind person operator"]);
    assert!(!browser.scrolls_sideways().await);
    assert_eq!(browser.errors().await, [""; 0]);
    world.finish().await;
}

#[tokio::test]
async fn a_miss_says_when_the_source_was_last_read() {
    let world = World::start().await;
    let miss = async || world.map(&["who", "@nobody:example.org"]).await;
    world.advance("3h").await;
    assert_says(&miss().await, &["Nothing is known", "matrix was last read at 2027-01-04 09:00Z (full)"]);
    world.advance("1d").await;
    assert_says(&miss().await, &["matrix was last read at 2027-01-05 09:00Z"]);
    world.finish().await;
}
