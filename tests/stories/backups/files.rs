//! Nothing is overwritten, and nothing starts afresh by accident.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{back_up, refusal};
use crate::support::world::*;

#[tokio::test]
async fn neither_a_backup_nor_a_restore_overwrites_anything() {
    let mut world = World::start().await;
    back_up(&world).await;
    assert_eq!(fs::metadata(world.dir().join("old.db")).unwrap().permissions().mode() & 0o777, 0o600);
    for name in ["old.db", "nowhere/old.db"] {
        let ran = world.cli(&["backup", name]).await;
        assert_eq!(ran.code, 2);
        assert_says(&ran.stderr, &[name, "cannot be made"]);
    }
    assert_says(&world.cli(&["restore", "old.db"]).await.stderr, &["is in use"]);

    world.stop().await;
    let before = fs::read(world.dir().join("standcall.db")).unwrap();
    for source in ["old.db", "--without-backup"] {
        let ran = world.cli(&["restore", source]).await;
        assert_eq!(ran.code, 3);
        assert_says(&ran.stderr, &["standcall.db holds data already"]);
    }
    assert_eq!(fs::read(world.dir().join("standcall.db")).unwrap(), before);
}

#[tokio::test]
async fn what_is_no_whole_backup_is_refused_and_leaves_nothing_behind() {
    let mut world = World::start().await;
    back_up(&world).await;
    world.stop().await;
    fs::remove_file(world.dir().join("standcall.db")).unwrap();
    let whole = fs::read(world.dir().join("old.db")).unwrap();
    fs::write(world.dir().join("half.db"), &whole[..whole.len() / 2]).unwrap();
    world.write("empty.db", "");
    world.write("dump.sql", &"CREATE TABLE jobs;\n".repeat(100));

    for name in ["half.db", "empty.db", "dump.sql", "missing.db", "data"] {
        let ran = world.cli(&["restore", name]).await;
        assert_eq!(ran.code, 2, "{name}: {}", ran.stderr);
        assert_says(&ran.stderr, &[name, "Fix: "]);
        assert!(!world.dir().join("standcall.db").exists(), "{name}");
    }
}

#[tokio::test]
async fn a_missing_file_stops_the_start_and_says_what_to_run() {
    let mut world = World::start().await;
    world.stop().await;
    fs::remove_file(world.dir().join("standcall.db")).unwrap();
    let fixes = ["has had data", "standcall restore FILE", "standcall restore --without-backup"];
    assert_says(&refusal(&world).await, &fixes);
    assert_says(&world.cli(&["doctor"]).await.stdout, &["has had data"]);

    // An earlier release left only its lock.
    fs::remove_dir_all(world.dir().join("data")).unwrap();
    assert_says(&refusal(&world).await, &["has had data", "standcall.db.lock"]);
    assert!(!world.dir().join("standcall.db").exists());

    assert_eq!(world.cli(&["restore", "--without-backup"]).await.code, 0);
    world.resume().await;
    world.finish().await;
}

#[tokio::test]
async fn the_log_of_the_database_that_was_lost_is_not_written_into_the_backup() {
    for by_hand in [false, true] {
        let mut world = World::start().await;
        world.github.open_for(&["ada"]).await;
        world.advance("1m").await;
        back_up(&world).await;
        let token = world.token("Ada's Stand", &[]).await;
        let file = |name| world.dir().join(name);
        let (database, log, backup) = (file("standcall.db"), file("standcall.db-wal"), file("old.db"));
        let left_by_a_crash = fs::read(&log).unwrap();
        world.stop().await;
        fs::write(&log, left_by_a_crash).unwrap();

        if by_hand {
            fs::copy(backup, database).unwrap();
            world.resume().await;
        } else {
            world.resume_restored("old.db").await;
        }
        assert_eq!(world.sql("PRAGMA integrity_check").await, ["ok"]);
        assert_eq!(world.list("/api/v1/tokens").await.len(), 0, "{token} was made after the backup");
        assert_eq!(world.pings(ADA_STAND), 1);
        world.finish().await;
    }
}

#[tokio::test]
async fn a_data_dir_that_cannot_be_written_to_stops_nothing() {
    let world = World::build().without("matrix").without("operator_room").config("data_dir = 'app.pem/data'");
    let world = world.start().await;
    assert_says(&world.cli(&["status"]).await.stdout, &["ready", "A restore would undo erasures"]);
    assert_says(
        &world.map(&["forget", BO, "--yes"]).await,
        &["Forgotten.", "A restore would bring them back"],
    );
    world.finish().await;
}
