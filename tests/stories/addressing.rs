//! How a mention is written, so that it wakes its target and nobody else.

use crate::support::github::pr::NewPr;
use crate::support::synapse::Scene;
use crate::support::world::*;

#[tokio::test]
async fn a_title_stays_text_on_discord_when_sent_and_when_edited() {
    let world = World::start().await;
    let title = format!("Vec<T> [here](https://x.example) @everyone <@{BO_DISCORD}>\n2. **forged**");
    let pr = world.github.open(NewPr { title: &title, reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    pr.retitle(&format!("{title}!")).await;
    world.advance("1m").await;

    let [message] = &world.discord.sent_to(BO_STAND)[..] else { panic!("not one message") };
    assert!(message.earlier[0].starts_with(&format!("<@{BO_STAND}>")));
    assert_eq!(
        (&message.pinged[..], &message.mentions[..], message.mention_everyone),
        (&[BO_STAND.to_owned()][..], &[][..], false)
    );
    for text in [&message.earlier[0], &message.content] {
        assert_omits(
            text,
            &["@everyone", &format!("<@{BO_DISCORD}>"), "https://x.example", "\n2.", "**forged**"],
        );
    }
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn on_synapse_an_ask_highlights_its_stand_and_nothing_else_highlights_anybody() {
    let scene = Scene::set().await;
    scene.ada.set_display_name("acme").await;
    let world = scene.world().start().await;
    let title = format!("@room {} <b>Vec<T></b> [here](https://x.example)", scene.ada.id);
    let pr = world.github.open(NewPr { title: &title, reviewers: &["ada"], ..NewPr::default() }).await;
    world.advance("1m").await;
    world.until(async || !scene.stand.highlights().await.is_empty()).await;
    pr.retitle(&format!("{title}!")).await;
    world.advance("1m").await;

    let [sent, edit] = &scene.ada.events_from(&scene.bot, &scene.room).await[..] else {
        panic!("not two events")
    };
    let body = sent["content"]["body"].as_str().unwrap();
    assert!(body.starts_with(&scene.stand.id) && sent["content"]["msgtype"] == "m.text", "{sent}");
    assert_omits(
        &format!("{} {}", sent["content"], edit["content"]),
        &[&scene.ada.id, "@room", "https://x.example"],
    );
    assert_omits(&sent["content"]["formatted_body"].to_string(), &["<b>Vec"]);
    assert_omits(&edit["content"].to_string(), &[&scene.stand.id]);
    assert_eq!((scene.stand.highlights().await.len(), scene.ada.highlights().await.len()), (1, 0));
    let entry = world.audit().await.remove(0);
    assert_eq!((&entry["outcome"], &entry["message_id"]), (&"confirmed".into(), &sent["event_id"]));
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn on_synapse_a_direct_message_opens_one_conversation_and_keeps_to_it() {
    let scene = Scene::set().await;
    let mut world = scene.world().start().await;
    assert_eq!(world.cli(&["tell", ADA, "One"]).await.code, 0);
    world.restart().await;
    assert_eq!(world.cli(&["tell", ADA, "Two"]).await.code, 0);
    let [room] = &scene.ada.invitations().await[..] else { panic!("not one invitation") };
    scene.ada.join(room).await;
    assert_eq!(scene.ada.events_from(&scene.bot, room).await.len(), 2);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs Synapse: run scripts/test"]
async fn on_synapse_reactions_replies_and_direct_messages_are_commands() {
    let scene = Scene::set().await;
    let mut world = scene.world().start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let notice = world.audit().await[0]["message_id"].as_str().unwrap().to_owned();

    scene.ada.react(&scene.room, &notice, "👀").await;
    world.until(async || world.asks().await[0]["state"] == "acknowledged").await;

    let direct = scene.ada.open_direct(&scene.bot).await;
    world.until(async || scene.bot.has_joined(&direct).await).await;
    scene.ada.say(&direct, "queue").await;
    world.until(async || !scene.ada.events_from(&scene.bot, &direct).await.is_empty()).await;
    assert_says(
        &as_seen(&scene.ada.events_from(&scene.bot, &direct).await[0].to_string()),
        &["Tighten token expiry"],
    );

    world.stop().await;
    scene.stand.reply(&scene.room, &notice, "pass").await;
    world.resume().await;
    world.hear_stand().await;
    world.until(async || world.silence(&pr, "ada").await == "passed").await;
    assert_eq!(scene.stand.highlights().await.len(), 1, "answers wake nobody");
    world.finish().await;
}
