//! How an ask ended.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reasons::Silence;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub at: Timestamp,
    pub how: End,
    /// What answered a review, if it was more than comments.
    pub review: Option<Given>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Given {
    Approval,
    ChangeRequest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum End {
    /// They reviewed, or the author did what was asked.
    Answered,
    Passed,
    /// An operator passed it on for them.
    Reassigned,
    /// Two horizons went by.
    Lapsed,
    /// A pick could not be told within a horizon.
    #[strum(to_string = "never reached")]
    Unreached,
    Away,
    /// They were made inactive, or taken out of the roster.
    #[strum(to_string = "no longer in the roster")]
    Left,
    #[strum(to_string = "write access was removed")]
    LostAccess,
    #[strum(to_string = "request removed")]
    Unrequested,
    /// They said that it is the other side's turn.
    #[strum(to_string = "handed back")]
    HandedBack,
    /// They said that their approval holds for the code as it is now.
    #[strum(to_string = "the approval stands")]
    Fine,
    /// It was to be merged, and the code has changed since.
    #[strum(
        to_string = "changed since its approval, which GitHub still counts; the approver is asked to look"
    )]
    Changed,
    /// It came of somebody's giving their step away, and they have undone that.
    #[strum(to_string = "taken back")]
    TakenBack,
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
    /// It was left undone, and went to somebody else.
    pub fn is_letting_go(self) -> bool {
        self.excuse().is_some() || matches!(self, Self::Away | Self::Left | Self::HandedBack)
    }

    /// An end that excuses the holder until they review or are requested anew.
    pub fn excuse(self) -> Option<Silence> {
        match self {
            Self::Passed => Some(Silence::Passed),
            Self::Reassigned => Some(Silence::Reassigned),
            Self::Lapsed => Some(Silence::Lapsed),
            Self::Unreached => Some(Silence::Unreached),
            Self::LostAccess => Some(Silence::NoWriteAccess),
            Self::Unrequested => Some(Silence::Unrequested),
            _ => None,
        }
    }
}
