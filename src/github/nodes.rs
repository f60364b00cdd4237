//! The fragments of `queries.graphql` that more than one operation uses.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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
    pub is_draft: bool,
    pub updated_at: Timestamp,
    pub head_ref_oid: CommitId,
    pub base_ref_name: String,
    pub review_decision: Option<String>,
    pub status_check_rollup: Option<Rollup>,
    requested: Option<Count>,
    verdicts: Option<Count>,
}

impl Outline {
    pub fn fingerprint(&self) -> Fingerprint {
        digest(self).into()
    }
}

#[derive(Deserialize, Serialize)]
pub struct Rollup {
    pub state: String,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Count {
    total_count: u32,
}

/// An author, or someone whose review is requested.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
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
    /// A mannequin, an enterprise team, or a kind that GitHub adds later.
    #[serde(other)]
    Other,
}

impl Actor {
    pub fn account(&self) -> Option<Account> {
        match self {
            Self::User { login, database_id } => {
                Some(Account { id: *database_id, login: login.as_str().into(), bot: false })
            }
            // GraphQL leaves out the suffix that REST, webhooks and people all use.
            Self::Bot { login, database_id } => {
                let login = format!("{}[bot]", login.trim_end_matches("[bot]"));
                Some(Account { id: *database_id, login: login.into(), bot: true })
            }
            Self::Team { .. } | Self::Other => None,
        }
    }
}

pub fn id_of(actor: Option<&Actor>) -> Option<UserId> {
    match actor? {
        Actor::User { database_id, .. } | Actor::Bot { database_id, .. } => Some(*database_id),
        Actor::Team { .. } | Actor::Other => None,
    }
}

#[derive(Deserialize)]
pub struct File {
    pub path: String,
}
