//! Answering asks, making requests, and what waits for whom.

mod lists;
mod preferences;
mod queue;
mod reassign;
mod requests;
mod respond;
mod successor;
mod teams;
mod undo;
mod unpark;

use std::sync::Arc;

pub use self::queue::Queue;
pub use self::reassign::Reassignment;
pub use self::requests::NewRequest;
pub use self::respond::{Answering, Reply};
use crate::github::App;
use crate::people::People;
use crate::reviews::Reviews;
use crate::shared::{Leader, Links, LivePolicies, MapCache, Storage};

pub struct Asks {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub leader: Arc<Leader>,
    pub people: Arc<People>,
    pub reviews: Arc<Reviews>,
    pub github: Arc<App>,
    pub policies: LivePolicies,
    pub links: Links,
}
