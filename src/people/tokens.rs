//! Making, listing and revoking agents' tokens.

use super::People;
use crate::api::{Grant, NewToken, TokenView};
use crate::domain::base::text::digest;
use crate::domain::people::map::eligible;
use crate::domain::people::token::{Binding, Token, TokenScope};
use crate::shared::{Error, random_text};

impl People {
    pub async fn create_token(&self, Grant { agent, scopes }: &Grant) -> Result<NewToken, Error> {
        let scopes = if scopes.is_empty() { TokenScope::USUAL.to_vec() } else { scopes.clone() };
        let context = self.map.context().await?;
        let entity =
            context.map.named(agent).and_then(eligible).ok().filter(|entity| entity.agent().is_some());
        let entity = entity
            .ok_or_else(|| Error::NotFound("No active agent in the map has exactly that name.".into()))?;
        let made_for = Binding::to(&context.map, entity);
        let about = Token {
            id: random_text(8),
            agent: agent.clone(),
            scopes,
            created_at: self.storage.now(),
            made_for,
        };
        let token = format!("standcall_{}", random_text(48));
        self.storage.write(|changes| changes.add_token(&digest(&token), &about)).await?;
        Ok(NewToken { token, about: about.into() })
    }

    pub async fn tokens(&self) -> Result<Vec<TokenView>, Error> {
        Ok(self.storage.store.tokens().await?.into_iter().map(TokenView::from).collect())
    }

    pub async fn revoke_token(&self, id: &str) -> Result<TokenView, Error> {
        let token = self.storage.store.tokens().await?.into_iter().find(|token| token.id == id);
        let token = token.ok_or_else(|| {
            Error::NotFound("No token has that id. `standcall token list` shows them.".into())
        })?;
        self.storage.write(|changes| changes.revoke_token(id)).await?;
        Ok(token.into())
    }
}
