//! Plays a few days of reviews through the real service, and then serves its pages.
//! With `--team` it plays six weeks of a larger team instead.
//! It needs no credentials: GitHub, Matrix and Discord are stand-ins on loopback.

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{IsTerminal, stdout};
use support::team::{Team, everybody};

use support::world::{ADMIN_TOKEN, World, as_seen, play_week};

#[tokio::main]
async fn main() {
    println!("This is the real Standcall, on a fast clock. GitHub, Matrix and Discord are stand-ins.");
    let wants = |flag| std::env::args().any(|argument| argument == flag);
    let world = if wants("--team") { six_weeks().await } else { a_few_days().await };
    if stdout().is_terminal() || wants("--serve") {
        println!(
            "\nThe pages are at {}\nSign in with the token {ADMIN_TOKEN}\nPress Ctrl-C to stop.",
            world.url()
        );
        tokio::signal::ctrl_c().await.ok();
    } else {
        println!("\nTo have its pages served, run this in a terminal, or with `-- --serve`.");
    }
    world.abandon().await;
}

/// Shows the last day, when most kinds of step are under way.
async fn six_weeks() -> World {
    println!("A simulated team of 25 opens 180 pull requests in six weeks. Some answer, and some never do.");
    let mut team = Team::start(1, Vec::new()).await;
    for week in 1..=6 {
        team.week().await;
        println!("Week {week} is over.");
    }
    let (world, pings) = (&team.world, everybody().map(|id| team.world.pings(&id)).sum::<usize>());
    println!("\n== The last Friday");
    let morning = world.clock.time() - jiff::SignedDuration::from_hours(9);
    for message in world.matrix.messages().iter().filter(|message| message.at > morning) {
        show(&format!("Matrix {}", message.room), message.content["body"].as_str().unwrap_or_default());
    }
    let (open, stuck) = (world.list("/api/v1/pulls").await, world.list("/api/v1/pulls?stuck=true").await);
    println!(
        "\n== {pings} pings in all. {} pull requests are still open, and {} of them stuck.",
        open.len(),
        stuck.len()
    );
    team.world
}

async fn a_few_days() -> World {
    let world = World::for_week().start().await;
    let (mut on_matrix, mut on_discord) = (0, 0);
    play_week(&world, |scene| {
        println!("\n== {scene}");
        for message in &world.matrix.messages()[on_matrix..] {
            show(&format!("Matrix {}", message.room), message.content["body"].as_str().unwrap_or_default());
            on_matrix += 1;
        }
        for message in &world.discord.sent()[on_discord..] {
            show(
                &format!("Discord #{}", message.channel),
                message.earlier.first().unwrap_or(&message.content),
            );
            on_discord += 1;
        }
    })
    .await;

    let text = |value: &serde_json::Value| value.as_str().unwrap_or("-").to_owned();
    println!("\n== What the gate finds now\n");
    for pull in world.list("/api/v1/pulls").await {
        for finding in pull["findings"].as_array().into_iter().flatten() {
            let name = format!("{}#{}", text(&pull["repo"]), pull["number"]);
            println!("  {name:<12} {:<19} {}", text(&finding["kind"]), text(&finding["detail"]));
        }
    }
    println!("\n== The audit log\n");
    for entry in world.audit().await.iter().rev() {
        let [at, requested, target, outcome, reason] =
            ["at", "requested", "target", "outcome", "reason"].map(|key| text(&entry[key]));
        println!("  {}  {requested:<4} {target:<24} {outcome:<10} {reason}", &at[..16]);
    }

    world
}

fn show(place: &str, text: &str) {
    println!("\n  [{place}]");
    as_seen(text).lines().for_each(|line| println!("  {line}"));
}
