//! What Standcall sees in real rooms, and what it makes of it.

use super::{ask, observe};
use crate::support::postgres;
use crate::support::synapse::{Account, Scene};
use crate::support::world::*;

/// With an operator's room, whose id is given too.
async fn watched(scene: &Scene) -> (World, String) {
    let ops = scene.ada.create_room(&[&scene.bot]).await;
    let world = scene.world().config("operator_room = 'ops'");
    (
        world
            .roster(|roster| roster.room("ops", &format!("matrix = '{ops}'\naudience = 'internal'")))
            .start()
            .await,
        ops,
    )
}

async fn enters(world: &World, scene: &Scene, who: &Account) {
    scene.ada.invite(&scene.room, who).await;
    who.join(&scene.room).await;
    world.until(async || world.map(&["room", "reviews"]).await.contains(&who.id)).await;
}

async fn said_in(scene: &Scene, room: &str) -> Vec<String> {
    scene
        .ada
        .events_from(&scene.bot, room)
        .await
        .iter()
        .map(|event| as_seen(event["content"]["body"].as_str().unwrap()))
        .collect()
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn two_people_with_one_display_name_are_never_merged() {
    let (scene, namesake) = (Scene::set().await, Account::register("namesake").await);
    scene.ada.set_display_name(ADA).await;
    namesake.set_display_name(ADA).await;
    let world = scene.world().start().await;
    enters(&world, &scene, &namesake).await;

    let answer = world.cli(&["map", "who", ADA, "--json"]).await.json();
    let kinds: Vec<_> =
        answer["matches"].as_array().unwrap().iter().map(|card| card["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["person", "unknown"]);
    assert_omits(&answer["matches"][0]["ids"].to_string(), &[&namesake.id]);
    assert_says(&world.map(&["review"]).await, &[&format!("{} resembles name:{ADA}", namesake.id)]);

    world.map(&["split", &namesake.id, ADA]).await;
    world.map(&["sweep"]).await;
    assert_omits(&world.map(&["review"]).await, &["resembles"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn a_stranger_who_joins_is_reported_once() {
    let (scene, stranger) = (Scene::set().await, Account::register("stranger").await);
    let (mut world, ops) = watched(&scene).await;
    enters(&world, &scene, &stranger).await;
    stranger.say(&scene.room, "hello, xyzzy").await;
    world.until(async || world.map(&["who", &stranger.id]).await.contains("active_in")).await;
    stranger.leave(&scene.room).await;
    world.until(async || !world.map(&["room", "reviews"]).await.contains(&stranger.id)).await;
    enters(&world, &scene, &stranger).await;
    world.restart().await;
    world.advance("2d").await;

    let [alert] = said_in(&scene, &ops).await.try_into().unwrap();
    assert_says(&alert, &["The room reviews has somebody whom the map does not know", &stranger.id]);
    assert_omits(&world.map(&["room", "reviews"]).await, &["mixed"]);
    world.assert_not_stored(&["xyzzy"]).await;
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn a_customer_who_joins_stops_private_titles_until_the_operator_says_otherwise() {
    let (scene, customer) = (Scene::set().await, Account::register("customer").await);
    let (world, ops) = watched(&scene).await;
    world.map(&["note", &customer.id, "role", "customer"]).await;
    let next_notice = async || {
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        scene.stand.highlights().await.pop().unwrap()["content"].to_string()
    };
    assert_says(&next_notice().await, &["Tighten token expiry"]);

    enters(&world, &scene, &customer).await;
    assert_omits(&next_notice().await, &["Tighten", "acme/api"]);
    customer.leave(&scene.room).await;
    world.until(async || !world.map(&["room", "reviews"]).await.contains(&customer.id)).await;
    assert_omits(&next_notice().await, &["Tighten", "acme/api"]);
    let [alert] = said_in(&scene, &ops).await.try_into().unwrap();
    assert_says(&alert, &["reviews now counts as mixed"]);

    world.map(&["drop", "reviews", "audience"]).await;
    assert_says(&next_notice().await, &["Tighten token expiry"]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse and Chromium: run scripts/test"]
async fn a_self_link_leads_to_a_mention() {
    let scene = Scene::set().await;
    let world = scene.world().with_github_sign_in().roster(|roster| roster.remove(ADA)).start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let browser = world.browse_as("ada", "/link").await;
    let link = async |button: &str, who: &Account, answer: &str| {
        browser.go(&(world.url() + "/link")).await;
        browser.follow(button).await;
        let words = browser.text("pre").await;
        who.say_to(&scene.room, &scene.bot, &words).await;
        world.until(async || said_in(&scene, &scene.room).await.concat().contains(answer)).await;
        words
    };

    let used = link("Link an account", &scene.ada, "now linked to ada").await;
    // It went to a direct conversation, whose invitation is still open.
    assert_eq!(world.outcomes("ada").await, ["refused: unknown_recipient", "unconfirmed"]);
    scene.stand.say_to(&scene.room, &scene.bot, &used).await;
    world.until(async || said_in(&scene, &scene.room).await.concat().contains("wrong, used or")).await;
    link("Claim my Stand", &scene.stand, "linked as the Stand of ada").await;
    browser.keep("link").await;

    assert_says(&scene.stand.highlights().await[0].to_string(), &["acme/api#1"]);
    assert_eq!(world.cli(&["tell", "ada", "hello"]).await.code, 3, "tell goes by the roster alone");
    let entries = world.map(&["export", "--roster"]).await;
    world.write(
        "roster.toml",
        &(std::fs::read_to_string(world.dir().join("roster.toml"))
            .unwrap()
            .replace("people = []", "")
            .replace("agents = []", "")
            + entries.as_str()),
    );
    assert_eq!(world.cli(&["tell", "ada", "hello", "--json"]).await.json()["target"], scene.ada.id);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn a_private_rooms_fact_is_withheld_from_a_wider_one() {
    let (scene, insider) = (Scene::set().await, Account::register("insider").await);
    let lobby = scene.ada.create_room(&[&scene.bot, &scene.stand]).await;
    let world = scene
        .world()
        .roster(|roster| roster.room("lobby", &format!("matrix = '{lobby}'\naudience = 'mixed'")))
        .start()
        .await;
    enters(&world, &scene, &insider).await;
    let token = world.token("Ada's Stand", &[]).await;
    observe(&world, &token, "reviews", &[&[&insider.id, "in_team", "Project Osprey"]]).await;

    assert_says(&ask(&world, &token, "who", &insider.id, "reviews").await.1.to_string(), &["Osprey"]);
    for (question, about) in [("who", insider.id.as_str()), ("room", "reviews")] {
        let (_, wider) = ask(&world, &token, question, about, "lobby").await;
        assert_eq!(wider["withheld"], true);
        assert_omits(&wider.to_string(), &["Osprey", &insider.id, &scene.room]);
    }
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse and PostgreSQL: run scripts/test"]
async fn a_forgotten_persons_ids_are_nowhere_in_the_database() {
    for database in ["sqlite://standcall.db".to_owned(), postgres::new_database().await] {
        let scene = Scene::set().await;
        let world = scene
            .world()
            .database(&database)
            .roster(|roster| roster.set(ADA, "github = 'ada-lovell'"))
            .start()
            .await;
        let (open, merged) = (
            world.github.open_for(&["ada-lovell", "bo"]).await,
            world.github.open_for(&["ada-lovell"]).await,
        );
        world.advance("1m").await;
        let notice = scene.stand.highlights().await[0]["event_id"].as_str().unwrap().to_owned();
        scene.stand.reply(&scene.room, &notice, "keep").await;
        world.hear_stand().await;
        world.until(async || world.asks().await.iter().any(|ask| ask["state"] == "acknowledged")).await;
        merged.approve("ada-lovell").await;
        merged.merge().await;
        assert_eq!(world.cli(&["tell", ADA, "hello"]).await.code, 0);
        world.token("Ada's Stand", &[]).await;
        let entries = world.audit().await.len();
        let traces = [&*scene.ada.id, &scene.stand.id, "ada-lovell", ADA, "ada example", "Ada's Stand"];
        assert_says(&world.map(&["export", ADA]).await, &traces[..4]);

        assert_says(&world.map(&["forget", ADA, "--yes"]).await, &["Delete their entries from the roster"]);
        world.idle().await;
        assert_omits(&world.database_text().await, &traces);
        assert!(world.audit().await.len() >= entries, "the log is anonymised, not cut");

        scene.ada.say_to(&scene.room, &scene.bot, "queue").await;
        world.until(async || said_in(&scene, &scene.room).await.concat().contains("Sorry")).await;
        open.approve("ada-lovell").await;
        world.map(&["sweep"]).await;
        world.advance("2d").await;
        assert_omits(&world.database_text().await, &traces);
        assert_eq!(world.verdict(&open).await["approvals"]["fresh"], 1, "their review still counts");
        world.finish().await;
    }
}
