//! What agents can do. Each tool is a thin use of the map, the ledger or the outbox.

mod advice;
mod asks;
mod claims;
mod code;
mod discuss;
mod in_room;
mod inbox;
mod look_up;
mod presence;
mod publish;
mod read_back;
mod schema;
pub mod tools;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use self::presence::Joined;
use crate::asks::Asks;
use crate::outbox::Outbox;
use crate::people::People;
use crate::reviews::Reviews;
use crate::shared::{Leader, LivePolicies, MapCache, Storage};

pub struct Agents {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub leader: Arc<Leader>,
    pub outbox: Arc<Outbox>,
    pub people: Arc<People>,
    pub asks: Arc<Asks>,
    pub reviews: Arc<Reviews>,
    pub policies: LivePolicies,
    /// Ends every wait for an inbox.
    pub stopping: CancellationToken,
}
