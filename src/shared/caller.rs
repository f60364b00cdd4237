//! Who is calling.

use super::error::Error;
use crate::domain::asks::ask::Ask;
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::Name;
use crate::domain::people::token::{Token, TokenScope};

#[derive(Clone)]
pub enum Caller {
    /// With their name, if they signed in with one.
    Operator(Option<Name>),
    Agent(Token),
}

impl Caller {
    pub fn agent(&self) -> Option<&Name> {
        if let Self::Agent(token) = self { Some(&token.agent) } else { None }
    }

    /// For what only makes sense of an agent.
    pub fn as_agent(&self) -> Result<&Name, Error> {
        self.agent().ok_or_else(|| {
            Error::Forbidden("That takes an agent's token. `standcall token create` makes one.".into())
        })
    }

    pub fn may_reach_out(&self) -> bool {
        self.require(TokenScope::Outreach).is_ok()
    }

    pub fn require(&self, scope: TokenScope) -> Result<(), Error> {
        match self {
            Self::Agent(token) if !token.scopes.contains(&scope) => {
                Err(Error::Forbidden(format!("This token lacks the scope {scope}.")))
            }
            _ => Ok(()),
        }
    }
}

/// Somebody whose identity is established.
#[derive(Clone)]
pub struct Actor {
    pub name: Name,
    /// The GitHub accounts whose asks are theirs to answer.
    pub accounts: Vec<HolderId>,
    pub operator: bool,
    /// On the pages, the account that GitHub vouched for.
    pub signed_in_as: Option<Account>,
}

impl Actor {
    /// Whoever has the admin token.
    pub fn admin() -> Self {
        Self { name: "the operator".into(), accounts: Vec::new(), operator: true, signed_in_as: None }
    }

    pub fn holds(&self, ask: &Ask) -> bool {
        self.accounts.contains(&ask.holder.id)
    }

    pub fn may_answer(&self, ask: &Ask) -> bool {
        self.operator || self.holds(ask)
    }
}
