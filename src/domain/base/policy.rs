//! What the operator chose, for all repositories or for some.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codeowners::Pattern;
use super::ids::{Login, RepoName};
use super::subject::SubjectRef;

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

impl Policy {
    pub fn horizon_for(&self, priority: bool) -> Duration {
        if priority { self.horizon / 2 } else { self.horizon }
    }
}

/// Who may link their own chat accounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SelfLink {
    /// Members of an organisation that has the App, and anybody in the map.
    Members,
    /// Only those who are in the map already.
    Roster,
    /// Nobody.
    Off,
}

/// When an approval stops counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StaleWhen {
    /// The code has changed. A clean rebase is no change.
    Content,
    /// The code has changed in a file that the approver owns, or that nobody else owns.
    Owned,
    /// The head is another commit.
    Head,
    /// Only when GitHub dismisses it.
    Never,
}

/// What to do about a missing reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::VariantArray)]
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::VariantArray,
)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::VariantArray)]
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

/// The keys that one table of the configuration sets.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub required_approvals: Option<u32>,
    pub stale: Option<StaleWhen>,
    pub solicit: Option<Solicit>,
    pub notify: Option<Notify>,
    pub notify_author: Option<bool>,
    pub wait_for_checks: Option<bool>,
    pub settle: Option<Duration>,
    pub grace: Option<Duration>,
    pub horizon: Option<Duration>,
    pub max_pings: Option<u32>,
    pub max_open_asks: Option<u32>,
    pub ignore_idle_after: Option<Duration>,
    pub ignore_labels: Option<Vec<String>>,
    pub ignore_authors: Option<Vec<Login>>,
    pub dry_run: Option<bool>,
    pub check_run: Option<CheckRun>,
}

impl Overrides {
    pub fn over(self, under: Policy) -> Policy {
        Policy {
            required_approvals: self.required_approvals.unwrap_or(under.required_approvals),
            stale: self.stale.unwrap_or(under.stale),
            solicit: self.solicit.unwrap_or(under.solicit),
            notify: self.notify.or(under.notify),
            notify_author: self.notify_author.unwrap_or(under.notify_author),
            wait_for_checks: self.wait_for_checks.unwrap_or(under.wait_for_checks),
            settle: self.settle.unwrap_or(under.settle),
            grace: self.grace.unwrap_or(under.grace),
            horizon: self.horizon.unwrap_or(under.horizon),
            max_pings: self.max_pings.unwrap_or(under.max_pings),
            max_open_asks: self.max_open_asks.unwrap_or(under.max_open_asks),
            ignore_idle_after: self.ignore_idle_after.unwrap_or(under.ignore_idle_after),
            ignore_labels: self.ignore_labels.unwrap_or(under.ignore_labels),
            ignore_authors: self.ignore_authors.unwrap_or(under.ignore_authors),
            dry_run: self.dry_run.unwrap_or(under.dry_run),
            check_run: self.check_run.unwrap_or(under.check_run),
        }
    }
}

/// The default policy, and what `[[repos]]` entries lay over it.
#[derive(Clone, Debug, Default)]
pub struct Policies {
    pub base: Policy,
    /// Later entries win.
    pub repos: Vec<(Vec<RepoPattern>, Overrides)>,
}

impl Policies {
    pub fn for_subject(&self, subject: &SubjectRef) -> Policy {
        subject.repo().map_or_else(|| self.base.clone(), |repo| self.of(repo))
    }

    pub fn of(&self, repo: &RepoName) -> Policy {
        self.repos
            .iter()
            .filter(|(patterns, _)| patterns.iter().any(|pattern| pattern.matches(repo)))
            .fold(self.base.clone(), |policy, (_, overrides)| overrides.clone().over(policy))
    }
}

/// `acme/api` or `acme/*`, matched without case.
#[derive(Clone, Debug)]
pub struct RepoPattern {
    text: String,
    folded: Pattern,
}

impl RepoPattern {
    /// `None` unless `pattern` has the form `owner/name`, where either may hold `*` and `?`.
    pub fn new(pattern: &str) -> Option<Self> {
        let is_part = |part: &str| {
            !part.is_empty()
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.*?".contains(&byte))
        };
        pattern.split_once('/').filter(|(owner, name)| is_part(owner) && is_part(name))?;
        Some(Self { text: pattern.to_owned(), folded: Pattern::new(&pattern.to_ascii_lowercase())? })
    }

    pub fn matches(&self, repo: &RepoName) -> bool {
        self.folded.matches(&repo.as_str().to_ascii_lowercase())
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_without_case() {
        let matches = |pattern, repo: &str| RepoPattern::new(pattern).unwrap().matches(&repo.into());
        assert!(
            matches("Acme/*", "acme/API") && matches("*/*", "a/b") && matches("acme/api-*", "acme/api-v2")
        );
        assert!(!matches("acme/*", "acme-evil/api") && !matches("acme/api", "acme/api-v2"));
        for pattern in ["acme", "acme/", "/api", "acme/api/src", "acme/a b", "https://github.com/acme"] {
            assert!(RepoPattern::new(pattern).is_none(), "{pattern}");
        }
    }
}
