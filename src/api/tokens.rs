//! Agents' tokens.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::Name;
use crate::domain::people::token::{Token, TokenScope};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    /// It is shown this once.
    pub token: String,
    #[serde(flatten)]
    pub about: TokenView,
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

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Token)]
pub struct TokenView {
    /// Names it, and is no secret.
    pub id: String,
    pub agent: Name,
    pub scopes: Vec<TokenScope>,
    pub created_at: Timestamp,
}

impl From<Token> for TokenView {
    fn from(Token { id, agent, scopes, created_at, .. }: Token) -> Self {
        Self { id, agent, scopes, created_at }
    }
}
