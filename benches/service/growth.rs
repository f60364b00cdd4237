//! From 10,000 open pull requests to 100,000, with 1,000,000 audit entries.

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

/// Nine copies of each pull request with its asks, pings and timers, in repositories that only the database has.
/// A tenth of them are overdue, and there are as many merges and reviews on record.
const MORE_PULLS: &str = "
    CREATE TEMP TABLE copy AS SELECT value * 10000000 AS n FROM json_each('[1,2,3,4,5,6,7,8,9]');
    INSERT INTO repos SELECT id + n, folded_name || n, installation, gone, body, seen_at, swept, backfilled, paced_until FROM repos, copy;
    INSERT INTO pulls SELECT repo_id + n, number, open, vacant, head, fingerprint, read_at, since, sort_key || n, findings,
                             verdict, body, read_error, published, folded_title FROM pulls, copy;
    INSERT INTO pull_people SELECT repo_id + n, number, role, folded_login FROM pull_people, copy;
    INSERT INTO asks SELECT n || id, repo_id + n, number, holder_id, review, open, sort_key || n, body, by_bot, counted_on
                     FROM asks, copy;
    INSERT INTO pull_teams SELECT repo_id + n, number, folded_team, at FROM pull_teams, copy;
    INSERT INTO pings SELECT n || id, n || ask_id, holder_id, wanted, body, done, troubled, delivery FROM pings, copy;
    INSERT INTO overdue_weeks (week, repo_id, number, day)
                              SELECT (SELECT min(week) FROM ping_weeks), repo_id, number, (SELECT min(day) FROM ping_weeks)
                              FROM pulls WHERE number % 10 = 0;
    INSERT INTO paces SELECT repo_id, number, since - number * 86400000, 3600, 7200, 600, 300, 0 FROM pulls WHERE number % 10 = 0;
    INSERT INTO review_turns SELECT id, repo_id, number, holder_id, (SELECT max(since) FROM pulls), 1, 1
                             FROM asks WHERE number % 10 = 0;
    UPDATE pulls SET findings = 32 + 128 WHERE number % 10 = 0;
    INSERT INTO jobs SELECT key || n, queue, run_at, not_before, marks, hint, hint_mark, token, failures, set_at
                     FROM jobs, copy WHERE key LIKE 'evaluate:%'";

pub async fn run() {
    let world = site::site("sqlite://standcall.db").await;
    let open = site::many();
    site::open(&world, 0..open).await;
    site::serve(&world).await.terminate().await;
    for _ in 0..2 {
        sweep_after_a_restart(&world).await.terminate().await;
    }
    let process = sweep_after_a_restart(&world).await;

    let few = cost(&world, &process, open).await;
    world.sql(MORE_PULLS).await;
    world.sql(&MORE_AUDIT.replace("NOW", &world.clock.time().as_millisecond().to_string())).await;
    let counts = "SELECT (SELECT count(*) FROM pulls) || ' and ' || (SELECT count(*) FROM audit)";
    show("open pull requests and audit entries, once copied", &world.sql(counts).await[0]);
    let many = cost(&world, &process, 2 * open).await;
    let ratio = many.median() / few.median();
    show("processor ms from a webhook to its mention", format!("{few} and then {many}"));
    judge("  times as much: 1.5", format!("{ratio:.2}"), ratio <= 1.5);
    pages(&process).await;
}

async fn sweep_after_a_restart(world: &World) -> Process {
    let calls = || ["Pulses", "RecentPulls", "OpenPulls", "Pull"].map(|query| world.github.reads(query));
    let (points, before) = (world.github.points(), calls());
    let process = site::serve(world).await;
    let points = world.github.points() - points;
    let [probes, recent, pages, reads] = std::array::from_fn(|kind| calls()[kind] - before[kind]);
    let figure =
        format!("{points}: {probes} probes, {recent} recent pages, {pages} other pages, {reads} reads");
    judge("points for a sweep after a restart: 300", figure, points <= 300);
    process
}

/// For new pull requests, from this serial number on.
async fn cost(world: &World, process: &Process, from: usize) -> Samples {
    let mut costs = Samples::default();
    for from in (from..).step_by(EVENTS).take(ROUNDS) {
        let (hooks, used) = (site::open(world, from..from + EVENTS).await, process.processor_time());
        mention::waits(world, &[&process.url], &hooks).await;
        process.rest().await;
        costs.0.push((process.processor_time() - used).as_secs_f64() * 1000.0 / EVENTS as f64);
    }
    costs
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
        "/?search=token",
        "/?stuck=true",
        "/api/v1/pulls?stuck=true",
        "/?team=t7",
        "/?team=t7&search=token",
        "/insights",
        "/insights?team=t7",
        "/audit",
        "/audit?person=r7",
        "/audit?outcome=refused",
    ] {
        let mut waits = Samples::default();
        for _ in 0..21 {
            let asking = http::client()
                .get(format!("{}{path}", process.url))
                .header("cookie", cookie)
                .bearer_auth(ADMIN_TOKEN)
                .send();
            let page = waits.time(async { asking.await.unwrap().text().await.unwrap() }).await;
            assert!(page.contains(if path.starts_with("/api") { "holders" } else { "Sign out" }), "{page}");
        }
        judge(&format!("the page {path}, ms: under 50"), &waits, waits.median() < 50.0);
    }
}
