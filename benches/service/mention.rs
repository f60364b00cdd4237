//! From a webhook to its mention, and what that costs on GitHub.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::{self, ROUNDS};
use crate::site;
use crate::support::github::hooks::Hook;
use crate::support::process::Process;
use crate::support::world::{REVIEWS, World};

pub async fn run() {
    let ours = site::site("sqlite://standcall.db").await;
    let earlier = site::for_an_earlier_release().await;
    let mut contenders = Vec::new();
    for world in [&ours].into_iter().chain(&earlier) {
        site::open(world, 0..1000).await;
        contenders.push((world, site::serve(world).await, Samples::default(), Samples::default()));
    }
    for round in 0..ROUNDS {
        for (world, process, medians, p99) in &mut contenders {
            let hooks = site::open(world, 1000 + round * 200..1200 + round * 200).await;
            let waits = waits(world, &[&process.url], &hooks).await;
            medians.0.push(waits.median());
            p99.0.push(waits.quantile(0.99));
            process.rest().await;
        }
    }
    let (world, process, medians, p99) = contenders.remove(0);
    show("webhook to mention, ms", format!("{medians}, p99 {p99}"));
    if let Some((_, _, medians, earlier_p99)) = contenders.pop() {
        show("  in the earlier release", format!("{medians}, p99 {earlier_p99}"));
        let ratio = p99.median() / earlier_p99.median();
        judge("  p99, times the earlier one's: 1.1", format!("{ratio:.2}"), ratio <= 1.1);
    }
    what_it_costs(world, &process).await;
}

async fn what_it_costs(world: &World, process: &Process) {
    let points = || world.github.state().installation("acme").graphql.used;
    let pr = world.github.open_for(&["r1"]).await;
    world.github.deliver(&world.github.last_webhook()).await;
    site::settle(world, process).await;
    let before = points();
    pr.push().await;
    world.github.deliver(&world.github.last_webhook()).await;
    site::settle(world, process).await;
    judge("GraphQL points for a push: 1", points() - before, points() - before == 1);

    let (request, before) = (load::request(&world.github.last_webhook()), world.github.reads("Pull"));
    let (mut stream, mut pace) =
        (load::connect(&process.url).await, tokio::time::interval(Duration::from_millis(9)));
    for _ in 0..100 {
        pace.tick().await;
        load::post(&mut stream, &request).await;
    }
    site::settle(world, process).await;
    let reads = world.github.reads("Pull") - before;
    judge("reads for 100 webhooks on one pull request in a second: 3", reads, reads <= 3);
}

/// One after the other, each until the homeserver has its message.
pub async fn waits(world: &World, urls: &[&str], hooks: &[Hook]) -> Samples {
    let mut waits = Samples::default();
    for (hook, url) in hooks.iter().zip(urls.iter().cycle()) {
        let (request, sent, mut stream) =
            (load::request(hook), world.matrix.sent_count_in(REVIEWS), load::connect(url).await);
        let telling = async {
            load::post(&mut stream, &request).await;
            while world.matrix.sent_count_in(REVIEWS) == sent {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        waits.time(tokio::time::timeout(Duration::from_secs(60), telling)).await.expect("it is told");
    }
    waits
}
