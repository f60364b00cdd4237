//! An organisation for the service to work in, with no quota to run out.

use std::ops::Range;
use std::path::PathBuf;

use serde_json::json;

use crate::support::github::hooks::{Hook, Webhooks};
use crate::support::github::pr::NewPr;
use crate::support::process::Process;
use crate::support::world::*;

pub const REVIEWERS: usize = 1000;
pub const PULLS_A_REPO: usize = 100;
const TEAMS: usize = 20;
const TEAMS_ROOM: &str = "!teams:example.org";

/// How many pull requests the large cases begin with.
pub fn many() -> usize {
    std::env::var("STANDCALL_BENCH_PULLS").map_or(10_000, |count| count.parse().unwrap())
}

/// Each reviewer has a Stand in one Matrix room, and a team that owns a twentieth of the repositories and gets their
/// cards. Discord and Slack are connected too. Webhooks are held.
pub async fn site(database: &str) -> World {
    let world = organisation(database, add_teams).await;
    world.matrix.room(TEAMS_ROOM, &[crate::support::matrix::BOT]);
    world
}

/// The same without teams, for the program that `STANDCALL_BENCH_EARLIER` names.
pub async fn for_an_earlier_release() -> Option<World> {
    let program = PathBuf::from(std::env::var_os("STANDCALL_BENCH_EARLIER")?);
    let mut world = organisation("sqlite://standcall.db", |_| {}).await;
    world.program = Some(program);
    // 0.1.0 asks for the comments with each read, and these pull requests have none.
    let no_comments = json!({ "nodes": [], "pageInfo": { "more": false, "cursor": null } });
    world.github.state().fixed_fields.push(("comments", no_comments));
    Some(world)
}

async fn organisation(database: &str, add_more: fn(&mut Roster)) -> World {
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
        add_more(roster);
        roster.room("ops", "digest = 'Mon-Fri 09:00'")
    });
    let mut world = world.stopped().await;
    world.program = std::env::var_os("STANDCALL_BENCH_PROGRAM").map(PathBuf::from);
    for id in &stands {
        world.matrix.join(REVIEWS, id).await;
    }
    world.github.installation("acme", |installation| installation.hourly_limit = u32::MAX / 2);
    world.github.webhooks_are(Webhooks::Held);
    world
}

fn add_teams(roster: &mut Roster) {
    roster.room("teams", &format!("matrix = '{TEAMS_ROOM}'\naudience = 'internal'"));
    for team in 0..TEAMS {
        let members: Vec<_> = (team..REVIEWERS).step_by(TEAMS).map(|number| format!("R{number}")).collect();
        let repos: Vec<_> = (team..300).step_by(TEAMS).map(|number| format!("acme/repo{number}")).collect();
        let keys = format!("members = {members:?}\nowns = {repos:?}\nroom = 'teams'\nlead = 'R{team}'");
        roster.team(&format!("t{team}"), &keys);
    }
}

/// Opens the pull requests with these serial numbers, each with one reviewer. Gives a webhook for each.
pub async fn open(world: &World, serials: Range<usize>) -> Vec<Hook> {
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
