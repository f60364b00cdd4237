//! The only retry schedule. The client libraries' own retries are turned off.

use std::fmt::Display;
use std::time::Duration;

use jiff::Timestamp;

use crate::domain::base::text::small_digest;

const SCHEDULE_SECONDS: [u64; 6] = [1, 5, 15, 60, 180, 600];

/// How long to wait after `failures` failures in a row, or `None` once it is time to give up.
///
/// `floor` is the wait that the provider asked for. `jitter`, from 0 to 1, only ever adds to it.
pub fn delay(failures: u32, floor: Duration, jitter: f64) -> Option<Duration> {
    let step = SCHEDULE_SECONDS.get(failures.saturating_sub(1) as usize)?;
    let scheduled = Duration::from_secs(*step);
    Some(scheduled.max(floor) + scheduled.mul_f64(0.2 * jitter.clamp(0.0, 1.0)))
}

/// From 0 to 1. Jobs that fail together get different ones, whatever order they ran in.
pub fn jitter(job: impl Display, failed_at: Timestamp) -> f64 {
    (small_digest(&format!("{job} {failed_at}")) % 1000) as f64 / 1000.0
}

/// Whether this many failures in a row have used up the schedule.
pub fn is_spent(failures: u32) -> bool {
    failures as usize >= SCHEDULE_SECONDS.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_providers_wait_is_a_floor_whatever_the_jitter() {
        let floor = Duration::from_secs(30);
        assert_eq!(delay(1, floor, 0.0), Some(floor));
        assert!(delay(1, floor, 1.0) > Some(floor));
    }

    #[test]
    fn jobs_that_fail_together_are_spread_out() {
        let mut tenths = [0; 10];
        for job in 0..1000 {
            tenths[(10.0 * jitter(job, Timestamp::UNIX_EPOCH)) as usize] += 1;
        }
        assert!(tenths.iter().all(|jobs| (60..140).contains(jobs)), "{tenths:?}");
    }

    #[test]
    fn retries_come_to_an_end() {
        assert_eq!(delay(6, Duration::ZERO, 0.0), Some(Duration::from_secs(600)));
        assert_eq!(delay(7, Duration::ZERO, 0.0), None);
    }
}
