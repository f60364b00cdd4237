//! The database's file, and what follows when it is damaged.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::outages::readiness;
use crate::support::process::Process;
use crate::support::world::*;

const FILES: [&str; 3] = ["standcall.db", "standcall.db-wal", "standcall.db-shm"];

fn modes(world: &World) -> [u32; 3] {
    FILES.map(|name| fs::metadata(world.dir().join(name)).unwrap().permissions().mode() & 0o777)
}

/// Why the service does not start.
async fn refusal(world: &World) -> String {
    let mut command = world.command();
    command.arg("serve");
    let mut process = Process::spawn(command, world.dir().join("refusal.log"));
    process.printed(r"(Fix: |is serving at)").await;
    process.log()
}

#[tokio::test]
async fn only_its_owner_can_read_it_even_if_an_earlier_release_made_it() {
    let mut world = World::start().await;
    assert_eq!(modes(&world), [0o600; 3]);
    world.stop().await;
    fs::set_permissions(world.dir().join(FILES[0]), Permissions::from_mode(0o644)).unwrap();
    world.resume().await;
    assert_eq!(modes(&world), [0o600; 3]);
    world.finish().await;
}

#[tokio::test]
async fn an_empty_or_damaged_file_stops_the_start_and_is_left_as_it_is() {
    let world = World::build().stopped().await;
    for (text, cause) in [("", "is empty"), (&"not a database\n".repeat(500), "is damaged")] {
        world.write("standcall.db", text);
        assert_says(&refusal(&world).await, &["standcall.db", cause, "standcall restore FILE"]);
        assert_eq!(fs::read_to_string(world.dir().join("standcall.db")).unwrap(), text);
    }
}

#[tokio::test]
async fn a_second_service_cannot_open_it_through_a_link() {
    let mut world = World::start().await;
    symlink("standcall.db", world.dir().join("link.db")).unwrap();
    world.configure("database = 'sqlite://link.db'");
    assert_says(&refusal(&world).await, &["is in use by another Standcall"]);
    world.finish().await;
}

#[tokio::test]
async fn a_row_that_cannot_be_read_takes_down_no_list_and_no_worker() {
    let world = World::start().await;
    let (broken, whole) = (world.github.open_for(&["ada"]).await, world.github.open_for(&["ada"]).await);
    world.advance("1m").await;
    world.sql("UPDATE asks SET body = '{\"id\":12}' WHERE number = 1").await;
    world.sql("UPDATE pulls SET body = 'forgotten', verdict = 'forgotten' WHERE number = 1").await;
    world.sql("UPDATE facts SET body = '{}', shapes = 1 WHERE id = (SELECT min(id) FROM facts)").await;
    world.sql("INSERT INTO audit (id, outcome, body) VALUES ('f', 'confirmed', '{}')").await;

    assert_eq!(world.list("/api/v1/pulls").await.len(), 1);
    assert_eq!(world.asks().await.len(), 1);
    assert_eq!(world.list("/api/v1/audit").await[0]["target"], ADA_STAND);
    assert_says(&readiness(&world).await.to_string(), &["degraded", "cannot be read", "backup"]);

    whole.approve("ada").await;
    world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    assert_says(&world.texts(ADA_STAND)[1], &["acme/api#3"]);
    broken.request("bo").await;
    world.advance("1m").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (2, 0), "it is not taken for a new one");
    assert_says(&readiness(&world).await.to_string(), &["Work is held up", "cannot be read"]);
    world.abandon().await;
}

#[tokio::test]
async fn an_ask_that_cannot_be_read_fails_its_job_and_is_not_pinged_again() {
    let world = World::start().await;
    let pr = world.github.open_for(&["ada"]).await;
    world.advance("1m").await;
    let whole = world.sql("SELECT body FROM asks").await.remove(0);
    world.sql("UPDATE asks SET body = '{}'").await;
    pr.request("bo").await;
    world.advance("1h").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 0));
    assert_says(&readiness(&world).await.to_string(), &["Work is held up", "an ask cannot be read"]);

    world.sql(&format!("UPDATE asks SET body = '{}'", whole.replace('\'', "''"))).await;
    world.advance("13h").await;
    assert_eq!((world.pings(ADA_STAND), world.pings(BO_STAND)), (1, 1));
    world.finish().await;
}

#[tokio::test]
async fn a_damaged_table_is_a_problem_with_a_fix() {
    for table in ["notices", "pins"] {
        let world = World::start().await;
        world.sql(&format!("ALTER TABLE {table} RENAME TO lost")).await;
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        let ready = readiness(&world).await.to_string();
        assert_says(&ready, &["degraded", "standcall.db is damaged", table, "standcall restore FILE"]);
        assert_omits(&ready, &["acme"]);
        assert_eq!(world.cli(&["status", "--check"]).await.code, 1);

        world.sql(&format!("ALTER TABLE lost RENAME TO {table}")).await;
        world.advance("1d").await;
        assert_eq!(world.pings(ADA_STAND), 1);
        assert_eq!(readiness(&world).await["status"], "ready");
        world.finish().await;
    }
}
