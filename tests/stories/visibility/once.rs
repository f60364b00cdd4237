//! What comes twice is done once, and what comes together is all done.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::postgres;
use crate::support::slack::{self, Message};
use crate::support::world::*;

async fn deliver_again(world: &World, said: &Message) {
    {
        let mut state = world.slack.state();
        let event = state.message_json(said, true);
        state.tell_of_message(TEAM, event);
    }
    world.until(async || world.slack.is_heard()).await;
}

async fn say(world: &World, user: &str, command: &str) -> Message {
    let said = world.slack.say(TEAM, user, &format!("<@{}> {command}", slack::BOT));
    world.until(async || world.slack.is_heard()).await;
    said
}

#[tokio::test]
async fn a_chat_event_that_is_delivered_again_does_nothing_again() {
    let world = World::build().on_slack().start().await;
    world.map(&["note", CY, "may_commit", "*"]).await;
    let request = json!({
        "room": "reviews", "to": "cy", "subject": "Export", "horizon": "1d", "customer": "globex", "next_action": "Estimate"
    });
    let token = world.token("Pat's Stand", &[]).await;
    assert_eq!(world.call_as(&token, Method::POST, "/api/v1/tools/ask", Some(request)).await.0, 200);
    world.advance("1m").await;

    let commitment = say(&world, CY_SLACK, "commit request#1 https://example.org/1").await;
    let earlier_choice = say(&world, ADA_SLACK, "personality terse").await;
    say(&world, ADA_SLACK, "personality friendly").await;
    world.advance("5m").await;
    let answers = world.slack.sent().len();
    deliver_again(&world, &commitment).await;
    deliver_again(&world, &earlier_choice).await;

    let events = world.list("/api/v1/requests").await[0]["events"].to_string();
    assert_eq!(events.matches("\"committed\"").count(), 1, "{events}");
    let stand = world.map(&["who", "Ada's Stand"]).await;
    assert_says(&stand, &["friendly"]);
    assert_omits(&stand, &["terse"]);
    assert_eq!(world.slack.sent().len(), answers);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn replicas_that_save_people_at_once_lose_no_edit() {
    let mut world = World::build().database(&postgres::new_database().await).start().await;
    world.add_replica().await;
    let operator = world.sign_in_as_operator().await;
    let on_each: Vec<_> = world.replicas.iter().map(|replica| operator.at(replica.addr())).collect();
    let mut names = Vec::new();
    for round in 0..15 {
        let pair = [format!("Left {round}."), format!("Right {round}.")];
        let saves = on_each
            .iter()
            .zip(&pair)
            .map(async |(operator, name)| operator.post("/people/edit", &[("name", name)]).await);
        for answer in join_all(saves).await {
            assert_says(&answer, &["=done"]);
        }
        names.extend(pair);
    }
    let roster = std::fs::read_to_string(world.dir().join("roster.toml")).unwrap();
    names.retain(|name| !roster.contains(name));
    assert_eq!(names, [""; 0], "these were lost");
    world.finish().await;
}
