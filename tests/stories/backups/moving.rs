//! From one kind of database to the other.

use serde_json::Value;

use super::{back_up, refusal};
use crate::support::postgres;
use crate::support::world::*;

async fn everything(world: &World) -> [Vec<Value>; 3] {
    [world.audit().await, world.asks().await, world.list("/api/v1/tokens").await]
}

fn messages(world: &World) -> usize {
    world.matrix.messages().len() + world.discord.sent().len()
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_week_moves_to_postgresql_and_back_with_nothing_lost_and_nobody_pinged() {
    let mut world = World::for_week().start().await;
    play_week(&world, |_| {}).await;
    world.token("Ada's Stand", &[]).await;
    let (before, sent) = (everything(&world).await, messages(&world));
    world.stop().await;

    world.configure(&format!("database = '{}'", postgres::new_database().await));
    assert_says(
        &refusal(&world).await,
        &["PostgreSQL database holds nothing", "standcall.db", "restore FILE"],
    );
    assert_eq!(world.cli(&["restore", "standcall.db"]).await.code, 0);
    assert_eq!(world.cli(&["restore", "standcall.db"]).await.code, 3, "it is no longer empty");
    world.resume().await;
    assert_eq!(everything(&world).await, before);

    back_up(&world).await;
    world.stop().await;
    world.configure("database = 'sqlite://standcall.db'");
    world.resume_restored("old.db").await;
    assert_eq!(everything(&world).await, before);
    assert_eq!(messages(&world), sent);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_restore_creates_the_postgresql_database_and_copies_a_long_table_whole() {
    let mut world = World::start().await;
    let rows = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1001)
                INSERT INTO heard (key, at) SELECT 'it''s ' || n, 1799053200000 FROM numbers";
    world.sql(rows).await;
    back_up(&world).await;
    assert_says(&world.cli(&["restore", "standcall.db"]).await.stderr, &["is in use"]);
    world.stop().await;

    world.configure(&format!("database = '{}_missing'", postgres::new_database().await));
    assert_says(&refusal(&world).await, &["does not exist", "standcall restore FILE"]);
    assert_eq!(world.cli(&["restore", "old.db"]).await.code, 0);
    world.resume().await;
    assert_eq!(world.sql("SELECT key FROM heard WHERE key LIKE 'it''s %'").await.len(), 1001);
    world.finish().await;
}
