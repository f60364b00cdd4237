//! Chat events in: commands, replies and changes to rooms.

mod cards;
mod commands;
mod events;
mod hint;
mod lists;
mod missed;
mod own;
mod progress;
mod screen;
mod stands;

use std::sync::Arc;

pub use self::screen::Weight;
use crate::agents::Agents;
use crate::asks::Asks;
use crate::outbox::Outbox;
use crate::people::People;
use crate::shared::{Leader, Links, LivePolicies, MapCache, Storage};

pub struct Replies {
    pub storage: Storage,
    pub map: Arc<MapCache>,
    pub leader: Arc<Leader>,
    pub outbox: Arc<Outbox>,
    pub people: Arc<People>,
    pub asks: Arc<Asks>,
    pub agents: Arc<Agents>,
    pub policies: LivePolicies,
    pub links: Links,
}
