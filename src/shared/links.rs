//! Addresses on this service, for people to open.

use url::Url;

use crate::config::Config;
use crate::domain::base::ids::TeamName;

/// The board, narrowed to what is flagged.
pub const STUCK_PAGE: &str = "/?stuck=true";

#[derive(Clone)]
pub struct Links {
    public_url: Option<Url>,
    signs_in: bool,
}

impl Links {
    pub fn new(config: &Config) -> Self {
        Self { public_url: config.public_url.clone(), signs_in: config.github.oauth.is_some() }
    }

    /// `None` if the service has no public address.
    pub fn to(&self, path: &str) -> Option<String> {
        Some(format!("{}{path}", self.public_url.as_ref()?.as_str().trim_end_matches('/')))
    }

    pub fn to_board_of(&self, team: &TeamName) -> Option<String> {
        let name: String = url::form_urlencoded::byte_serialize(team.as_str().as_bytes()).collect();
        self.to(&format!("/?team={name}"))
    }

    /// For a page that needs a sign-in with GitHub.
    pub fn to_own(&self, path: &str) -> Option<String> {
        self.to(path).filter(|_| self.signs_in)
    }

    pub fn is_on_tls_at(&self, host: &str) -> bool {
        self.public_url.as_ref().is_some_and(|url| url.scheme() == "https" && url.authority() == host)
    }
}
