//! GitHub's own verdicts on a pull request.

use std::collections::HashMap;

use super::state::{Pull, Repo, State};

impl State {
    /// By the plain count alone: code owners, the last push and teams are left for Standcall to find.
    pub fn decision(&self, repo: &Repo, pull: &Pull) -> Option<&'static str> {
        let settings = &repo.settings;
        let required = settings.rulesets.iter().copied().chain(settings.classic).max();
        let required = required.filter(|count| *count > 0 && !settings.free_plan)?;
        let counts = |by| self.users.get(&by).is_some_and(|user| user.can_write);
        let verdicts = pull.reviews.iter().filter(|review| review.state != "COMMENTED" && counts(review.by));
        let standings: HashMap<_, _> = verdicts.map(|review| (review.by, review.state)).collect();
        let count = |wanted| standings.values().filter(|state| **state == wanted).count();
        Some(if count("CHANGES_REQUESTED") > 0 {
            "CHANGES_REQUESTED"
        } else if count("APPROVED") < required as usize || settings.unseen_requirement {
            "REVIEW_REQUIRED"
        } else {
            "APPROVED"
        })
    }

    /// Each run on the head with its id, name and outcome, the App's own among them.
    pub fn runs(&self, pull: &Pull) -> Vec<(i64, String, String)> {
        let own = pull.own_check.map(|id| (id, &self.check_runs[&id]));
        let own = own.map(|(id, run)| (id, run.name.clone(), run.conclusion.to_uppercase()));
        pull.runs.iter().map(|run| (run.id, run.name.clone(), run.outcome.into())).chain(own).collect()
    }

    pub fn merge_state(&self, repo: &Repo, pull: &Pull) -> &'static str {
        let (settings, runs) = (&repo.settings, self.runs(pull));
        let passed = |wanted: &String| {
            let latest = runs.iter().rfind(|(_, name, _)| name == wanted);
            latest.is_some_and(|(.., outcome)| outcome == "SUCCESS" || outcome == "NEUTRAL")
        };
        let blocked = self.decision(repo, pull).is_some_and(|decision| decision != "APPROVED")
            || !settings.required_checks.iter().all(passed)
            || (settings.resolved_threads && pull.threads.iter().any(|thread| !thread.resolved))
            || !settings.other_rules.is_empty();
        let unstable = pull.checks.is_some_and(|state| state != "SUCCESS")
            || !runs.iter().all(|(_, name, _)| passed(name));
        let states = [
            (pull.unknown, "UNKNOWN"),
            (pull.conflicts, "DIRTY"),
            (pull.behind, "BEHIND"),
            (blocked, "BLOCKED"),
            (unstable, "UNSTABLE"),
        ];
        states.into_iter().find(|(applies, _)| *applies).map_or("CLEAN", |(_, state)| state)
    }
}
