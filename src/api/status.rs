//! How the service is doing.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::ids::InstallationId;
use crate::domain::base::provider::Provider;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub version: String,
    pub started_at: Timestamp,
    /// Whether this is the replica that is connected to chat.
    pub leading: bool,
    pub paused_at: Option<Timestamp>,
    pub dry_run: bool,
    /// When GitHub last answered a sweep.
    pub swept_at: Option<Timestamp>,
    pub problems: Vec<Problem>,
    /// What may be meant as it is, and so needs no operator.
    pub notes: Vec<Problem>,
    pub providers: Vec<ProviderStatus>,
    pub queues: Vec<QueueStatus>,
    pub quotas: Vec<QuotaStatus>,
    pub repos: usize,
    pub people: usize,
    pub agents: usize,
    pub rooms: usize,
}

impl Status {
    /// Sending works without listening, so that is no problem for `/readyz`. It is still not nothing.
    pub fn is_well(&self) -> bool {
        self.problems.is_empty() && self.providers.iter().all(|connection| connection.error.is_none())
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub detail: String,
    pub fix: String,
    pub since: Option<Timestamp>,
    /// What a file's own check says. It can quote the file, so `/readyz` leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<String>,
}

/// What `/readyz` answers.
#[derive(Serialize, Deserialize)]
pub struct Readiness {
    /// `ready` or `degraded`.
    pub status: String,
    pub problems: Vec<Problem>,
}

impl Problem {
    pub fn new(detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { detail: detail.into(), fix: fix.into(), since: None, faults: None }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProviderStatus {
    pub provider: Provider,
    /// Whether replies and commands are heard. Null while connecting, or on another replica.
    pub listening: Option<bool>,
    pub error: Option<String>,
}

impl ProviderStatus {
    pub fn words(&self, leading: bool) -> String {
        match (&self.error, self.listening) {
            (Some(error), _) => format!("not listening: {error}"),
            (None, Some(_)) => "listening".to_owned(),
            (None, None) => if leading { "connecting" } else { "with another replica" }.to_owned(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct QueueStatus {
    pub queue: String,
    /// Jobs that are due and have not begun.
    pub due: i64,
}

/// GraphQL points, as GitHub's last answer to this replica gave them.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct QuotaStatus {
    pub installation: InstallationId,
    pub limit: u32,
    pub remaining: u32,
    pub resets_at: Timestamp,
}

/// How many that a restore had held work again.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Confirmed {
    pub tokens: u32,
    pub sessions: u32,
}
