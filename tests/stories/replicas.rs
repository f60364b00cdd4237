//! Several replicas on one PostgreSQL.

use serde_json::{Value, json};

use crate::support::github::hooks::Webhooks;
use crate::support::world::*;
use crate::support::{http, postgres};

async fn pair() -> World {
    let mut world = World::build().database(&postgres::new_database().await).start().await;
    world.add_replica().await;
    world
}

async fn leaders(world: &World) -> Vec<bool> {
    let mut leading = Vec::new();
    for replica in &world.replicas {
        let request =
            http::client().get(format!("http://{}/api/v1/status", replica.addr())).bearer_auth(ADMIN_TOKEN);
        leading.push(request.send().await.unwrap().json::<Value>().await.unwrap()["leading"] == true);
    }
    leading
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_webhook_that_reaches_both_is_one_mention_and_either_takes_a_tell() {
    let world = pair().await;
    assert_eq!(leaders(&world).await, [true, false]);
    let follower = format!("http://{}", world.replicas[1].addr());
    world.github.webhooks_are(Webhooks::Racing);
    let pr = world.github.open_for(&["ada", "bo"]).await;
    world.github.send_webhooks_to(Some(follower.clone()));
    world.github.repeat_last_webhook().await;
    world.advance("30s").await;
    pr.block("ada").await;
    world.advance("30s").await;
    assert_eq!([ADA_STAND, BO_STAND, PAT_STAND].map(|id| world.pings(id)), [1; 3]);

    for (to, status) in [(BO, 200), ("Bo", 422)] {
        let request = http::client().post(format!("{follower}/api/v1/tell")).bearer_auth(ADMIN_TOKEN);
        assert_eq!(
            request.json(&json!({ "to": to, "text": "xyzzy" })).send().await.unwrap().status(),
            status
        );
    }
    assert_eq!(world.pings(BO_DISCORD), 1);
    world.assert_not_stored(&["xyzzy"]).await;
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn when_the_leader_stops_another_sends_and_listens() {
    let mut world = pair().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.stop_replica(0).await;
    world.advance("30s").await;
    assert_eq!(leaders(&world).await, [true]);
    world.matrix.reply(&world.matrix.messages_to(ADA_STAND)[0], ADA_STAND, "pass to bo").await;
    world.let_settle().await;
    world.advance("30s").await;
    assert_eq!(world.holders(&pr).await, ["bo: solicited"]);
    assert_eq!([BO_STAND, PAT_STAND].map(|id| world.pings(id)), [1; 2]);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_leader_whose_term_has_passed_to_another_sends_nothing_more() {
    let world = World::build().database(&postgres::new_database().await).start().await;
    world.sql("UPDATE jobs SET token = 'another replica' WHERE key = 'lead'").await;
    let tell = json!({ "to": CY, "text": "Hello" });
    assert_eq!(world.call(reqwest::Method::POST, "/api/v1/tell", Some(tell)).await.0, 503);
    assert_eq!(world.pings(CY_MATRIX), 0);
    world.abandon().await;
}
