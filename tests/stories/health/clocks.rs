//! A clock that was wrong for a moment holds nothing up once it is right.

use crate::outages::readiness;
use crate::support::clock::FastClock;
use crate::support::postgres;
use crate::support::world::*;

async fn stopped_world(world: Builder) -> World {
    let mut world = world.config("github = { sweep_every = '10m' }").start().await;
    world.stop().await;
    world
}

/// One pull request is announced by a webhook, and only a sweep can find the other.
async fn assert_sweeps_and_pings(world: &World) {
    world.github.open_for(&["ada"]).await;
    world.advance("2m").await;
    assert_eq!(world.pings(ADA_STAND), 1);

    world.github.send_webhooks_to(None);
    world.github.open_for(&["bo"]).await;
    world.advance("15m").await;
    assert_eq!(world.pings(BO_STAND), 1);
    let ready = readiness(world).await;
    assert_eq!(ready["status"], "ready", "{ready}");
}

#[tokio::test]
async fn a_short_run_with_a_fast_clock_does_not_stall_the_next_one() {
    let mut world = stopped_world(World::build()).await;
    world.launch(FastClock::beside(&world.clock)).await;
    world.advance("6s").await;
    world.restart().await;
    assert_sweeps_and_pings(&world).await;
    world.finish().await;
}

#[tokio::test]
async fn a_clock_that_is_corrected_under_a_running_service_stalls_nothing() {
    let mut world = stopped_world(World::build()).await;
    let clock = FastClock::beside(&world.clock);
    world.launch(clock.clone()).await;
    world.advance("6s").await;
    clock.correct();
    assert_sweeps_and_pings(&world).await;
    world.finish().await;
}

#[tokio::test]
async fn a_ping_that_was_waiting_when_the_clock_went_wrong_goes_out_once() {
    let mut world = stopped_world(World::build()).await;
    world.resume().await;
    world.github.open_for(&["ada"]).await;
    world.stop().await;
    world.launch(FastClock::beside(&world.clock)).await;
    world.advance("6s").await;
    world.restart().await;
    world.advance("5m").await;
    assert_eq!(world.pings(ADA_STAND), 1);
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn another_replica_leads_after_one_whose_clock_was_fast() {
    for crashes in [false, true] {
        let mut world = stopped_world(World::build().database(&postgres::new_database().await)).await;
        world.launch(FastClock::beside(&world.clock)).await;
        world.advance("6s").await;
        if crashes {
            world.replicas.clear();
        } else {
            world.stop().await;
        }
        world.resume_busy().await;
        world.advance("1m").await;
        assert_eq!(world.get("/api/v1/status").await["leading"], true, "crashes: {crashes}");
        assert_sweeps_and_pings(&world).await;
        world.finish().await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn having_no_leader_is_a_problem() {
    let mut world = stopped_world(World::build().database(&postgres::new_database().await)).await;
    let in_a_while = world.clock.time().as_millisecond() + 25_000;
    world
        .sql(&format!("UPDATE jobs SET run_at = {in_a_while}, not_before = {in_a_while} WHERE key = 'lead'"))
        .await;
    world.resume_busy().await;
    assert_says(&readiness(&world).await.to_string(), &["degraded", "No replica leads"]);

    world.advance("1m").await;
    assert_eq!(readiness(&world).await["status"], "ready");
    world.finish().await;
}
