//! Chat events in: commands, replies and changes to rooms.

mod commands;
mod events;
mod hint;
mod lists;
mod screen;

use std::sync::Arc;

pub use self::screen::Weight;
use crate::agents::Agents;
use crate::asks::Asks;
use crate::domain::base::policy::Policies;
use crate::people::People;
use crate::shared::{Links, MapCache, Storage};

pub struct Replies {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub people: Arc<People>,
    pub asks: Arc<Asks>,
    pub agents: Arc<Agents>,
    pub policies: Arc<Policies>,
    pub links: Links,
}
