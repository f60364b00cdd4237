//! The head's check runs and commit statuses. GitHub keeps superseded runs, and counts them in its
//! own summary, so that summary is not used.

use std::collections::BTreeMap;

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
struct Suite {
    app: Option<Maker>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Maker {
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
    /// The latest run of each check, by name. A queued run has no time yet, so its id has to say.
    pub fn latest(&self) -> Vec<&Context> {
        let mut latest = BTreeMap::new();
        for run in self.contexts.iter() {
            let maker = run.check_suite.as_ref().map(|suite| suite.app.as_ref()?.database_id);
            let kept = latest.entry((&run.name, maker)).or_insert(run);
            if run.database_id >= kept.database_id {
                *kept = run;
            }
        }
        latest.into_values().collect()
    }

    /// Where some checks are required, the others do not count.
    pub fn summary(&self) -> Checks {
        let mut runs = self.latest();
        runs.retain(|run| !run.is_own());
        if runs.iter().any(|run| run.is_required) {
            runs.retain(|run| run.is_required);
        }
        [Checks::Failing, Checks::Pending, Checks::Passing]
            .into_iter()
            .find(|outcome| runs.iter().any(|run| run.outcome() == *outcome))
            .unwrap_or(Checks::None)
    }
}
