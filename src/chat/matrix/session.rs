//! Signing in, and the key store that belongs to the bot's device.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use aws_lc_rs::digest::{SHA256, digest};
use matrix_sdk::authentication::matrix::MatrixSession;
use matrix_sdk::config::{RequestConfig, StoreConfig};
use matrix_sdk::cross_process_lock::CrossProcessLockConfig;
use matrix_sdk::ruma::api::IncomingResponse;
use matrix_sdk::ruma::api::client::account::whoami;
use matrix_sdk::ruma::api::client::keys::get_keys;
use matrix_sdk::ruma::encryption::DeviceKeys;
use matrix_sdk::ruma::{OwnedRoomId, OwnedUserId, UserId};
use matrix_sdk::store::{StateStoreDataKey, StateStoreDataValue};
use matrix_sdk::{
    Client, HttpError, SessionMeta, SessionTokens, SqliteCryptoStore, SqliteStateStore, SqliteStoreConfig,
};
use secrecy::ExposeSecret;

use super::errors::reading;
use crate::chat::{ChatError, DEADLINE};
use crate::config::MatrixConfig;

/// Set in the store of a device whose keys were made by another store.
const FOREIGN_DEVICE: &[u8] = b"standcall.foreign_device";
/// The sync token up to which all that was said has been stored.
const POSITION: &[u8] = b"standcall.position";

pub struct Session {
    pub client: Client,
    pub me: OwnedUserId,
    /// Whether this store holds the keys by which others know the device.
    pub owns_device: bool,
    /// Direct conversations that this process opened or accepted, which a sync may not show yet.
    pub directs: Mutex<HashMap<OwnedRoomId, OwnedUserId>>,
}

impl Session {
    /// Without `data_dir` nothing is kept, and the session must never sync: that would publish keys.
    pub async fn open(config: &MatrixConfig, data_dir: Option<&Path>) -> Result<Self, ChatError> {
        let http = reqwest::Client::builder()
            .user_agent(concat!("standcall/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(DEADLINE / 2)
            .build()
            .map_err(|error| reading(HttpError::from(error)))?;
        let identity = identify(&http, config).await.map_err(reading)?;
        let Some(device_id) = identity.device_id else {
            return Err(ChatError::Rejected("the access token has no device; get one by logging in".into()));
        };
        let meta = SessionMeta { user_id: identity.user_id, device_id };
        let me = meta.user_id.clone();

        // The stores that would hold messages are left in memory, and are never switched on.
        let mut stores = StoreConfig::new(CrossProcessLockConfig::SingleProcess);
        if let Some(data_dir) = data_dir {
            let dir = store_dir(data_dir, &meta);
            stores = on_disk(stores, &dir).await.map_err(|error| {
                ChatError::Unavailable(format!(
                    "the key store in {} cannot be opened: {error}",
                    dir.display()
                ))
            })?;
        }
        let client = Client::builder()
            .homeserver_url(&config.homeserver)
            .http_client(http)
            .request_config(RequestConfig::new().disable_retry().timeout(DEADLINE))
            .cross_process_store_config(CrossProcessLockConfig::SingleProcess)
            .with_enable_share_history_on_invite(false)
            .store_config(stores)
            .build()
            .await
            .map_err(|error| ChatError::Unavailable(error.to_string()))?;
        let tokens = SessionTokens {
            access_token: config.access_token.expose_secret().to_owned(),
            refresh_token: None,
        };
        rewind(&client).await?;
        client.restore_session(MatrixSession { meta, tokens }).await.map_err(reading)?;

        let mut session = Self { client, me, owns_device: false, directs: Mutex::default() };
        session.owns_device = data_dir.is_some() && session.check_device().await?;
        Ok(session)
    }

    /// Where the last sync ended, in this process or an earlier one.
    pub async fn sync_token(&self) -> Result<Option<String>, ChatError> {
        let stored =
            self.client.state_store().get_kv_data(StateStoreDataKey::SyncToken).await.map_err(reading)?;
        Ok(stored.and_then(|stored| stored.into_sync_token()))
    }

    /// The next start syncs from here.
    pub async fn keep_position(&self, token: &str) -> Result<(), ChatError> {
        self.client.state_store().set_custom_value_no_read(POSITION, token.into()).await.map_err(reading)
    }

    /// The keys that `user`'s devices have published.
    pub async fn published_keys(&self, user: &UserId) -> Result<Vec<DeviceKeys>, ChatError> {
        let mut request = get_keys::v3::Request::new();
        request.device_keys.insert(user.to_owned(), Vec::new());
        let mut response = self.client.send(request).await.map_err(reading)?;
        if !response.failures.is_empty() {
            return Err(ChatError::Unavailable("their homeserver did not answer".into()));
        }
        let devices = response.device_keys.remove(user).unwrap_or_default();
        Ok(devices.values().filter_map(|keys| keys.deserialize().ok()).collect())
    }

    /// Clients refuse a known device whose keys have changed, so nobody could read what it encrypts.
    /// The finding is stored, because our first sync overwrites the evidence.
    async fn check_device(&self) -> Result<bool, ChatError> {
        let store = self.client.state_store();
        if store.get_custom_value(FOREIGN_DEVICE).await.map_err(reading)?.is_some() {
            return Ok(false);
        }
        let ours = self.client.encryption().ed25519_key().await;
        let is_foreign = self.published_keys(&self.me).await?.iter().any(|keys| {
            Some(&*keys.device_id) == self.client.device_id()
                && !keys.keys.values().any(|key| Some(key) == ours.as_ref())
        });
        if is_foreign {
            store.set_custom_value(FOREIGN_DEVICE, vec![1]).await.map_err(reading)?;
        }
        Ok(!is_foreign)
    }
}

/// matrix-sdk stores its token as soon as a sync arrives, which is before anything in it is acted on.
async fn rewind(client: &Client) -> Result<(), ChatError> {
    let store = client.state_store();
    let position = store.get_custom_value(POSITION).await.map_err(reading)?;
    let Some(token) = position.and_then(|bytes| String::from_utf8(bytes).ok()) else { return Ok(()) };
    store
        .set_kv_data(StateStoreDataKey::SyncToken, StateStoreDataValue::SyncToken(token))
        .await
        .map_err(reading)
}

/// matrix-sdk makes no request with a token until it is told whose token that is.
async fn identify(http: &reqwest::Client, config: &MatrixConfig) -> Result<whoami::v3::Response, HttpError> {
    let url =
        format!("{}/_matrix/client/v3/account/whoami", config.homeserver.as_str().trim_end_matches('/'));
    let reply = http.get(url).bearer_auth(config.access_token.expose_secret()).send().await?;
    let (status, headers) = (reply.status(), reply.headers().clone());
    let mut response = http::Response::new(reply.bytes().await?);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(whoami::v3::Response::try_from_http_response(response)?)
}

/// Named by a digest, because both ids may hold any character.
pub fn store_dir(data_dir: &Path, meta: &SessionMeta) -> PathBuf {
    let name = digest(&SHA256, format!("{}\n{}", meta.user_id, meta.device_id).as_bytes());
    data_dir.join("matrix").join(hex::encode(&name.as_ref()[..8]))
}

async fn on_disk(stores: StoreConfig, dir: &Path) -> anyhow::Result<StoreConfig> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let config = SqliteStoreConfig::with_low_memory_config(dir);
    let stores = stores
        .state_store(SqliteStateStore::open_with_config(&config).await?)
        .crypto_store(SqliteCryptoStore::open_with_config(&config).await?);
    // SQLite gives the files that it makes later the mode of their database.
    for file in fs::read_dir(dir)? {
        fs::set_permissions(file?.path(), Permissions::from_mode(0o600))?;
    }
    Ok(stores)
}
