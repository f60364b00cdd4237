//! The one place where a [`Principal`] is made: from a token, a session or a chat id.

use std::collections::HashMap;
use std::sync::Mutex;

use jiff::Timestamp;
use secrecy::ExposeSecret;

use super::People;
use super::sessions::person_at;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, Name};
use crate::domain::base::policy::SelfLink;
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::digest;
use crate::domain::people::map::Map;
use crate::domain::people::principal::Principal;
use crate::locks::lock;
use crate::shared::{Error, same_secret};
use crate::store::Session;

/// For each token, on each replica.
const CALLS_A_MINUTE: u32 = 120;

/// The present minute, and each token's calls in it.
#[derive(Default)]
pub struct Rates(Mutex<(i64, HashMap<String, u32>)>);

impl People {
    pub fn is_admin_token(&self, token: &str) -> bool {
        same_secret(token.trim(), self.access.admin_token.expose_secret())
    }

    /// A token stops working when its agent leaves the map or is made inactive.
    pub async fn bearer(&self, bearer: &str) -> Result<Option<Principal>, Error> {
        if self.is_admin_token(bearer) {
            return Ok(Some(Principal::admin()));
        }
        let Some(token) = self.storage.store.token(&digest(bearer.trim())).await? else { return Ok(None) };
        let context = self.map.context().await?;
        let Some(agent) = token.agent_in(&context.map) else { return Ok(None) };
        self.rates.count(&token.id, self.storage.now())?;
        Ok(Some(Principal::entity_in(&context.map, agent, false).with_scopes(token.scopes)))
    }

    pub async fn is_held(&self, bearer: &str) -> Result<bool, Error> {
        Ok(self.storage.store.is_held(&digest(bearer.trim())).await?)
    }

    pub async fn is_revoked(&self, bearer: &str) -> Result<bool, Error> {
        Ok(self.storage.store.is_revoked(&digest(bearer.trim())).await?)
    }

    /// Worked out at each request, so that leaving the roster or `operators` takes effect at once.
    pub async fn signed_in(&self, cookie: &str) -> Result<Option<Principal>, Error> {
        let key = self.session_key(cookie);
        let Some(session) = self.storage.store.session(&key, self.storage.now()).await? else {
            return Ok(None);
        };
        let (account, guest) = match &session {
            Session::Admin => return Ok(Some(Principal::admin())),
            Session::GitHub { account, guest } => (account, *guest),
            Session::Chat { id, name } => return self.signed_in_from_chat(id, name).await,
            Session::Link { .. } => return Ok(None),
        };
        let mut context = self.map.context().await?;
        if let Ok(entity) = context.map.behind(account)
            && self.check_links(None, &context.map, entity).await?
        {
            context = self.map.context().await?;
        }
        let Some(principal) = self.behind(&context.map, account, guest) else { return Ok(None) };
        let is_here_as_a_member = principal.entity().is_none() && !principal.is_operator();
        if is_here_as_a_member && self.has_left(&account.into()).await? {
            self.sign_out(cookie).await?;
            return Ok(None);
        }
        Ok(Some(principal))
    }

    /// Never as an operator: a chat account is too little for the settings and the tokens.
    async fn signed_in_from_chat(&self, id: &ChatId, name: &Name) -> Result<Option<Principal>, Error> {
        let mut context = self.map.context().await?;
        if let Some(person) = person_at(&context.map, id, name)
            && self.check_links(None, &context.map, person).await?
        {
            context = self.map.context().await?;
        }
        Ok(person_at(&context.map, id, name).map(|person| Principal::entity_in(&context.map, person, false)))
    }

    pub fn speaker(&self, map: &Map, id: &ChatId) -> Option<Principal> {
        let entity = map.speaker(id)?;
        let is_listed = |login: &Login| match map.pinned(login) {
            Some(user) => map.user_id(entity) == Some(user),
            None => entity.github.as_ref().is_some_and(|own| own.folded() == login.folded()),
        };
        Some(Principal::entity_in(
            map,
            entity,
            entity.person().is_some() && self.access.operators.iter().any(is_listed),
        ))
    }

    /// `guest` says that they were let in to link themselves.
    pub(super) fn behind(&self, map: &Map, account: &Account, guest: bool) -> Option<Principal> {
        let operator = self.access.operators.iter().any(|login| map.pinned(login) == Some(account.id));
        let principal = match map.behind(account) {
            Ok(entity) if entity.active && entity.disabled.is_none() => {
                Principal::entity_in(map, entity, operator)
            }
            entity
                if operator || (guest && entity.is_err() && self.access.self_link == SelfLink::Members) =>
            {
                Principal::guest(account, operator)
            }
            _ => return None,
        };
        Some(principal.signed_in_as(account))
    }
}

impl Rates {
    fn count(&self, token: &str, now: Timestamp) -> Result<(), Error> {
        let (minute, (counted, calls)) = (now.as_second() / 60, &mut *lock(&self.0));
        if *counted != minute {
            (*counted, *calls) = (minute, HashMap::new());
        }
        let made = calls.entry(token.to_owned()).or_default();
        *made = made.saturating_add(1);
        if *made > CALLS_A_MINUTE { Err(Error::TooOften(CALLS_A_MINUTE)) } else { Ok(()) }
    }
}
