//! A correction of the map is confirmed first, and can be undone.

use crate::support::world::*;

const ZED: &str = "@zed:example.org";
const ZED_STAND: &str = "@zed-stand:example.org";

/// Zed links an account, with a code from the page.
async fn link(world: &World, id: &str, stand: &str) {
    let page = world.sign_in("zed").await.post("/link", &[("stand", stand)]).await;
    let words = page.split("<pre>").nth(1).unwrap().split('<').next().unwrap();
    world.matrix.join(REVIEWS, id).await;
    world.matrix.say(REVIEWS, id, words).await;
    world.idle().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn calling_somebody_a_customer_is_confirmed_and_undoing_it_narrows_the_room_again() {
    let world = World::start().await;
    world.matrix.join(REVIEWS, ZED).await;
    let browser = world.browse_as_operator().await;
    let is_mixed = async || world.map(&["room", "reviews"]).await.contains("mixed");
    browser.go(&(world.url() + "/map/review")).await;
    browser.follow("A customer").await;
    assert_says(&browser.text("main").await, &[ZED, "hears of no private repository"]);
    browser.follow("No, leave it").await;
    assert!(!is_mixed().await);

    browser.follow("A customer").await;
    browser.follow("Yes, change the map").await;
    assert!(is_mixed().await);
    browser.follow("Undo").await;
    assert_says(&browser.text("main").await, &["Undone", &format!("Who is matrix:{ZED}?")]);
    assert!(!is_mixed().await);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium: run scripts/test"]
async fn a_wrong_self_link_is_taken_back_and_leaves_no_phantom() {
    let world = World::build().with_github_sign_in().start().await;
    link(&world, ZED, "false").await;
    let browser = world.browse_as_operator().await;
    let is_known = async || world.get("/api/v1/status").await["people"] == 7;
    assert!(is_known().await);
    browser.go(&(world.url() + "/map?about=zed")).await;
    browser.follow(&format!("Unlink {ZED}")).await;
    browser.follow("Yes, change the map").await;
    assert!(!is_known().await);
    browser.follow("Undo").await;
    assert_says(&world.map(&["who", ZED]).await, &["zed (person)", "github:zed"]);
    world.finish().await;
}

#[tokio::test]
async fn a_merge_may_start_with_a_name_and_is_undone_latest_first() {
    let world = World::start().await;
    let (id, before) = ("100000000000000077", world.map(&["who", "cy"]).await);
    world.map(&["merge", CY, id]).await;
    assert_says(&world.map(&["who", id]).await, &[CY]);
    world.map(&["split", CY, id]).await;
    assert_omits(&world.map(&["reach", "cy"]).await, &["dm:discord"]);

    let first = world.sql("SELECT min(id) FROM corrections").await.remove(0);
    let undo = serde_json::json!({ "action": "undo", "id": first });
    let (status, problem) = world.call(reqwest::Method::POST, "/api/v1/map/settle", Some(undo)).await;
    assert_eq!(status, 422, "{problem}");
    for words in ["is not Cy Example", "is Cy Example"] {
        assert_says(&world.map(&["undo"]).await, &["Undone", words]);
    }
    assert_eq!(world.map(&["who", "cy"]).await, before);
    assert_ne!(world.cli(&["map", "undo"]).await.code, 0);

    world.map(&["merge", id, "cy"]).await;
    world.map(&["forget", "cy", "--yes"]).await;
    assert_omits(&world.database_text().await, &[id, CY]);
    let refused = world.cli(&["map", "merge", id, "github:zed"]).await.stderr;
    let fix: Vec<_> = refused.split('`').nth(1).unwrap().split(' ').skip(2).collect();
    world.map(&fix).await;
    world.map(&["merge", id, "github:zed"]).await;
    world.finish().await;
}

#[tokio::test]
async fn a_waiting_review_reaches_a_stand_that_is_linked_after_its_owner() {
    let world = World::build().with_github_sign_in().start().await;
    world.github.open_for(&["zed"]).await;
    world.advance("1m").await;
    link(&world, ZED, "false").await;
    assert_eq!(world.pings(ZED), 1);
    link(&world, ZED_STAND, "true").await;
    world.advance("1h").await;
    assert_says(&world.only_text(ZED_STAND), &["acme/api#1"]);
    assert_eq!(world.pings(ZED), 1);

    // What was linked follows him into the roster, under another name.
    world.edit_roster(|roster| roster.person("Zed", "github = 'zed'")).await;
    world.edit_roster(|roster| roster.set("Zed", "name = 'Zed Example'")).await;
    assert_says(&world.map(&["owner", ZED_STAND]).await, &["Zed Example (person)", ZED]);
    assert_eq!(world.get("/api/v1/status").await["people"], 7);
    world.finish().await;
}

#[tokio::test]
async fn a_rename_keeps_undo_and_tokens_working_and_frees_the_old_name() {
    let world = World::start().await;
    let (linked, newcomer) = ("100000000000000077", "100000000000000088");
    let token = world.token("Ada's Stand", &[]).await;
    world.github.open_for(&["cy"]).await;
    world.idle().await;
    world.map(&["merge", linked, "cy"]).await;
    world.edit_roster(|roster| roster.set(CY, "name = 'Cyril'").set("Ada's Stand", "name = 'Scout'")).await;
    assert_says(&world.map(&["who", linked]).await, &["Cyril"]);
    world.map(&["undo"]).await;
    assert_omits(&world.map(&["who", linked]).await, &["Cyril"]);
    let inbox = world
        .call_as(&token, reqwest::Method::POST, "/api/v1/tools/inbox", Some(serde_json::json!({})))
        .await;
    assert_eq!(inbox.0, 200);

    world.write("people.csv", &format!("name,github,discord\n{CY},cy2,{newcomer}"));
    world.map(&["import", "people.csv", "--apply"]).await;
    assert_says(&world.map(&["who", newcomer]).await, &[CY, "github:cy2"]);
    assert_omits(&world.map(&["who", "Cyril"]).await, &[newcomer]);
    world.abandon().await;
}
