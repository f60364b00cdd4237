//! A fix that names a command is run as it is printed, and mends what it was printed for.

use regex::Regex;

use crate::support::process::Process;
use crate::support::world::*;

/// The arguments of the last command that a text prints.
#[track_caller]
fn printed(text: &str) -> Vec<&str> {
    let commands = Regex::new("`standcall\\s([^`]+)`").unwrap();
    let last = commands.captures_iter(text).last().unwrap_or_else(|| panic!("no command is in:\n{text}"));
    last.get(1).unwrap().as_str().split_whitespace().collect()
}

async fn run_fix(world: &World, text: &str) -> Ran {
    world.cli(&printed(text)).await
}

async fn status(world: &World) -> String {
    world.cli(&["status"]).await.stdout
}

#[tokio::test]
async fn the_fix_for_a_pause_lets_the_message_through() {
    let world = World::start().await;
    for refusal in [&["tell", CY, "Hello"][..], &["status"]] {
        world.cli(&["pause"]).await;
        let ran = world.cli(refusal).await;
        assert_eq!(run_fix(&world, &(ran.stdout + ran.stderr.as_str())).await.code, 0);
        assert_eq!(world.cli(&["tell", CY, "Hello"]).await.code, 0);
    }
    assert_eq!(world.pings(CY_MATRIX), 2);
    world.finish().await;
}

#[tokio::test]
async fn the_fixes_for_a_faulty_entry_lead_to_its_line() {
    let world = World::build().roster(|roster| roster.set(CY, "matrix = 'cy'")).start().await;
    assert_says(&run_fix(&world, &status(&world).await).await.stdout, &["roster.toml:", CY]);
    world.github.open_for(&["cy"]).await;
    world.advance("1m").await;
    let audit = world.cli(&["audit", "--person", "cy"]).await.stdout;
    assert_says(&run_fix(&world, &audit).await.stdout, &["roster.toml:", CY]);
    let status = status(&world).await;
    assert_says(
        &run_fix(&world, status.split("The roster has").next().unwrap()).await.stdout,
        &["cy", "invalid_id"],
    );
    world.finish().await;
}

#[tokio::test]
async fn the_fixes_for_tokens_make_and_find_one() {
    let world = World::start().await;
    let refusal = world.cli(&["mcp"]).await.stderr;
    let create: Vec<_> = printed(&refusal)
        .into_iter()
        .map(|word| if word == "AGENT" { "Ada's Stand" } else { word })
        .collect();
    assert_says(&world.cli(&create).await.stdout, &["standcall_"]);
    let refusal = world.cli(&["token", "revoke", "nothing"]).await.stderr;
    assert_says(&run_fix(&world, &refusal).await.stdout, &["Ada's Stand"]);
    world.finish().await;
}

#[tokio::test]
async fn the_fix_for_an_unknown_person_looks_them_up() {
    let world = World::start().await;
    let refusal = world.cli(&["map", "forget", "12"]).await.stderr;
    assert_says(&world.cli(&[&printed(&refusal)[..], &["ada"]].concat()).await.stdout, &[ADA]);
    world.finish().await;
}

#[tokio::test]
async fn the_fix_for_a_configuration_that_is_in_the_way_checks_it() {
    let world = World::start().await;
    let refusal = world.cli(&["init"]).await.stderr;
    assert_says(&run_fix(&world, &refusal).await.stdout, &["It is running"]);
    world.finish().await;
}

#[tokio::test]
async fn the_fixes_for_a_service_that_is_down_or_damaged_start_it() {
    let mut world = World::build().system_clock().start().await;
    world.stop().await;
    let start = async |text: &str| {
        let mut command = world.command();
        command.args(printed(text));
        let mut process = Process::spawn(command, world.dir().join("fix.log"));
        process.printed("(is serving at)").await;
        process.terminate().await
    };
    start(&world.cli(&["status"]).await.stderr).await;

    world.write("standcall.db", "not a database");
    let refusal = world.cli(&["serve"]).await.stderr;
    std::fs::remove_file(world.dir().join("standcall.db")).unwrap();
    let restored = run_fix(&world, &refusal).await;
    assert!(start(&restored.stdout).await.0.success());
}
