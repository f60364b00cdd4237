//! Repositories that are slow to answer, or heavy to think about.

use jiff::SignedDuration;

use crate::support::github::hooks::Webhooks;
use crate::support::github::pr::NewPr;
use crate::support::world::*;

#[tokio::test]
async fn a_page_that_times_out_is_halved_until_it_comes() {
    let mut world = World::build().stopped().await;
    world.github.configure("acme/api", |repo| repo.slow_above = Some(10));
    for _ in 0..14 {
        world.github.open_for(&[]).await;
    }
    world.resume().await;
    assert_eq!(world.list("/api/v1/pulls").await.len(), 14);
    world.finish().await;
}

#[tokio::test]
async fn a_change_in_a_big_repository_costs_one_page() {
    let mut world = World::plain().config("github.sweep_every = '1m'").stopped().await;
    let mut prs = Vec::new();
    for age in (1..=130).rev().map(SignedDuration::from_hours) {
        prs.push(world.github.open(NewPr { age, ..NewPr::default() }).await);
    }
    world.resume().await;
    world.github.webhooks_are(Webhooks::Lost);
    prs[3].close().await;
    prs[70].draft().await;
    let before = world.github.points();
    world.advance("1m").await;
    assert_eq!(world.verdict(&prs[3]).await["state"], "closed");
    assert_eq!(world.verdict(&prs[70]).await["state"], "draft");
    assert_eq!(world.github.points() - before, 4, "a probe, a page and two reads");
    world.finish().await;
}

#[tokio::test]
async fn a_huge_codeowners_file_is_followed() {
    let world = World::build().policy("notify_author = false").start().await;
    let lines: String = (0..20_000).map(|n| format!("**/x{n}/**/*.go @bo\n")).collect();
    world.github.code_owners(&lines);
    let paths: Vec<_> = (0..1000).map(|n| format!("src/pkg/x{}/deep/file{n}.go", n % 7)).collect();
    let paths: &Vec<_> = &paths.iter().map(String::as_str).collect();

    let heavy = world.github.open(NewPr { paths, ..NewPr::default() }).await;
    world.advance("30s").await;
    assert_eq!(world.holders(&heavy).await, ["bo: solicited"]);
    world.abandon().await;
}

#[tokio::test]
async fn a_hundred_check_runs_are_written_within_githubs_limit_on_writes() {
    let mut world = World::build().policy("check_run = 'report'").stopped().await;
    let mut pulls = Vec::new();
    for _ in 0..100 {
        pulls.push(world.github.open_for(&[]).await);
    }
    world.resume().await;
    world.advance("5m").await;
    assert!(pulls.iter().all(|pr| pr.check_runs().len() == 1));
    assert_eq!(world.github.state().writes.len(), 100, "none was refused");
    world.abandon().await;
}
