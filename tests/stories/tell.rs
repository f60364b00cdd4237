//! A direct message to one exact recipient.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::discord::Quirk;
use crate::support::http::Fault;
use crate::support::world::*;

async fn tell(world: &World, body: Value) -> (u16, Value) {
    world.call(Method::POST, "/api/v1/tell", Some(body)).await
}

#[tokio::test]
async fn one_exact_name_gets_a_direct_message_and_no_text_is_kept() {
    let world = World::start().await;
    let (status, entry) =
        tell(&world, json!({ "to": BO, "text": "The handover is at xyzzy\n@everyone" })).await;
    assert_eq!(
        (status, &entry["target"], &entry["outcome"]),
        (200, &json!(format!("user:{BO_DISCORD}")), &json!("confirmed"))
    );
    let sent = &world.discord.sent_to(BO_DISCORD)[0];
    assert_eq!((&sent.channel, sent.mention_everyone), (&world.discord.direct(BO_DISCORD), false));

    let ran = world.cli(&["tell", ADA, "Lunch is at plugh"]).await;
    assert_says(&ran.stdout, &["Sent to Ada Example at @ada:example.org: confirmed"]);
    assert_ne!(world.matrix.messages_to(ADA_MATRIX)[0].room, REVIEWS);
    assert_eq!(world.audit().await.len(), 2);
    world.assert_not_stored(&["xyzzy", "plugh"]).await;
    world.finish().await;
}

#[tokio::test]
async fn anything_less_than_one_exact_eligible_match_sends_nothing() {
    let world = World::build().roster(|roster| {
        roster
            .person("Sam Example", "discord = '100000000000000011'")
            .person("Sam Example", "discord = '100000000000000012'");
        roster.person("Gus Example", "discord = '100000000000000013'\nactive = false");
        roster
            .person("Ivy Example", "discord = 'ivy#1234'")
            .person("Joy Example", "")
            .set(CY, "relay = false")
    });
    let world = world.start().await;
    let cases = [
        ("Bo", "unknown_recipient"),
        ("bo", "unknown_recipient"),
        ("bo example", "unknown_recipient"),
        (" Bo Example", "unknown_recipient"),
        (BO_DISCORD, "unknown_recipient"),
        ("Sam Example", "ambiguous_recipient"),
        ("Gus Example", "inactive"),
        ("Ivy Example", "invalid_id"),
        ("Joy Example", "no_route"),
        (CY, "not_relay_eligible"),
        ("Eve's Stand", "off_allowlist"),
    ];
    for (to, reason) in cases {
        let (status, problem) = tell(&world, json!({ "to": to, "text": "Hello" })).await;
        assert_eq!((status, problem["reason"].as_str()), (422, Some(reason)), "{to}");
    }
    let (_, problem) = tell(&world, json!({ "to": BO, "text": "Hello", "via": "matrix" })).await;
    assert_eq!(problem["reason"], "no_route", "there is no fallback to Discord");
    assert_eq!(world.audit().await.len(), cases.len() + 1);

    let ran = world.cli(&["tell", "Bo", "Hello", "--json"]).await;
    assert_eq!(ran.code, 3);
    assert_says(&ran.stdout, &["\"reason\": \"unknown_recipient\""]);
    assert_says(&ran.stderr, &["Nothing was sent", "Fix:"]);
    assert!(world.discord.sent().is_empty() && world.matrix.messages().is_empty());
    world.finish().await;
}

#[tokio::test]
async fn the_caller_cannot_supply_a_target() {
    let world = World::start().await;
    for field in ["target", "room", "discord"] {
        assert_eq!(tell(&world, json!({ "to": BO, "text": "Hello", field: BO_STAND })).await.0, 422);
    }
    assert!(world.discord.sent().is_empty());
    world.finish().await;
}

#[tokio::test]
async fn text_that_is_empty_too_long_or_shaped_like_a_secret_is_refused() {
    let world = World::start().await;
    let token = format!("Use ghp_{}", "a1".repeat(18));
    let key = world.github.private_key()[..200].to_owned();
    for (text, reason) in [
        (" \n".into(), "empty_text"),
        ("x".repeat(1501), "too_long"),
        (token, "looks_secret"),
        (key, "looks_secret"),
    ] {
        let (status, problem) = tell(&world, json!({ "to": BO, "text": text })).await;
        assert_eq!((status, problem["reason"].as_str()), (422, Some(reason)));
    }
    assert!(world.discord.sent().is_empty());
    assert_eq!(tell(&world, json!({ "to": BO, "text": "é".repeat(1500) })).await.0, 200);
    assert_eq!(world.pings(BO_DISCORD), 1);
    world.finish().await;
}

#[tokio::test]
async fn the_conversation_is_checked_before_and_the_receipt_after() {
    let world = World::start().await;
    world.discord.misreport(Quirk::ConversationWith("100000000000000009".into()));
    assert_eq!(tell(&world, json!({ "to": BO, "text": "Hello" })).await.0, 502);
    assert!(world.discord.sent().is_empty());

    world.discord.misreport(Quirk::InChannel(CHANNEL.into()));
    let (status, problem) = tell(&world, json!({ "to": BO, "text": "Hello" })).await;
    assert_eq!((status, world.pings(BO_DISCORD)), (502, 1));
    assert_says(problem["detail"].as_str().unwrap(), &["It was sent"]);
    assert_eq!(world.outcomes(BO).await, ["mismatch: wrong_recipient", "mismatch: wrong_room"]);
    world.finish().await;
}

#[tokio::test]
async fn an_allowlisted_agent_is_mentioned_in_its_room() {
    let world = World::start().await;
    assert_eq!(tell(&world, json!({ "to": "Ada's Stand", "text": "Hello" })).await.0, 200);
    assert_eq!(world.matrix.messages_to(ADA_STAND)[0].room, REVIEWS);
    world.finish().await;
}

#[tokio::test]
async fn an_idempotency_key_makes_a_resubmission_safe_whatever_became_of_the_first() {
    for (fault, wait) in
        [(Fault::LoseReply, "1s"), (Fault::LoseReply, "1h"), (Fault::Drop, "1s"), (Fault::Drop, "1h")]
    {
        let world = World::start().await;
        let body = json!({ "to": BO, "text": "Hello", "idempotency_key": "k" });
        world.discord.server.fail("^POST .*/messages$", 2, fault);
        assert_eq!(tell(&world, body.clone()).await.1["reason"], "no_reply");
        world.advance(wait).await;
        let (second, third) = tokio::join!(tell(&world, body.clone()), tell(&world, body));
        assert_eq!((second.0, &second.1), (200, &third.1));
        assert_eq!(world.pings(BO_DISCORD), 1);

        let other = tell(&world, json!({ "to": ADA, "text": "Hello", "idempotency_key": "k" })).await;
        assert_eq!(other.1["reason"], "key_reused");
        world.finish().await;
    }
}
