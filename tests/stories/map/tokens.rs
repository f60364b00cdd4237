//! What an agent's token can and cannot do.

use reqwest::Method;
use serde_json::json;

use super::{ask, observe};
use crate::support::world::*;

#[tokio::test]
async fn a_token_is_shown_once_stored_hashed_and_revocable() {
    let world = World::start().await;
    assert_eq!(world.cli(&["token", "create", ADA]).await.code, 1, "a person gets none");
    let new = world.cli(&["token", "create", "Ada's Stand", "--json"]).await.json();
    let (token, id) = (new["token"].as_str().unwrap(), new["id"].as_str().unwrap());
    let status = async |token: &str| ask(&world, token, "who", "bo", "reviews").await.0;
    assert_eq!(status(token).await, 200);
    world.assert_not_stored(&[token]).await;
    assert_says(&world.cli(&["token", "list"]).await.stdout, &[id, "Ada's Stand"]);
    assert_eq!(world.cli(&["token", "revoke", id]).await.code, 0);
    assert_eq!(status(token).await, 401);

    let token = world.token("Ada's Stand", &[]).await;
    for _ in 0..120 {
        assert_eq!(status(&token).await, 200);
    }
    assert_eq!(status(&token).await, 429);
    world.advance("1m").await;
    assert_eq!(status(&token).await, 200);
    world.edit_roster(|roster| roster.set("Ada's Stand", "active = false")).await;
    assert_eq!(status(&token).await, 401);
    world.finish().await;
}

#[tokio::test]
async fn every_route_that_is_not_for_agents_refuses_their_token() {
    let world = World::start().await;
    let token = world.token("Ada's Stand", &[]).await;
    let for_agents =
        ["/map/{question}", "/map/index", "/map/changes", "/map/observations", "/tools", "/tell"];
    let described = world.get("/api/v1/openapi.json").await;
    for (path, methods) in described["paths"].as_object().unwrap() {
        for method in methods
            .as_object()
            .unwrap()
            .keys()
            .filter(|_| !for_agents.iter().any(|prefix| path.starts_with(prefix)))
        {
            let path = format!("/api/v1{}", path.replace("{number}", "1"));
            let (status, _) = world
                .call_as(&token, method.to_uppercase().parse::<Method>().unwrap(), &path, Some(json!({})))
                .await;
            assert_eq!(status, 403, "{method} {path}");
        }
    }
    world.finish().await;
}

#[tokio::test]
async fn a_token_reads_no_room_that_its_agent_is_not_in_and_states_nothing() {
    let world = World::start().await;
    let (token, reader) =
        (world.token("Ada's Stand", &[]).await, world.token("Ada's Stand", &["read"]).await);
    world.map(&["note", "ops", "decision", "Rotate the keys", "--room", "ops"]).await;
    observe(&world, &token, "reviews", &[&[ADA_STAND, "member_of", "ops"]]).await;
    assert_eq!(ask(&world, &token, "room", "ops", "ops").await.0, 403, "its own word is no proof");
    assert_omits(&ask(&world, &token, "room", "ops", "reviews").await.1.to_string(), &["Rotate"]);
    assert_omits(&ask(&world, &token, "who", "bo", "slack:C09").await.1.to_string(), &[BO_DISCORD]);
    assert_eq!(ask(&world, &token, "who", "bo", "").await.0, 422, "it must name a room");

    assert_eq!(observe(&world, &reader, "reviews", &[&["slack:U01", "alias", "Kim"]]).await.0, 403);
    let refused: [&[&str]; 5] = [
        &[ADA, "priority", "acme/*", "because"],
        &[ADA, "reach", "ops"],
        &["slack:U01", "same_as", ADA],
        &[ADA, "mood", "grumpy"],
        &["reviews", "decision", "use ghp_0123456789abcdefghij0123"],
    ];
    for observation in refused {
        assert_eq!(observe(&world, &token, "reviews", &[observation]).await.0, 422, "{observation:?}");
    }
    world.matrix.leave(REVIEWS, ADA_STAND).await;
    world.idle().await;
    assert_eq!(ask(&world, &token, "who", "bo", "reviews").await.0, 403);
    world.finish().await;
}
