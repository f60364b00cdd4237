//! The App's own identity, and a client for each of its installations.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Credentials};
use super::error::Error;
use super::limits::{Limits, Quota};
use super::transport::{Call, Transport};
use crate::clock::Time;
use crate::config::GitHubConfig;
use crate::domain::base::ids::InstallationId;
use crate::locks::lock;
use crate::metrics::Meter;

pub struct App {
    key: Arc<AppKey>,
    /// Calls as the App itself.
    pub(super) own: Client,
    installations: Mutex<BTreeMap<InstallationId, Arc<Client>>>,
}

impl App {
    /// Makes no call. Needs a Tokio runtime that outlives it.
    pub fn new(config: &GitHubConfig, time: Time) -> Result<Self, Error> {
        let key = EncodingKey::from_rsa_pem(config.private_key.expose_secret().as_bytes());
        let key = Arc::new(AppKey { app_id: config.app_id, key: key.map_err(|_| bad_key())? });
        // A public key parses too, and would fail only at the first call.
        key.sign(time.now())?;
        let own = Client::new(Transport::new(&config.api_url)?, Credentials::App(Arc::clone(&key)), time);
        Ok(Self { key, own, installations: Mutex::default() })
    }

    /// Times and counts its calls, and those of its installations.
    pub fn metered(mut self, meter: Meter) -> Self {
        self.own.meter = meter;
        self
    }

    /// Those that are not suspended.
    pub async fn installations(&self) -> Result<Vec<InstallationId>, Error> {
        Ok(self
            .all_installations()
            .await?
            .into_iter()
            .filter(|(_, suspended)| !suspended)
            .map(|(id, _)| id)
            .collect())
    }

    /// Each with whether it is suspended.
    pub async fn all_installations(&self) -> Result<BTreeMap<InstallationId, bool>, Error> {
        #[derive(Deserialize)]
        struct Installation {
            id: InstallationId,
            suspended_at: Option<String>,
        }
        let call = Call::get(self.own.transport.rest(&["app", "installations"]), "the App's own key");
        let all = self.own.list(call, |page: Vec<Installation>| page).await.map_err(Error::of_the_app)?;
        Ok(all.into_iter().map(|one| (one.id, one.suspended_at.is_some())).collect())
    }

    pub fn installation(&self, id: InstallationId) -> Arc<Client> {
        let mut installations = lock(&self.installations);
        Arc::clone(installations.entry(id).or_insert_with(|| {
            let credentials =
                Credentials::Installation { key: Arc::clone(&self.key), id, token: Default::default() };
            let mut client = Client::new(self.own.transport.clone(), credentials, self.own.time.clone());
            client.meter = self.own.meter.clone();
            Arc::new(client)
        }))
    }

    /// Drops its token and all that it had cached.
    pub fn forget(&self, id: InstallationId) {
        lock(&self.installations).remove(&id);
    }

    /// The same for all, with every wait that the App remembers.
    pub fn forget_all(&self) {
        lock(&self.installations).clear();
        *lock(&self.own.limits) = Limits::default();
    }

    /// The GraphQL quota of each installation, as its last answer gave it.
    pub fn quotas(&self) -> Vec<(InstallationId, Quota)> {
        let installations = lock(&self.installations);
        installations.iter().filter_map(|(id, client)| Some((*id, client.quota()?))).collect()
    }
}

pub struct AppKey {
    pub(super) app_id: u64,
    key: EncodingKey,
}

impl AppKey {
    /// GitHub allows ten minutes. A minute is spared at each end for clocks that differ.
    pub fn sign(&self, now: Timestamp) -> Result<SecretString, Error> {
        let now = now.as_second();
        let claims = json!({ "iss": self.app_id.to_string(), "iat": now - 60, "exp": now + 540 });
        jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &self.key)
            .map(SecretString::from)
            .map_err(|_| bad_key())
    }
}

fn bad_key() -> Error {
    Error::Forbidden(
        "github.private_key is not an RSA private key in PEM form.\n\
         Fix: on the App's settings page choose Generate a private key, and use the file as it comes."
            .into(),
    )
}
