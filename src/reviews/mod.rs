//! From a webhook or a sweep to a verdict and its asks.

mod evaluate;
mod explain;
mod intake;
mod listing;
mod lists;
mod paces;
mod parts;
mod pick;
mod publish;
mod read;
mod related;
pub mod scan;
mod suspension;
mod sweep;
mod teams;
mod viewing;

use std::sync::Arc;
use std::time::Duration;

pub use self::explain::mentions;
pub use self::intake::Marks;
pub use self::viewing::{Board, Whose};
use crate::config::Config;
use crate::domain::base::ids::RepoName;
use crate::domain::base::policy::{Policies, RepoPattern};
use crate::github::App;
use crate::shared::{Links, MapCache, Storage};

pub struct Reviews {
    storage: Storage,
    map: Arc<MapCache>,
    github: Arc<App>,
    policies: Arc<Policies>,
    links: Links,
    allow: Vec<RepoPattern>,
    sweep_every: Duration,
    intake: intake::Intake,
    picking: pick::Picking,
}

impl Reviews {
    /// The [`Marks`] is for the worker that stores webhooks.
    pub fn new(
        config: &Config,
        storage: Storage,
        map: Arc<MapCache>,
        github: Arc<App>,
        policies: Arc<Policies>,
    ) -> (Self, Marks) {
        let (intake, marks) = intake::Intake::new(&config.github.webhook_secret);
        let (links, allow, sweep_every) =
            (Links::new(config), config.github.allow.clone(), config.github.sweep_every);
        let picking = Default::default();
        (Self { storage, map, github, policies, links, allow, sweep_every, intake, picking }, marks)
    }

    fn allows(&self, repo: &RepoName) -> bool {
        self.allow.iter().any(|pattern| pattern.matches(repo))
    }
}
