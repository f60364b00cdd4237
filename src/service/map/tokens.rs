//! Who is calling the API: the operator, or one agent with a token of its own.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::Name;
use crate::domain::base::text::digest;
use crate::domain::people::map::eligible;
use crate::locks::lock;
use crate::service::{Error, Service, random_text};
use crate::store::{Token, TokenScope};

/// For each token, on each replica.
const CALLS_A_MINUTE: u32 = 120;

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

/// The present minute, and each token's calls in it.
#[derive(Default)]
pub struct Rates(Mutex<(i64, HashMap<String, u32>)>);

impl Service {
    /// A token stops working when its agent leaves the map or is made inactive.
    pub async fn caller(&self, bearer: &str) -> Result<Option<Caller>, Error> {
        if self.is_admin_token(bearer) {
            return Ok(Some(Caller::Operator(None)));
        }
        let Some(token) = self.store.token(&digest(bearer.trim())).await? else { return Ok(None) };
        if !self
            .context()
            .await?
            .map
            .named(&token.agent)
            .is_ok_and(|it| it.agent().is_some() && it.active && it.disabled.is_none())
        {
            return Ok(None);
        }
        let (minute, (counted, calls)) = (self.time.now().as_second() / 60, &mut *lock(&self.rates.0));
        if *counted != minute {
            (*counted, *calls) = (minute, HashMap::new());
        }
        let made = calls.entry(token.id.clone()).or_default();
        *made = made.saturating_add(1);
        if *made > CALLS_A_MINUTE {
            Err(Error::TooOften(CALLS_A_MINUTE))
        } else {
            Ok(Some(Caller::Agent(token)))
        }
    }

    pub async fn create_token(&self, Grant { agent, scopes }: &Grant) -> Result<NewToken, Error> {
        let scopes = if scopes.is_empty() { TokenScope::USUAL.to_vec() } else { scopes.clone() };
        if !self
            .context()
            .await?
            .map
            .named(agent)
            .and_then(eligible)
            .is_ok_and(|entity| entity.agent().is_some())
        {
            return Err(Error::NotFound("No active agent in the map has exactly that name.".into()));
        }
        let about = Token { id: random_text(8), agent: agent.clone(), scopes, created_at: self.time.now() };
        let token = format!("standcall_{}", random_text(48));
        self.write(|changes| changes.add_token(&digest(&token), &about)).await?;
        Ok(NewToken { token, about })
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token, Error> {
        let token = self.store.tokens().await?.into_iter().find(|token| token.id == id);
        let token = token.ok_or_else(|| {
            Error::NotFound("No token has that id. `standcall token list` shows them.".into())
        })?;
        self.write(|changes| changes.revoke_token(id)).await?;
        Ok(token)
    }
}
