//! From a webhook or a sweep to a verdict and its asks.

mod alerts;
mod effects;
mod evaluate;
mod explain;
mod intake;
mod listing;
mod lists;
mod loads;
mod paces;
mod parts;
mod pick;
mod publish;
mod read;
mod related;
pub mod scan;
mod status_comment;
mod suspension;
mod sweep;
mod teams;
mod viewing;

use std::sync::Arc;
use std::time::Duration;

pub use self::effects::Effects;
pub use self::explain::mentions;
pub use self::intake::Marks;
pub use self::viewing::{Board, Whose};
use crate::domain::base::ids::RepoName;
use crate::github::App;
use crate::shared::{Links, LiveConfig, LivePolicies, MapCache, Storage};

pub struct Reviews {
    storage: Storage,
    map: Arc<MapCache>,
    github: Arc<App>,
    policies: LivePolicies,
    links: Links,
    config: LiveConfig,
    sweep_every: Duration,
    intake: intake::Intake,
    picking: pick::Picking,
}

impl Reviews {
    /// The [`Marks`] is for the worker that stores webhooks.
    pub fn new(live: &LiveConfig, storage: Storage, map: Arc<MapCache>, github: Arc<App>) -> (Self, Marks) {
        let started_with = live.get();
        let (intake, marks) = intake::Intake::new(&started_with.github.webhook_secret);
        let sweep_every = started_with.github.sweep_every;
        let (config, links, policies) = (live.clone(), Links::new(live), live.policies());
        let picking = Default::default();
        (Self { storage, map, github, policies, links, config, sweep_every, intake, picking }, marks)
    }

    fn allows(&self, repo: &RepoName) -> bool {
        self.config.get().github.allows(repo)
    }
}
