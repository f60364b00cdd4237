//! What the operator chose, for all repositories or for some.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::account::Account;
use super::calendar::Calendar;
use super::codeowners::Pattern;
use super::ids::{Login, RepoName, RoomName};
use super::labels;
use super::policy_keys::policy_keys;
use super::subject::SubjectRef;
use super::text::Untrusted;
use super::work_span::WorkSpan;

macro_rules! declare {
    ($($(#[doc = $about:literal])+ $key:ident: $kind:ty = $default:expr, read as $reader:ty $(, like $example:literal)?;)+) => {
        /// Its keys are declared in `policy_keys.rs`.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Policy {
            $($(#[doc = $about])+ pub $key: $kind,)+
        }

        impl Default for Policy {
            fn default() -> Self {
                Self { $($key: $default,)+ }
            }
        }

        /// The keys that one table of the configuration sets.
        #[derive(Clone, Debug, Default)]
        pub struct Overrides {
            $(pub $key: Option<$kind>,)+
        }

        impl Overrides {
            pub fn over(self, under: Policy) -> Policy {
                Policy { $($key: self.$key.unwrap_or(under.$key),)+ }
            }
        }
    };
}
policy_keys!(declare);

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

/// What gives a step another horizon than the policy's.
pub struct Haste {
    pub team_horizon: Option<Duration>,
    pub priority: bool,
    pub urgent: bool,
}

impl Policy {
    pub fn horizon_for(&self, calendar: &Calendar, haste: Haste) -> WorkSpan {
        let horizon = WorkSpan::from(haste.team_horizon.unwrap_or(self.horizon));
        let usual = if haste.priority { horizon.divided_by(2) } else { horizon };
        if !haste.urgent {
            return usual;
        }
        std::cmp::min_by_key(usual, self.urgent_horizon.into(), |span| calendar.length_of(*span))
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Bots {
    /// Of each, like a person's.
    Each,
    /// At most once a working day.
    Batch,
}

/// Whom to mention for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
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

/// Which pull requests get a comment that says who has the next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StatusComments {
    /// None.
    Off,
    /// Those whose author chat cannot reach.
    Outsiders,
    /// All.
    All,
}

/// The default policy, and what `[[repos]]` entries lay over it.
#[derive(Clone, Debug, Default)]
pub struct Policies {
    pub base: Policy,
    /// Later entries win.
    pub repos: Vec<(Scope, Overrides)>,
}

/// The pull requests that one `[[repos]]` entry is for.
#[derive(Clone, Debug)]
pub struct Scope {
    pub repos: Vec<RepoPattern>,
    /// `None` for every branch.
    pub branches: Option<Vec<BranchPattern>>,
}

impl Scope {
    fn has_repo(&self, repo: &RepoName) -> bool {
        self.repos.iter().any(|pattern| pattern.matches(repo))
    }

    fn has_branch(&self, branch: Option<&str>) -> bool {
        let Some(patterns) = &self.branches else { return true };
        branch.is_some_and(|branch| patterns.iter().any(|pattern| labels::fits(&pattern.0, branch)))
    }
}

/// `main` or `release/*`, matched as a label is.
#[derive(Clone, Debug)]
pub struct BranchPattern(pub String);

impl Policies {
    pub fn alert_rooms(&self) -> impl Iterator<Item = &RoomName> {
        self.base
            .alert_room
            .iter()
            .chain(self.repos.iter().filter_map(|(_, keys)| keys.alert_room.as_ref()?.as_ref()))
    }

    /// No repository is live, so nothing at all is said in chat.
    pub fn is_all_a_dry_run(&self) -> bool {
        self.base.dry_run && self.repos.iter().all(|(_, keys)| keys.dry_run != Some(false))
    }

    pub fn for_subject(&self, subject: &SubjectRef, branch: Option<&str>) -> Policy {
        subject.repo().map_or_else(|| self.base.clone(), |repo| self.of(repo, branch))
    }

    /// Without a branch, the entries that name one are left out.
    pub fn of(&self, repo: &RepoName, branch: Option<&str>) -> Policy {
        let mut policy = self.base.clone();
        for (scope, overrides) in &self.repos {
            if scope.has_repo(repo) && scope.has_branch(branch) {
                policy = overrides.clone().over(policy);
            }
        }
        policy
    }

    /// Whether this holds of the repository's policy, or of that for some of its branches.
    pub fn anywhere_in(&self, repo: &RepoName, holds: impl Fn(&Policy) -> bool) -> bool {
        let mut patterns = self.repos.iter().flat_map(|(scope, _)| scope.branches.iter().flatten());
        // A pattern matches itself, and so stands for the branches that it matches.
        holds(&self.of(repo, None)) || patterns.any(|pattern| holds(&self.of(repo, Some(&pattern.0))))
    }
}

/// `acme/api` or `acme/*`, matched without case.
#[derive(Clone, Debug)]
pub struct RepoPattern {
    text: String,
    folded: Pattern,
}

impl PartialEq for RepoPattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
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
