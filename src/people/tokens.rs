//! Who is calling the API: the operator, or one agent with a token of its own.

use std::collections::HashMap;
use std::sync::Mutex;

use super::People;
use crate::api::{Grant, NewToken};
use crate::domain::base::text::digest;
use crate::domain::people::map::eligible;
use crate::domain::people::token::{Token, TokenScope};
use crate::locks::lock;
use crate::shared::{Caller, Error, random_text};

/// For each token, on each replica.
const CALLS_A_MINUTE: u32 = 120;

/// The present minute, and each token's calls in it.
#[derive(Default)]
pub struct Rates(Mutex<(i64, HashMap<String, u32>)>);

impl People {
    /// A token stops working when its agent leaves the map or is made inactive.
    pub async fn caller(&self, bearer: &str) -> Result<Option<Caller>, Error> {
        if self.is_admin_token(bearer) {
            return Ok(Some(Caller::Operator(None)));
        }
        let Some(token) = self.storage.store.token(&digest(bearer.trim())).await? else { return Ok(None) };
        if !self
            .map
            .context()
            .await?
            .map
            .named(&token.agent)
            .is_ok_and(|it| it.agent().is_some() && it.active && it.disabled.is_none())
        {
            return Ok(None);
        }
        let (minute, (counted, calls)) = (self.storage.now().as_second() / 60, &mut *lock(&self.rates.0));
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
            .map
            .context()
            .await?
            .map
            .named(agent)
            .and_then(eligible)
            .is_ok_and(|entity| entity.agent().is_some())
        {
            return Err(Error::NotFound("No active agent in the map has exactly that name.".into()));
        }
        let about =
            Token { id: random_text(8), agent: agent.clone(), scopes, created_at: self.storage.now() };
        let token = format!("standcall_{}", random_text(48));
        self.storage.write(|changes| changes.add_token(&digest(&token), &about)).await?;
        Ok(NewToken { token, about })
    }

    pub async fn tokens(&self) -> Result<Vec<Token>, Error> {
        Ok(self.storage.store.tokens().await?)
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token, Error> {
        let token = self.storage.store.tokens().await?.into_iter().find(|token| token.id == id);
        let token = token.ok_or_else(|| {
            Error::NotFound("No token has that id. `standcall token list` shows them.".into())
        })?;
        self.storage.write(|changes| changes.revoke_token(id)).await?;
        Ok(token)
    }
}
