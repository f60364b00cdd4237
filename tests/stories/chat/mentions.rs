//! `pass to` somebody who is picked from a client's list of names.

use serde_json::json;

use super::{asked, slack_listening};
use crate::support::world::*;

#[tokio::test]
async fn on_matrix_a_pill_names_the_next_reviewer() {
    let pill = format!("pass to <a href=\"https://matrix.to/#/{DI_MATRIX}\">Di &amp; Co</a>");
    let link = format!("pass to [{DI_MATRIX}](https://matrix.to/#/{DI_MATRIX})");
    for mut content in [json!({ "body": "pass to Di & Co", "formatted_body": pill }), json!({ "body": link })]
    {
        let world = World::plain().start().await;
        let (pr, notice) = asked(&world, "ada", ADA_STAND).await;
        (content["msgtype"], content["m.relates_to"]) =
            (json!("m.text"), json!({ "m.in_reply_to": { "event_id": notice.id } }));
        world.matrix.post(REVIEWS, ADA_MATRIX, "m.room.message", content).await;
        world.advance("1m").await;
        assert_eq!((world.holders(&pr).await, world.pings(DI_MATRIX)), (vec!["di: solicited".into()], 1));
        world.finish().await;
    }
}

#[tokio::test]
async fn on_discord_a_mention_does() {
    let id = "100000000000000001";
    let world = World::plain().with_gateway().roster(|roster| roster.set(ADA, &format!("discord = '{id}'")));
    let world = world.start().await;
    world.until(async || world.discord.is_listening()).await;
    let pr = world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    world.discord.reply(&world.discord.sent_to(BO_STAND)[0], BO_DISCORD, &format!("pass to <@!{id}>"));
    world.until(async || world.discord.sent().len() == 2).await;
    world.advance("1m").await;
    assert_eq!((world.holders(&pr).await, world.pings(ADA_STAND)), (vec!["ada: solicited".into()], 1));
    world.finish().await;
}

#[tokio::test]
async fn on_slack_a_mention_does_and_its_label_counts_for_nothing() {
    let world = World::plain().on_slack().start().await;
    let (pr, _) = slack_listening::asked(&world, "ada", ADA_SLACK).await;
    let pass = async |to: &str| {
        slack_listening::answer(&world, world.slack.slash(TEAM, ADA_SLACK, &format!("pass to <@{to}|bo>")))
            .await
    };
    assert_says(&pass("U0000000099").await, &["Nobody in the roster"]);
    assert_says(&pass(CY_SLACK).await, &["Handed off to Cy Example"]);
    world.advance("1m").await;
    assert_eq!((world.holders(&pr).await, world.pings(CY_SLACK)), (vec!["cy: solicited".into()], 1));
    world.finish().await;
}
