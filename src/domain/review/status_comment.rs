//! Standcall's one comment on a pull request. It names GitHub logins, and nothing from the map.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::verdict::{Holding, State, Verdict};
use crate::domain::asks::why::Reason;
use crate::domain::base::ids::Login;
use crate::domain::base::message::Line;
use crate::domain::base::policy::StatusComments;
use crate::domain::base::words::counted;

/// A step of an author whom chat cannot reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    /// When it began, which tells it from their other steps.
    pub since: Timestamp,
    pub due: Timestamp,
}

/// How the plan finds the author, as far as the comment goes by that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum OutOfChat {
    /// It is somebody else's turn.
    Waiting,
    HasAStep(Unreached),
}

#[derive(Debug, PartialEq)]
pub struct StatusComment {
    pub lines: Vec<Line>,
    /// The author, once their step is due.
    pub mention: Option<Mention>,
}

#[derive(Debug, PartialEq)]
pub struct Mention {
    pub login: Login,
    /// When the step began.
    pub step: Timestamp,
    pub words: Line,
}

/// Whether a pull request that has no such comment gets one. A backlog does not, until it moves.
pub fn is_wanted(
    mode: StatusComments,
    verdict: &Verdict,
    author: Option<OutOfChat>,
    is_backlog: bool,
) -> bool {
    let is_chosen = match mode {
        StatusComments::Off => false,
        StatusComments::Outsiders => author.is_some(),
        StatusComments::All => true,
    };
    let has_something_to_say = verdict.state.has_holders() || !verdict.holders.is_empty();
    is_chosen && has_something_to_say && !is_backlog
}

impl StatusComment {
    /// A step is due only in a snapshot that was read after that time.
    pub fn of(verdict: &Verdict, author: Option<OutOfChat>, read_at: Timestamp) -> Self {
        let mut lines: Vec<_> = verdict.holders.iter().map(|holder| Line::of(next_step(holder))).collect();
        lines.dedup();
        if lines.is_empty() || verdict.parked.is_some() {
            lines.insert(0, Line::of(state(verdict)));
        }
        if verdict.state.has_holders() {
            let approvals = &verdict.approvals;
            lines.push(Line::of(format!(
                "It has {} of {}.",
                approvals.fresh,
                counted(approvals.required, "approval")
            )));
        }

        let is_an_answer = |holder: &Holding| {
            Some(&holder.login) == verdict.author.as_ref()
                && matches!(holder.reason, Reason::Feedback | Reason::ChangesRequested)
        };
        if verdict.holders.iter().any(is_an_answer) {
            let how = "If you are the author and it is not your turn, comment `/standcall not mine`.";
            lines.push(Line::default().prose(how));
        }
        let mention = match (author, &verdict.author) {
            (Some(OutOfChat::HasAStep(Unreached { since, due })), Some(login)) if due <= read_at => {
                Some(Mention {
                    login: login.clone(),
                    step: since,
                    words: Line::of("this is waiting for you."),
                })
            }
            _ => None,
        };
        Self { lines, mention }
    }
}

/// A due time would show leave, since it stands still for that.
fn next_step(holder: &Holding) -> String {
    let why = match holder.reason {
        Reason::ReviewRequested => "their review is requested",
        Reason::Solicited => "they have been asked to",
        Reason::FindingAddressed => "the code has changed since they looked",
        Reason::AuthorReplied => "the author has replied",
        Reason::StaleApproval => "it has changed since they approved",
        Reason::ReviewUnfinished => "they have commented, but not approved",
        Reason::ReadyToMerge => "it has its approvals",
        _ => return format!("The next step is for {} to {}.", holder.login, holder.reason.task()),
    };
    format!("The next step is for {} to {}: {why}.", holder.login, holder.reason.task())
}

fn state(verdict: &Verdict) -> String {
    match verdict.state {
        // The date may be that of somebody's return.
        _ if verdict.parked.is_some_and(|parked| parked.is_by_choice()) => "It is parked for now.".to_owned(),
        State::Waiting if verdict.parked.is_none() => "It is waiting for a reviewer.".to_owned(),
        State::Ignored => "Standcall no longer follows it.".to_owned(),
        _ => verdict.headline() + ".",
    }
}
