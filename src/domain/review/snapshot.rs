//! Everything that the rules know about one pull request, as one read found it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::comments::{Conversation, Deed};
use super::pushes::Push;
use crate::domain::asks::cost::{Cost, OwnFiles};
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{ChangeId, CommitId, Fingerprint, RepoId, RepoName, ReviewId, UserId};
use crate::domain::base::personal;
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
    /// Who added each of them and when, as far as the timeline still shows that.
    pub labelled: BTreeMap<String, Deed>,
    /// It is a draft because somebody made it one after it was opened.
    pub drafted: Option<Deed>,
    /// It has been no draft since then, and was one before.
    pub ready_at: Option<Timestamp>,
    pub head: CommitId,
    /// The latest, oldest first. The last one made `head`.
    pub pushes: Vec<Push>,
    pub force_pushed_at: Option<Timestamp>,
    pub base: CommitId,
    pub base_branch: String,
    /// In a stack, the branch at its bottom, whose rules and code owners apply.
    pub stack_base: Option<String>,
    pub paths: Vec<String>,
    pub cost: Cost,
    pub rules: Rules,
    /// `None` where no rule asks for a review.
    pub decision: Option<Decision>,
    /// Those that are pending.
    pub requests: Vec<ReviewRequest>,
    /// The latest requests of accounts, pending or not, oldest first.
    pub asked: Vec<Asked>,
    /// Submitted reviews by anyone but the author, oldest first.
    pub reviews: Vec<Review>,
    pub conversation: Conversation,
    /// The author is known to lack write access, and so cannot merge.
    pub author_is_outsider: bool,
    pub assignees: Vec<Account>,
    pub merging: Merging,
    /// The diffs that were compared. `None` where GitHub could not tell.
    pub changes: BTreeMap<CommitId, Option<ChangeId>>,
    /// The same diffs, file by file.
    pub file_changes: BTreeMap<CommitId, FileChanges>,
    /// The base that an earlier head was made or reviewed on. Against a later base, its diff could take
    /// in the work of the pull request below.
    pub bases: BTreeMap<CommitId, CommitId>,
    /// What has changed since each review that still matters, where that can be told.
    pub since_review: BTreeMap<ReviewId, Since>,
    /// Each distinct set of code owners among `paths`. Read only when a rule or a pick needs it.
    pub code_owners: Vec<Owners>,
    /// Equal to what a sweep lists for as long as nothing changes.
    pub fingerprint: Fingerprint,
    /// Standcall can no longer see it, and this is the last that it saw.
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

    /// Who made the head commit or put it there, if GitHub knows.
    pub fn pusher(&self) -> Option<&Account> {
        self.pushes.last()?.by.as_ref()
    }

    /// `None` if that is before the pushes that are known.
    pub fn head_at(&self, at: Timestamp) -> Option<&CommitId> {
        self.pushes.iter().rfind(|push| push.at <= at).map(|push| &push.commit)
    }

    pub fn is_approved_on_github(&self) -> bool {
        self.decision == Some(Decision::Approved)
    }

    pub fn needs_review_on_github(&self) -> bool {
        self.decision == Some(Decision::ReviewRequired)
    }

    /// Whether GitHub still counts this approval, whatever `stale` makes of it.
    pub fn github_counts(&self, approval: &Review) -> bool {
        let stands = approval.kind == ReviewKind::Approved
            && approval.can_write
            && self.initiator() != Some(approval.by.id);
        let predates_last_push = self.rules.last_push && self.changed_since(approval.commit.as_ref());
        stands && (self.is_approved_on_github() || !predates_last_push)
    }

    /// Each request of an account, pending or not, with its time. Some come twice.
    pub fn requests_of_accounts(&self) -> impl Iterator<Item = (&Account, Timestamp)> {
        self.asked.iter().map(|asked| (&asked.who, asked.at)).chain(self.pending_accounts())
    }

    pub fn pending_accounts(&self) -> impl Iterator<Item = (&Account, Timestamp)> {
        self.requests.iter().filter_map(|request| match &request.of {
            Requested::Account(account) => Some((account, request.at.unwrap_or(self.created_at))),
            Requested::Team(_) | Requested::Unreachable => None,
        })
    }

    /// A coding agent leaves its work as a draft, and says that it has finished by requesting the review
    /// of its assignee. This is that person, and the time of the request.
    pub fn finished_draft(&self) -> Option<(&Account, Timestamp)> {
        let is_a_bots_draft = self.status == Status::Draft && self.author.as_ref()?.bot;
        if !is_a_bots_draft {
            return None;
        }
        self.pending_accounts().find(|(account, _)| !account.bot && self.assignees.contains(account))
    }

    /// Everyone whom it names, some more than once.
    pub fn accounts(&self) -> Vec<&Account> {
        let requested = self.requests.iter().flat_map(|request| match &request.of {
            Requested::Account(account) => std::slice::from_ref(account),
            Requested::Team(team) => &team.members,
            Requested::Unreachable => &[],
        });
        let mut accounts: Vec<_> = self.author.iter().chain(&self.assignees).collect();
        accounts.extend(self.reviews.iter().map(|review| &review.by));
        accounts.extend(requested);
        accounts.extend(self.asked.iter().map(|asked| &asked.who));
        accounts.extend(self.conversation.comments.iter().map(|comment| &comment.by));
        accounts.extend(self.pushes.iter().filter_map(|push| push.by.as_ref()));
        let resolutions = self.conversation.threads.iter().filter_map(|thread| thread.resolved.as_ref());
        let deeds = resolutions.chain(&self.drafted).chain(self.labelled.values());
        accounts.extend(deeds.filter_map(|deed| deed.by.as_ref()));
        accounts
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
        self.differs(commit, &self.head)
    }

    /// The same between any two heads.
    pub fn differs(&self, earlier: Option<&CommitId>, later: &CommitId) -> bool {
        let Some(earlier) = earlier else { return true };
        let change = |commit: &CommitId| self.changes.get(commit).and_then(Option::as_ref);
        earlier != later && (change(earlier).is_none() || change(earlier) != change(later))
    }
}

/// GitHub's own word on the reviews.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approved,
    ChangesRequested,
    ReviewRequired,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub who: Account,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repo {
    pub id: RepoId,
    pub name: RepoName,
    /// Anything but public.
    pub private: bool,
    pub archived: bool,
}

/// What stands between a pull request and its merge, reviews and conflicts aside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Merging {
    /// The required checks whose latest run is red.
    pub failed_checks: Vec<Untrusted>,
    /// The other checks that are red.
    pub failed_optional: Vec<Untrusted>,
    /// The required checks that have no run on this head.
    pub unreported: Vec<Untrusted>,
    /// When the merge queue threw it out, the latest ten times, oldest first.
    pub ejections: Vec<Timestamp>,
    pub needs_resolved_threads: bool,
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
    #[serde(serialize_with = "personal::among_words")]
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

impl ReviewKind {
    /// It is an approval, or was one until GitHub dismissed it.
    pub fn was_approval(self) -> bool {
        matches!(self, Self::Approved | Self::DismissedOnPush | Self::DismissedOnNewBase)
    }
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
