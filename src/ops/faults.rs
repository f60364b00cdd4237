//! The failures of the database that are holding work up. They are kept in memory, since it may keep nothing.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;

use crate::api::Problem;
use crate::domain::base::time::Later;
use crate::domain::base::words::capitalised;
use crate::locks::lock;
use crate::shared::Error;
use crate::store::{self, Job};

const KEPT: usize = 100;

/// For each job that the database failed, when it last did and how.
#[derive(Default)]
pub struct Faults(Mutex<HashMap<Job, (Timestamp, String)>>);

impl Faults {
    pub fn note(&self, job: Job, error: Option<&Error>, now: Timestamp) {
        let mut faults = lock(&self.0);
        match error {
            Some(Error::Store(store::Error::Superseded)) => {}
            Some(Error::Store(error)) if faults.len() < KEPT || faults.contains_key(&job) => {
                drop(faults.insert(job, (now, error.to_string())))
            }
            Some(_) => {}
            None => drop(faults.remove(&job)),
        }
    }

    /// A job that has not failed `within` this time has been finished by another replica.
    pub fn latest(&self, now: Timestamp, within: Duration) -> Option<Problem> {
        let mut faults = lock(&self.0);
        faults.retain(|_, (at, _)| at.later(within) > now);
        faults.values().max().map(|(_, error)| database_problem(error))
    }
}

pub fn database_problem(error: &str) -> Problem {
    let usual = "check that its disk has room, and that its server is up. The log has each failure.";
    let (cause, fix) = error.split_once("\nFix: ").unwrap_or((error, usual));
    Problem::new(format!("Work is held up, because {cause}"), capitalised(fix))
}
