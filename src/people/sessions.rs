//! Who may see the pages, and as whom.

use std::time::Duration;

use secrecy::ExposeSecret;

use super::People;
use crate::domain::base::account::Account;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::github::SignIn;
use crate::shared::{Error, random_text};
use crate::store::{Changes, Session};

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
                self.behind(&self.map.context_knowing(&[account]).await?.map, account, false).is_none();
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

    pub async fn sign_out(&self, cookie: &str) -> Result<(), Error> {
        self.storage.write(|changes| changes.close_session(&self.session_key(cookie))).await
    }

    /// Deletes the sessions of those who have no business here now, so that coming back revives none.
    /// A guest who has come into the map is a guest no more, so leaving it again ends their session.
    pub(super) async fn settle_sessions(&self, map: &Map, changes: &mut Changes) -> Result<(), Error> {
        for (key, session) in self.storage.store.sessions().await? {
            let Some(account) = &session.account else { continue };
            if self.behind(map, account, session.guest).is_none() {
                changes.close_session(&key);
            } else if session.guest && map.behind(account).is_ok() {
                changes.rewrite_session(&key, &Session { guest: false, ..session });
            }
        }
        Ok(())
    }

    /// What every form of a session must send back.
    pub fn form_token(&self, cookie: &str) -> String {
        digest(&format!("form {}", self.session_key(cookie)))
    }

    /// The admin token is part of it, so changing that signs everybody out.
    pub(super) fn session_key(&self, cookie: &str) -> String {
        digest(&format!("{cookie} {}", self.access.admin_token.expose_secret()))
    }
}
