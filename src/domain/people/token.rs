//! What an agent signs its calls with.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::Name;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Token {
    /// Names it, and is no secret.
    pub id: String,
    pub agent: Name,
    pub scopes: Vec<TokenScope>,
    pub created_at: Timestamp,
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
