//! The story that writes a release's fixture. STANDCALL_TEST_FIXTURE names the file to keep it in.

use reqwest::Method;
use serde_json::json;

use crate::support::world::*;

#[tokio::test]
async fn one_story_leaves_a_row_in_every_table() {
    let world =
        World::for_week().with_github_sign_in().roster(|roster| roster.set("Ada's Stand", "accepts = ['*']"));
    let mut world = world.stopped().await;
    world.github.state().repo("stranger/tools");
    world.resume().await;
    play_week(&world, |_| {}).await;
    world.github.set_team("acme/platform", &["pat", "ada"]).await;
    world.edit_roster(|roster| roster.team("platform", "github = 'acme/platform'\nroom = 'ops'")).await;
    let merged = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    world.matrix.reply(world.matrix.messages_to(ADA_STAND).last().unwrap(), ADA_STAND, "keep").await;
    world.let_settle().await;
    world.matrix.say(REVIEWS, DI_MATRIX, "away until 2027-02-01").await;
    world.matrix.say(REVIEWS, PAT_MATRIX, &format!("mute {}", merged.name())).await;
    world.idle().await;
    assert_says(
        &world.matrix.messages_in(REVIEWS).iter().map(|message| &*message.text).collect::<String>(),
        &["Muted"],
    );
    merged.approve("ada").await;
    merged.merge().await;
    world.map(&["forget", CY, "--yes"]).await;
    world.map(&["note", "@zed:example.org", "role", "internal"]).await;
    world.github.open_for(&["bo"]).await;
    world.advance("49h").await;
    world.stop().await;
    world.advance("1h").await;
    world.resume().await;

    world.sign_in("ada").await.post("/link", &[("stand", "false")]).await;
    let token = world.token("Pat's Stand", &[]).await;
    let calls = [
        (
            "ask",
            json!({ "to": "ada", "subject": "Export to CSV", "horizon": "1d", "customer": "globex", "next_action": "Estimate it" }),
        ),
        ("say", json!({ "to": "Ada's Stand", "topic": "Keys", "text": "Which one?" })),
        ("claim", json!({ "what": "acme/api#1" })),
        ("publish", json!({ "kind": "decision", "text": "Ship it" })),
    ];
    for (tool, mut arguments) in calls {
        arguments["room"] = json!("reviews");
        assert_eq!(
            world.call_as(&token, Method::POST, &format!("/api/v1/tools/{tool}"), Some(arguments)).await.0,
            200
        );
    }
    world.cli(&["doctor", "--stand", "ada", "--wait", "0"]).await;
    world.matrix.say(REVIEWS, ADA_STAND, "queue").await;
    world.idle().await;
    world.stop().await;
    // Only Slack's profiles give a time zone, and only a replica on PostgreSQL leads.
    let account = json!({ "provider": "slack", "id": ADA_SLACK });
    world.sql(&format!("INSERT INTO profile_zones VALUES ('{account}', 'Europe/Berlin')")).await;
    world.sql("INSERT INTO leader VALUES (1, 'http://127.0.0.1:8080/')").await;

    for table in world.sql("SELECT name FROM sqlite_master WHERE type = 'table'").await {
        assert!(!world.sql(&format!("SELECT 'row' FROM {table}")).await.is_empty(), "{table} is empty");
    }
    if let Ok(path) = std::env::var("STANDCALL_TEST_FIXTURE") {
        world.sql(&format!("VACUUM INTO '{path}'")).await;
    }
    world.abandon().await;
}
