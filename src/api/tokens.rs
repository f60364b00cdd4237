//! Agents' tokens.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::Name;
use crate::domain::people::token::{Token, TokenScope};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    /// It is shown this once.
    pub token: String,
    #[serde(flatten)]
    pub about: Token,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// An agent's name, exactly as the map has it.
    pub agent: Name,
    /// Without any, the usual ones.
    #[serde(default)]
    pub scopes: Vec<TokenScope>,
}
