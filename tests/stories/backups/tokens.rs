//! A restore lets nobody back in by itself.

use reqwest::Method;

use super::back_up;
use crate::outages::readiness;
use crate::support::world::*;

async fn answer_to(world: &World, token: &str) -> (u16, String) {
    let (status, body) = world.call_as(token, Method::GET, "/api/v1/map/index?room=reviews", None).await;
    (status, body.to_string())
}

#[tokio::test]
async fn tokens_and_sessions_are_held_until_the_operator_confirms_them() {
    let mut world = World::build().with_github_sign_in().start().await;
    let (good, leaked) = (world.token("Ada's Stand", &[]).await, world.token("Bo's Stand", &[]).await);
    let ada = world.sign_in("ada").await;
    back_up(&world).await;
    let tokens = world.list("/api/v1/tokens").await;
    let id = tokens.iter().find(|token| token["agent"] == "Bo's Stand").unwrap()["id"].as_str().unwrap();
    assert_eq!(world.cli(&["token", "revoke", id]).await.code, 0);
    world.stop().await;

    world.resume_restored("old.db").await;
    for token in [&good, &leaked] {
        let (status, body) = answer_to(&world, token).await;
        assert_eq!(status, 401);
        assert_says(&body, &["held since a restore"]);
    }
    assert_omits(&ada.get("/queue").await, &["Sign out"]);
    assert_says(&readiness(&world).await.to_string(), &["degraded", "2 tokens", "standcall token confirm"]);

    assert_eq!(world.cli(&["token", "revoke", id]).await.code, 0);
    assert_says(&world.cli(&["token", "confirm"]).await.stdout, &["1 token and 1 session"]);
    world.restart().await;
    assert_eq!(answer_to(&world, &good).await.0, 200, "a later start holds nothing");
    assert_says(&answer_to(&world, &leaked).await.1, &["revoked"]);
    assert_says(&ada.get("/queue").await, &["Sign out"]);
    assert_eq!(readiness(&world).await["status"], "ready");
    world.finish().await;
}

#[tokio::test]
async fn a_copy_that_another_tool_made_is_known_for_a_backup_too() {
    let mut world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    let copy = world.dir().join("copy.db");
    world.sql(&format!("VACUUM INTO '{}'", copy.display())).await;
    world.stop().await;
    std::fs::rename(copy, world.dir().join("standcall.db")).unwrap();

    world.resume().await;
    assert_says(&answer_to(&world, &token).await.1, &["held since a restore"]);
    world.finish().await;
}
