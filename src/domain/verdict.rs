//! What the gate found on one pull request, with its reasons.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ask::Reason;
use super::ids::{CommitId, Login, RepoName};
use super::snapshot::{Account, Cost};
use super::text::Untrusted;
use super::wording::{counted, names};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    pub repo: RepoName,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub private: bool,
    pub author: Option<Login>,
    pub head: CommitId,
    pub state: State,
    pub approvals: Approvals,
    /// How many more reviewers it needs than it has.
    pub vacancies: u32,
    pub findings: Vec<Finding>,
    /// Whose turn it is.
    pub holders: Vec<Holder>,
    /// Every reviewer, then the author, each with the reason if they are not being pinged.
    pub participants: Vec<Participant>,
    pub cost: Cost,
}

impl Verdict {
    pub fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }

    /// How it stands, in a few words.
    pub fn headline(&self) -> String {
        let mut holders: Vec<_> = self.holders.iter().map(|holder| holder.login.clone()).collect();
        holders.sort_by_key(Login::folded);
        holders.dedup();
        match self.state {
            State::Waiting if self.has(FindingKind::QueuedOnNobody) => "Waiting on nobody".to_owned(),
            State::Waiting if holders.is_empty() => "Waiting".to_owned(),
            State::Waiting => format!("Waiting on {}", names(&holders)),
            State::Ready => "Ready to merge".to_owned(),
            State::Draft => "A draft".to_owned(),
            State::Closed => "Closed".to_owned(),
            State::Ignored => "Ignored".to_owned(),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Waiting,
    Ready,
    Draft,
    Closed,
    Ignored,
}

impl State {
    pub fn has_holders(self) -> bool {
        matches!(self, Self::Waiting | Self::Ready)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approvals {
    pub required: u32,
    pub source: Source,
    pub fresh: u32,
    pub stale: u32,
    /// The most that any one rule still needs.
    pub missing: u32,
    /// The rules that are counted each by itself.
    pub rules: Vec<RuleCount>,
}

impl Approvals {
    pub fn words(&self) -> String {
        let stale = if self.stale > 0 { format!(", {} stale", self.stale) } else { String::new() };
        format!("{} of {} required by {}{stale}", self.fresh, counted(self.required, "approval"), self.source)
    }
}

/// Where the number of required approvals comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[strum(to_string = "a ruleset")]
    Ruleset,
    #[strum(to_string = "branch protection")]
    BranchProtection,
    #[strum(to_string = "policy.required_approvals")]
    Policy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RuleCount {
    pub rule: Rule,
    /// The team or code owners that it asks for.
    pub of: Option<String>,
    pub missing: u32,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub kind: FindingKind,
    pub detail: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    QueuedOnNobody,
    ShortOfApprovals,
    StaleApproval,
    HolderNotTold,
    PingPong,
}

impl FindingKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::QueuedOnNobody => "Queued on nobody",
            Self::ShortOfApprovals => "Short of approvals",
            Self::StaleApproval => "Stale approval",
            Self::HolderNotTold => "Holder not told",
            Self::PingPong => "Too many pings",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Holder {
    pub login: Login,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Participant {
    #[serde(flatten)]
    pub account: Account,
    pub standing: Standing,
    /// Why no ping is on its way to them.
    pub silence: Option<Silence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Author,
    #[strum(to_string = "has not reviewed")]
    Pending,
    Commented,
    Approved,
    #[strum(to_string = "stale approval")]
    StaleApproval,
    #[strum(to_string = "requested changes")]
    Blocking,
    #[strum(to_string = "review dismissed")]
    Dismissed,
}

/// Why an approval no longer counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Stale {
    #[strum(to_string = "GitHub dismissed it on a push")]
    DismissedOnPush,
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
    #[strum(to_string = "let two horizons go by")]
    Lapsed,
    #[strum(to_string = "could not be told for a whole horizon")]
    Unreached,
    #[strum(to_string = "their approval stands")]
    Approved,
    #[strum(to_string = "waiting for the author")]
    WaitingForAuthor,
    #[strum(to_string = "their review is not needed")]
    NotNeeded,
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
    #[strum(to_string = "has reached max_pings on it")]
    MaxPings,
    #[strum(to_string = "this is a dry run")]
    DryRun,
    #[strum(to_string = "already told about this turn")]
    AlreadyTold,
}
