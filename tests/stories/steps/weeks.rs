//! Weeks in the life of a team. STANDCALL_TEST_SEED and STANDCALL_TEST_HISTORIES choose other and more of them.

use std::collections::BTreeMap;

use super::*;
use crate::support::setting;
use crate::support::team::oracle::Oracle;
use crate::support::team::reading::Step;
use crate::support::team::{Team, everybody};

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn three_weeks_leave_no_pull_request_silent_and_nobody_buried_or_wrongly_blamed() {
    let (first, wanted) = (setting("SEED").unwrap_or(1), setting("HISTORIES").unwrap_or(1));
    let mut histories = 0;
    for seed in first.. {
        // The other steps are rare, and mostly come with an alert, so losing one seldom leaves anything silent.
        let blind = [Step::Review, Step::Answer, Step::Fix, Step::Merge].map(Oracle::blind_to);
        let blind = blind.into_iter().filter(|_| seed == 1);
        let mut team = Team::start(seed, [Oracle::default()].into_iter().chain(blind).collect()).await;
        for _ in 0..3 {
            team.week().await;
        }
        let pings: usize = everybody().map(|id| team.world.pings(&id)).sum();
        let (open, alerts) = (
            team.pulls.iter().filter(|known| known.is_open).count(),
            team.world.matrix.messages_in(OPS).len(),
        );
        println!(
            "seed {seed}: {} pull requests, {open} still open, {pings} pings, {alerts} alerts",
            team.pulls.len()
        );
        if !team.oracles[0].violations.is_empty() || setting("TRANSCRIPT").is_some() {
            println!("{}", team.transcript());
        }
        assert_eq!(team.oracles[0].violations, [""; 0], "replay with STANDCALL_TEST_SEED={seed}");
        assert!(pings <= 25 * 15, "{pings} pings are more than one per person and working day");
        assert!(
            team.oracles[0].blames.contains(&Step::Review),
            "no message was read as calling anybody late"
        );
        for oracle in &team.oracles[1..] {
            assert!(!oracle.violations.is_empty(), "losing every {:?} went unnoticed", oracle.blind_to);
        }
        histories += team.pulls.len() as u64;
        team.world.abandon().await;
        if histories >= wanted {
            break;
        }
    }
}

async fn troubled_weeks(seed: u64, weeks: usize) -> Team {
    let mut team = Team::start(seed, vec![Oracle::default()]).await;
    team.troubles = Some(Vec::new());
    for _ in 0..weeks {
        team.week().await;
    }
    team
}

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn outages_restores_and_jumps_of_the_clock_break_no_promise() {
    let (first, wanted) = (setting("SEED").unwrap_or(1), setting("HISTORIES").unwrap_or(1));
    let (mut histories, mut pings, mut troubles) = (0, 0, BTreeMap::new());
    for seed in first.. {
        let mut team = troubled_weeks(seed, 2).await;
        if !team.oracles[0].violations.is_empty() || setting("TRANSCRIPT").is_some() {
            println!("{}", team.transcript());
        }
        assert_eq!(team.oracles[0].violations, [""; 0], "replay with STANDCALL_TEST_SEED={seed}");
        histories += team.pulls.len() as u64;
        pings += team.pings().len();
        for trouble in team.troubles.take().unwrap() {
            *troubles.entry(trouble).or_insert(0) += 1;
        }
        team.world.abandon().await;
        println!("seeds {first} to {seed}: {histories} histories, {pings} pings, {troubles:?}, no violation");
        if histories >= wanted {
            break;
        }
    }
    assert!(troubles.len() >= 4, "too little went wrong: {troubles:?}");
}

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn a_seed_repeats_exactly() {
    let mut runs = Vec::new();
    for _ in 0..2 {
        let team = troubled_weeks(setting("SEED").unwrap_or(2), 1).await;
        runs.push(team.pings());
        team.world.abandon().await;
    }
    let first_difference = runs[0].iter().zip(&runs[1]).find(|(once, again)| once != again);
    assert_eq!((first_difference, runs[0].len()), (None, runs[1].len()));
    assert!(runs[0].len() > 30);
}
