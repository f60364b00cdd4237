//! Calls made with one set of credentials, inside their limits.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

use super::access::Access;
use super::app::AppKey;
use super::error::{Error, quoted};
use super::limits::{Limits, Quota};
use super::sizes::Sizes;
use super::transport::{Call, Reply, Transport};
use crate::clock::Time;
use crate::domain::base::ids::{InstallationId, RepoName};
use crate::domain::base::outcome::Cause;
use crate::domain::base::time::Later;
use crate::locks::lock;
use crate::metrics::Meter;

/// GitHub's secondary limit is 100, which replicas share.
const CONCURRENT_CALLS: usize = 16;
const MAX_PAGES: usize = 1000;
const RENEW_EARLY: Duration = Duration::from_mins(5);

pub struct Client {
    pub(super) transport: Transport,
    pub(super) time: Time,
    pub(super) limits: Mutex<Limits>,
    pub(super) access: Access,
    pub(super) sizes: Sizes,
    pub(super) meter: Meter,
    credentials: Credentials,
    slots: Semaphore,
}

pub(super) enum Credentials {
    Token(SecretString),
    App(Arc<AppKey>),
    Installation { key: Arc<AppKey>, id: InstallationId, token: tokio::sync::Mutex<Option<Minted>> },
}

pub(super) struct Minted {
    token: SecretString,
    expires_at: Timestamp,
}

impl Client {
    /// Acts with a person's token. Needs a Tokio runtime that outlives it.
    pub fn with_token(api_url: &Url, token: SecretString, time: Time) -> Result<Self, Error> {
        Ok(Self::new(Transport::new(api_url)?, Credentials::Token(token), time))
    }

    /// When background work may go on, while less than half of a quota is left.
    pub fn spare_from(&self) -> Option<Timestamp> {
        lock(&self.limits).spare_from(self.time.now())
    }

    /// The same for work that nobody waits for, once a tenth is used.
    pub fn idle_from(&self) -> Option<Timestamp> {
        lock(&self.limits).idle_from(self.time.now())
    }

    /// When the latest pause after a rate limit or a run of failures ends, or ended.
    pub fn held_until(&self) -> Option<Timestamp> {
        lock(&self.limits).held_until()
    }

    pub(super) fn new(transport: Transport, credentials: Credentials, time: Time) -> Self {
        let slots = Semaphore::new(CONCURRENT_CALLS);
        Self {
            transport,
            time,
            limits: Mutex::default(),
            access: Access::default(),
            sizes: Sizes::default(),
            meter: Meter::default(),
            credentials,
            slots,
        }
    }

    /// Whether it acts with a person's token, and not as the App.
    pub(super) fn is_personal(&self) -> bool {
        matches!(self.credentials, Credentials::Token(_))
    }

    pub(super) fn app_id(&self) -> Option<u64> {
        match &self.credentials {
            Credentials::App(key) | Credentials::Installation { key, .. } => Some(key.app_id),
            Credentials::Token(_) => None,
        }
    }

    pub(super) fn quota(&self) -> Option<Quota> {
        lock(&self.limits).graphql.clone()
    }

    pub(super) fn in_repo(&self, repo: &RepoName, rest: &[&str]) -> Url {
        let (owner, name) = repo.owner_and_name();
        self.transport.rest(&[&["repos", owner, name], rest].concat())
    }

    pub(super) async fn call(&self, call: &Call) -> Result<Reply, Error> {
        self.answer(call).await?.ok(call)
    }

    pub(super) async fn write(&self, call: &Call) -> Result<Reply, Error> {
        lock(&self.limits).admit_write(self.time.now())?;
        self.call(call).await
    }

    /// Every page of a REST list.
    pub(super) async fn list<P: DeserializeOwned, T>(
        &self,
        call: Call,
        items: fn(P) -> Vec<T>,
    ) -> Result<Vec<T>, Error> {
        let mut call = call.query("per_page", "100");
        let mut all = Vec::new();
        for _ in 0..MAX_PAGES {
            let reply = self.call(&call).await?;
            all.extend(items(reply.json()?));
            match reply.next_page(&call) {
                Some(next) => call = next,
                None => return Ok(all),
            }
        }
        Err(Error::Rejected(format!("a list has over {MAX_PAGES} pages")))
    }

    /// The reply, whatever its status, once credentials and rate limits are out of the way.
    pub(super) async fn answer(&self, call: &Call) -> Result<Reply, Error> {
        let token = self.token(None).await?;
        let mut reply = self.send(call, &token).await?;
        // A token can be revoked before its time, and a call that got 401 had no effect.
        if reply.status == StatusCode::UNAUTHORIZED
            && matches!(self.credentials, Credentials::Installation { .. })
        {
            reply = self.send(call, &self.token(Some(&token)).await?).await?;
        }
        // The library follows a renamed repository only for a call without a body.
        if let Some(moved) = reply.redirected(call) {
            reply = self.send(&moved, &self.token(None).await?).await?;
        }
        self.authenticated(reply)
    }

    async fn send(&self, call: &Call, token: &SecretString) -> Result<Reply, Error> {
        let _slot = self.slots.acquire().await;
        lock(&self.limits).admit(self.time.now())?;
        let began = self.time.now();
        let sent = Instant::now();
        let outcome = self.transport.send(call, Some(token)).await;
        self.meter.note(sent, failure_of(&outcome));
        if call.url == self.transport.graphql() {
            lock(&self.limits).note_query(began, self.time.now());
        }
        if call.can_shrink
            && outcome.as_ref().map_or_else(|error| *error == Error::TimedOut, Reply::is_timeout)
        {
            return Err(Error::TimedOut);
        }
        lock(&self.limits).observe(outcome, self.time.now())
    }

    /// The lock is held while minting, so that callers who arrive together share one token.
    async fn token(&self, refused: Option<&SecretString>) -> Result<SecretString, Error> {
        lock(&self.limits).admit(self.time.now())?;
        let (key, id, mut cached) = match &self.credentials {
            Credentials::Token(token) => return Ok(token.clone()),
            Credentials::App(key) => return key.sign(self.time.now()),
            Credentials::Installation { key, id, token } => (key, *id, token.lock().await),
        };
        cached.take_if(|minted| {
            minted.expires_at <= self.time.now().later(RENEW_EARLY)
                || refused.is_some_and(|refused| refused.expose_secret() == minted.token.expose_secret())
        });
        if let Some(minted) = &*cached {
            return Ok(minted.token.clone());
        }
        Ok(cached.insert(self.mint(key, id).await?).token.clone())
    }

    async fn mint(&self, key: &AppKey, id: InstallationId) -> Result<Minted, Error> {
        #[derive(Deserialize)]
        struct Grant {
            token: String,
            expires_at: Timestamp,
        }
        let url = self.transport.rest(&["app", "installations", &id.to_string(), "access_tokens"]);
        let call = Call::post(url, json!({}), "the App's own key");
        let reply = self.authenticated(self.send(&call, &key.sign(self.time.now())?).await?)?;
        if reply.status == StatusCode::NOT_FOUND {
            return Err(Error::Uninstalled);
        }
        let Grant { token, expires_at } = reply.ok(&call)?.json()?;
        Ok(Minted { token: token.into(), expires_at })
    }

    fn authenticated(&self, reply: Reply) -> Result<Reply, Error> {
        if reply.status != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        let fix = match self.credentials {
            Credentials::Token(_) => "set GITHUB_TOKEN to a token that has not expired",
            _ => "check that github.app_id and github.private_key are one App's, and that the clock is right",
        };
        let message = quoted(&reply.message());
        Err(Error::Forbidden(format!("GitHub did not accept the credentials: {message}\nFix: {fix}.")))
    }
}

/// In the words that chat's failures have. A 404 is an answer: much is asked for that may not exist.
fn failure_of(outcome: &Result<Reply, Error>) -> Option<Cause> {
    let reply = match outcome {
        Ok(reply) => reply,
        Err(Error::TimedOut) => return Some(Cause::NoReply),
        Err(_) => return Some(Cause::Unreachable),
    };
    let is_out_of_quota = reply.headers.get("x-ratelimit-remaining").is_some_and(|left| left == "0");
    let is_limited = is_out_of_quota || reply.headers.contains_key(RETRY_AFTER);
    match reply.status {
        StatusCode::UNAUTHORIZED => Some(Cause::Unauthorized),
        StatusCode::TOO_MANY_REQUESTS => Some(Cause::RateLimited),
        StatusCode::FORBIDDEN if is_limited => Some(Cause::RateLimited),
        StatusCode::FORBIDDEN => Some(Cause::Forbidden),
        status if status.is_server_error() => Some(Cause::Unreachable),
        _ => None,
    }
}
