//! Which parts of `standcall.toml` take effect while the service runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use secrecy::{ExposeSecret, SecretString};
use strum::VariantArray;

use super::{ChatConfig, Config, GitHubConfig, read_text, settings};
use crate::domain::base::provider::Provider;
use crate::domain::base::text::digest;

/// These and `github.allow` are what [`Config::updated_from`] takes.
const LIVE_KEYS: [&str; 6] = ["policy", "repos", "public_url", "matrix", "discord", "slack"];

/// The file that a configuration was read from.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// It may hold secrets.
    pub(super) text: SecretString,
}

impl Config {
    pub(crate) fn path(&self) -> &Path {
        &self.source.path
    }

    /// Of the text that it was read from.
    pub(crate) fn digest(&self) -> String {
        digest(self.source.text.expose_secret())
    }

    /// The same for the file as it is now. `None` if it cannot be read.
    pub(crate) fn digest_of(path: &Path) -> Option<String> {
        Some(digest(&read_text(path, settings::SIZE_LIMIT).ok()?))
    }

    pub(crate) fn updated_from(&self, file: Self) -> Self {
        Self {
            policies: file.policies,
            public_url: file.public_url,
            matrix: file.matrix,
            discord: file.discord,
            slack: file.slack,
            github: GitHubConfig { allow: file.github.allow, ..self.github.clone() },
            ..self.clone()
        }
    }

    /// The other keys that `file` has changed since the start.
    pub(crate) fn keys_that_wait_in(&self, file: &Self) -> Vec<String> {
        let (old, new) = (self.fixed_keys(), file.fixed_keys());
        let mut changed = BTreeSet::new();
        changed.extend(old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).cloned());
        // Port 0 is whichever port is free, so a file that names one may name this very one.
        if self.listen.port() == 0 {
            changed.remove("listen");
        }
        Vec::from_iter(changed)
    }

    fn fixed_keys(&self) -> toml::Table {
        let mut keys: toml::Table = self.source.text.expose_secret().parse().unwrap_or_default();
        keys.retain(|key, _| !LIVE_KEYS.contains(&key));
        if let Some(toml::Value::Table(github)) = keys.remove("github") {
            let fixed = github.into_iter().filter(|(key, _)| key != "allow");
            keys.extend(fixed.map(|(key, value)| (format!("github.{key}"), value)));
        }
        keys
    }
}

impl ChatConfig {
    /// Its address and its tokens.
    fn access_to(&self, provider: Provider) -> Option<Vec<&str>> {
        Some(match provider {
            Provider::Matrix => {
                let matrix = self.matrix.as_ref()?;
                vec![matrix.homeserver.as_str(), matrix.access_token.expose_secret()]
            }
            Provider::Discord => {
                let discord = self.discord.as_ref()?;
                vec![discord.api_url.as_str(), discord.token.expose_secret()]
            }
            Provider::Slack => {
                let slack = self.slack.as_ref()?;
                let app_token = slack.app_token.as_ref().map_or("", ExposeSecret::expose_secret);
                vec![slack.api_url.as_str(), slack.bot_token.expose_secret(), app_token]
            }
        })
    }
}

impl PartialEq for ChatConfig {
    fn eq(&self, other: &Self) -> bool {
        Provider::VARIANTS.iter().all(|provider| self.access_to(*provider) == other.access_to(*provider))
    }
}
