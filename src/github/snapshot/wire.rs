//! The answer to the `Pull` operation, as it arrives.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checks::CheckList;
use crate::domain::base::ids::{CommitId, ReviewId};
use crate::domain::base::text::Untrusted;
use crate::github::graphql::Page;
use crate::github::nodes::{Actor, Commit, File, Outline, RepoNode};
use crate::github::rules::BranchRules;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    #[serde(flatten)]
    pub repo: RepoNode,
    pub owner: Owner,
    pub default_branch_ref: Option<Named>,
    pub pull_request: Pull,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Owner {
    /// Only an organization's.
    pub database_id: Option<i64>,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pull {
    #[serde(flatten)]
    pub outline: Outline,
    pub title: Untrusted,
    pub url: String,
    pub created_at: Timestamp,
    pub author: Option<Actor>,
    pub base_ref_oid: CommitId,
    pub additions: u32,
    pub deletions: u32,
    pub changed_files: u32,
    pub assignees: Page<Actor>,
    pub labels: Page<Named>,
    /// `None` once the branch is deleted, and if the App may not see it.
    pub base_ref: Option<BranchRules>,
    pub below: Option<BaseRef>,
    pub checks: Option<CheckList>,
    pub review_threads: Page<Thread>,
    /// The latest push, or move into or out of the merge queue.
    pub queueing: Page<Mark>,
    pub dequeued: Page<Mark>,
    /// The latest move into or out of draft.
    pub drafting: Page<Mark>,
    pub labelling: Page<Mark>,
    pub said: Latest,
    pub reviewed: Latest,
    pub commits: Page<PullCommit>,
    pub review_requests: Page<ReviewRequest>,
    /// `None` when GitHub cannot produce the diff.
    pub files: Option<Page<File>>,
    /// Without those that only comment, which come with the conversation.
    pub reviews: Page<PullReview>,
    pub timeline_items: Page<Event>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BaseRef {
    pub associated_pull_requests: Page<Below>,
}

/// An open pull request whose head is the base branch.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Below {
    pub number: u32,
    pub is_cross_repository: bool,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub is_resolved: bool,
    /// Their number, and which were edited or hidden.
    comments: Value,
}

/// The latest comments or reviews, without their words.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Latest {
    pub total_count: usize,
    pub nodes: Vec<Option<Trace>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub id: String,
    pub author: Option<Actor>,
    last_edited_at: Option<Timestamp>,
    is_minimized: bool,
    author_can_push_to_repository: Option<bool>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub enum Mark {
    #[serde(rename = "RemovedFromMergeQueueEvent")]
    Dequeued { created_at: Timestamp, reason: Option<String> },
    #[serde(rename = "ConvertToDraftEvent")]
    Drafted { created_at: Timestamp, actor: Option<Actor> },
    #[serde(rename = "ReadyForReviewEvent")]
    Ready { created_at: Timestamp },
    #[serde(rename = "LabeledEvent")]
    Labelled { created_at: Timestamp, actor: Option<Actor>, label: Named },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct PullCommit {
    pub commit: Signed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Signed {
    pub oid: CommitId,
    pub committed_date: Timestamp,
    pub committer: Option<Signature>,
    pub author: Option<Signature>,
}

#[derive(Deserialize)]
pub struct Signature {
    pub user: Option<Actor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewRequest {
    pub requested_reviewer: Option<Actor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullReview {
    pub id: ReviewId,
    pub state: String,
    pub submitted_at: Option<Timestamp>,
    pub author: Option<Actor>,
    pub author_can_push_to_repository: bool,
    pub commit: Option<Commit>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "ReviewRequestedEvent")]
    Requested { created_at: Timestamp, requested_reviewer: Option<Actor>, actor: Option<Actor> },
    #[serde(rename = "ReviewDismissedEvent")]
    Dismissed {
        previous_review_state: String,
        dismissal_message: Option<String>,
        review: Option<ReviewRef>,
        /// The push that made the review stale. A person's dismissal has none.
        pull_request_commit: Option<serde::de::IgnoredAny>,
    },
    #[serde(rename = "HeadRefForcePushedEvent")]
    ForcePushed {
        created_at: Timestamp,
        actor: Option<Actor>,
        before_commit: Option<Box<Signed>>,
        after_commit: Option<Commit>,
    },
    #[serde(rename = "BaseRefForcePushedEvent")]
    BaseForcePushed { created_at: Timestamp, before_commit: Option<Commit> },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct ReviewRef {
    pub id: ReviewId,
}

/// The answer to each of the `More…` operations.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct More<T> {
    pub pull_request: MoreOf<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MoreOf<T> {
    pub head_ref_oid: CommitId,
    #[serde(alias = "checks")]
    pub page: T,
}
