//! What one more comment costs, on a pull request that has 100 and on one that has 1,000.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::ROUNDS;
use crate::site;
use crate::support::github::pr::Pr;
use crate::support::process::Process;
use crate::support::world::World;

const PULLS: usize = 10;

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    let (short, long) = (talked_about(&world, 100).await, talked_about(&world, 1000).await);
    // Until the service's clock has caught up with GitHub's.
    tokio::time::sleep(Duration::from_secs(4 * PULLS as u64)).await;
    let process = site::serve(&world).await;
    let [mut times, mut points] = <[[Samples; 2]; 2]>::default();
    for round in 0..ROUNDS {
        for (size, pulls) in [&short, &long].into_iter().enumerate() {
            let (used, spent) = (process.processor_time(), world.github.points());
            comment_on_each(&world, &process, pulls, ["r1", "pat"][round % 2]).await;
            times[size].0.push((process.processor_time() - used).as_secs_f64() * 1000.0 / PULLS as f64);
            points[size].0.push(f64::from(world.github.points() - spent) / PULLS as f64);
        }
    }
    for (what, [few, many]) in [("processor ms", times), ("GraphQL points", points)] {
        let ratio = many.median() / few.median();
        show(&format!("{what} for a comment, after 100 and after 1,000"), format!("{few} and {many}"));
        judge("  times as much: 10", format!("{ratio:.1}"), ratio <= 10.0);
    }
}

/// The reviewer and the author take turns, and the rounds bring each up to `comments`.
async fn talked_about(world: &World, comments: usize) -> Vec<Pr> {
    let mut pulls = Vec::new();
    for _ in 0..PULLS {
        let pr = world.github.open_for(&["r1"]).await;
        pr.comment("r1").await;
        pr.comment("pat").await;
        // Each real comment moves GitHub's clock on by a second, so the rest are copies.
        let exchange = pr.with(|pull| pull.comments.clone());
        for mut copy in exchange.into_iter().cycle().take(comments - ROUNDS - 2) {
            copy.id = world.github.state().next_id();
            pr.with(|pull| pull.comments.push(copy));
        }
        pr.with(|pull| pull.comments.sort_by_key(|comment| comment.at));
        world.github.take_webhooks();
        pulls.push(pr);
    }
    pulls
}

async fn comment_on_each(world: &World, process: &Process, pulls: &[Pr], login: &str) {
    for pr in pulls {
        let read = world.github.reads("Conversation");
        pr.comment(login).await;
        world.github.deliver(&world.github.last_webhook()).await;
        while world.github.reads("Conversation") == read {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
    site::settle(world, process).await;
}
