//! What sweeps cost. The two large cases are the benchmark that docs/github.md quotes.

use jiff::SignedDuration;

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::{NewPr, Pr};
use crate::support::world::*;

const CHANGES: usize = 20;
const REST: &str = "^GET /(installation|repos)/";

/// Each repository has one open pull request. All are known, and no webhook will ever come.
async fn organisation(repos: usize, minutes: usize) -> (World, Vec<Pr>) {
    let mut world = World::plain().config(&format!("github.sweep_every = '{minutes}m'")).stopped().await;
    world.github.webhooks_are(Webhooks::Lost);
    let mut prs = Vec::new();
    for number in 0..repos {
        let (repo, age) = (&format!("acme/r{number}"), SignedDuration::from_hours(1));
        prs.push(world.github.open(NewPr { repo, age, ..NewPr::default() }).await);
    }
    // The first sweep and the history for Insights are not what is measured, so they need not wait for quota.
    world.github.installation("acme", |acme| acme.hourly_limit = 100_000);
    world.resume().await;
    world.advance("10m").await;
    world
        .github
        .installation("acme", |acme| (acme.hourly_limit, acme.graphql.used, acme.rest.used) = (5000, 0, 0));
    (world, prs)
}

/// The points of one hour, in which each change must be noticed by the next sweep.
async fn an_hour(world: &World, prs: &[Pr], minutes: usize, title: &str) -> u32 {
    let (points, requests) = (world.github.points(), world.github.server.calls(REST));
    for changed in prs.chunks(CHANGES).cycle().take(60 / minutes) {
        let next = world.clock.time() + SignedDuration::from_mins(minutes as i64);
        let title = format!("{title} {next}");
        world.advance("30s").await;
        for pr in changed {
            pr.retitle(&title).await;
        }
        world.advance_to(next).await;
        for pr in changed {
            assert_eq!(world.verdict(pr).await["title"], title);
        }
    }
    let (points, requests) = (world.github.points() - points, world.github.server.calls(REST) - requests);
    println!(
        "{} repositories, every {minutes} minutes, {title}: {points} points, {requests} requests",
        prs.len()
    );
    points
}

async fn measure(repos: usize, minutes: usize, budget: u32) {
    let (mut world, prs) = organisation(repos, minutes).await;
    assert!(an_hour(&world, &prs, minutes, "the first hour").await <= budget);
    world.stop().await;
    world.advance("25h").await;
    world.resume().await;
    assert!(an_hour(&world, &prs, minutes, "with the daily rotation due").await <= budget);
    world.abandon().await;
}

#[tokio::test]
#[ignore = "a benchmark, which takes minutes"]
async fn two_thousand_repositories_take_a_quarter_of_the_quota() {
    measure(2000, 10, 1250).await;
}

#[tokio::test]
#[ignore = "a benchmark, which takes minutes"]
async fn five_hundred_without_webhooks_take_half_of_it() {
    measure(500, 2, 2500).await;
}

#[tokio::test]
async fn a_sweep_costs_what_changed_and_still_finds_a_new_rule() {
    let (world, prs) = organisation(100, 2).await;
    world.advance("30s").await;
    prs[50].retitle("Changed").await;
    world.github.configure("acme/r99", |repo| repo.rulesets = vec![3]);
    let before = world.github.points();
    world.advance("90s").await;
    assert_eq!(world.verdict(&prs[50]).await["title"], "Changed");
    assert_eq!(world.verdict(&prs[99]).await["approvals"]["required"], 3);
    assert!(world.github.points() - before <= 20, "{}", world.github.points() - before);

    // Nothing that a probe sees moves, so it takes the rotation.
    prs[70].set_conflicts(true);
    world.advance("22m").await;
    assert_eq!(world.verdict(&prs[70]).await["cost"]["conflicts"], true);
    world.finish().await;
}

#[tokio::test]
async fn repositories_where_nobody_can_be_picked_do_not_use_up_the_quota() {
    let mut world = World::build().config("github.sweep_every = '10m'").stopped().await;
    for login in ["ada", "bo", "cy"] {
        world.github.set_write_access(login, false);
    }
    for number in 0..75 {
        let (repo, age) = (&format!("acme/r{number}"), SignedDuration::from_hours(1));
        world.github.open(NewPr { repo, age, ..NewPr::default() }).await;
    }
    world.resume().await;
    world.advance("15m").await;
    let before = world.github.server.calls("CODEOWNERS");
    world.advance("30m").await;
    let looks = world.github.server.calls("CODEOWNERS") - before;
    assert!((1..=75 * 3).contains(&looks), "{looks} looks, where each repository has three places");
    world.abandon().await;
}

#[tokio::test]
async fn history_takes_only_the_first_tenth_of_an_hours_points() {
    let mut world = World::plain().stopped().await;
    for number in 0..40 {
        world.github.merged_earlier(NewPr { repo: &format!("acme/r{number}"), ..NewPr::default() });
    }
    world.github.installation("acme", |acme| acme.hourly_limit = 150);
    world.resume().await;
    world.advance("70m").await;
    let reads = world.github.reads("Timelines");
    assert!((1..40).contains(&reads), "{reads}");
    assert_eq!(world.get("/api/v1/insights").await["complete"], false);
    world.advance("3h").await;
    assert_eq!(world.get("/api/v1/insights").await["complete"], true);
    world.finish().await;
}

#[tokio::test]
async fn many_that_changed_in_the_second_of_a_listing_cost_the_next_sweep_one_page() {
    let mut world = World::build().policy("solicit = 'off'").stopped().await;
    for _ in 0..60 {
        world.github.open(NewPr { draft: true, ..NewPr::default() }).await;
    }
    world.resume().await;
    world.advance("1m").await;
    let pages = |world: &World| world.github.reads("OpenPulls") + world.github.reads("RecentPulls");
    let before = pages(&world);
    world.stop().await;
    world.resume().await;
    world.advance("1m").await;
    assert_eq!(pages(&world) - before, 1);
    world.finish().await;
}
