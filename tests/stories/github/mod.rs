//! Where GitHub differs from what one would assume.

mod apps;
mod branches;
mod conversation;
mod large;
mod merging;
mod picks;
mod quota;
mod scan;
mod shapes;
mod stacks;
mod verdicts;

use serde_json::Value;

use crate::support::github::pr::Pr;
use crate::support::world::World;

/// What was last read of a pull request, in a world with one repository.
async fn snapshot(world: &World, pr: &Pr) -> Value {
    snapshot_of(world, pr.number).await
}

async fn snapshot_of(world: &World, number: u32) -> Value {
    world.idle().await;
    let rows = world.sql(&format!("SELECT body FROM pulls WHERE number = {number}")).await;
    serde_json::from_str::<Value>(&rows[0]).unwrap()["snapshot"].take()
}
