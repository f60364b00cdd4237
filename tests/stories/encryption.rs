//! Encrypted rooms on a real Synapse, read by a second real client.

use crate::support::postgres;
use crate::support::synapse::{Device, Scene};
use crate::support::world::*;

/// Has Ada asked for a review, and checks that `device` decrypts the mention as a highlight.
async fn ask_and_read(world: &World, scene: &Scene, device: &Device) -> String {
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("30s").await;
    let find = async || {
        let mut opened = device.decrypted_from(&scene.bot, &scene.room).await.into_iter();
        opened.find(|event| event.content["body"].as_str().is_some_and(|body| body.contains(&pr.url())))
    };
    world.until(async || find().await.is_some()).await;
    let mention = find().await.unwrap();
    assert!(mention.highlights && mention.content["m.mentions"]["user_ids"][0] == scene.stand.id.as_str());
    mention.id
}

async fn in_the_clear(scene: &Scene, room: &str) -> usize {
    scene
        .ada
        .events_from(&scene.bot, room)
        .await
        .iter()
        .filter(|event| event["type"] != "m.room.encrypted")
        .count()
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn a_mention_is_decrypted_after_a_restart_and_on_a_device_added_later() {
    let scene = Scene::set().await;
    scene.ada.encrypt(&scene.room).await;
    let device = scene.stand.add_device().await;
    let mut world = scene.world().start().await;
    ask_and_read(&world, &scene, &device).await;
    world.restart().await;
    ask_and_read(&world, &scene, &device).await;

    let later = scene.stand.add_device().await;
    let notice = ask_and_read(&world, &scene, &later).await;
    later.reply(&scene.room, &notice, "keep").await;
    world.hear_stand().await;
    world.until(async || world.asks().await[0]["state"] == "acknowledged").await;
    assert_eq!(in_the_clear(&scene, &scene.room).await, 0);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn encryption_that_is_switched_on_later_is_used_at_once() {
    let scene = Scene::set().await;
    let device = scene.stand.add_device().await;
    let world = scene.world().start().await;
    let earlier = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    scene.ada.encrypt(&scene.room).await;
    earlier.merge().await;
    ask_and_read(&world, &scene, &device).await;
    assert_eq!(in_the_clear(&scene, &scene.room).await, 1, "not even an edit follows in the clear");
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn a_direct_message_to_somebody_with_keys_is_encrypted() {
    let scene = Scene::set().await;
    let device = scene.ada.add_device().await;
    let world = scene.world().start().await;
    let room = world.cli(&["tell", ADA, "It is at xyzzy", "--json"]).await.json()["room"]
        .as_str()
        .unwrap()
        .to_owned();
    scene.ada.join(&room).await;
    world.until(async || !device.decrypted_from(&scene.bot, &room).await.is_empty()).await;
    assert_says(&device.decrypted_from(&scene.bot, &room).await[0].content.to_string(), &["xyzzy"]);
    assert_eq!(in_the_clear(&scene, &room).await, 0);
    world.assert_not_stored(&["xyzzy"]).await;
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse and PostgreSQL: run scripts/test"]
async fn another_replica_takes_over_the_device() {
    let scene = Scene::set().await;
    scene.ada.encrypt(&scene.room).await;
    let device = scene.stand.add_device().await;
    let mut world = scene.world().database(&postgres::new_database().await).start().await;
    world.add_replica().await;
    ask_and_read(&world, &scene, &device).await;
    world.stop_replica(0).await;
    ask_and_read(&world, &scene, &device).await;
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn with_its_keys_lost_the_bot_sends_nothing_rather_than_what_nobody_can_read() {
    let scene = Scene::set().await;
    scene.ada.encrypt(&scene.room).await;
    let device = scene.stand.add_device().await;
    let mut world = scene.world().start().await;
    ask_and_read(&world, &scene, &device).await;
    world.stop().await;
    std::fs::remove_dir_all(world.dir().join("data")).unwrap();
    assert_says(&world.cli(&["doctor"]).await.stdout, &["no encrypted room can be used"]);
    world.resume().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.outcomes("ada").await, ["confirmed", "failed: forbidden"]);
    assert_eq!(scene.ada.events_from(&scene.bot, &scene.room).await.len(), 1);
    world.finish().await;
}
