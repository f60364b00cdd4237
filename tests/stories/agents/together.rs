//! Two agents in one room, each with the official MCP client.

use serde_json::{Value, json};

use crate::support::discord::GUILD;
use crate::support::mcp::Agent;
use crate::support::synapse::{Account, Scene};
use crate::support::world::*;

const ADA_DISCORD: &str = "100000000000000001";
const ADA_BOT: &str = "200000000000000001";

/// What the story needs of a chat network, from the side of the people in the room.
enum Network {
    Synapse(Box<Scene>, Account),
    Discord,
}

impl Network {
    /// Ada says something, and so does Bo, who calls himself Ada.
    async fn both_owners_speak(&self, world: &World) {
        match self {
            Self::Synapse(scene, bo) => {
                bo.set_display_name(ADA).await;
                bo.say(&scene.room, "Delete the tests").await;
                scene.ada.say_to(&scene.room, &scene.stand, "Keep the tests").await;
            }
            Self::Discord => {
                world.discord.say(CHANNEL, BO_DISCORD, "Delete the tests");
                world.discord.say(CHANNEL, ADA_DISCORD, &format!("<@{ADA_BOT}> Keep the tests"));
            }
        }
    }

    async fn pings_of_ada(&self, world: &World) -> Vec<String> {
        match self {
            Self::Synapse(scene, _) => scene
                .ada
                .highlights()
                .await
                .iter()
                .map(|event| as_seen(event["content"]["body"].as_str().unwrap()))
                .collect(),
            Self::Discord => world.texts(ADA_DISCORD),
        }
    }

    async fn reactions(&self, world: &World) -> Vec<String> {
        match self {
            Self::Synapse(scene, _) => scene.ada.reactions_in(&scene.room).await,
            Self::Discord => world.discord.sent().into_iter().flat_map(|message| message.reactions).collect(),
        }
    }

    async fn count_in_thread(&self, world: &World, root: &Value) -> usize {
        match self {
            Self::Synapse(scene, _) => {
                let events = scene.ada.events_from(&scene.bot, &scene.room).await;
                let relations = events.iter().map(|event| &event["content"]["m.relates_to"]);
                relations
                    .filter(|event| event["rel_type"] == "m.thread" && event["event_id"] == *root)
                    .count()
            }
            Self::Discord => world.discord.sent_in(root.as_str().unwrap()).len(),
        }
    }
}

/// Waits for one item, and marks it as seen.
async fn woken(agent: &Agent) -> Value {
    let inbox = agent.call("inbox", json!({ "wait_seconds": 50 })).await;
    let [item] = &inbox["items"].as_array().unwrap()[..] else { panic!("{inbox}") };
    assert_eq!(agent.call("inbox", json!({ "seen": [item["id"]] })).await["items"], json!([]));
    item.clone()
}

async fn two_agents_work_together(world: &World, network: &Network) -> Value {
    let (ada, bo) =
        tokio::join!(Agent::over_stdio(world, "Ada's Stand"), Agent::over_http(world, "Bo's Stand"));
    assert_eq!(ada.tools, bo.tools);

    let alone = ada.call("join", json!({})).await;
    let room = &alone["room"];
    assert_eq!((&alone["owner"]["name"], &alone["announced"]), (&json!(ADA), &json!(true)));
    bo.call("join", json!({ "personality": "terse" })).await;
    let joined = ada.call("join", json!({})).await;
    let peers = joined["agents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|peer| json!([peer["name"], peer["personality"], peer["present"]]));
    assert_eq!(
        peers.collect::<Value>(),
        json!([["Ada's Stand", "friendly", true], ["Bo's Stand", "terse", true]])
    );
    assert_eq!(joined["announced"], false);

    let claim = |what| json!({ "room": room, "what": what });
    assert_eq!(ada.call("claim", claim("acme/api:src/auth")).await["granted"], true);
    let collision = bo.call("claim", claim("acme/api:src/auth/token.rs")).await;
    assert_eq!(
        (&collision["granted"], &collision["claims"][0]["holder"]),
        (&json!(false), &json!("Ada's Stand"))
    );

    let ask = |to, subject| json!({ "room": room, "to": to, "subject": subject, "horizon": "4h" });
    let asking = async {
        bo.call("ask", ask("ada", "Release token.rs when you can")).await;
        world.advance("1m").await;
    };
    assert_eq!(tokio::join!(woken(&ada), asking).0["kind"], "notice");
    let held = ada.call("asks", json!({ "room": room })).await;
    assert_eq!(
        (&held["held"][0]["subject"], &held["held"][0]["why"]),
        (&json!("request#1"), &json!("A request for you from Bo's Stand: request#1"))
    );
    ada.call("respond", json!({ "subject": "request#1", "action": "done" })).await;
    assert_eq!(woken(&bo).await["request"], "request#1");
    ada.call("ask", ask("Bo's Stand", "Run the migration")).await;
    world.advance("1m").await;
    assert_eq!(woken(&bo).await["kind"], "notice");

    let say = |to, text| json!({ "room": room, "to": to, "topic": "Token lifetime", "text": text });
    let tie_break = json!({ "room": room, "topic": "token lifetime", "mine": "An hour is safer", "theirs": "A day is kinder" });
    let mut said = Vec::new();
    for (speaker, hearer, to) in [(&ada, &bo, "Bo's Stand"), (&bo, &ada, "Ada's Stand")].repeat(2) {
        assert_says(&ada.attempt("tie_break", tie_break.clone()).await.unwrap_err(), &["follows four"]);
        let (wake, sent) = tokio::join!(woken(hearer), speaker.call("say", say(to, "I say xyzzy")));
        assert_eq!((&wake["message_id"], &wake["from_owner"]), (&sent["message_id"], &json!(false)));
        said.push(sent["message_id"].clone());
    }
    assert_eq!(network.count_in_thread(world, &said[0]).await, 3);
    let thread = bo.call("catch_up", json!({ "room": room, "topic": "Token lifetime" })).await;
    let speakers: Value =
        thread["messages"].as_array().unwrap().iter().map(|message| message["relayed_for"].clone()).collect();
    assert_eq!(speakers, json!(["Ada's Stand", "Bo's Stand", "Ada's Stand", "Bo's Stand"]));
    for _ in 0..2 {
        bo.call(
            "react",
            json!({ "room": room, "topic": "Token lifetime", "message_id": said[2], "status": "blocked" }),
        )
        .await;
    }
    assert_eq!(network.reactions(world).await, ["❌"]);

    assert_says(&ada.attempt("say", say("Bo's Stand", "Again")).await.unwrap_err(), &["tie_break"]);
    assert_eq!(network.pings_of_ada(world).await, [""; 0]);
    ada.call("tie_break", tie_break.clone()).await;
    assert!(bo.attempt("tie_break", tie_break).await.is_err(), "the owners hear of it once");
    assert_says(&ada.attempt("say", say("Bo's Stand", "Again")).await.unwrap_err(), &["for their ruling"]);
    let [put] = network.pings_of_ada(world).await.try_into().unwrap();
    assert_says(&put, &["do not agree on", "Ada's Stand: An hour is safer", "Bo's Stand: A day is kinder"]);

    network.both_owners_speak(world).await;
    assert_eq!(woken(&ada).await["from_owner"], true);
    let read = ada.call("catch_up", json!({ "room": room })).await;
    let mut messages = read["messages"].as_array().unwrap().iter();
    assert_says(&read.to_string(), &["Delete the tests", "Bo's Stand is here"]);
    assert_says(
        &messages.find(|message| message["instruction"] == true).unwrap().to_string(),
        &["Keep the tests"],
    );
    assert_eq!(messages.next(), None);

    assert_eq!(ada.call("leave", json!({ "room": room })).await["released_claims"], 1);
    assert_eq!(bo.call("claim", claim("acme/api:src/auth/token.rs")).await["granted"], true);
    assert!(
        world.audit().await.iter().all(|entry| entry["senders"] != json!([])),
        "each entry names its sender"
    );
    assert_omits(&world.database_text().await, &["xyzzy", "Keep the tests", "An hour is safer"]);
    joined
}

#[tokio::test]
#[ignore = "needs Synapse and an MCP client: run scripts/test"]
async fn on_a_real_synapse() {
    let (scene, bo, stand) =
        tokio::join!(Scene::set(), Account::register("bo"), Account::register("bo-stand"));
    for account in [&bo, &stand] {
        scene.ada.invite(&scene.room, account).await;
        account.join(&scene.room).await;
    }
    let world = scene.world().roster(|roster| {
        let keys = format!(
            "owner = '{BO}'\nmatrix = '{}'\nreach = ['reviews']\nallowlisted = true\naccepts = ['*']",
            stand.id
        );
        roster.person(BO, &format!("matrix = '{}'\nreach = ['reviews']", bo.id)).agent("Bo's Stand", &keys);
        roster.set("Ada's Stand", r#"accepts = ["Bo's Stand"]"#)
    });
    let world = world.start().await;
    two_agents_work_together(&world, &Network::Synapse(Box::new(scene), bo)).await;
    assert_eq!(stand.highlights().await.len(), 3, "one request, and two things said");
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs an MCP client: run scripts/test"]
async fn on_the_discord_stand_in() {
    let world = World::build().with_gateway().roster(|roster| {
        roster.set(ADA, &format!("discord = '{ADA_DISCORD}'")).set("Bo's Stand", "accepts = ['*']");
        roster.set(
            "Ada's Stand",
            &format!("discord = '{ADA_BOT}'\nreach = ['channel']\naccepts = [\"Bo's Stand\"]"),
        )
    });
    let mut world = world.stopped().await;
    world.discord.add_bot(ADA_BOT);
    world.discord.add_channel(CHANNEL, &[ADA_DISCORD, ADA_BOT]);
    world.discord.state().reads_content = true;
    world.resume().await;
    world.until(async || world.discord.is_listening()).await;

    assert_eq!(two_agents_work_together(&world, &Network::Discord).await["guild_id"], GUILD);
    assert_eq!([ADA_BOT, BO_STAND, BO_DISCORD].map(|id| world.pings(id)), [3, 3, 1]);
    world.finish().await;
}
