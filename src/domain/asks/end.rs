//! How an ask ended.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reasons::Silence;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub at: Timestamp,
    pub how: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum End {
    /// They reviewed, or the author did what was asked.
    Answered,
    Passed,
    /// Two horizons went by.
    Lapsed,
    /// A pick could not be told within a horizon.
    #[strum(to_string = "never reached")]
    Unreached,
    Away,
    #[strum(to_string = "no longer needed")]
    NotNeeded,
    #[strum(to_string = "back in draft")]
    Draft,
    Merged,
    Closed,
    /// The pull request is ignored, or Standcall has lost access to it.
    #[strum(to_string = "no longer tracked")]
    Untracked,
}

impl End {
    /// An end that excuses the holder until they review or are requested anew.
    pub fn excuse(self) -> Option<Silence> {
        match self {
            Self::Passed => Some(Silence::Passed),
            Self::Lapsed => Some(Silence::Lapsed),
            Self::Unreached => Some(Silence::Unreached),
            _ => None,
        }
    }
}
