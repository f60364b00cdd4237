//! What the gate found on one pull request, with its reasons.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::domain::asks::cost::Cost;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::pause::PauseReason;
use crate::domain::asks::reasons::{Rule, Silence};
use crate::domain::asks::summary::Summary;
use crate::domain::asks::why::Reason;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, Login, RepoName, TeamName};
use crate::domain::base::personal;
use crate::domain::base::subject::{PullRef, SubjectRef};
use crate::domain::base::text::Untrusted;
use crate::domain::base::words::{counted, moment, names};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub repo: RepoName,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub private: bool,
    pub author: Option<Login>,
    pub head: CommitId,
    /// The branch whose policy applies, once that is known.
    pub branch: Option<String>,
    pub state: State,
    pub merged: bool,
    pub approvals: Approvals,
    /// How many more reviewers it needs than it has.
    pub vacancies: u32,
    pub findings: Vec<Finding>,
    /// Its findings are a room's business, and no longer only its holders'.
    pub stuck: bool,
    pub red_checks: Vec<Untrusted>,
    /// Those whose pull request it is.
    pub teams: Vec<TeamName>,
    /// Whose turn it is.
    pub holders: Vec<Holding>,
    pub parked: Option<Parked>,
    /// Every reviewer, then the author, each with the reason if they are not being pinged.
    pub participants: Vec<Participant>,
    pub cost: Cost,
}

impl Verdict {
    pub fn is_blocked_by(&self, login: &Login) -> bool {
        let is_their_block =
            |one: &Participant| one.account.login == *login && one.review_state == ReviewState::Blocking;
        self.participants.iter().any(is_their_block)
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }

    /// What is wrong with it, each kind once. Empty unless it is stuck.
    pub fn flags(&self) -> Vec<FindingKind> {
        if !self.stuck {
            return Vec::new();
        }
        FindingKind::VARIANTS.iter().copied().filter(|kind| kind.flags() && self.has(*kind)).collect()
    }

    /// `since` is when it entered its state.
    pub fn summary(&self, since: Timestamp) -> Summary {
        let step = self.holders.first().map(|holder| holder.reason);
        let holders =
            self.holders.iter().filter(|holder| step.map(Reason::step) == Some(holder.reason.step()));
        Summary {
            pull: SubjectRef::Pull(PullRef { repo: self.repo.clone(), number: self.number }),
            branch: self.branch.clone(),
            private: self.private,
            title: self.title.clone(),
            url: self.url.clone(),
            flags: self.flags(),
            holders: holders.map(|holder| holder.login.clone()).collect(),
            step,
            since,
        }
    }

    /// How it stands, in a few words.
    pub fn headline(&self) -> String {
        self.headline_naming(names)
    }

    pub fn headline_naming(&self, names: impl Fn(&[Login]) -> String) -> String {
        let mut holders: Vec<_> = self.holders.iter().map(|holder| holder.login.clone()).collect();
        holders.sort_by_key(Login::folded);
        holders.dedup();
        if let Some(parked) = self.parked {
            return parked.words();
        }
        let is_to_merge = self.holders.iter().any(|holder| holder.reason == Reason::ReadyToMerge);
        match self.state {
            State::Ready if self.has(FindingKind::CannotMerge) => "Approved, but cannot merge".to_owned(),
            State::Ready if is_to_merge && self.red_checks.is_empty() => "Ready to merge".to_owned(),
            State::Ready if is_to_merge => {
                format!("Approved, with {}", counted(self.red_checks.len() as u32, "red check"))
            }
            State::Ready if holders.is_empty() => "Approved".to_owned(),
            State::Ready => format!("Approved, and waiting on {}", names(&holders)),
            State::Waiting if self.has(FindingKind::QueuedOnNobody) => "Waiting on nobody".to_owned(),
            State::Waiting if holders.is_empty() => "Waiting".to_owned(),
            State::Waiting => format!("Waiting on {}", names(&holders)),
            State::Draft if !holders.is_empty() => format!("A draft, waiting on {}", names(&holders)),
            State::Draft => "A draft".to_owned(),
            State::Closed if self.merged => "Merged".to_owned(),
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
    #[serde(serialize_with = "personal::among_words")]
    pub of: Option<String>,
    pub missing: u32,
    /// Standcall would count more as missing, but GitHub says that the pull request is approved.
    pub overruled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub kind: FindingKind,
    #[serde(serialize_with = "personal::among_words")]
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub login: Login,
    pub reason: Reason,
    /// `None` until they are told, and while no time counts.
    pub due: Option<Timestamp>,
    /// What their ping or their due time waits for.
    pub paused: Option<PauseReason>,
}

/// It waits on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Parked {
    /// Null for a hold and for a stack, which no date ends.
    pub until: Option<Timestamp>,
    pub reason: ParkedFor,
}

impl Parked {
    pub fn is_by_choice(self) -> bool {
        self.reason == ParkedFor::Date
    }

    fn words(self) -> String {
        let words = match (self.reason, self.until) {
            (ParkedFor::Date, Some(until)) => {
                return format!("Parked until {}", moment(until, &TimeZone::UTC));
            }
            (ParkedFor::Date, None) => "Parked",
            (ParkedFor::GitHub, _) => "Approved, and waiting for GitHub",
            (ParkedFor::Stack, _) => "Approved, and waiting for the pull request below",
            (ParkedFor::Hold, _) => "Approved, and on hold",
            (ParkedFor::ReviewBot, _) => "Waiting on a review bot",
        };
        words.to_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParkedFor {
    /// Somebody chose to wait.
    Date,
    /// Checks, auto-merge or the merge queue are at work.
    #[serde(rename = "github")]
    GitHub,
    /// A review bot has yet to review it, or to look at the author's answer.
    ReviewBot,
    /// What is below it in its stack has yet to be merged.
    Stack,
    /// A label or its title says that it is not to be merged.
    Hold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Participant {
    #[serde(flatten)]
    pub account: Account,
    #[serde(rename = "standing")]
    pub review_state: ReviewState,
    /// Why no ping is on its way to them.
    pub silence: Option<Silence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[schema(as = Standing)]
pub enum ReviewState {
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

/// A decision not to ping somebody, recorded when it was first made.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    pub at: Timestamp,
    pub login: Login,
    pub silence: Silence,
}
