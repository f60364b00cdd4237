//! Why it is somebody's turn.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::end::End;
use super::ground::Ground;
use super::reasons::{MergeRefusal, Rule, Silence, Stale};
use super::request::{Customer, Event};
use crate::domain::base::ids::Login;
use crate::domain::base::text::Untrusted;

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
    ReviewRequested {
        blocking: bool,
    },
    FindingAddressed {
        blocking: bool,
    },
    AuthorReplied {
        blocking: bool,
    },
    StaleApproval {
        stale: Stale,
    },
    Solicited,
    ChangesRequested {
        by: Vec<Login>,
    },
    Feedback {
        by: Vec<Login>,
    },
    ChecksFailing {
        /// The required ones. Empty while it only keeps reviewers from being asked.
        checks: Vec<Untrusted>,
    },
    Conflicts,
    MergeRefused {
        refusal: MergeRefusal,
    },
    NeedsDecision {
        undone: Reason,
        since: Timestamp,
        author_is: Option<Silence>,
    },
    NeedsReviewer {
        vacancies: u32,
        untold: Vec<Login>,
        gone: Vec<Departure>,
        lack: Lack,
    },
    BlockStuck {
        by: Vec<Login>,
        /// The day that they are back, if all of them are away.
        back_on: Option<Date>,
    },
    ReadyToMerge {
        by: Vec<Login>,
        /// Why it is not the author who is asked.
        author_is: Option<Silence>,
    },
    Reassigned {
        from: Login,
        because: End,
        to: Vec<Login>,
        back_on: Option<Date>,
    },
    PingPong {
        of: Vec<Login>,
    },
    Asked {
        news: Option<Event>,
        customer: Option<Customer>,
        update_due: Option<Timestamp>,
    },
    NeedsHolder {
        let_go: Option<Event>,
    },
}

/// A reviewer who has let go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    pub login: Login,
    pub how: End,
}

/// Why Standcall finds no reviewer itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    NobodyFree,
    /// Only these code owners or this team would do.
    NoneOf {
        of: String,
    },
    /// Somebody keeps removing the requests.
    RequestsRemoved,
}

/// What has to happen next, whoever does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Review,
    FindReviewer,
    Answer,
    Unblock,
    Fix,
    Merge,
    Decide,
}

impl Step {
    pub fn words(self) -> &'static str {
        match self {
            Self::Review => "To review",
            Self::FindReviewer => "To find a reviewer",
            Self::Answer => "To answer",
            Self::Unblock => "To unblock",
            Self::Fix => "To fix",
            Self::Merge => "To merge",
            Self::Decide => "To decide",
        }
    }
}

impl Reason {
    /// `None` for news, and for requests.
    pub fn step(self) -> Option<Step> {
        use Reason::*;
        Some(match self {
            ReviewRequested | FindingAddressed | AuthorReplied | StaleApproval | Solicited => Step::Review,
            NeedsReviewer => Step::FindReviewer,
            ChangesRequested | Feedback => Step::Answer,
            BlockStuck => Step::Unblock,
            ChecksFailing | Conflicts | MergeRefused => Step::Fix,
            ReadyToMerge => Step::Merge,
            NeedsDecision => Step::Decide,
            Reassigned | PingPong | Asked | NeedsHolder => return None,
        })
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
            Self::Conflicts => "conflicts to resolve",
            Self::MergeRefused => "a merge that GitHub refuses",
            Self::NeedsDecision => "a decision to make",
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
    /// The author, who wants them as one more reviewer.
    pub added_by: Option<Login>,
    /// An operator or the author chose them.
    pub assigned: bool,
    /// Everybody in the team is at `max_open_asks`, and they have the fewest.
    pub team_is_full: bool,
    /// The requested reviewer who was away, and whom they stand in for.
    pub covers: Option<Login>,
}

impl Pick {
    pub fn new(rule: Rule) -> Self {
        Self {
            rule,
            of: None,
            passed_by: None,
            grounds: Vec::new(),
            added_by: None,
            assigned: false,
            team_is_full: false,
            covers: None,
        }
    }
}
