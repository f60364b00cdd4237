//! Who may see the pages, and as whom.

use std::time::Duration;

use secrecy::ExposeSecret;

use super::People;
use crate::domain::base::account::Account;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::github::SignIn;
use crate::shared::{Actor, Error, random_text, same_secret};
use crate::store::Session;

pub const SESSION_LASTS: Duration = Duration::from_hours(7 * 24);

impl People {
    /// `None` unless GitHub can send a browser back here.
    pub fn github_sign_in<'a>(&'a self, verifier: &'a str) -> Option<SignIn<'a>> {
        let (access, callback) = (&self.access, self.links.to("/sign-in/callback")?);
        Some(SignIn { api_url: &access.api_url, app: access.oauth.as_ref()?, callback, verifier })
    }

    /// The cookie's value, or `None` for an account that has no business here. Without an account,
    /// the caller has checked the admin token.
    pub async fn sign_in(&self, account: Option<&Account>) -> Result<Option<String>, Error> {
        let mut session = Session { account: account.cloned(), guest: false };
        if let Some(account) = account {
            if self.access.operators.iter().any(|login| login.folded() == account.login.folded()) {
                self.storage.write(|changes| changes.pin(account)).await?;
            }
            session.guest =
                self.actor_behind(&self.map.context_knowing(&[account]).await?.map, account, false).is_none();
            if session.guest && !self.may_link(account).await? {
                return Ok(None);
            }
        }
        let (cookie, expires_at) = (random_text(40), self.storage.now().later(SESSION_LASTS));
        self.storage
            .write(|changes| changes.open_session(&self.session_key(&cookie), &session, expires_at))
            .await?;
        Ok(Some(cookie))
    }

    /// Worked out at each request, so that leaving the roster or `operators` takes effect at once.
    pub async fn signed_in(&self, cookie: &str) -> Result<Option<Actor>, Error> {
        Ok(match self.storage.store.session(&self.session_key(cookie), self.storage.now()).await? {
            None => None,
            Some(Session { account: None, .. }) => Some(Actor::admin()),
            Some(Session { account: Some(account), guest }) => {
                self.actor_behind(&self.map.context().await?.map, &account, guest)
            }
        })
    }

    pub async fn sign_out(&self, cookie: &str) -> Result<(), Error> {
        self.storage.write(|changes| changes.close_session(&self.session_key(cookie))).await
    }

    pub fn is_admin_token(&self, token: &str) -> bool {
        same_secret(token.trim(), self.access.admin_token.expose_secret())
    }

    pub fn actor(&self, map: &Map, entity: &Entity) -> Actor {
        let listed = |login: &_| self.access.operators.iter().any(|it| it.folded() == *login);
        let operator =
            entity.person().is_some() && entity.github.as_ref().is_some_and(|it| listed(&it.folded()));
        Actor { name: entity.name.clone(), accounts: map.answers_for(entity), operator, signed_in_as: None }
    }

    /// What every form of a session must send back.
    pub fn form_token(&self, cookie: &str) -> String {
        digest(&format!("form {}", self.session_key(cookie)))
    }

    /// The admin token is part of it, so changing that signs everybody out.
    fn session_key(&self, cookie: &str) -> String {
        digest(&format!("{cookie} {}", self.access.admin_token.expose_secret()))
    }

    fn actor_behind(&self, map: &Map, account: &Account, guest: bool) -> Option<Actor> {
        let operator = self.access.operators.iter().any(|login| map.pinned(login) == Some(account.id));
        let signed_in_as = Some(account.clone());
        match map.behind(account) {
            Ok(entity) if entity.active && entity.disabled.is_none() => {
                Some(Actor { operator, signed_in_as, ..self.actor(map, entity) })
            }
            entity => (operator || (guest && entity.is_err())).then(|| Actor {
                name: account.login.as_str().into(),
                accounts: vec![account.id.into()],
                operator,
                signed_in_as,
            }),
        }
    }
}
