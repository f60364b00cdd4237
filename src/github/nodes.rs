//! The fragments of `queries.graphql` that more than one operation uses.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::digest;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, Fingerprint, RepoId, RepoName, UserId};
use crate::domain::review::snapshot::Repo;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RepoNode {
    database_id: RepoId,
    name_with_owner: RepoName,
    visibility: String,
    is_archived: bool,
}

impl From<RepoNode> for Repo {
    fn from(node: RepoNode) -> Self {
        let private = node.visibility != "PUBLIC";
        Self { id: node.database_id, name: node.name_with_owner, private, archived: node.is_archived }
    }
}

/// What a sweep can see of a pull request.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub number: u32,
    pub state: String,
    pub is_draft: bool,
    pub updated_at: Timestamp,
    pub head_ref_oid: CommitId,
    pub base_ref_name: String,
    pub review_decision: Option<String>,
    #[serde(skip_serializing)]
    pub mergeable: String,
    #[serde(skip_serializing)]
    pub merge_state_status: String,
    pub auto_merge_request: Option<Value>,
    pub merge_queue_entry: Option<QueueEntry>,
    status_check_rollup: Option<Rollup>,
    requested: Option<Count>,
    verdicts: Option<Count>,
    resolutions: Value,
}

impl Outline {
    /// Whether it can merge comes last, and only once GitHub knows: see [`Fingerprint::confirms`].
    pub fn fingerprint(&self) -> Fingerprint {
        let merging = match (self.is_being_worked_out(), self.awaits_review()) {
            (true, _) => "",
            (false, true) => &self.mergeable,
            (false, false) => &self.merge_state_status,
        };
        format!("{} {merging}", digest(self)).into()
    }

    /// Something is under way whose end will not count as an update.
    pub fn is_unsettled(&self) -> bool {
        let checking = self.status_check_rollup.as_ref().is_some_and(|rollup| rollup.state == "PENDING");
        self.state == "OPEN" && !self.is_draft && (checking || self.merge_queue_entry.is_some())
    }

    pub fn awaits_review(&self) -> bool {
        matches!(self.review_decision.as_deref(), Some("REVIEW_REQUIRED" | "CHANGES_REQUESTED"))
    }

    /// GitHub finds out in the background whether it can merge, anew whenever its base moves.
    pub fn is_being_worked_out(&self) -> bool {
        self.mergeable == "UNKNOWN" || self.merge_state_status == "UNKNOWN"
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueEntry {
    /// What the queue tests, once it has made that commit.
    pub head_commit: Option<Commit>,
}

#[derive(Deserialize, Serialize)]
pub struct Commit {
    pub oid: CommitId,
}

#[derive(Deserialize, Serialize)]
struct Rollup {
    state: String,
    contexts: Value,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Count {
    pub total_count: u32,
}

/// An author, or someone whose review is requested.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub enum Actor {
    User {
        login: String,
        database_id: UserId,
    },
    Bot {
        login: String,
        database_id: UserId,
    },
    Team {
        combined_slug: String,
    },
    /// Its name and members take a query of their own.
    EnterpriseTeam,
    /// A mannequin, or a kind that GitHub adds later.
    #[serde(other)]
    Other,
}

impl Actor {
    pub fn account(&self) -> Option<Account> {
        match self {
            // The signer of a commit is always a user, even when it is an App.
            Self::User { login, database_id } => Some(Account {
                id: *database_id,
                login: login.as_str().into(),
                bot: login.ends_with("[bot]"),
            }),
            // GraphQL leaves out the suffix that REST, webhooks and people all use.
            Self::Bot { login, database_id } => {
                let login = format!("{}[bot]", login.trim_end_matches("[bot]"));
                Some(Account { id: *database_id, login: login.into(), bot: true })
            }
            Self::Team { .. } | Self::EnterpriseTeam | Self::Other => None,
        }
    }
}

pub fn id_of(actor: Option<&Actor>) -> Option<UserId> {
    match actor? {
        Actor::User { database_id, .. } | Actor::Bot { database_id, .. } => Some(*database_id),
        Actor::Team { .. } | Actor::EnterpriseTeam | Actor::Other => None,
    }
}

#[derive(Deserialize)]
pub struct File {
    pub path: String,
    #[serde(rename = "changeType")]
    pub change: Option<String>,
}
