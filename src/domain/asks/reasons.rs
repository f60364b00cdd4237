//! The reasons that a verdict gives, and that an ask quotes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::base::text::Untrusted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    #[strum(to_string = "the required approvals")]
    Approvals,
    #[strum(to_string = "a code owner's approval")]
    CodeOwner,
    #[strum(to_string = "an approval of the last push")]
    LastPush,
    #[strum(to_string = "a required team's approval")]
    RequiredTeam,
    /// GitHub wants another review, by a rule that the App cannot see.
    #[strum(to_string = "a review that GitHub still requires")]
    Unseen,
    /// Not an approval rule: a team was requested, and one member should look.
    #[strum(to_string = "a requested team's review")]
    TeamRequest,
}

/// Why an approval no longer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Stale {
    #[strum(to_string = "GitHub dismissed it on a push")]
    DismissedOnPush,
    #[strum(to_string = "GitHub dismissed it when the merge base changed")]
    DismissedOnNewBase,
    #[strum(to_string = "the change differs since")]
    ChangeDiffers,
    #[strum(to_string = "the change since cannot be compared")]
    CannotCompare,
    #[strum(to_string = "the head has moved since")]
    HeadMoved,
    #[strum(to_string = "the last push needs its own approval")]
    LastPush,
}

/// A decision not to ping somebody.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Silence {
    #[strum(to_string = "the pull request is closed, a draft or ignored")]
    NotInReview,
    #[strum(to_string = "a bot that is not in the map")]
    UnmappedBot,
    #[strum(to_string = "marked inactive")]
    Inactive,
    #[strum(to_string = "away")]
    Away,
    #[strum(to_string = "has no write access")]
    NoWriteAccess,
    #[strum(to_string = "passed")]
    Passed,
    #[strum(to_string = "an operator gave it to somebody else")]
    Reassigned,
    #[strum(to_string = "let it fall due twice")]
    Lapsed,
    #[strum(to_string = "could not be told before it was due")]
    Unreached,
    #[strum(to_string = "their request was removed")]
    Unrequested,
    #[strum(to_string = "is no longer in the roster")]
    LeftRoster,
    #[strum(to_string = "muted it")]
    Muted,
    #[strum(to_string = "was away, and somebody else has it")]
    Covered,
    #[strum(to_string = "it is parked")]
    Parked,
    #[strum(to_string = "it needed no approval, so being ready is no news until it is due")]
    NoNews,
    #[strum(to_string = "their approval stands")]
    Approved,
    #[strum(to_string = "waiting for the author")]
    WaitingForAuthor,
    #[strum(to_string = "their review is not needed")]
    NotNeeded,
    #[strum(to_string = "commented without being asked for a review")]
    PasserBy,
    #[strum(to_string = "not requested, not picked, and has not reviewed")]
    NotInvolved,
    #[strum(to_string = "it is not their turn")]
    NotTheirTurn,
    #[strum(to_string = "an author who is not in the map")]
    UnmappedAuthor,
    #[strum(to_string = "notify_author is off")]
    AuthorsNotNotified,
    #[strum(to_string = "the pull request was already idle when first seen")]
    IdleBacklog,
    #[strum(to_string = "in the backlog, which is released a few at a time")]
    Backlog,
    #[strum(to_string = "the author may still be at work on it")]
    Grace,
    #[strum(to_string = "waiting for green checks")]
    WaitingForChecks,
    #[strum(to_string = "waiting for the review bots")]
    WaitingForBots,
    #[strum(to_string = "a comment that may need no answer is no ping until it is due")]
    MayNeedNoAnswer,
    #[strum(to_string = "has reached max_pings on it")]
    MaxPings,
    #[strum(to_string = "this is a dry run")]
    DryRun,
    #[strum(to_string = "already told about this turn")]
    AlreadyTold,
}

/// Why GitHub would not merge a pull request that has its approvals, red checks and conflicts aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum MergeRefusal {
    #[strum(to_string = "its review threads must be resolved first")]
    OpenThreads,
    #[strum(to_string = "it is behind its base branch")]
    Behind,
    #[strum(to_string = "it was thrown out of the merge queue")]
    ThrownOut,
    #[strum(to_string = "a rule of its base branch blocks it")]
    Blocked,
    #[strum(to_string = "its checks, auto-merge or the merge queue have not finished in time")]
    Stalled,
}

/// Why a pull request is not to be merged yet, whatever its approvals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeHold {
    Label(Untrusted),
    Title,
    /// It goes onto the branch of another open pull request.
    Stacked,
}
