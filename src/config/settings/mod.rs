//! Turns the keys of `standcall.toml` into a [`Config`], with defaults for those left out.

mod keys;
mod policy;
#[cfg(test)]
mod tests;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4};
use std::path::Path;
use std::time::Duration;

use url::Url;

use self::policy::PolicyKeys;
pub use self::policy::described_keys as policy_keys;
use super::document::{Document, Table};
use super::error::{ConfigError, Place, Problem};
use super::reload::Source;
use super::{
    Config, Database, DiscordConfig, Endpoint, GitHubConfig, MatrixConfig, OAuthConfig, SlackConfig,
    read_text,
};
use crate::domain::base::policy::{Policies, Policy, Scope, SelfLink};

pub const SIZE_LIMIT: u64 = 1 << 20;
pub const LISTEN: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 8080));

pub fn config(path: &Path) -> Result<Config, ConfigError> {
    parse(path, text_of(path)?)
}

/// As if the file at `path` held this text.
pub fn parse(path: &Path, text: String) -> Result<Config, ConfigError> {
    let source = Source { path: path.to_owned(), text: text.as_str().into() };
    let document = document(path, text);
    let file = document.read::<keys::File, keys::File>()?;
    document.finish(assemble(&document, file, source))
}

pub fn endpoint(path: &Path) -> Result<Endpoint, ConfigError> {
    let document = open(path)?;
    let access = document.read::<keys::Access, keys::File>()?;
    let token = document.finish(access.admin_token)?.0;
    let address = from_here(access.listen.unwrap_or(LISTEN));
    let url = Url::parse(&format!("http://{address}")).map_err(|why| {
        let cause = format!("listen is {address}, which a command cannot connect to ({why})");
        ConfigError::new(Place::file(path), cause, "set STANDCALL_URL and STANDCALL_TOKEN.")
    })?;
    Ok(Endpoint { url, token })
}

/// How this machine reaches what listens on `address`.
pub fn from_here(address: SocketAddr) -> SocketAddr {
    match address {
        SocketAddr::V4(any) if any.ip().is_unspecified() => (Ipv4Addr::LOCALHOST, any.port()).into(),
        SocketAddr::V6(any) if any.ip().is_unspecified() => (Ipv6Addr::LOCALHOST, any.port()).into(),
        address => address,
    }
}

pub fn database(path: &Path) -> Result<Database, ConfigError> {
    let document = open(path)?;
    let storage = document.read::<keys::Storage, keys::File>()?;
    document.finish(Some(database_or_default(&document, storage)))
}

#[cfg(test)]
pub fn schema() -> serde_json::Value {
    <keys::File as super::schema::Described>::schema()
}

fn open(path: &Path) -> Result<Document, ConfigError> {
    Ok(document(path, text_of(path)?))
}

fn text_of(path: &Path) -> Result<String, ConfigError> {
    read_text(path, SIZE_LIMIT).map_err(|error| {
        error.fix_if_missing("run `standcall init` to make one, or name yours with --config.")
    })
}

fn document(path: &Path, text: String) -> Document {
    let homes = vec![
        ("at the top of the file, above every [header]", keys::File::keys()),
        ("under [github]", keys::GitHub::keys()),
        ("under [policy]", PolicyKeys::keys()),
        ("under [[repos]]", keys::Scope::keys()),
    ];
    Document::new(path, text, homes)
}

fn assemble(document: &Document, (access, (storage, service)): keys::File, source: Source) -> Option<Config> {
    let github = github(document, service.github?)?;
    let repos = service.repos.into_iter().flatten();
    Some(Config {
        source,
        listen: access.listen.unwrap_or(LISTEN),
        public_url: service.public_url,
        replica_url: service.replica_url.map(|url| url.0),
        database: database_or_default(document, storage),
        data_dir: service.data_dir.unwrap_or_else(|| document.resolve("data")),
        roster: service.roster.unwrap_or_else(|| document.resolve("roster.toml")),
        admin_token: access.admin_token?.0,
        operator_room: service.operator_room,
        operators: service.operators.unwrap_or_default(),
        self_link: service.self_link.unwrap_or(SelfLink::Members),
        retention: service.retention.map_or(Duration::from_hours(90 * 24), |period| period.0),
        jobs_at_once: service.jobs_at_once.map_or(256, |count| count.0 as usize),
        github,
        matrix: service.matrix.and_then(matrix),
        discord: service.discord.and_then(discord),
        slack: service.slack.and_then(slack),
        policies: Policies {
            base: service.policy.map(|keys| keys.0).unwrap_or_default().over(Policy::default()),
            repos: repos
                .filter_map(|(scope, policy)| {
                    Some((Scope { repos: scope.r#match?, branches: scope.base.map(|base| base.0) }, policy.0))
                })
                .collect(),
        },
    })
}

fn database_or_default(document: &Document, storage: keys::Storage) -> Database {
    storage.database.unwrap_or_else(|| Database::Sqlite(document.resolve("standcall.db")))
}

fn github(document: &Document, keys: keys::GitHub) -> Option<GitHubConfig> {
    let half = |place, given, other| {
        if !document.has_problem_with(other) {
            let cause = format!("{given} is set without {other}, and signing in with GitHub needs both");
            document.report(Problem::new(place, cause, format!("add {other}, or remove {given}.")));
        }
        None
    };
    let oauth = match (keys.client_id, keys.client_secret) {
        (Some(id), Some(secret)) => Some(OAuthConfig { client_id: id.value, client_secret: secret.value }),
        (Some(id), None) => half(id.place, "client_id", "client_secret"),
        (None, Some(secret)) => half(secret.place, "client_secret", "client_id"),
        (None, None) => None,
    };
    let allow = keys.allow?;
    if allow.value.is_empty() && !document.has_problem_with("allow") {
        let fix = r#"list the repositories to watch, like `allow = ["acme/*"]`."#;
        document.report(Problem::new(
            allow.place,
            "allow is empty, so every repository would be ignored",
            fix,
        ));
    }
    Some(GitHubConfig {
        app_id: keys.app_id?.0.unsigned_abs(),
        private_key: keys.private_key?.0,
        webhook_secret: keys.webhook_secret?,
        oauth,
        api_url: keys.api_url.unwrap_or_else(|| known("https://api.github.com")),
        allow: allow.value,
        sweep_every: keys.sweep_every.map_or(Duration::from_mins(10), |period| period.0),
    })
}

fn matrix(keys: keys::Matrix) -> Option<MatrixConfig> {
    Some(MatrixConfig { homeserver: keys.homeserver?, access_token: keys.access_token?.0 })
}

fn discord(keys: keys::Discord) -> Option<DiscordConfig> {
    let api_url = keys.api_url.unwrap_or_else(DiscordConfig::usual_url);
    Some(DiscordConfig { token: keys.token?.0, api_url })
}

impl DiscordConfig {
    pub fn usual_url() -> Url {
        known("https://discord.com")
    }
}

fn slack(keys: keys::Slack) -> Option<SlackConfig> {
    let (app_token, api_url) =
        (keys.app_token.map(|token| token.0), keys.api_url.unwrap_or_else(SlackConfig::usual_url));
    Some(SlackConfig { bot_token: keys.bot_token?.0, app_token, api_url })
}

impl SlackConfig {
    pub fn usual_url() -> Url {
        known("https://slack.com/api")
    }
}

fn known(address: &'static str) -> Url {
    Url::parse(address).expect("the default addresses are valid")
}
