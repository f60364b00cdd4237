//! Weeks in the life of a team. STANDCALL_TEST_SEED and STANDCALL_TEST_HISTORIES choose other and more of them.

use super::oracle::{Oracle, Step};
use super::team::{Team, everybody};
use super::*;
use crate::support::setting;

#[tokio::test]
#[ignore = "takes a minute: run scripts/test"]
async fn three_weeks_leave_no_pull_request_silent_and_nobody_buried() {
    let (first, wanted) = (setting("SEED").unwrap_or(1), setting("HISTORIES").unwrap_or(1));
    let mut histories = 0;
    // The rarer steps do not come up in every team's three weeks.
    let mut unnoticed = vec![Step::Review, Step::Answer, Step::Unblock, Step::Fix, Step::Merge, Step::Decide];
    for seed in first.. {
        assert!(
            unnoticed.is_empty() || seed < first + 12,
            "losing every one of {unnoticed:?} went unnoticed"
        );
        let blind = unnoticed.iter().copied().map(Oracle::blind_to);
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
            for message in team.world.matrix.messages() {
                println!(
                    "\n{} in {}\n{}",
                    message.at.strftime("%a %d %H:%M"),
                    message.room,
                    as_seen(message.content["body"].as_str().unwrap())
                );
            }
        }
        assert_eq!(team.oracles[0].violations, [""; 0], "replay with STANDCALL_TEST_SEED={seed}");
        assert!(pings <= 25 * 15, "{pings} pings are more than one per person and working day");
        unnoticed = team
            .oracles
            .iter()
            .filter(|oracle| oracle.violations.is_empty())
            .filter_map(|oracle| oracle.blind_to)
            .collect();
        println!("steps whose loss has not shown yet: {unnoticed:?}");
        histories += team.pulls.len() as u64;
        team.world.abandon().await;
        if histories >= wanted && unnoticed.is_empty() {
            break;
        }
    }
}
