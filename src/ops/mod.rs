//! Running the service: its jobs, its health, its set-up.

pub mod doctor;
mod faults;
mod features;
mod insights;
mod jobs;
mod lifecycle;
mod rehearse;
mod reload;
mod restored;
mod settings;
pub mod setup;
mod stalls;
mod status;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

pub use self::features::Features;
pub use self::rehearse::Rehearsal;
pub use self::settings::{Edit, Refusal};
use crate::domain::base::ids::RoomName;
use crate::github::App;
use crate::people::People;
use crate::reviews::Reviews;
use crate::shared::{Leader, LiveConfig, LivePolicies, MapCache, Storage};
pub use crate::store::Usage;

pub struct Ops {
    storage: Storage,
    map: Arc<MapCache>,
    leader: Arc<Leader>,
    people: Arc<People>,
    reviews: Arc<Reviews>,
    github: Arc<App>,
    policies: LivePolicies,
    operator_room: Option<RoomName>,
    sweep_every: Duration,
    /// How long finished rows are kept.
    retention: Duration,
    started_at: Timestamp,
    faults: Arc<faults::Faults>,
    config: LiveConfig,
    /// A digest of the configuration's file as it was last read. It is held while that is put in force.
    config_seen: Arc<tokio::sync::Mutex<Option<String>>>,
}
