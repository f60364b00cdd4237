//! What an agent signs its calls with.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::fact::Key;
use super::map::Map;
use super::roster::Entity;
use crate::domain::base::ids::Name;

#[derive(Clone, Serialize, Deserialize)]
pub struct Token {
    /// Names it, and is no secret.
    pub id: String,
    pub agent: Name,
    pub scopes: Vec<TokenScope>,
    pub created_at: Timestamp,
    pub made_for: Binding,
}

/// What tells a token's agent from a later one of the same name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    Agent {
        ids: Vec<Key>,
        /// Their ids, or their name if they have none.
        owner: Vec<Key>,
    },
    /// No agent had the name when it was bound.
    Nobody,
}

impl Binding {
    pub fn to(map: &Map, agent: &Entity) -> Self {
        let owner = map.person_of(agent).map(|owner| match Vec::from_iter(owner.ids()) {
            ids if ids.is_empty() => vec![Key::from(&owner.name)],
            ids => ids,
        });
        Self::Agent { ids: agent.ids().collect(), owner: owner.unwrap_or_default() }
    }
}

impl Token {
    /// The agent that it was made for, while that is active. Its name may change and ids may be added, but one of the old must remain.
    pub fn agent_in<'a>(&self, map: &'a Map) -> Option<&'a Entity> {
        let Binding::Agent { ids, owner } = &self.made_for else { return None };
        // The name counts only for an agent that had no id.
        let agent = match ids.is_empty() {
            true => map.named(&self.agent).ok()?,
            false => ids.iter().find_map(|id| map.at(id))?,
        };
        let same_owner = match map.person_of(agent) {
            Ok(person) => person.ids().chain([Key::from(&person.name)]).any(|key| owner.contains(&key)),
            Err(_) => owner.is_empty(),
        };
        let is_in_use = agent.agent().is_some() && agent.active && agent.disabled.is_none();
        (is_in_use && same_owner).then_some(agent)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TokenScope {
    /// The map, verdicts, asks and its inbox.
    Read,
    Observe,
    /// Requests, and answers to its own and its owner's asks.
    Ask,
    /// `tell` and `publish`.
    Send,
    /// Joining a room, and claiming, reading and talking there.
    Coordinate,
    /// Any of those towards a room that is not internal, or to an outsider.
    Outreach,
}

impl TokenScope {
    pub const USUAL: &[Self] = &[Self::Read, Self::Observe, Self::Ask, Self::Send, Self::Coordinate];
}
