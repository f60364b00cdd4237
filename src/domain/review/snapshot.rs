//! Everything that the rules know about one pull request, as one read found it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::asks::cost::{Cost, OwnFiles};
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{ChangeId, CommitId, Fingerprint, Login, RepoId, RepoName, ReviewId, UserId};
use crate::domain::base::subject::{PullKey, PullRef};
use crate::domain::base::text::Untrusted;

/// The logins of GitHub's own coding agent, in REST and in GraphQL.
const COPILOT: [&str; 2] = ["copilot", "copilot-swe-agent"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub repo: Repo,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub status: Status,
    /// `None` for a deleted account.
    pub author: Option<Account>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub labels: Vec<String>,
    pub head: CommitId,
    /// Who made the head commit or forced it there, if GitHub knows.
    pub pusher: Option<UserId>,
    pub force_pushed_at: Option<Timestamp>,
    pub base: CommitId,
    pub base_branch: String,
    /// In a stack, the branch at its bottom, whose rules and code owners apply.
    #[serde(default)]
    pub stack_base: Option<String>,
    pub paths: Vec<String>,
    pub cost: Cost,
    pub rules: Rules,
    /// GitHub's `reviewDecision` is `REVIEW_REQUIRED`.
    pub review_required: bool,
    /// It is `APPROVED`.
    #[serde(default)]
    pub review_approved: bool,
    pub requests: Vec<ReviewRequest>,
    /// Submitted reviews by anyone but the author, oldest first.
    pub reviews: Vec<Review>,
    /// The author's latest comment or review.
    pub author_replied_at: Option<Timestamp>,
    /// Whom the author's latest replies were for, oldest first. Empty if that was not read.
    #[serde(default)]
    pub replies: Vec<AuthorReply>,
    /// The author is known to lack write access, and so cannot merge.
    #[serde(default)]
    pub author_is_outsider: bool,
    /// What `pusher` is called.
    #[serde(default)]
    pub pusher_login: Option<Login>,
    #[serde(default)]
    pub assignees: Vec<Account>,
    #[serde(default)]
    pub merging: Merging,
    /// The diffs that were compared. `None` where GitHub could not tell.
    pub changes: BTreeMap<CommitId, Option<ChangeId>>,
    /// The same diffs, file by file.
    #[serde(default)]
    pub file_changes: BTreeMap<CommitId, FileChanges>,
    /// The base that an earlier head was made or reviewed on. Against a later base, its diff could take
    /// in the work of the pull request below.
    #[serde(default)]
    pub bases: BTreeMap<CommitId, CommitId>,
    /// What has changed since each review that still matters, where that can be told.
    #[serde(default)]
    pub since_review: BTreeMap<ReviewId, Since>,
    /// Each distinct set of code owners among `paths`. Read only when a rule or a pick needs it.
    pub code_owners: Vec<Owners>,
    /// Equal to what a sweep lists for as long as nothing changes.
    pub fingerprint: Fingerprint,
    /// Standcall can no longer see it, and this is the last that it saw.
    #[serde(default)]
    pub lost: bool,
}

/// What has changed since a review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Since {
    pub own_files: Option<OwnFiles>,
    /// Every changed file is somebody else's, and none is theirs.
    pub only_others: bool,
}

/// A digest of each path's part of a diff.
pub type FileChanges = BTreeMap<String, ChangeId>;

impl Snapshot {
    pub fn key(&self) -> PullKey {
        PullKey { repo: self.repo.id, number: self.number }
    }

    pub fn reference(&self) -> PullRef {
        PullRef { repo: self.repo.name.clone(), number: self.number }
    }

    /// The branch whose rules and CODEOWNERS file apply.
    pub fn ruling_branch(&self) -> &str {
        self.stack_base.as_ref().unwrap_or(&self.base_branch)
    }

    pub fn is_by_copilot(&self) -> bool {
        let is_copilot =
            |author: &Account| COPILOT.contains(&author.login.folded().as_str().trim_end_matches("[bot]"));
        self.author.as_ref().is_some_and(|author| author.bot && is_copilot(author))
    }

    /// Whoever set Copilot to work on it. GitHub does not count their approval.
    pub fn initiator(&self) -> Option<UserId> {
        self.assignees
            .iter()
            .find(|assignee| !assignee.bot && self.is_by_copilot())
            .map(|assignee| assignee.id)
    }

    /// Everyone whom it names, some more than once.
    pub fn accounts(&self) -> Vec<&Account> {
        let requested = self.requests.iter().flat_map(|request| match &request.of {
            Requested::Account(account) => std::slice::from_ref(account),
            Requested::Team(team) => &team.members,
            Requested::Unreachable => &[],
        });
        let reviewers = self.reviews.iter().map(|review| &review.by);
        self.author.iter().chain(&self.assignees).chain(reviewers).chain(requested).collect()
    }

    /// What it teaches, once it is merged.
    pub fn merge(&self) -> Merge {
        let reviewers: BTreeSet<_> = self.reviews.iter().map(|review| review.by.id).collect();
        Merge {
            number: self.number,
            at: self.updated_at,
            author: self.author.as_ref().map(|author| author.id),
            paths: self.paths.iter().take(Merge::PATHS_KEPT).cloned().collect(),
            reviewers: reviewers.into_iter().collect(),
        }
    }

    /// Whether the code changed after `commit`. Not being able to tell counts as a change.
    pub fn changed_since(&self, commit: Option<&CommitId>) -> bool {
        let change = |commit| self.changes.get(commit).and_then(Option::as_ref);
        commit.is_none_or(|commit| {
            *commit != self.head && (change(commit).is_none() || change(commit) != change(&self.head))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repo {
    pub id: RepoId,
    pub name: RepoName,
    /// Anything but public.
    pub private: bool,
    pub archived: bool,
}

/// A comment or a review by the author.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuthorReply {
    pub at: Timestamp,
    /// The reviewers whose thread it is in, or whom it names. Empty if that cannot be told.
    pub to: Vec<UserId>,
}

/// What stands between a pull request and its merge, reviews and conflicts aside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Merging {
    /// The required checks whose latest run is red.
    pub failed_checks: Vec<Untrusted>,
    /// A required check is still running, or GitHub has not yet worked out whether it can merge.
    pub pending: bool,
    pub refusal: Option<MergeRefusal>,
    /// Auto-merge is on, or it is in the merge queue.
    pub automatic: bool,
    /// GitHub has not yet worked out whether it can merge, so its conflicts are those of an earlier read.
    pub unknown: bool,
    /// The commit that the merge queue is checking for it.
    pub group: Option<CommitId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Draft,
    Closed,
    Merged,
}

/// The review rules on the base branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// The highest count among the active rulesets.
    pub ruleset_approvals: u32,
    pub classic_approvals: u32,
    pub code_owners: bool,
    pub last_push: bool,
    /// Teams that a ruleset requires for the paths that this pull request changes.
    pub teams: Vec<RequiredTeam>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequiredTeam {
    pub team: Owners,
    pub approvals: u32,
}

/// A team, or the owners on one CODEOWNERS line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owners {
    /// As people write it, without `@`: `acme/auth`, or `ada, acme/auth`.
    pub label: String,
    /// Empty when the App may not list them.
    pub members: Vec<Account>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewRequest {
    pub of: Requested,
    /// When it was last made, if the timeline still shows that.
    pub at: Option<Timestamp>,
    /// A person other than the author made it.
    #[serde(default)]
    pub by_hand: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requested {
    Account(Account),
    Team(Owners),
    /// A mannequin, or a team that the App may not see.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub id: ReviewId,
    pub by: Account,
    pub can_write: bool,
    pub kind: ReviewKind,
    pub at: Timestamp,
    /// `None` once GitHub has collected the commit.
    pub commit: Option<CommitId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewKind {
    Approved,
    ChangesRequested,
    Commented,
    /// An approval that GitHub dismissed because of a push.
    DismissedOnPush,
    /// An approval that GitHub dismissed because the merge base changed.
    DismissedOnNewBase,
    /// Any other dismissed review.
    Dismissed,
}

/// A merged pull request, as far as it teaches who knows what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    pub number: u32,
    pub at: Timestamp,
    pub author: Option<UserId>,
    pub paths: Vec<String>,
    pub reviewers: Vec<UserId>,
}

impl Merge {
    /// As many as GitHub lists with a page of history.
    const PATHS_KEPT: usize = 100;
}
