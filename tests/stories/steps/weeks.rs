//! Weeks in the life of a team. STANDCALL_TEST_SEED and STANDCALL_TEST_HISTORIES choose other and more of them.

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
