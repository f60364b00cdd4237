//! The commands that an agent's owner runs.

use super::*;
use crate::support::discord::GUILD;

#[tokio::test]
async fn joining_writes_the_coordination_file_with_ids_from_real_messages_only() {
    let (stranger, mentioned) = ("200000000000000008", "200000000000000009");
    let world = World::build().with_gateway().start().await;
    world.until(async || world.discord.is_listening()).await;
    world.discord.add_bot(stranger);
    world.discord.add_bot(mentioned);
    world.discord.say(CHANNEL, stranger, &format!("Hello <@{mentioned}> and Quill"));
    world.discord.say(
        CHANNEL,
        BO_DISCORD,
        &format!("<@{}> personality Formal", crate::support::discord::BOT),
    );
    world.until(async || world.discord.sent().iter().any(|message| message.content == "Noted.")).await;
    world.write(".discord-coordination.json", "\u{feff}{\"personality\": \"old\", \"mine\": 1, \"agents\": [{\"name\": \"Quill\", \"bot_id\": null}]}\r\n");

    assert_eq!(world.cli(&["join"]).await.code, 2, "it never acts as the operator");
    let mut command = world.command();
    command.args(["join", "--write"]).env("STANDCALL_TOKEN", world.token("Bo's Stand", &[]).await);
    assert_says(
        &world.run(command).await.stdout,
        &["Bo's Stand is in channel, and obeys Bo Example", "not in the map"],
    );
    let file: Value =
        serde_json::from_slice(&std::fs::read(world.dir().join(".discord-coordination.json")).unwrap())
            .unwrap();
    let ids: Value = file["agents"].as_array().unwrap().iter().map(|agent| agent["bot_id"].clone()).collect();
    assert_eq!(ids, json!([BO_STAND, stranger, mentioned, null]));
    let found = [
        &file["guild_id"],
        &file["channels"]["coordination"],
        &file["human_owner"]["user_id"],
        &file["agents"][0]["personality"],
    ];
    assert_eq!(found, [GUILD, CHANNEL, BO_DISCORD, "formal"]);
    assert_eq!((&file["mine"], &file["personality"]), (&json!(1), &Value::Null));
    world.finish().await;
}

#[tokio::test]
async fn the_skill_is_installed_names_every_tool_and_replaces_no_edit() {
    let world = World::start().await;
    let install =
        async |more: &[&str]| world.cli(&[&["skill", "install", "my skills"], more].concat()).await.code;
    assert_eq!((install(&[]).await, install(&[]).await), (0, 0));
    let skill = std::fs::read_to_string(world.dir().join("my skills/standcall/SKILL.md")).unwrap();
    let described = world.get("/api/v1/openapi.json").await;
    for tool in described["paths"].as_object().unwrap().keys().filter_map(|path| path.strip_prefix("/tools/"))
    {
        assert!(skill.contains(&format!("`{tool}`")) || skill.contains(&format!("`{tool} {{")), "{tool}");
    }
    world.write("my skills/standcall/SKILL.md", "Mine");
    assert_eq!((install(&[]).await, install(&["--force"]).await), (3, 0));
    world.finish().await;
}

#[tokio::test]
async fn the_skill_goes_where_each_runtime_looks_for_it() {
    let world = World::start().await;
    let places = [
        ("hermes", "HOME", ".hermes/skills"),
        ("hermes", "HERMES_HOME", "skills"),
        ("openclaw", "HOME", ".openclaw/workspace/skills"),
        ("sutando", "HOME", ".claude/skills"),
        ("sutando", "CLAUDE_CONFIG_DIR", "skills"),
    ];
    for (runtime, variable, skills) in places {
        let folder = tempfile::tempdir().unwrap();
        let mut command = world.command();
        command.args(["skill", "install", "--for", runtime]).env(variable, folder.path());
        assert_eq!(world.run(command).await.code, 0);
        assert!(folder.path().join(skills).join("standcall/SKILL.md").is_file(), "{runtime} with {variable}");
    }
    assert_says(&world.cli(&["skill", "install", "--for", "hermes"]).await.stderr, &["HOME is not set"]);
    world.finish().await;
}
