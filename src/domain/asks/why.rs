//! Why it is somebody's turn.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::end::End;
use super::ground::Ground;
use super::reasons::{Rule, Stale};
use super::request::{Customer, Event};
use crate::domain::base::ids::Login;

/// Why it is this person's turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[strum_discriminants(
    name(Reason),
    derive(Serialize, Deserialize, ToSchema, strum::Display),
    serde(rename_all = "snake_case"),
    strum(serialize_all = "snake_case")
)]
pub enum Why {
    ReviewRequested { blocking: bool },
    FindingAddressed { blocking: bool },
    AuthorReplied { blocking: bool },
    StaleApproval { stale: Stale },
    Solicited,
    ChangesRequested { by: Vec<Login> },
    Feedback { by: Vec<Login> },
    ChecksFailing,
    NeedsReviewer { vacancies: u32, untold: Vec<Login>, gone: Vec<Login> },
    BlockStuck { by: Vec<Login> },
    ReadyToMerge { by: Vec<Login> },
    Reassigned { from: Login, because: End, to: Vec<Login> },
    PingPong { of: Vec<Login> },
    Asked { news: Option<Event>, customer: Option<Customer>, update_due: Option<Timestamp> },
    NeedsHolder { let_go: Option<Event> },
}

impl Reason {
    pub fn is_review(self) -> bool {
        use Reason::{AuthorReplied, FindingAddressed, ReviewRequested, Solicited, StaleApproval};
        matches!(self, ReviewRequested | FindingAddressed | AuthorReplied | StaleApproval | Solicited)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::ReviewRequested => "review requested",
            Self::FindingAddressed => "new code to look at",
            Self::AuthorReplied => "the author replied",
            Self::StaleApproval => "approval went stale",
            Self::Solicited => "picked to review",
            Self::ChangesRequested => "changes to make",
            Self::Feedback => "comments to answer",
            Self::ChecksFailing => "checks to mend",
            Self::NeedsReviewer => "a reviewer to find",
            Self::BlockStuck => "a block to clear",
            Self::ReadyToMerge => "ready to merge",
            Self::Reassigned => "a review changed hands",
            Self::PingPong => "pings are on hold",
            Self::Asked => "a request",
            Self::NeedsHolder => "a holder to find",
        }
    }
}

impl Why {
    /// It says that somebody else could not be told.
    pub fn reports_trouble(&self) -> bool {
        matches!(self, Self::NeedsReviewer { untold, .. } if !untold.is_empty())
    }

    pub fn is_blocking(&self) -> bool {
        matches!(
            self,
            Self::ReviewRequested { blocking: true }
                | Self::FindingAddressed { blocking: true }
                | Self::AuthorReplied { blocking: true }
        )
    }
}

/// Why Standcall chose this reviewer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub rule: Rule,
    /// The team or code owners that they stand for.
    pub of: Option<String>,
    pub passed_by: Option<Login>,
    pub grounds: Vec<Ground>,
}
