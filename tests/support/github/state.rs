//! What the GitHub stand-in knows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;

use super::hooks::Hooks;
use super::site::Site;
use crate::support::clock::TestClock;

pub struct State {
    /// When each write was made.
    pub writes: Vec<Timestamp>,
    pub clock: TestClock,
    pub users: BTreeMap<i64, User>,
    pub teams: Vec<Team>,
    pub installations: Vec<Installation>,
    pub repos: Vec<Repo>,
    pub commits: HashMap<String, Commit>,
    /// Each token's installation and expiry.
    pub tokens: HashMap<String, (usize, Timestamp)>,
    pub check_runs: BTreeMap<i64, CheckRun>,
    pub hooks: Hooks,
    pub site: Site,
    /// How often each GraphQL operation was answered.
    pub operations: HashMap<String, usize>,
    /// Given for these operations, whatever the state is.
    pub fixed_answers: HashMap<&'static str, serde_json::Value>,
    /// Given for these fields of every pull request that is read.
    pub fixed_fields: Vec<(&'static str, serde_json::Value)>,
    /// A field of a pull request that comes back null, with an error.
    pub broken_field: Option<&'static str>,
    /// A field of a pull request that the App may not see.
    pub forbidden_field: Option<&'static str>,
    pub points: u32,
    /// It is an Enterprise Server of this version, and knows no newer fields.
    pub server_version: Option<&'static str>,
    /// The personal token is an administrator's, whom classic protection does not bind.
    pub token_is_admins: bool,
    pub last_id: i64,
}

pub struct User {
    pub id: i64,
    pub login: String,
    pub can_write: bool,
    pub busy_until: Option<Timestamp>,
    /// The one on their profile.
    pub email: Option<String>,
}

pub struct Team {
    pub id: i64,
    /// `organization/slug`. The slug of an enterprise's team begins with `ent:`.
    pub name: String,
    pub members: Vec<i64>,
}

pub struct Installation {
    pub id: i64,
    pub owner: String,
    pub suspended: bool,
    pub removed: bool,
    /// It is on a person's account, not an organization's.
    pub personal: bool,
    /// Permissions that were not granted, such as `members` or `checks:write`.
    pub lacks: Vec<&'static str>,
    /// It may read Actions, which the manifest does not ask for, and so sees a run's workflow.
    pub reads_actions: bool,
    /// Events that the App is not subscribed to.
    pub unsubscribed: Vec<&'static str>,
    pub hourly_limit: u32,
    pub rest: Quota,
    pub graphql: Quota,
}

#[derive(Default)]
pub struct Quota {
    pub used: u32,
    pub resets_at: Timestamp,
}

pub struct Repo {
    pub id: i64,
    pub name: String,
    pub former_names: Vec<String>,
    /// False once it is deleted, or taken out of the installation.
    pub visible: bool,
    pub settings: Settings,
    pub base: String,
    pub pulls: Vec<Pull>,
    pub open: BTreeSet<u32>,
}

/// What an administrator decides about a repository.
#[derive(Default)]
pub struct Settings {
    pub public: bool,
    pub archived: bool,
    /// The approvals that each ruleset asks for. A new repository has one that asks for one.
    pub rulesets: Vec<u32>,
    /// The same for a ruleset of the enterprise, which only REST lists.
    pub enterprise_ruleset: Option<u32>,
    /// That ruleset wants threads resolved.
    pub enterprise_threads: bool,
    /// Somebody blocks whose review no API attributes.
    pub unseen_block: bool,
    pub classic: Option<u32>,
    /// Copilot's approval counts. No API shows this setting.
    pub copilot_approves: bool,
    /// Logins that have no access to it at all.
    pub closed_to: Vec<&'static str>,
    /// Teams without write access of their own, which are no code owners.
    pub read_only_teams: Vec<&'static str>,
    /// A larger page of pull requests or of files takes over ten seconds.
    pub slow_above: Option<usize>,
    pub dismiss_stale: bool,
    pub code_owner_review: bool,
    pub last_push_approval: bool,
    /// The names of the checks that must pass.
    pub required_checks: BTreeSet<String>,
    pub resolved_threads: bool,
    /// Types of rule that have no more to show, such as `REQUIRED_SIGNATURES`.
    pub other_rules: Vec<&'static str>,
    /// Team, file pattern and approvals.
    pub required_teams: Vec<(&'static str, &'static str, u32)>,
    /// Keeps `reviewDecision` at `REVIEW_REQUIRED`, for a reason that no API shows.
    pub unseen_requirement: bool,
    /// Questions about rules are answered with "Upgrade".
    pub free_plan: bool,
    /// Path and text of each file on the base branch.
    pub files: BTreeMap<&'static str, String>,
}

#[derive(Clone)]
pub struct Pull {
    pub number: u32,
    pub title: String,
    pub author: i64,
    pub state: &'static str,
    pub draft: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub labels: Vec<String>,
    pub head: Commit,
    /// Those before the head. A force push replaces them.
    pub earlier_commits: Vec<Commit>,
    pub base_branch: String,
    /// It is in a stack on `main`, and not merely based on another branch.
    pub stacked: bool,
    /// GraphQL cannot list its files.
    pub huge: bool,
    /// Who last changed the diff, and how many reviews there were by then.
    pub last_push: (i64, usize),
    pub conflicts: bool,
    /// The state of the head's one commit status.
    pub checks: Option<&'static str>,
    /// The head's check runs, superseded ones too.
    pub runs: Vec<Run>,
    pub own_check: Option<i64>,
    /// The base must be merged in first.
    pub behind: bool,
    /// GitHub has not yet worked out whether it can merge.
    pub unknown: bool,
    pub auto_merge: bool,
    /// The commit that the merge queue tests, while it is in it.
    pub queued: Option<String>,
    /// Why it left the queue, until it is pushed to or enters again.
    pub dequeued: Option<&'static str>,
    pub assignees: Vec<i64>,
    pub threads: Vec<Thread>,
    pub requests: Vec<Reviewer>,
    pub reviews: Vec<Review>,
    pub comments: Vec<Comment>,
    pub events: Vec<(Timestamp, Event)>,
    /// Every action that a webhook was due for.
    pub actions: Vec<(Timestamp, String)>,
    /// Files that it moves, from and to.
    pub renames: Vec<(&'static str, &'static str)>,
    /// An older state, and how many more reads will show it.
    pub lag: Option<(Box<Pull>, usize)>,
}

#[derive(Clone)]
pub struct Run {
    pub id: i64,
    pub name: String,
    /// The workflow, which is also its check suite.
    pub workflow: i64,
    /// `PENDING` until it has a conclusion.
    pub outcome: &'static str,
}

#[derive(Clone, Default)]
pub struct Text {
    pub body: String,
    pub edited_at: Option<Timestamp>,
    pub hidden: bool,
}

impl From<&str> for Text {
    fn from(body: &str) -> Self {
        Self { body: body.into(), ..Self::default() }
    }
}

/// A plain comment.
#[derive(Clone)]
pub struct Comment {
    pub id: i64,
    pub by: i64,
    pub at: Timestamp,
    pub text: Text,
}

#[derive(Clone)]
pub struct Thread {
    /// Who opened it.
    pub by: i64,
    pub resolved_by: Option<i64>,
    /// Each with the review that it came in. Even a lone reply is a review.
    pub comments: Vec<(i64, Text)>,
}

#[derive(Clone)]
pub struct Commit {
    pub oid: String,
    pub base: String,
    pub by: i64,
    pub at: Timestamp,
    pub paths: Arc<[String]>,
    /// Commits with equal `content` and `paths` make the same change.
    pub content: u32,
    /// How often each file was changed by itself.
    pub edits: BTreeMap<String, u32>,
    /// The files of the pull request that it was built on. Against any base but its own, they are in its diff.
    pub below: Arc<[String]>,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reviewer {
    User(i64),
    Team(usize),
}

#[derive(Clone)]
pub struct Review {
    pub id: i64,
    pub by: i64,
    pub state: &'static str,
    pub at: Timestamp,
    pub commit: String,
    pub text: Text,
}

#[derive(Clone)]
pub enum Event {
    /// Of whom, and by whom.
    Requested(Reviewer, i64),
    Dismissed {
        review: i64,
        was: &'static str,
        by_push: Option<String>,
    },
    DismissedForBase {
        review: i64,
    },
    ForcePushed {
        by: i64,
        from: String,
        to: String,
    },
    BaseForcePushed {
        from: String,
    },
    Drafted {
        by: i64,
    },
    Ready,
    Labelled {
        by: i64,
        name: String,
    },
    Dequeued {
        reason: &'static str,
    },
}

#[derive(Clone, Debug)]
pub struct CheckRun {
    pub name: String,
    pub head: String,
    pub conclusion: String,
    pub title: String,
    pub summary: String,
}

impl State {
    pub fn new(clock: TestClock) -> Self {
        Self {
            clock,
            users: BTreeMap::new(),
            teams: Vec::new(),
            installations: Vec::new(),
            repos: Vec::new(),
            commits: HashMap::new(),
            tokens: HashMap::new(),
            check_runs: BTreeMap::new(),
            hooks: Hooks::default(),
            site: Site::default(),
            operations: HashMap::new(),
            fixed_answers: HashMap::new(),
            fixed_fields: Vec::new(),
            broken_field: None,
            forbidden_field: None,
            points: 0,
            writes: Vec::new(),
            server_version: None,
            token_is_admins: false,
            last_id: 1000,
        }
    }

    /// GitHub's times have whole seconds.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_second(self.clock.time().as_second()).unwrap()
    }

    pub fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn next_hash(&mut self) -> String {
        let mut random = fastrand::Rng::with_seed(self.next_id().cast_unsigned());
        format!("{:032x}{:08x}", random.u128(..), random.u32(..))
    }

    pub fn find_user(&self, login: &str) -> Option<&User> {
        self.users.values().find(|user| user.login.eq_ignore_ascii_case(login))
    }

    /// Signs them up at their first mention. People get write access, bots do not.
    pub fn user(&mut self, login: &str) -> &mut User {
        let known = self.find_user(login).map(|user| user.id);
        let id = known.unwrap_or_else(|| self.next_id());
        self.users.entry(id).or_insert_with(|| User {
            id,
            login: login.into(),
            can_write: !login.ends_with("[bot]"),
            busy_until: None,
            email: None,
        })
    }

    pub fn team(&mut self, name: &str) -> usize {
        self.teams.iter().position(|team| team.name == name).unwrap_or_else(|| {
            let id = self.next_id();
            self.teams.push(Team { id, name: name.into(), members: Vec::new() });
            self.teams.len() - 1
        })
    }

    /// A login, or `organization/slug` for a team.
    pub fn reviewer(&mut self, name: &str) -> Reviewer {
        if name.contains('/') { Reviewer::Team(self.team(name)) } else { Reviewer::User(self.user(name).id) }
    }

    /// Installs the App on `owner` at its first mention.
    pub fn installation(&mut self, owner: &str) -> &mut Installation {
        if !self.installations.iter().any(|installation| installation.owner == owner) {
            let id = self.next_id();
            self.installations.push(Installation {
                id,
                owner: owner.into(),
                suspended: false,
                removed: false,
                personal: false,
                lacks: Vec::new(),
                reads_actions: false,
                unsubscribed: Vec::new(),
                hourly_limit: 5000,
                rest: Quota::default(),
                graphql: Quota::default(),
            });
        }
        self.installations.iter_mut().rfind(|installation| installation.owner == owner).unwrap()
    }

    /// An old name leads to the repository until another takes it.
    pub fn find_repo(&self, name: &str) -> Option<usize> {
        let current = self.repos.iter().position(|repo| repo.name.eq_ignore_ascii_case(name));
        current.or_else(|| self.repos.iter().position(|repo| repo.former_names.iter().any(|old| old == name)))
    }

    /// Creates it at its first mention.
    pub fn repo(&mut self, name: &str) -> usize {
        self.repos.iter().position(|repo| repo.name == name).unwrap_or_else(|| {
            let repo = Repo {
                id: self.next_id(),
                name: name.into(),
                former_names: Vec::new(),
                visible: true,
                settings: Settings { rulesets: vec![1], ..Settings::default() },
                base: self.next_hash(),
                pulls: Vec::new(),
                open: BTreeSet::new(),
            };
            self.installation(repo.owner());
            self.repos.push(repo);
            self.repos.len() - 1
        })
    }
}

impl User {
    pub fn kind(&self) -> &'static str {
        if self.login.ends_with("[bot]") { "Bot" } else { "User" }
    }
}

impl Repo {
    pub fn owner(&self) -> &str {
        self.name.split_once('/').unwrap().0
    }

    pub fn pull(&self, number: u32) -> Option<&Pull> {
        self.pulls.get((number as usize).checked_sub(1)?)
    }

    pub fn pull_mut(&mut self, number: u32) -> &mut Pull {
        &mut self.pulls[number as usize - 1]
    }
}
