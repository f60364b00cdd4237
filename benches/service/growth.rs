//! From 10,000 open pull requests to 100,000, with 1,000,000 audit entries.

use std::time::Instant;

use crate::figures::{Samples, judge, show};
use crate::load::ROUNDS;
use crate::support::http;
use crate::support::process::Process;
use crate::support::world::{ADMIN_TOKEN, World};
use crate::{mention, site};

const EVENTS: usize = 100;

/// Copies of the service's own first entry, spread over the past and over the reviewers.
const MORE_AUDIT: &str = "
    WITH RECURSIVE serial (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM serial WHERE n < 1000000)
    INSERT INTO audit SELECT printf('%012x%016x', NOW - 1000000000 + n * 1000, n), 'r' || (n % 1000), 'r' || (n % 1000),
                             via, outcome, reason, body
    FROM serial, (SELECT * FROM audit ORDER BY id LIMIT 1)";

pub async fn run() {
    let (small, large) =
        (site::site("sqlite://standcall.db").await, site::site("sqlite://standcall.db").await);
    let first = load(&small, 10_000).await;
    first.terminate().await;
    let points = || small.github.state().installation("acme").graphql.used;
    let before = points();
    let on_small = site::serve(&small).await;
    judge(
        "points for a sweep of 10,000 unchanged in 100 repositories: 300",
        points() - before,
        points() - before <= 300,
    );

    let on_large = load(&large, 100_000).await;
    large.sql(&MORE_AUDIT.replace("NOW", &large.clock.time().as_millisecond().to_string())).await;
    show("resident with 100,000, MiB", on_large.memory("VmRSS").round());

    let mut costs = <[Samples; 2]>::default();
    for round in 0..ROUNDS {
        for ((world, process), cost) in [(&small, &on_small), (&large, &on_large)].into_iter().zip(&mut costs)
        {
            let from = 100_000 + round * EVENTS;
            let (hooks, used) = (site::open(world, from..from + EVENTS).await, process.processor_time());
            mention::waits(world, &[&process.url], &hooks).await;
            process.rest().await;
            cost.0.push((process.processor_time() - used).as_secs_f64() * 1000.0 / EVENTS as f64);
        }
    }
    let ratio = costs[1].median() / costs[0].median();
    show("processor ms from a webhook to its mention", format!("{} and then {}", costs[0], costs[1]));
    judge("  times as much: 1.5", format!("{ratio:.2}"), ratio <= 1.5);
    pages(&on_large).await;
}

/// The service reads each of them itself, as a backlog.
async fn load(world: &World, count: usize) -> Process {
    site::open(world, 0..count).await;
    let began = Instant::now();
    let process = site::serve(world).await;
    assert_eq!(world.sql("SELECT CAST(count(*) AS TEXT) FROM pulls").await, [count.to_string()]);
    show(&format!("seconds to take in {count} open pull requests"), began.elapsed().as_secs());
    process
}

async fn pages(process: &Process) {
    let client =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let signed_in =
        client.post(format!("{}/sign-in", process.url)).form(&[("token", ADMIN_TOKEN)]).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    for path in [
        "/",
        "/?holder=r7",
        "/?finding=stale_approval",
        "/audit",
        "/audit?person=r7",
        "/audit?outcome=refused",
    ] {
        let mut waits = Samples::default();
        for _ in 0..21 {
            let asking = http::client().get(format!("{}{path}", process.url)).header("cookie", cookie).send();
            let page = waits.time(async { asking.await.unwrap().text().await.unwrap() }).await;
            assert!(page.contains("Sign out"), "{page}");
        }
        judge(&format!("the page {path}, ms: under 50"), &waits, waits.median() < 50.0);
    }
}
