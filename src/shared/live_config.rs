//! The configuration that is in force, which follows its file.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use crate::config::{Config, ConfigError};
use crate::domain::base::ids::{RepoName, RoomName};
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::SubjectRef;
use crate::locks::lock;

#[derive(Clone)]
pub struct LiveConfig {
    in_force: watch::Sender<Arc<Config>>,
    unapplied: Arc<Mutex<Unapplied>>,
}

/// What the file says that is not in force.
#[derive(Clone, Default)]
pub struct Unapplied {
    /// Why none of it can be used.
    pub fault: Option<ConfigError>,
    /// The keys that have changed, and are read only at a start.
    pub keys: Vec<String>,
}

impl LiveConfig {
    pub fn new(config: &Config) -> Self {
        Self { in_force: watch::Sender::new(Arc::new(config.clone())), unapplied: Arc::default() }
    }

    pub fn get(&self) -> Arc<Config> {
        Arc::clone(&self.in_force.borrow())
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Config>> {
        self.in_force.subscribe()
    }

    pub fn policies(&self) -> LivePolicies {
        LivePolicies(self.clone())
    }

    pub fn unapplied(&self) -> Unapplied {
        lock(&self.unapplied).clone()
    }

    /// Takes from the file what can change while the service runs. A fault leaves everything as it is.
    pub fn follow(&self, file: Result<Config, ConfigError>) {
        match file {
            Ok(file) => {
                let in_force = self.get();
                *lock(&self.unapplied) = Unapplied { fault: None, keys: in_force.keys_that_wait_in(&file) };
                self.in_force.send_replace(Arc::new(in_force.updated_from(file)));
            }
            Err(error) => lock(&self.unapplied).fault = Some(error),
        }
    }
}

/// Each answer is that of the moment.
#[derive(Clone)]
pub struct LivePolicies(LiveConfig);

impl LivePolicies {
    /// The policy for everything that no `[[repos]]` entry covers.
    pub fn base(&self) -> Policy {
        self.0.get().policies.base.clone()
    }

    pub fn of(&self, repo: &RepoName, branch: Option<&str>) -> Policy {
        self.0.get().policies.of(repo, branch)
    }

    pub fn for_subject(&self, subject: &SubjectRef, branch: Option<&str>) -> Policy {
        self.0.get().policies.for_subject(subject, branch)
    }

    pub fn anywhere_in(&self, repo: &RepoName, holds: impl Fn(&Policy) -> bool) -> bool {
        self.0.get().policies.anywhere_in(repo, holds)
    }

    pub fn alert_rooms(&self) -> Vec<RoomName> {
        self.0.get().policies.alert_rooms().cloned().collect()
    }

    pub fn is_all_a_dry_run(&self) -> bool {
        self.0.get().policies.is_all_a_dry_run()
    }
}
