//! The configuration follows its file.

use crate::outages::readiness;
use crate::support::github::pr::NewPr;
use crate::support::process::Process;
use crate::support::world::*;
use crate::support::{discord, postgres};

#[tokio::test]
async fn a_change_of_policy_takes_effect_on_what_is_open() {
    let mut world = World::build().policy("dry_run = true").start().await;
    world.github.open_for(&["ada"]).await;
    world.advance("1h").await;
    assert_eq!(world.pings(ADA_STAND), 0);

    world.configure("policy = { dry_run = false }");
    world.advance("2s").await;
    assert_eq!(world.pings(ADA_STAND), 1);

    world.configure("policy = { horizon = '2h' }");
    world.advance("3h").await;
    assert_says(&world.texts(ADA_STAND)[1], &["unless you keep it"]);
    world.abandon().await;
}

#[tokio::test]
async fn allow_takes_an_account_in_and_lets_one_go() {
    let mut world = World::start().await;
    world.github.open_for(&["ada"]).await;
    world.github.open(NewPr { repo: "globex/site", reviewers: &["bo"], ..NewPr::default() }).await;
    world.advance("1m").await;
    let watched = async |world: &World| {
        let pulls = world.list("/api/v1/pulls?state=waiting").await;
        pulls.iter().map(|pull| pull["repo"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(watched(&world).await, ["acme/api"]);

    world.configure("github = { allow = ['globex/*'] }");
    assert_eq!(watched(&world).await, ["globex/site"]);
    world.advance("1m").await;
    assert_eq!([ADA_STAND, BO_STAND].map(|id| world.pings(id)), [1, 1]);
    world.finish().await;
}

#[tokio::test]
async fn a_faulty_file_leaves_the_last_good_one_in_force() {
    let mut world = World::start().await;
    let good = std::fs::read_to_string(world.dir().join("standcall.toml")).unwrap();
    for faulty in
        [format!("{good}\n[policy]\ndry_run = true\nhorizn = '1d'\n"), "[github".to_owned(), String::new()]
    {
        world.write("standcall.toml", &faulty);
        world.idle().await;
        assert_says(&readiness(&world).await.to_string(), &["degraded", "the last good one is in force"]);
        assert_says(&world.get("/api/v1/status").await.to_string(), &["standcall.toml", "Fix:"]);
    }
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(ADA_STAND), 1);

    world.configure("retention = '30d'");
    let status = world.get("/api/v1/status").await;
    assert_eq!(status["problems"], serde_json::json!([]));
    assert_says(&status["notes"].to_string(), &["read only at a start: retention."]);
    world.finish().await;
}

#[tokio::test]
async fn a_token_that_is_replaced_in_its_own_file_is_taken_up_at_the_next_sweep() {
    let mut world = World::build().config("discord.token = { file = 'discord.pem' }").stopped().await;
    world.write("discord.pem", discord::TOKEN);
    world.resume().await;
    world.discord.reset_token("a-new-token");
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 0);

    world.write("discord.pem", "a-new-token");
    world.advance("12h").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(readiness(&world).await["status"], "ready");
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_leader_takes_up_a_new_token_and_goes_on_leading() {
    let mut world = World::build().database(&postgres::new_database().await).start().await;
    world.add_replica().await;
    world.discord.reset_token("a-new-token");
    world.configure("discord.token = 'a-new-token'");
    world.github.open_for(&["bo"]).await;
    world.advance("1m").await;
    assert_eq!(world.pings(BO_STAND), 1);
    assert_eq!(world.get("/api/v1/status").await["leading"], true);
    world.finish().await;
}

/// No sweep comes, so only the watch on the file can do it.
#[tokio::test]
async fn a_running_process_notices_the_change_by_itself() {
    let mut world = World::build().system_clock().policy("settle = '0s'\ndry_run = true").stopped().await;
    let mut process = Process::serve(&world, &[]).await;
    world.github.open_for(&["ada"]).await;
    process.printed("(outcome=withheld)").await;
    world.configure("policy = { dry_run = false }");
    process.printed("(outcome=confirmed)").await;
    assert_eq!(world.pings(ADA_STAND), 1);
}
