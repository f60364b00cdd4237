//! Turns `standcall.toml` and `roster.toml` into domain types.

mod document;
mod error;
pub mod form;
pub mod history;
pub mod import;
mod reload;
pub mod roster;
#[cfg(test)]
mod schema;
mod secret;
mod settings;
pub mod starter;
mod text;
mod values;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use secrecy::SecretString;
use url::Url;

pub use self::error::ConfigError;
pub use self::settings::{LISTEN, from_here, policy_keys};
pub use self::text::read_text;
pub use self::values::web_address;
use crate::domain::base::ids::{Login, RepoName, RoomName};
use crate::domain::base::policy::{Policies, RepoPattern, SelfLink};
use crate::domain::base::provider::Provider;

/// A checked `standcall.toml`, with its secrets read and its paths resolved.
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) listen: SocketAddr,
    pub(crate) public_url: Option<Url>,
    /// Where other replicas reach this one. `None` is the address it listens on.
    pub(crate) replica_url: Option<Url>,
    pub(crate) database: Database,
    pub(crate) data_dir: PathBuf,
    pub(crate) roster: PathBuf,
    pub(crate) admin_token: SecretString,
    pub(crate) operator_room: Option<RoomName>,
    /// GitHub logins of those who may act on anybody's ask.
    pub(crate) operators: Vec<Login>,
    pub(crate) self_link: SelfLink,
    /// How long finished rows are kept.
    pub(crate) retention: Duration,
    pub(crate) jobs_at_once: usize,
    pub(crate) github: GitHubConfig,
    pub(crate) matrix: Option<MatrixConfig>,
    pub(crate) discord: Option<DiscordConfig>,
    pub(crate) slack: Option<SlackConfig>,
    pub(crate) policies: Policies,
    source: reload::Source,
}

impl Config {
    /// Reads and checks a `standcall.toml`. The error lists every fault, each with its line and fix.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        settings::config(path.as_ref())
    }

    pub(crate) fn providers(&self) -> Vec<Provider> {
        let matrix = self.matrix.as_ref().map(|_| Provider::Matrix);
        let discord = self.discord.as_ref().map(|_| Provider::Discord);
        [matrix, discord, self.slack.as_ref().map(|_| Provider::Slack)].into_iter().flatten().collect()
    }

    pub(crate) fn chat(&self) -> ChatConfig {
        ChatConfig {
            matrix: self.matrix.clone(),
            discord: self.discord.clone(),
            slack: self.slack.clone(),
            data_dir: self.data_dir.clone(),
        }
    }
}

/// Where a command finds the running service.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub url: Url,
    pub token: SecretString,
}

impl Endpoint {
    /// Reads only `listen` and `admin_token`, so no other secret has to be at hand.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        settings::endpoint(path.as_ref())
    }
}

#[derive(Clone, Debug)]
pub enum Database {
    Sqlite(PathBuf),
    /// The whole address, which may hold a password.
    Postgres(SecretString),
}

impl Database {
    /// Reads only `database`, so no other secret has to be at hand.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        settings::database(path.as_ref())
    }
}

#[derive(Clone, Debug)]
pub struct GitHubConfig {
    pub app_id: u64,
    pub private_key: SecretString,
    pub webhook_secret: SecretString,
    /// For signing in to the pages with GitHub.
    pub oauth: Option<OAuthConfig>,
    pub api_url: Url,
    pub allow: Vec<RepoPattern>,
    pub sweep_every: Duration,
}

impl GitHubConfig {
    pub fn allows(&self, repo: &RepoName) -> bool {
        self.allow.iter().any(|pattern| pattern.matches(repo))
    }
}

#[derive(Clone, Debug)]
pub struct OAuthConfig {
    pub client_id: String,
    pub client_secret: SecretString,
}

#[derive(Clone, Debug)]
pub struct ChatConfig {
    pub matrix: Option<MatrixConfig>,
    pub discord: Option<DiscordConfig>,
    pub slack: Option<SlackConfig>,
    pub data_dir: PathBuf,
}

impl ChatConfig {
    /// One provider, by its address and its token.
    pub fn only(provider: Provider, url: Url, token: SecretString, data_dir: PathBuf) -> Self {
        let mut config = Self { matrix: None, discord: None, slack: None, data_dir };
        match provider {
            Provider::Matrix => config.matrix = Some(MatrixConfig { homeserver: url, access_token: token }),
            Provider::Discord => config.discord = Some(DiscordConfig { token, api_url: url }),
            Provider::Slack => {
                config.slack = Some(SlackConfig { bot_token: token, app_token: None, api_url: url })
            }
        }
        config
    }
}

#[derive(Clone, Debug)]
pub struct MatrixConfig {
    pub homeserver: Url,
    pub access_token: SecretString,
}

#[derive(Clone, Debug)]
pub struct DiscordConfig {
    pub token: SecretString,
    pub api_url: Url,
}

#[derive(Clone, Debug)]
pub struct SlackConfig {
    pub bot_token: SecretString,
    /// For Socket Mode. Without it nothing is heard.
    pub app_token: Option<SecretString>,
    pub api_url: Url,
}
