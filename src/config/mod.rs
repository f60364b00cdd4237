//! Turns `standcall.toml` and `roster.toml` into domain types.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;
use url::Url;

use crate::domain::ids::{Login, RepoName, RoomName};
use crate::domain::policy::{Policies, RepoPattern};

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
    /// How long finished rows are kept.
    pub(crate) retention: Duration,
    pub(crate) github: GitHubConfig,
    pub(crate) matrix: Option<MatrixConfig>,
    pub(crate) discord: Option<DiscordConfig>,
    pub(crate) policies: Policies,
}

#[derive(Clone, Debug)]
pub enum Database {
    Sqlite(PathBuf),
    /// The whole address, which may hold a password.
    Postgres(SecretString),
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
pub struct MatrixConfig {
    pub homeserver: Url,
    pub access_token: SecretString,
}

#[derive(Clone, Debug)]
pub struct DiscordConfig {
    pub token: SecretString,
    pub api_url: Url,
}
