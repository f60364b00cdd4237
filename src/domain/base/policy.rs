//! What the operator chose, for all repositories or for some.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::account::Account;
use super::codeowners::Pattern;
use super::ids::{Login, RepoName, RoomName};
use super::labels;
use super::subject::SubjectRef;
use super::text::Untrusted;

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub required_approvals: u32,
    pub stale: StaleWhen,
    pub solicit: Solicit,
    pub notify: Notify,
    pub notify_author: bool,
    pub wait_for_checks: bool,
    pub settle: Duration,
    pub grace: Duration,
    /// Each 24 hours of it is one of the holder's working days.
    pub horizon: Duration,
    /// For an author who is not in the map, whom only GitHub tells.
    pub outsider_horizon: Duration,
    pub urgent_labels: Vec<String>,
    pub urgent_horizon: Duration,
    pub bots: Bots,
    pub draft_titles: Vec<String>,
    /// `None` is `operator_room`.
    pub alert_room: Option<RoomName>,
    pub max_pings: u32,
    pub max_open_asks: u32,
    pub ignore_idle_after: Duration,
    pub ignore_labels: Vec<String>,
    pub ignore_authors: Vec<Login>,
    pub hold_labels: Vec<String>,
    pub author_labels: Vec<String>,
    pub bot_logins: Vec<Login>,
    pub review_bots: Vec<Login>,
    pub review_bots_wait: Duration,
    pub dry_run: bool,
    pub check_run: CheckRun,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            required_approvals: 1,
            stale: StaleWhen::Owned,
            solicit: Solicit::Ask,
            notify: Notify::Either,
            notify_author: true,
            wait_for_checks: false,
            settle: Duration::from_secs(20),
            grace: Duration::from_mins(10),
            horizon: Duration::from_hours(2 * 24),
            outsider_horizon: Duration::from_hours(10 * 24),
            urgent_labels: words(["urgent", "hotfix"]),
            urgent_horizon: Duration::from_hours(2),
            bots: Bots::Batch,
            draft_titles: words(["WIP", "[WIP]", "Draft:"]),
            alert_room: None,
            max_pings: 6,
            max_open_asks: 5,
            ignore_idle_after: Duration::from_hours(30 * 24),
            ignore_labels: words(["autorelease: pending"]),
            ignore_authors: Vec::new(),
            hold_labels: words(["do-not-merge*", "do not merge", "hold", "on hold", "blocked"]),
            author_labels: words(["awaiting-author", "*waiting-on-author", "dequeued"]),
            bot_logins: Vec::new(),
            review_bots: Vec::new(),
            review_bots_wait: Duration::from_hours(1),
            dry_run: false,
            check_run: CheckRun::Off,
        }
    }
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

impl Policy {
    pub fn horizon_for(&self, priority: bool, urgent: bool) -> Duration {
        let usual = if priority { self.horizon / 2 } else { self.horizon };
        if urgent { usual.min(self.urgent_horizon) } else { usual }
    }

    pub fn is_urgent(&self, labels: &[String]) -> bool {
        labels::first_match(&self.urgent_labels, labels).is_some()
    }

    /// A marker counts in any case, and only as a whole word.
    pub fn is_draft_title(&self, title: &Untrusted) -> bool {
        let title = title.line(usize::MAX).to_lowercase();
        self.draft_titles.iter().map(|marker| marker.to_lowercase()).filter(|marker| !marker.is_empty()).any(
            |marker| {
                let runs_on = |rest: &str| {
                    marker.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric)
                };
                title.strip_prefix(&marker).is_some_and(|rest| !runs_on(rest))
            },
        )
    }

    /// A bot is matched with or without its `[bot]`.
    pub fn ignores_author(&self, author: &Account) -> bool {
        let stem = |login: &Login| login.folded().as_str().trim_end_matches("[bot]").to_owned();
        self.ignore_authors.iter().any(|login| {
            login.folded() == author.login.folded() || (author.bot && stem(login) == stem(&author.login))
        })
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

/// How often somebody hears of bots' pull requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Bots {
    /// Of each, like a person's.
    Each,
    /// At most once a working day.
    Batch,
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
    pub outsider_horizon: Option<Duration>,
    pub urgent_labels: Option<Vec<String>>,
    pub urgent_horizon: Option<Duration>,
    pub bots: Option<Bots>,
    pub draft_titles: Option<Vec<String>>,
    pub alert_room: Option<RoomName>,
    pub max_pings: Option<u32>,
    pub max_open_asks: Option<u32>,
    pub ignore_idle_after: Option<Duration>,
    pub ignore_labels: Option<Vec<String>>,
    pub ignore_authors: Option<Vec<Login>>,
    pub hold_labels: Option<Vec<String>>,
    pub author_labels: Option<Vec<String>>,
    pub bot_logins: Option<Vec<Login>>,
    pub review_bots: Option<Vec<Login>>,
    pub review_bots_wait: Option<Duration>,
    pub dry_run: Option<bool>,
    pub check_run: Option<CheckRun>,
}

impl Overrides {
    pub fn over(self, under: Policy) -> Policy {
        Policy {
            required_approvals: self.required_approvals.unwrap_or(under.required_approvals),
            stale: self.stale.unwrap_or(under.stale),
            solicit: self.solicit.unwrap_or(under.solicit),
            notify: self.notify.unwrap_or(under.notify),
            notify_author: self.notify_author.unwrap_or(under.notify_author),
            wait_for_checks: self.wait_for_checks.unwrap_or(under.wait_for_checks),
            settle: self.settle.unwrap_or(under.settle),
            grace: self.grace.unwrap_or(under.grace),
            horizon: self.horizon.unwrap_or(under.horizon),
            outsider_horizon: self.outsider_horizon.unwrap_or(under.outsider_horizon),
            urgent_labels: self.urgent_labels.unwrap_or(under.urgent_labels),
            urgent_horizon: self.urgent_horizon.unwrap_or(under.urgent_horizon),
            bots: self.bots.unwrap_or(under.bots),
            draft_titles: self.draft_titles.unwrap_or(under.draft_titles),
            alert_room: self.alert_room.or(under.alert_room),
            max_pings: self.max_pings.unwrap_or(under.max_pings),
            max_open_asks: self.max_open_asks.unwrap_or(under.max_open_asks),
            ignore_idle_after: self.ignore_idle_after.unwrap_or(under.ignore_idle_after),
            ignore_labels: self.ignore_labels.unwrap_or(under.ignore_labels),
            ignore_authors: self.ignore_authors.unwrap_or(under.ignore_authors),
            hold_labels: self.hold_labels.unwrap_or(under.hold_labels),
            author_labels: self.author_labels.unwrap_or(under.author_labels),
            bot_logins: self.bot_logins.unwrap_or(under.bot_logins),
            review_bots: self.review_bots.unwrap_or(under.review_bots),
            review_bots_wait: self.review_bots_wait.unwrap_or(under.review_bots_wait),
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
    pub fn alert_rooms(&self) -> impl Iterator<Item = &RoomName> {
        self.base.alert_room.iter().chain(self.repos.iter().filter_map(|(_, keys)| keys.alert_room.as_ref()))
    }

    /// No repository is live, so nothing at all is said in chat.
    pub fn is_all_a_dry_run(&self) -> bool {
        self.base.dry_run && self.repos.iter().all(|(_, keys)| keys.dry_run != Some(false))
    }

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
