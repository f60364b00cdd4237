//! The failures that are holding work up. They are kept in memory, since the database may keep nothing.

use crate::github;
use crate::store::Lease;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

use crate::api::Problem;
use crate::domain::base::time::Later;
use crate::domain::base::words::capitalised;
use crate::locks::lock;
use crate::shared::Error;
use crate::store::Job;

const KEPT: usize = 100;

#[derive(Default)]
pub struct Faults {
    /// For each job that the database or GitHub failed, when it last did and how.
    jobs: Mutex<HashMap<Job, (Timestamp, Fault)>>,
    /// Why `data_dir` could not be written to, the last time.
    pub(super) data_dir: Mutex<Option<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Database(String),
    /// GitHub's own words may name a repository, so they stay in the log.
    GitHubRefuses,
    GitHubFails,
}

impl Faults {
    pub fn note(&self, lease: &Lease, error: Option<&Error>, now: Timestamp) {
        let mut faults = lock(&self.jobs);
        let fault = match error {
            None => return drop(faults.remove(&lease.job)),
            Some(error) if error.is_overtaken() => return,
            Some(Error::Store(error)) => Fault::Database(error.to_string()),
            // GitHub drops a call now and then.
            Some(Error::GitHub(_)) if lease.failures == 0 => return,
            Some(Error::GitHub(github::Error::Forbidden(_))) => Fault::GitHubRefuses,
            Some(Error::GitHub(github::Error::Unavailable(_) | github::Error::TimedOut)) => {
                Fault::GitHubFails
            }
            Some(_) => return,
        };
        if faults.len() < KEPT || faults.contains_key(&lease.job) {
            faults.insert(lease.job, (now, fault));
        }
    }

    /// A job that has not failed `within` this time has been finished by another replica.
    pub fn problems(&self, now: Timestamp, within: Duration) -> Vec<Problem> {
        let mut faults = lock(&self.jobs);
        faults.retain(|_, (at, _)| at.later(within) > now);
        let mut kinds: Vec<_> = faults.values().map(|(_, fault)| fault).collect();
        kinds.sort();
        kinds.dedup_by_key(|fault| std::mem::discriminant(*fault));
        let problem = |fault: &Fault| match fault {
            Fault::Database(error) => database_problem(error),
            Fault::GitHubRefuses => Problem::new(
                "GitHub refuses some of the App's calls.",
                "Run `standcall doctor`, which names the key or the permission.",
            ),
            Fault::GitHubFails => Problem::new(
                "GitHub is failing, so what Standcall knows may be out of date.",
                "Check GitHub's status and this machine's network. Standcall keeps trying.",
            ),
        };
        kinds.into_iter().map(problem).collect()
    }
}

pub fn database_problem(error: &str) -> Problem {
    let usual = "check that its disk has room, and that its server is up. The log has each failure.";
    let (cause, fix) = error.split_once("\nFix: ").unwrap_or((error, usual));
    Problem::new(format!("Work is held up, because {cause}"), capitalised(fix))
}
