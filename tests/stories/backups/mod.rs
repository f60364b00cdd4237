//! Backups, and what follows a restore.

mod chat;
mod erasures;
mod files;
mod moving;
mod tokens;

use crate::support::world::*;

async fn back_up(world: &World) {
    assert!(world.cli(&["backup", "old.db", "--json"]).await.json()["bytes"].as_u64() > Some(0));
}

/// Why the service does not start.
async fn refusal(world: &World) -> String {
    let mut command = world.command();
    command.arg("serve");
    let mut process = crate::support::process::Process::spawn(command, world.dir().join("refusal.log"));
    process.printed(r"(Fix: .*\n|is serving at)").await;
    process.log()
}
