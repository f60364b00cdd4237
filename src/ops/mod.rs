//! Running the service: its jobs, its health, its set-up.

pub mod doctor;
mod faults;
mod features;
mod insights;
mod jobs;
mod lifecycle;
mod rehearse;
mod restored;
pub mod setup;
mod stalls;
mod status;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

pub use self::features::Features;
pub use self::rehearse::Rehearsal;
use crate::domain::base::ids::RoomName;
use crate::domain::base::policy::Policies;
use crate::github::App;
use crate::people::People;
use crate::reviews::Reviews;
use crate::shared::{Leader, MapCache, Storage};

pub struct Ops {
    storage: Storage,
    map: Arc<MapCache>,
    leader: Arc<Leader>,
    people: Arc<People>,
    reviews: Arc<Reviews>,
    github: Arc<App>,
    policies: Arc<Policies>,
    operator_room: Option<RoomName>,
    sweep_every: Duration,
    /// How long finished rows are kept.
    retention: Duration,
    started_at: Timestamp,
    faults: Arc<faults::Faults>,
}
