//! The head's check runs and commit statuses. GitHub keeps superseded runs, and counts them in its
//! own summary, so that summary is not used.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use crate::domain::asks::cost::Checks;
use crate::github::check::CHECK_NAME;
use crate::github::graphql::Page;

#[derive(Deserialize)]
pub struct CheckList {
    pub contexts: Page<Context>,
}

/// A check run, which has a conclusion once it ends, or a commit status.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    #[serde(alias = "context")]
    pub name: String,
    pub is_required: bool,
    #[serde(alias = "conclusion")]
    state: Option<String>,
    database_id: Option<i64>,
    check_suite: Option<Suite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    database_id: Option<i64>,
    app: Option<Numbered>,
    /// `None` for another App's, and without the permission Actions.
    workflow_run: Option<WorkflowRun>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct WorkflowRun {
    event: String,
    workflow: Numbered,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
struct Numbered {
    database_id: Option<i64>,
}

impl Context {
    pub fn outcome(&self) -> Checks {
        match self.state.as_deref() {
            None | Some("PENDING" | "EXPECTED") => Checks::Pending,
            Some("SUCCESS" | "NEUTRAL" | "SKIPPED") => Checks::Passing,
            Some(_) => Checks::Failing,
        }
    }

    /// Standcall's red "waiting for review" must not hold the review back.
    pub fn is_own(&self) -> bool {
        self.name == CHECK_NAME
    }
}

impl CheckList {
    /// The latest run of each check. Two workflows' jobs of one name are two checks.
    pub fn latest(&self) -> Vec<&Context> {
        self.latest_by(|suite| (&suite.app, &suite.workflow_run))
    }

    /// Red runs that a run of the same name in a later suite hides. Each is either superseded or
    /// another workflow's, and nothing says which if the App may not see workflows.
    pub fn red_in_earlier_suites(&self) -> Vec<&Context> {
        let latest: HashSet<_> = self.latest().iter().map(|run| run.database_id).collect();
        let mut runs = self.latest_by(|suite| suite.database_id);
        runs.retain(|run| {
            let is_of_unknown_workflow =
                run.check_suite.as_ref().is_some_and(|suite| suite.workflow_run.is_none());
            // A run that a newer one replaces is cancelled.
            let has_failed = run.outcome() == Checks::Failing && run.state.as_deref() != Some("CANCELLED");
            is_of_unknown_workflow && has_failed && !run.is_own() && !latest.contains(&run.database_id)
        });
        runs
    }

    /// A queued run has no time yet, so its id has to say which is the latest.
    fn latest_by<'a, K: Ord>(&'a self, key: impl Fn(&'a Suite) -> K) -> Vec<&'a Context> {
        let mut latest = BTreeMap::new();
        for run in self.contexts.iter() {
            let kept = latest.entry((&run.name, run.check_suite.as_ref().map(&key))).or_insert(run);
            if run.database_id >= kept.database_id {
                *kept = run;
            }
        }
        latest.into_values().collect()
    }
}

/// Where some checks are required, the others do not count.
pub fn summary(runs: &[&Context]) -> Checks {
    let mut runs: Vec<_> = runs.iter().filter(|run| !run.is_own()).collect();
    if runs.iter().any(|run| run.is_required) {
        runs.retain(|run| run.is_required);
    }
    [Checks::Failing, Checks::Pending, Checks::Passing]
        .into_iter()
        .find(|outcome| runs.iter().any(|run| run.outcome() == *outcome))
        .unwrap_or(Checks::None)
}
