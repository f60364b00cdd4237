//! Whom an agent may reach through Standcall, and with what.

use super::*;
use crate::support::http::{Fault, Reply};

fn say(to: &str) -> Value {
    json!({ "room": "reviews", "to": to, "topic": "Keys", "text": "Which one?" })
}

#[tokio::test]
async fn a_stand_that_does_not_accept_the_sender_is_reached_only_through_its_owner() {
    let world = accepting().start().await;
    let (eve, ada) =
        (Caller::new(&world, "Eve's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    eve.ask("Ada's Stand", "Rotate the keys").await;
    world.advance("25h").await;
    assert_eq!(eve.call("say", say("Ada's Stand")).await["reason"], "not_accepted");
    assert_says(
        &eve.refusal("tell", json!({ "to": "Ada's Stand", "text": "Hello" })).await,
        &["does not accept"],
    );
    eve.call("tell", json!({ "to": ADA, "text": "Hello" })).await;
    world.matrix.mention(REVIEWS, EVE_STAND, ADA_STAND).await;
    world.idle().await;

    let texts = world.texts(ADA_MATRIX);
    assert_eq!((texts.len(), world.pings(ADA_STAND)), (4, 0));
    texts.iter().for_each(|text| assert_says(text, &["Eve's Stand"]));
    assert_eq!(ada.call("inbox", json!({})).await["items"], json!([]));
    world.matrix.mention(REVIEWS, PAT_STAND, ADA_STAND).await;
    world.idle().await;
    assert_eq!(ada.call("inbox", json!({})).await["items"][0]["from"], "Pat's Stand");
    world.finish().await;
}

#[tokio::test]
async fn published_context_is_batched_and_mentions_nobody() {
    let world = accepting().start().await;
    let (pat, ada) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    let note = |kind, text: &str| json!({ "room": "reviews", "kind": kind, "text": text });
    pat.call("publish", note("decision", &format!("Ship it, {ADA_STAND} @room"))).await;
    world.matrix.server.fail("/send/", 1, Fault::LoseReply);
    ada.call("publish", note("blocker", "The vault is down")).await;
    world.advance("5m").await;
    assert_eq!(ada.call("publish", note("blocker", "The vault is down")).await["due_at"], Value::Null);
    world.advance("5m").await;

    let [message] = world.matrix.messages_in(REVIEWS).try_into().unwrap();
    assert_says(
        &as_seen(&message.text),
        &["Pat's Stand, decision: Ship it", "Ada's Stand, blocker: The vault is down"],
    );
    assert_eq!(world.audit().await[0]["senders"], json!(["Ada's Stand", "Pat's Stand"]));
    assert_says(&pat.call("room", json!({ "room": "reviews" })).await.to_string(), &["The vault is down"]);

    pat.call("publish", note("question", "Which key?")).await;
    world.edit_roster(|roster| roster.room("reviews", "audience = 'mixed'")).await;
    world.advance("1m").await;
    assert_eq!(
        (world.matrix.messages_in(REVIEWS).len(), &world.audit().await[0]["reason"]),
        (1, &json!("no_outreach"))
    );
    world.finish().await;
}

#[tokio::test]
async fn outreach_takes_its_own_scope() {
    let world = accepting().roster(|roster| {
        roster.room("reviews", "audience = 'external'").set(CY, "role = 'customer'\nnotify = 'person'")
    });
    let world = world.start().await;
    let usual = Caller::new(&world, "Pat's Stand", &[]).await;
    let granted = Caller::new(&world, "Pat's Stand", &["ask", "send", "coordinate", "outreach"]).await;
    let calls = [
        ("join", json!({})),
        ("say", say("cy")),
        ("tell", json!({ "to": CY, "text": "Hello" })),
        ("ask", json!({ "room": "reviews", "to": "cy", "subject": "Send the logs", "horizon": "1d" })),
        ("publish", json!({ "room": "reviews", "kind": "decision", "text": "Ship it" })),
    ];
    for (tool, arguments) in &calls {
        usual.refusal(tool, arguments.clone()).await;
    }
    world.advance("1m").await;
    assert_eq!((world.matrix.messages_in(REVIEWS).len(), world.pings(CY_MATRIX)), (0, 0));
    for (tool, arguments) in calls {
        granted.call(tool, arguments).await;
    }
    world.advance("1m").await;
    assert_says(&world.texts(CY_MATRIX).concat(), &["Which one?", "Hello", "Send the logs"]);
    world.finish().await;
}

#[tokio::test]
async fn a_token_can_do_nothing_outside_its_scopes_or_its_rooms() {
    let world = accepting().start().await;
    let (scopes, described) = (
        ["read", "observe", "ask", "send", "coordinate", "outreach"],
        world.get("/api/v1/openapi.json").await,
    );
    let tools: Vec<_> = described["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter_map(|(path, operations)| Some((path.strip_prefix("/tools/")?, &operations["post"])))
        .collect();
    assert_eq!(tools.len(), 21);
    assert_omits(&json!(tools).to_string(), &["$ref", r#""enum":[]"#]);
    for lacking in scopes {
        let agent = Caller::new(
            &world,
            "Pat's Stand",
            &Vec::from_iter(scopes.into_iter().filter(|scope| *scope != lacking)),
        )
        .await;
        for (name, tool) in &tools {
            let needs_it = tool["description"].as_str().unwrap().ends_with(&format!("scope is {lacking}."));
            assert_eq!(
                agent.attempt(name, json!({ "stray": 1 })).await.0,
                if needs_it { 403 } else { 422 },
                "{name} without {lacking}"
            );
        }
    }

    let agent = Caller::new(&world, "Pat's Stand", &scopes).await;
    for (name, tool) in tools {
        let schema = &tool["requestBody"]["content"]["application/json"]["schema"];
        let value = |key: &str| match &schema["properties"][key] {
            schema if schema["enum"].is_array() => schema["enum"][0].clone(),
            schema if schema["type"] == "array" => json!([]),
            _ => json!("ops"),
        };
        let keys = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|field| field.as_str().unwrap())
            .chain(["room"]);
        if schema["properties"]["room"].is_object() {
            let refusal = agent.refusal(name, keys.map(|key| (key, value(key))).collect()).await;
            assert_says(&refusal, &["not known to be in that room"]);
        }
    }
    assert_eq!(world.request(Method::POST, "/mcp").send().await.unwrap().status(), 401);
    assert_eq!(world.audit().await, [Value::Null; 0]);
    world.finish().await;
}

#[tokio::test]
async fn what_is_private_is_explained_only_in_an_internal_room() {
    let world = accepting().start().await;
    let ada = Caller::new(&world, "Ada's Stand", &[]).await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    let (pull, people) = (
        json!({ "room": "reviews", "pull": "acme/api#1" }),
        json!({ "room": "reviews", "about": "acme/api", "paths": ["src/auth.rs"] }),
    );
    assert_eq!(ada.call("explain_pull", pull.clone()).await["headline"], "Waiting on ada");
    let found = ada.call("find_collaborators", people.clone()).await.to_string();
    assert_says(&found, &[BO]);
    assert_omits(&found, &[ADA]);
    assert_says(&ada.call("lookup", json!({ "room": "reviews" })).await.to_string(), &["acme/api#1"]);

    world.edit_roster(|roster| roster.room("reviews", "audience = 'mixed'")).await;
    assert_says(&ada.refusal("explain_pull", pull).await, &["may not name it"]);
    let here = json!({ "room": "reviews" });
    for (tool, arguments) in [
        ("find_collaborators", people),
        ("asks", here.clone()),
        ("lookup", here),
        ("who_is", json!({ "room": "reviews", "about": "bo" })),
    ] {
        let answer = ada.call(tool, arguments).await;
        assert_eq!(answer["withheld"], true, "{tool}");
        assert_omits(&answer.to_string(), &["acme/api", BO]);
    }
    world.finish().await;
}

#[tokio::test]
async fn with_chat_down_talking_fails_clearly_and_claims_go_on_until_they_expire() {
    let world = accepting().start().await;
    let (pat, ada) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    world.matrix.server.fail("/rooms/", usize::MAX, Fault::Reply(Reply::text(503, "")));
    for (tool, arguments) in
        [("say", say("ada")), ("join", json!({})), ("catch_up", json!({ "room": "reviews" }))]
    {
        let (status, problem) = pat.attempt(tool, arguments).await;
        assert_eq!(status, 502, "{tool}");
        assert_says(problem["detail"].as_str().unwrap(), &["Check its address and its status"]);
    }
    let claim = json!({ "room": "reviews", "what": "acme/api#7", "span": "1h" });
    let (one, other) = tokio::join!(pat.call("claim", claim.clone()), ada.call("claim", claim.clone()));
    assert_ne!(one["granted"], other["granted"]);
    world.advance("1h").await;
    assert_eq!(pat.call("claim", json!({ "room": "reviews" })).await["claims"], json!([]));
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn any_replica_takes_an_agents_call() {
    let mut world = accepting().database(&crate::support::postgres::new_database().await).start().await;
    world.add_replica().await;
    world.replicas.reverse();
    let (pat, ada) =
        (Caller::new(&world, "Pat's Stand", &[]).await, Caller::new(&world, "Ada's Stand", &[]).await);
    assert_eq!(world.get("/api/v1/status").await["leading"], false);
    let (inbox, _) =
        tokio::join!(ada.call("inbox", json!({ "wait_seconds": 50 })), pat.call("say", say("Ada's Stand")));
    assert_eq!(inbox["items"][0]["topic"], "Keys");
    assert_says(&pat.refusal("say", say("nobody")).await, &["not in the map"]);
    pat.ask("ada", "Rotate the keys").await;
    pat.call("publish", json!({ "room": "reviews", "kind": "decision", "text": "Ship it" })).await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.matrix.messages_in(REVIEWS).len()), (2, 3));
    world.finish().await;
}
