//! Checks on a caller.

use super::error::Error;
use crate::domain::people::principal::Principal;
use crate::domain::people::roster::Entity;
use crate::domain::people::token::TokenScope;

pub fn require_scope(principal: &Principal, scope: TokenScope) -> Result<(), Error> {
    let lacks = || Error::Forbidden(format!("This token lacks the scope {scope}."));
    principal.has_scope(scope).then_some(()).ok_or_else(lacks)
}

/// For what only makes sense of an agent.
pub fn require_agent(principal: &Principal) -> Result<&Entity, Error> {
    let no_agent =
        || Error::Forbidden("That takes an agent's token. `standcall token create AGENT` makes one.".into());
    principal.agent().ok_or_else(no_agent)
}
