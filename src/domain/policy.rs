//! What the operator chose, for all repositories or for some.

use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ids::{Login, RepoName};

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub required_approvals: u32,
    pub stale: StaleWhen,
    pub solicit: Solicit,
    /// `None` is `stand`, or `person` while the roster has no agents.
    pub notify: Option<Notify>,
    pub notify_author: bool,
    pub wait_for_checks: bool,
    pub settle: Duration,
    pub grace: Duration,
    /// Each 24 hours of it is one of the holder's working days.
    pub horizon: Duration,
    pub max_pings: u32,
    pub max_open_asks: u32,
    pub ignore_idle_after: Duration,
    pub ignore_labels: Vec<String>,
    pub ignore_authors: Vec<Login>,
    pub dry_run: bool,
    pub check_run: CheckRun,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            required_approvals: 1,
            stale: StaleWhen::Content,
            solicit: Solicit::Ask,
            notify: None,
            notify_author: true,
            wait_for_checks: false,
            settle: Duration::from_secs(20),
            grace: Duration::from_mins(10),
            horizon: Duration::from_hours(2 * 24),
            max_pings: 6,
            max_open_asks: 5,
            ignore_idle_after: Duration::from_hours(30 * 24),
            ignore_labels: Vec::new(),
            ignore_authors: Vec::new(),
            dry_run: false,
            check_run: CheckRun::Off,
        }
    }
}

/// When an approval stops counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StaleWhen {
    /// The code has changed. A clean rebase is no change.
    Content,
    /// The head is another commit.
    Head,
    /// Only when GitHub dismisses it.
    Never,
}

/// What to do about a missing reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Solicit {
    /// Pick someone and ask them in chat.
    Ask,
    /// Also request their review on GitHub.
    Request,
    /// Only flag the pull request.
    Off,
}

/// Whom to mention for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Notify {
    /// Their Stand. Someone without one is refused.
    Stand,
    /// Their Stand if they have one, else them.
    Either,
    /// Them.
    Person,
    /// Them and their Stand.
    Both,
}

/// Whether to show the verdict on GitHub as a check run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckRun {
    /// No check run.
    Off,
    /// Success when ready, otherwise neutral.
    Report,
    /// Success when ready, otherwise failure.
    Enforce,
}

/// The default policy, and what `[[repos]]` entries lay over it.
#[derive(Clone, Debug, Default)]
pub struct Policies {
    pub base: Policy,
}

impl Policies {
    pub fn of(&self, _repo: &RepoName) -> Policy {
        self.base.clone()
    }
}

/// `acme/api` or `acme/*`, matched without case.
#[derive(Clone, Debug)]
pub struct RepoPattern(GlobMatcher);

impl RepoPattern {
    /// `None` unless `pattern` is a glob of the form `owner/name`.
    pub fn new(pattern: &str) -> Option<Self> {
        let (owner, name) = pattern.split_once('/')?;
        if owner.is_empty() || name.is_empty() || name.contains('/') || pattern.contains(char::is_whitespace)
        {
            return None;
        }
        let glob = GlobBuilder::new(pattern).case_insensitive(true).literal_separator(true).build().ok()?;
        Some(Self(glob.compile_matcher()))
    }

    pub fn matches(&self, repo: &RepoName) -> bool {
        self.0.is_match(repo.as_str())
    }

    pub fn as_str(&self) -> &str {
        self.0.glob().glob()
    }
}
