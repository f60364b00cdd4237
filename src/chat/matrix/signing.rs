//! Cross-signing the bot's device. Clients may hide what an unsigned one sends, and keep keys from it.

use std::time::Duration;

use matrix_sdk::ruma::api::client::keys::get_keys;

use super::Matrix;
use super::errors::reading;
use super::session::Session;
use crate::chat::ChatError;

const RETRY_AFTER: Duration = Duration::from_mins(1);

/// What the homeserver tells others of the bot's device.
pub enum Signing {
    /// The device has never synced.
    Unpublished,
    Unsigned {
        has_identity: bool,
        device: String,
        fingerprint: String,
    },
    Signed,
}

impl Session {
    pub async fn signing(&self) -> Result<Signing, ChatError> {
        let mut request = get_keys::v3::Request::new();
        request.device_keys.insert(self.me.clone(), Vec::new());
        let found = self.client.send(request).await.map_err(reading)?;
        let ours = self
            .client
            .device_id()
            .and_then(|id| found.device_keys.get(&self.me)?.get(id)?.deserialize().ok());
        let Some(device) = ours else { return Ok(Signing::Unpublished) };
        let signer = found.self_signing_keys.get(&self.me).and_then(|key| key.deserialize().ok());
        let mut signatures =
            device.signatures.get(&self.me).into_iter().flat_map(|signatures| signatures.keys());
        if signatures.any(|id| {
            signer.iter().flat_map(|signer| signer.keys.keys()).any(|key| key.as_str() == id.as_str())
        }) {
            return Ok(Signing::Signed);
        }
        let fingerprint = device.keys.iter().find(|(id, _)| id.as_str().starts_with("ed25519:"));
        Ok(Signing::Unsigned {
            has_identity: found.master_keys.contains_key(&self.me),
            device: device.device_id.to_string(),
            fingerprint: fingerprint.map(|(_, key)| key.clone()).unwrap_or_default(),
        })
    }

    /// An identity that another client made is never replaced: everybody would be warned of that.
    async fn sign(&self) -> Result<(), ChatError> {
        let Signing::Unsigned { has_identity, .. } = self.signing().await? else { return Ok(()) };
        let encryption = self.client.encryption();
        if has_identity && !encryption.cross_signing_status().await.is_some_and(|held| held.is_complete()) {
            return Err(ChatError::Rejected("another client holds the account's identity".into()));
        }
        encryption.bootstrap_cross_signing(None).await.map_err(|error| match reading(error) {
            // The server wants a password for it, which says nothing of the token.
            ChatError::Unauthorized => ChatError::Rejected("the homeserver asks for a password".into()),
            error => error,
        })
    }
}

/// Once the first sync has published the device's keys.
pub async fn run(matrix: &Matrix) {
    matrix.synced.subscribe().wait_for(|synced| *synced).await.ok();
    let Some(session) = matrix.session.get().filter(|session| session.owns_device) else { return };
    while let Err(error) = Box::pin(session.sign()).await {
        tracing::warn!(%error, "the Matrix device is not cross-signed; `standcall doctor` says what to do");
        if !error.passes() {
            return;
        }
        tokio::time::sleep(error.wait().max(RETRY_AFTER)).await;
    }
}
