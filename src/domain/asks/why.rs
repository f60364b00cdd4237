//! Why it is somebody's turn.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::end::End;
use super::ground::Ground;
use super::reasons::{MergeHold, MergeRefusal, Rule, Silence, Stale};
use super::request::{Customer, Event};
use crate::domain::base::ids::{Login, Name, TeamName};
use crate::domain::base::personal;
use crate::domain::base::text::Untrusted;

/// Why it is this person's turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[strum_discriminants(
    name(Reason),
    derive(Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray),
    serde(rename_all = "snake_case"),
    strum(serialize_all = "snake_case")
)]
pub enum Why {
    ReviewRequested {
        blocking: bool,
    },
    FindingAddressed {
        stake: Stake,
    },
    AuthorReplied {
        stake: Stake,
        reply: Reply,
    },
    ReviewUnfinished {
        stake: Stake,
    },
    StaleApproval {
        stale: Stale,
        /// GitHub still counts it, so `fine` is answer enough.
        counts: bool,
    },
    Solicited,
    ChangesRequested {
        by: Vec<Login>,
    },
    Feedback {
        by: Vec<Login>,
        comments: u32,
        /// Empty unless it has all its approvals.
        approved_by: Vec<Login>,
    },
    Labelled {
        label: Untrusted,
        red_checks: Vec<Untrusted>,
    },
    StillADraft {
        drafted: Drafted,
    },
    ChecksFailing {
        /// The required ones. Empty while it only keeps reviewers from being asked.
        checks: Vec<Untrusted>,
    },
    Conflicts,
    MergeRefused {
        refusal: MergeRefusal,
        /// The required checks that have never run on its head.
        unreported: Vec<Untrusted>,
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
        /// GitHub would merge it in spite of these.
        red_checks: Vec<Untrusted>,
    },
    ThreadAnswered,
    StillHeld {
        hold: MergeHold,
    },
    NobodyAtWork {
        /// The first to be back comes first.
        returns: Vec<Return>,
    },
    Escalated {
        team: TeamName,
        /// What has been left undone, and who has it now, if anybody does.
        undone: Reason,
        with: Vec<Login>,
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

/// Why a pull request comes back to somebody who has spoken on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stake {
    /// They were asked for a review, and their approval is missing.
    Review,
    Block,
    /// Their thread is open, and GitHub merges nothing until it is resolved.
    Thread,
}

/// How the author answered, if not with code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Comment,
    Resolved,
    HandedBack,
}

/// Why a draft is somebody's step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Drafted {
    By {
        login: Login,
    },
    /// Its author made it one while they had remarks to answer.
    ToAnswer,
    /// A coding agent has finished its work on it.
    ByAgent,
}

/// When a reviewer is back at work, by the clock of whoever reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Return {
    pub login: Login,
    pub at: DateTime,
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
        #[serde(serialize_with = "personal::among_words")]
        of: String,
    },
    /// Somebody keeps removing the requests.
    RequestsRemoved,
    /// Those whom it picked have let it lapse.
    NobodyAnswers,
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
    MarkReady,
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
            Self::MarkReady => "To mark ready",
            Self::Merge => "To merge",
            Self::Decide => "To decide",
        }
    }
}

impl Reason {
    /// `None` for news, and for requests.
    pub fn step(self) -> Option<Step> {
        let step = match self {
            Self::ReviewRequested
            | Self::FindingAddressed
            | Self::AuthorReplied
            | Self::ReviewUnfinished
            | Self::StaleApproval
            | Self::Solicited => Step::Review,
            Self::NeedsReviewer => Step::FindReviewer,
            Self::ChangesRequested | Self::Feedback | Self::Labelled => Step::Answer,
            Self::BlockStuck => Step::Unblock,
            Self::ChecksFailing | Self::Conflicts | Self::MergeRefused => Step::Fix,
            Self::StillADraft => Step::MarkReady,
            Self::ReadyToMerge => Step::Merge,
            Self::NeedsDecision => Step::Decide,
            Self::Reassigned
            | Self::ThreadAnswered
            | Self::StillHeld
            | Self::NobodyAtWork
            | Self::Escalated
            | Self::PingPong
            | Self::Asked
            | Self::NeedsHolder => return None,
        };
        Some(step)
    }

    /// What its holder is to do: "waiting for Ada to …".
    pub fn task(self) -> &'static str {
        match self {
            Self::ReviewRequested | Self::Solicited => "review it",
            Self::FindingAddressed | Self::AuthorReplied | Self::StaleApproval => "review it again",
            Self::ReviewUnfinished => "finish reviewing it",
            Self::ChangesRequested => "make the requested changes",
            Self::Feedback => "answer its comments",
            Self::Labelled => "act on its label",
            Self::StillADraft => "mark it ready",
            Self::ChecksFailing => "fix its checks",
            Self::Conflicts => "resolve its conflicts",
            Self::MergeRefused => "make it mergeable",
            Self::NeedsDecision => "decide what becomes of it",
            Self::NeedsReviewer => "find a reviewer",
            Self::BlockStuck => "get it unblocked",
            Self::ReadyToMerge => "merge it",
            Self::Asked => "do it",
            Self::NeedsHolder => "find somebody for it",
            Self::Reassigned
            | Self::ThreadAnswered
            | Self::StillHeld
            | Self::NobodyAtWork
            | Self::Escalated
            | Self::PingPong => "read of it",
        }
    }

    /// The same with nobody named: "waiting for …".
    pub fn awaited(self) -> &'static str {
        match self {
            Self::ChangesRequested => "the requested changes",
            Self::Feedback => "an answer to its comments",
            Self::ChecksFailing => "its checks to be fixed",
            Self::Conflicts => "its conflicts to be resolved",
            Self::MergeRefused => "GitHub to allow its merge",
            Self::NeedsReviewer => "a reviewer",
            Self::BlockStuck => "a request for changes to be lifted",
            Self::StillADraft => "somebody to mark it ready",
            Self::ReadyToMerge => "its merge",
            Self::NeedsDecision => "a decision",
            _ if self.step() == Some(Step::Review) => "a review",
            _ => "its author",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::ReviewRequested => "review requested",
            Self::FindingAddressed => "new code to look at",
            Self::AuthorReplied => "the author replied",
            Self::ReviewUnfinished => "a review to finish",
            Self::Labelled => "labelled as the author's",
            Self::StillADraft => "a draft to mark ready",
            Self::ThreadAnswered => "a thread was answered",
            Self::NobodyAtWork => "nobody is at work",
            Self::Escalated => "stuck in the team",
            Self::StillHeld => "still on hold",
            Self::StaleApproval => "approval went stale",
            Self::Solicited => "picked to review",
            Self::ChangesRequested => "changes to make",
            Self::Feedback => "comments to answer",
            Self::ChecksFailing => "checks to fix",
            Self::Conflicts => "conflicts to resolve",
            Self::MergeRefused => "cannot merge",
            Self::NeedsDecision => "a decision to make",
            Self::NeedsReviewer => "a reviewer to find",
            Self::BlockStuck => "a block to clear",
            Self::ReadyToMerge => "approved, to be merged",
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

    /// `None` unless it is a review that has come back to its reviewer.
    pub fn stake(&self) -> Option<Stake> {
        match self {
            Self::ReviewRequested { blocking: true } => Some(Stake::Block),
            Self::FindingAddressed { stake }
            | Self::AuthorReplied { stake, .. }
            | Self::ReviewUnfinished { stake } => Some(*stake),
            _ => None,
        }
    }

    pub fn is_blocking(&self) -> bool {
        self.stake() == Some(Stake::Block)
    }
}

/// Why Standcall chose this reviewer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    pub rule: Rule,
    /// The team or code owners that they stand for.
    #[serde(serialize_with = "personal::among_words")]
    pub of: Option<String>,
    pub passed_by: Option<Login>,
    pub grounds: Vec<Ground>,
    /// The author, who wants them as one more reviewer.
    pub added_by: Option<Login>,
    /// The agent that asked for that, in the author's place.
    pub agent: Option<Name>,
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
            agent: None,
            assigned: false,
            team_is_full: false,
            covers: None,
        }
    }
}
