//! Every message out: notices, alerts, published context and a caller's own words.

mod deliver;
mod places;
mod probe;
mod relay;
mod send;
mod stands;
mod survey;
mod tell;
mod wake;

use std::sync::Arc;

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

pub use self::relay::{Destination, Relay, as_requested};
pub use self::survey::Survey;
pub use self::tell::Tell;
use crate::domain::base::ids::{Login, RoomName};
use crate::shared::{Leader, Links, LivePolicies, MapCache, Storage, Visibility};

pub struct Outbox {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub leader: Arc<Leader>,
    pub policies: LivePolicies,
    pub links: Links,
    pub visibility: Visibility,
    pub operator_room: Option<RoomName>,
    pub operators: Vec<Login>,
    pub started_at: Timestamp,
    /// Once this is cancelled, no new send begins.
    pub stopping: CancellationToken,
}
