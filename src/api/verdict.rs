//! A verdict as programs read it. What is stored may change shape; this may only grow.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::asks::cost::Cost;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::pause::PauseReason;
use crate::domain::asks::why::{Reason, Step};
use crate::domain::base::ids::{CommitId, Login, RepoName, TeamName};
use crate::domain::base::text::Untrusted;
use crate::domain::review::verdict::{
    Approvals, Finding, Holding, Parked, ParkedFor, Participant, State, Verdict,
};

/// What the gate found on one pull request, with its reasons.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Verdict)]
pub struct VerdictView {
    pub repo: RepoName,
    pub number: u32,
    pub title: Untrusted,
    pub url: String,
    pub private: bool,
    pub author: Option<Login>,
    pub head: CommitId,
    pub state: State,
    /// It is closed because it was merged.
    pub merged: bool,
    /// How it stands, in a few words.
    pub headline: String,
    pub approvals: Approvals,
    /// How many more reviewers it needs than it has.
    pub vacancies: u32,
    pub findings: Vec<Finding>,
    /// Nobody has it, its holder could not be told, or it has been left undone for too long.
    pub stuck: bool,
    /// The required ones first.
    pub red_checks: Vec<Untrusted>,
    /// The teams that are requested or own a changed path, or else its author's.
    pub teams: Vec<TeamName>,
    /// Whose turn it is.
    pub holders: Vec<HolderView>,
    /// Set while it waits on purpose.
    pub parked: Option<Parked>,
    /// Every reviewer, then the author, each with the reason if they are not being pinged.
    pub participants: Vec<Participant>,
    pub cost: Cost,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Holder)]
pub struct HolderView {
    pub login: Login,
    pub reason: Reason,
    pub step: Option<Step>,
    /// Null until they are told, and while no time counts.
    pub due: Option<Timestamp>,
    /// What their ping or their due time waits for.
    pub paused: Option<PauseReason>,
}

impl VerdictView {
    /// Set if somebody has parked it, as opposed to its waiting for something.
    pub fn parked_until(&self) -> Option<Timestamp> {
        self.parked.filter(|parked| parked.reason == ParkedFor::Date).and_then(|parked| parked.until)
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }
}

impl From<Verdict> for VerdictView {
    fn from(verdict: Verdict) -> Self {
        let headline = verdict.headline();
        let Verdict {
            repo,
            number,
            title,
            url,
            private,
            author,
            head,
            state,
            merged,
            approvals,
            vacancies,
            findings,
            stuck,
            red_checks,
            teams,
            holders,
            parked,
            participants,
            cost,
            branch: _,
        } = verdict;
        let view = |Holding { login, reason, due, paused }| HolderView {
            login,
            reason,
            step: reason.step(),
            due,
            paused,
        };
        let holders = holders.into_iter().map(view).collect();
        Self {
            repo,
            number,
            title,
            url,
            private,
            author,
            head,
            state,
            merged,
            headline,
            approvals,
            vacancies,
            findings,
            stuck,
            red_checks,
            teams,
            holders,
            parked,
            participants,
            cost,
        }
    }
}
