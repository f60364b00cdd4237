//! Addresses on this service, for people to open.

use super::LiveConfig;
use crate::domain::base::ids::TeamName;

/// The board, narrowed to what is flagged.
pub const STUCK_PAGE: &str = "/?stuck=true";

#[derive(Clone)]
pub struct Links(LiveConfig);

impl Links {
    pub fn new(config: &LiveConfig) -> Self {
        Self(config.clone())
    }

    /// `None` if the service has no public address.
    pub fn to(&self, path: &str) -> Option<String> {
        Some(format!("{}{path}", self.0.get().public_url.as_ref()?.as_str().trim_end_matches('/')))
    }

    pub fn to_board_of(&self, team: &TeamName) -> Option<String> {
        let name: String = url::form_urlencoded::byte_serialize(team.as_str().as_bytes()).collect();
        self.to(&format!("/?team={name}"))
    }

    /// For a page that only a sign-in with GitHub opens.
    pub fn to_own(&self, path: &str) -> Option<String> {
        self.to(path).filter(|_| self.0.get().github.oauth.is_some())
    }

    pub fn is_on_tls_at(&self, host: &str) -> bool {
        self.0.get().public_url.as_ref().is_some_and(|url| url.scheme() == "https" && url.authority() == host)
    }
}
