//! From a webhook to its mention, and what that costs on GitHub.

use std::time::Duration;

use crate::figures::{Samples, judge, show};
use crate::load::{self, ROUNDS};
use crate::site;
use crate::support::github::hooks::Hook;
use crate::support::world::World;

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    site::open(&world, 0..1000).await;
    let process = site::serve(&world).await;
    let (mut medians, mut p99) = (Samples::default(), Samples::default());
    for round in 0..ROUNDS {
        let hooks = site::open(&world, 1000 + round * 200..1200 + round * 200).await;
        let waits = waits(&world, &[&process.url], &hooks).await;
        medians.0.push(waits.median());
        p99.0.push(waits.quantile(0.99));
    }
    show("webhook to mention, median ms", medians);
    judge("  p99: under 50", &p99, p99.median() < 50.0);

    let points = || world.github.state().installation("acme").graphql.used;
    let pr = world.github.open_for(&["r1"]).await;
    world.github.deliver(&world.github.last_webhook()).await;
    site::settle(&world, &process).await;
    let before = points();
    pr.push().await;
    world.github.deliver(&world.github.last_webhook()).await;
    site::settle(&world, &process).await;
    judge("GraphQL points for a push: 1", points() - before, points() - before == 1);

    let (request, before) = (load::request(&world.github.last_webhook()), world.github.reads("Pull"));
    let (mut stream, mut pace) =
        (load::connect(&process.url).await, tokio::time::interval(Duration::from_millis(9)));
    for _ in 0..100 {
        pace.tick().await;
        load::post(&mut stream, &request).await;
    }
    site::settle(&world, &process).await;
    let reads = world.github.reads("Pull") - before;
    judge("reads for 100 webhooks on one pull request in a second: 3", reads, reads <= 3);
}

/// One after the other, each until the homeserver has its message.
pub async fn waits(world: &World, urls: &[&str], hooks: &[Hook]) -> Samples {
    let mut waits = Samples::default();
    for (hook, url) in hooks.iter().zip(urls.iter().cycle()) {
        let (request, sent, mut stream) =
            (load::request(hook), world.matrix.sent_count(), load::connect(url).await);
        let telling = async {
            load::post(&mut stream, &request).await;
            while world.matrix.sent_count() == sent {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        waits.time(tokio::time::timeout(Duration::from_secs(60), telling)).await.expect("it is told");
    }
    waits
}
