//! Who may see the pages, and as whom.

use std::time::Duration;

use secrecy::ExposeSecret;

use super::People;
use crate::domain::base::account::Account;
use crate::domain::base::ids::Name;
use crate::domain::base::provider::ChatId;
use crate::domain::base::text::digest;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::roster::Entity;
use crate::github::SignIn;
use crate::shared::{Error, random_text};
use crate::store::{self, Changes, Session};

pub const SESSION_LASTS: Duration = Duration::from_hours(7 * 24);
const LINK_LASTS: Duration = Duration::from_mins(10);

impl People {
    /// `None` unless GitHub can send a browser back here.
    pub fn github_sign_in<'a>(&'a self, verifier: &'a str) -> Option<SignIn<'a>> {
        let (access, callback) = (&self.access, self.links.to("/sign-in/callback")?);
        Some(SignIn { api_url: &access.api_url, app: access.oauth.as_ref()?, callback, verifier })
    }

    /// The cookie's value, or `None` for an account that has no business here. Without an account,
    /// the caller has checked the admin token.
    pub async fn sign_in(&self, account: Option<&Account>) -> Result<Option<String>, Error> {
        let mut session = Session::Admin;
        if let Some(account) = account {
            if self.access.operators.iter().any(|login| login.folded() == account.login.folded()) {
                self.storage.write(|changes| changes.pin(account)).await?;
            }
            let guest =
                self.behind(&self.map.context_knowing(&[account]).await?.map, account, false).is_none();
            if guest && !self.may_link(account).await? {
                return Ok(None);
            }
            session = Session::GitHub { account: account.clone(), guest };
        }
        let mut changes = self.storage.changes();
        let cookie = self.open_session(&mut changes, &session, SESSION_LASTS);
        self.storage.store.commit(changes).await?;
        Ok(Some(cookie))
    }

    /// An address that signs a person in once. `None` if the pages have no public address.
    pub fn sign_in_link(&self, changes: &mut Changes, id: &ChatId, name: &Name) -> Option<String> {
        let page = self.links.to("/sign-in/link")?;
        let code =
            self.open_session(changes, &Session::Link { id: id.clone(), name: name.clone() }, LINK_LASTS);
        Some(format!("{page}?code={code}"))
    }

    /// The cookie's value, or `None` if the link has been used, is too old, or is no longer that person's.
    pub async fn sign_in_by_link(&self, code: &str) -> Result<Option<String>, Error> {
        let key = self.session_key(code);
        let Some(Session::Link { id, name }) = self.storage.store.session(&key, self.storage.now()).await?
        else {
            return Ok(None);
        };
        if person_at(&self.map.context().await?.map, &id, &name).is_none() {
            return Ok(None);
        }
        let mut changes = self.storage.changes();
        changes.hear_once(&format!("signed in {key}"));
        changes.close_session(&key);
        let cookie = self.open_session(&mut changes, &Session::Chat { id, name }, SESSION_LASTS);
        match self.storage.store.commit(changes).await {
            Ok(()) => Ok(Some(cookie)),
            Err(store::Error::AlreadyHeard) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Returns the secret by which it is found.
    fn open_session(&self, changes: &mut Changes, session: &Session, lasts: Duration) -> String {
        let secret = random_text(40);
        changes.open_session(&self.session_key(&secret), session, self.storage.now().later(lasts));
        secret
    }

    pub async fn sign_out(&self, cookie: &str) -> Result<(), Error> {
        self.storage.write(|changes| changes.close_session(&self.session_key(cookie))).await
    }

    /// Deletes the sessions of those who have no business here now, so that coming back revives none.
    /// A guest who has come into the map is a guest no more, so leaving it again ends their session.
    pub(super) async fn settle_sessions(&self, map: &Map, changes: &mut Changes) -> Result<(), Error> {
        for (key, session) in self.storage.store.sessions().await? {
            match session {
                Session::GitHub { account, guest } if self.behind(map, &account, guest).is_none() => {
                    changes.close_session(&key)
                }
                Session::GitHub { account, guest: true } if map.behind(&account).is_ok() => {
                    changes.rewrite_session(&key, &Session::GitHub { account, guest: false });
                }
                Session::Chat { id, name } | Session::Link { id, name }
                    if person_at(map, &id, &name).is_none() =>
                {
                    changes.close_session(&key);
                }
                _ => {}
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

/// The person of that name, while this account is theirs and they can use it.
pub(super) fn person_at<'m>(map: &'m Map, id: &ChatId, name: &Name) -> Option<&'m Entity> {
    let person = map.speaker(id).filter(|speaker| speaker.person().is_some())?;
    (person.name == *map.now_called(name) && !map.is_deactivated_account(id)).then_some(person)
}
