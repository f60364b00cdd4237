//! What stands between a pull request and its merge, besides reviews.

use super::checks::{CheckList, Context};
use super::wire::{Pull, Queueing};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::reasons::MergeRefusal;
use crate::domain::base::text::Untrusted;
use crate::domain::review::snapshot::Merging;
use crate::github::check::CHECK_NAME;
use crate::github::rules::MergeRules;

const FAILED_CHECKS_KEPT: usize = 20;
/// Reasons for leaving the queue that are nobody's fault. The event follows a merge too.
const ORDERLY: [&str; 4] = ["merge", "merged", "already_merged", "manual"];

impl Pull {
    pub fn merging(&self, rules: &MergeRules) -> Merging {
        let latest = self.checks.as_ref().map(CheckList::latest).unwrap_or_default();
        let (own, required): (Vec<&Context>, Vec<&Context>) =
            latest.iter().copied().filter(|run| run.is_required).partition(|run| run.is_own());
        let with = |outcome| required.iter().filter(move |run| run.outcome() == outcome);
        let blocked = self.outline.merge_state_status == "BLOCKED";
        // A check that has not reported has no run. Neither has any, to an App that may not see them.
        let awaited = |name: &&String| blocked && latest.iter().all(|run| run.name != **name);
        let (own_awaited, awaited): (Vec<_>, Vec<_>) =
            rules.checks.iter().filter(awaited).partition(|name| *name == CHECK_NAME);

        let failed_checks: Vec<_> =
            with(Checks::Failing).take(FAILED_CHECKS_KEPT).map(|run| Untrusted::new(&*run.name)).collect();
        let pending = with(Checks::Pending).next().is_some()
            || !awaited.is_empty()
            || self.outline.is_being_worked_out();
        let explained = pending
            || !failed_checks.is_empty()
            || !own_awaited.is_empty()
            || own.iter().any(|run| run.outcome() != Checks::Passing)
            || self.outline.awaits_review();
        let automatic = self.outline.auto_merge_request.is_some() || self.outline.merge_queue_entry.is_some();

        let refusal = if rules.resolved_threads && self.has_open_thread() {
            Some(MergeRefusal::OpenThreads)
        } else if self.outline.merge_state_status == "BEHIND" {
            Some(MergeRefusal::Behind)
        } else if !automatic && self.was_thrown_out() {
            Some(MergeRefusal::ThrownOut)
        } else if self.outline.review_decision.as_deref() == Some("CHANGES_REQUESTED") {
            // It matters only if no review that was read explains it.
            Some(MergeRefusal::Blocked)
        } else {
            // GitHub says this of whoever asks, and an App may not merge what a person may. So it
            // takes a rule that could be the cause.
            (blocked && !explained && rules.opaque).then_some(MergeRefusal::Blocked)
        };
        let group = self.outline.merge_queue_entry.as_ref().and_then(|entry| entry.head_commit.as_ref());
        let (unknown, group) = (self.outline.is_being_worked_out(), group.map(|commit| commit.oid.clone()));
        Merging { failed_checks, pending, refusal, automatic, unknown, group }
    }

    pub fn has_open_thread(&self) -> bool {
        self.review_threads.iter().any(|thread| !thread.is_resolved)
    }

    fn was_thrown_out(&self) -> bool {
        self.queueing.iter().any(|event| {
            matches!(event, Queueing::Removed { reason: Some(reason) }
                if !ORDERLY.iter().any(|orderly| reason.eq_ignore_ascii_case(orderly)))
        })
    }
}
