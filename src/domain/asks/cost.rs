//! What reviewing a pull request involves.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What reviewing it involves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Cost {
    pub additions: u32,
    pub deletions: u32,
    pub files: u32,
    pub conflicts: bool,
    pub checks: Checks,
    /// The open pull request whose branch this one is based on.
    pub stacked_on: Option<u32>,
}

/// The head's checks and statuses together, Standcall's own check run aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Checks {
    #[default]
    None,
    Pending,
    Passing,
    Failing,
}
