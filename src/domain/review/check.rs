//! What Standcall's check run on GitHub says.

use serde::Serialize;

use super::verdict::{State, Verdict};
use crate::domain::base::ids::CommitId;
use crate::domain::base::message::Line;
use crate::domain::base::policy::CheckRun;

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub head: CommitId,
    pub conclusion: Conclusion,
    pub title: String,
    pub summary: Vec<Line>,
    pub details_url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    Neutral,
    Failure,
}

impl Check {
    /// It names GitHub logins, and nothing from the map.
    pub fn of(verdict: &Verdict, mode: CheckRun, details_url: Option<String>) -> Option<Self> {
        let conclusion = match (verdict.state, mode) {
            (State::Closed, _) | (_, CheckRun::Off) => return None,
            (State::Ready, _) => Conclusion::Success,
            // GitHub lets a neutral check pass, and would merge what is a draft only by its title.
            (State::Waiting | State::Draft, CheckRun::Enforce) => Conclusion::Failure,
            _ => Conclusion::Neutral,
        };
        let holders =
            verdict.holders.iter().map(|holder| format!("With {}: {}.", holder.login, holder.reason.words()));
        let findings = verdict.findings.iter().map(|finding| format!("{}.", finding.kind.words()));
        let mut summary: Vec<_> =
            [verdict.approvals.words() + "."].into_iter().chain(holders).chain(findings).collect();
        summary.dedup();
        Some(Self {
            head: verdict.head.clone(),
            conclusion,
            title: verdict.headline(),
            summary: summary.into_iter().map(Line::of).collect(),
            details_url,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::plan::{Memory, Situation, plan};
    use super::super::sample::{at, pull};
    use super::*;
    use crate::domain::base::policy::Policy;
    use crate::domain::people::map::Map;

    #[test]
    fn only_an_enforced_check_fails_and_only_while_reviews_are_missing() {
        let (pull, policy, map) = (&pull(), &Policy::default(), &Map::default());
        let situation = Situation {
            pull,
            read_at: at(1),
            now: at(1),
            policy,
            map,
            downtime: &[],
            instructions: &[],
            writers: None,
            candidates: &[],
        };
        let verdict = plan(&situation, Memory::default(), Vec::new()).verdict;
        for (state, mode, expected) in [
            (State::Waiting, CheckRun::Enforce, Some(Conclusion::Failure)),
            (State::Waiting, CheckRun::Report, Some(Conclusion::Neutral)),
            (State::Ready, CheckRun::Enforce, Some(Conclusion::Success)),
            (State::Ignored, CheckRun::Enforce, Some(Conclusion::Neutral)),
            (State::Draft, CheckRun::Enforce, Some(Conclusion::Failure)),
            (State::Ready, CheckRun::Off, None),
            (State::Closed, CheckRun::Enforce, None),
        ] {
            let check = Check::of(&Verdict { state, ..verdict.clone() }, mode, None);
            assert_eq!(check.map(|check| check.conclusion), expected, "{state}, {mode}");
        }
    }
}
