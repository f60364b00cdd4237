//! An organisation for the service to work in, with no quota to run out.

use crate::support::github::hooks::{Hook, Webhooks};
use crate::support::github::pr::NewPr;
use crate::support::process::Process;
use crate::support::world::*;

pub const REVIEWERS: usize = 1000;
pub const PULLS_A_REPO: usize = 100;

/// Each reviewer has a Stand in one Matrix room. Discord and Slack are connected too. Webhooks are held.
pub async fn site(database: &str) -> World {
    let builder = World::build()
        .system_clock()
        .with_gateway()
        .on_slack()
        .database(database)
        .policy("settle = '0s'\nmax_open_asks = 1000");
    let stands: Vec<_> = (0..REVIEWERS).map(|number| format!("@stand{number}:example.org")).collect();
    let world = builder.roster(|roster| {
        for (number, id) in stands.iter().enumerate() {
            roster.person(&format!("R{number}"), &format!("github = 'r{number}'"));
            let keys =
                format!("owner = 'R{number}'\nmatrix = '{id}'\nreach = ['reviews']\nallowlisted = true");
            roster.agent(&format!("Stand {number}"), &keys);
        }
        roster.room("ops", "digest = 'Mon-Fri 09:00'")
    });
    let world = world.stopped().await;
    for id in &stands {
        world.matrix.join(REVIEWS, id).await;
    }
    world.github.installation("acme", |installation| installation.hourly_limit = u32::MAX / 2);
    world.github.webhooks_are(Webhooks::Held);
    world
}

/// Opens the pull requests with these serial numbers, each with one reviewer. Gives a webhook for each.
pub async fn open(world: &World, serials: std::ops::Range<usize>) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for serial in serials {
        let (repo, reviewer) =
            (format!("acme/repo{}", serial / PULLS_A_REPO), format!("r{}", serial % REVIEWERS));
        world.github.open(NewPr { repo: &repo, reviewers: &[&reviewer], ..NewPr::default() }).await;
        hooks.extend(world.github.take_webhooks().pop());
    }
    hooks
}

/// Returns once it has read everything, told everybody and come to rest.
pub async fn serve(world: &World) -> Process {
    let process = Process::serve(world, &[]).await;
    settle(world, &process).await;
    process
}

pub async fn settle(world: &World, process: &Process) {
    let due = || {
        format!(
            "SELECT key FROM jobs WHERE key <> 'lead' AND run_at < {} LIMIT 1",
            world.clock.time().as_millisecond() + 60_000
        )
    };
    process.rest().await;
    while !world.sql(&due()).await.is_empty() {
        process.rest().await;
    }
}
