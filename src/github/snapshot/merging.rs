//! What stands between a pull request and its merge, besides reviews.

use jiff::Timestamp;

use super::checks::Context;
use super::wire::{Mark, Pull};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::base::text::Untrusted;
use crate::domain::review::snapshot::{Decision, Merging};
use crate::github::check::CHECK_NAME;
use crate::github::rules::MergeRules;

const NAMES_KEPT: usize = 20;
/// Reasons for leaving the queue that are nobody's fault. The event follows a merge too.
const ORDERLY: [&str; 4] = ["merge", "merged", "already_merged", "manual"];

impl Pull {
    pub fn merging(&self, rules: &MergeRules, sees_checks: bool) -> Merging {
        let runs = self.standing_checks();
        let (required, optional): (Vec<&Context>, Vec<&Context>) =
            runs.iter().copied().partition(|run| run.is_required);
        let blocked = self.outline.merge_state_status == "BLOCKED";
        // A check that has not reported has no run. Neither has any, to an App that may not see them.
        let is_awaited = |name: &&str| blocked && runs.iter().all(|run| run.name != *name);
        let (own_awaited, awaited): (Vec<_>, Vec<_>) =
            rules.checks.iter().map(String::as_str).filter(is_awaited).partition(|name| *name == CHECK_NAME);

        let unknown = self.outline.is_being_worked_out();
        let is_running = required.iter().any(|run| !run.is_own() && run.outcome() == Checks::Pending);
        let pending = is_running || !awaited.is_empty() || unknown;
        let explained = pending
            || !own_awaited.is_empty()
            || required.iter().any(|run| run.outcome() != Checks::Passing)
            || self.outline.awaits_review();
        let automatic = self.outline.auto_merge_request.is_some() || self.outline.merge_queue_entry.is_some();

        let refusal = if rules.resolved_threads && self.has_open_thread() {
            Some(MergeRefusal::OpenThreads)
        } else if self.outline.merge_state_status == "BEHIND" {
            Some(MergeRefusal::Behind)
        } else if !automatic && self.queueing.iter().any(|mark| ejection(mark).is_some()) {
            Some(MergeRefusal::ThrownOut)
        } else if self.decision() == Some(Decision::ChangesRequested) {
            // It matters only if no review that was read explains it.
            Some(MergeRefusal::Blocked)
        } else {
            // GitHub says this of whoever asks, and an App may not merge what a person may. So it
            // takes a rule that could be the cause.
            (blocked && !explained && rules.opaque).then_some(MergeRefusal::Blocked)
        };
        let group = self.outline.merge_queue_entry.as_ref().and_then(|entry| entry.head_commit.as_ref());
        Merging {
            failed_checks: red(&required),
            failed_optional: red(&optional),
            unreported: if sees_checks { names(awaited) } else { Vec::new() },
            ejections: self.dequeued.iter().filter_map(ejection).collect(),
            needs_resolved_threads: rules.resolved_threads,
            pending,
            refusal,
            automatic,
            unknown,
            group: group.map(|commit| commit.oid.clone()),
        }
    }

    /// The runs that count. A red one that may be superseded counts if GitHub objects and nothing else says why.
    pub fn standing_checks(&self) -> Vec<&Context> {
        let Some(checks) = &self.checks else { return Vec::new() };
        let mut runs = checks.latest();
        let concerns_required = match self.outline.merge_state_status.as_str() {
            "BLOCKED" if !self.outline.awaits_review() && !self.has_open_thread() => true,
            "UNSTABLE" => false,
            _ => return runs,
        };
        let is_concerned = |run: &&Context| run.is_required == concerns_required;
        if runs.iter().copied().filter(is_concerned).all(|run| run.outcome() == Checks::Passing) {
            runs.extend(checks.red_in_earlier_suites().into_iter().filter(is_concerned));
        }
        runs
    }

    fn has_open_thread(&self) -> bool {
        self.review_threads.iter().any(|thread| !thread.is_resolved)
    }
}

fn red(runs: &[&Context]) -> Vec<Untrusted> {
    let failed = runs.iter().filter(|run| !run.is_own() && run.outcome() == Checks::Failing);
    names(failed.map(|run| run.name.as_str()).collect())
}

fn names(mut names: Vec<&str>) -> Vec<Untrusted> {
    names.dedup();
    names.into_iter().take(NAMES_KEPT).map(Untrusted::new).collect()
}

/// Its time, if the queue threw the pull request out for a fault.
fn ejection(mark: &Mark) -> Option<Timestamp> {
    let Mark::Dequeued { created_at, reason: Some(reason) } = mark else { return None };
    let is_orderly = ORDERLY.iter().any(|orderly| reason.eq_ignore_ascii_case(orderly));
    (!is_orderly).then_some(*created_at)
}
