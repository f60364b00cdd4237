//! What comes between a pull request's approvals and its merge: checks and the queue.

use serde_json::json;

use super::pr::Pr;
use super::state::{Event, Run};

impl Pr {
    /// A run of a check that the base branch requires: `PENDING`, `SUCCESS` or `FAILURE`. From now on
    /// the repository requires it of every head, so after a push it is awaited until it reports again.
    pub async fn required_check(&self, name: &str, outcome: &'static str) {
        self.require_check(name);
        self.check_in_workflow(1, name, outcome).await;
    }

    /// Until it runs, it is unreported. There is no webhook.
    pub fn require_check(&self, name: &str) {
        self.github.state().repos[self.repo].settings.required_checks.insert(name.into());
    }

    /// A run of a check that nothing requires.
    pub async fn optional_check(&self, name: &str, outcome: &'static str) {
        self.check_in_workflow(1, name, outcome).await;
    }

    /// Ends the pending run, or else adds one beside the old. Only its end sends a webhook.
    pub async fn check_in_workflow(&self, workflow: i64, name: &str, outcome: &'static str) {
        let id = self.github.state().next_id();
        let is_under_way =
            |run: &&mut Run| run.name == name && run.workflow == workflow && run.outcome == "PENDING";
        self.with(|pull| match pull.runs.iter_mut().find(is_under_way) {
            Some(run) => run.outcome = outcome,
            None => pull.runs.push(Run { id, name: name.into(), workflow, outcome }),
        });
        if outcome != "PENDING" {
            let suite = json!({ "action": "completed", "check_suite": { "head_sha": self.head() } });
            self.github.state().announce_in(self.repo, "check_suite", suite);
            self.github.flush_webhooks().await;
        }
    }

    /// The base has moved so that it conflicts, or no longer does. GitHub sends no webhook for this:
    /// a sweep finds it, or any other webhook, such as [`nudge`](Self::nudge).
    pub fn set_conflicts(&self, conflicts: bool) {
        self.with(|pull| pull.conflicts = conflicts);
    }

    /// The base has moved, and must be merged in first. There is no webhook. A push ends it.
    pub fn fall_behind(&self) {
        self.with(|pull| pull.behind = true);
    }

    /// An edit of its description, which changes nothing but has it read again.
    pub async fn nudge(&self) {
        self.edit("edited", |_| {}).await;
    }

    /// Turns auto-merge on or off. The stand-in never merges by itself.
    pub async fn auto_merge(&self, on: bool) {
        self.edit(if on { "auto_merge_enabled" } else { "auto_merge_disabled" }, |pull| pull.auto_merge = on)
            .await;
    }

    /// It enters the merge queue. Returns the commit that the queue wants checked.
    pub async fn enqueue(&self) -> String {
        let group = self.github.state().next_hash();
        self.edit("enqueued", |pull| (pull.queued, pull.dequeued) = (Some(group.clone()), None)).await;
        let head_ref = format!("refs/heads/gh-readonly-queue/main/pr-{}-{}", self.number, self.head());
        let wanted = json!({ "action": "checks_requested", "merge_group": { "head_sha": group, "head_ref": head_ref } });
        self.github.state().announce_in(self.repo, "merge_group", wanted);
        self.github.flush_webhooks().await;
        group
    }

    /// The queue's checks have failed. This also turns auto-merge off.
    pub async fn throw_from_queue(&self) {
        self.leave_queue("failed_checks").await;
    }

    /// Somebody takes it out of the queue.
    pub async fn dequeue(&self) {
        self.leave_queue("manual").await;
    }

    async fn leave_queue(&self, reason: &'static str) {
        self.edit("dequeued", |pull| {
            (pull.queued, pull.dequeued, pull.auto_merge) = (None, Some(reason), false);
            pull.events.push((pull.updated_at, Event::Dequeued { reason }));
        })
        .await;
    }

    /// Somebody presses "Re-run" on the App's own check.
    pub async fn rerun_check(&self) {
        let rerun = json!({ "action": "rerequested", "check_run": { "head_sha": self.head() } });
        self.github.state().announce_in(self.repo, "check_run", rerun);
        self.github.flush_webhooks().await;
    }

    /// Adds an assignee.
    pub async fn assign(&self, login: &str) {
        let id = self.github.state().user(login).id;
        self.edit("assigned", |pull| pull.assignees.push(id)).await;
    }

    pub async fn unassign(&self, login: &str) {
        let id = self.github.state().user(login).id;
        self.edit("unassigned", |pull| pull.assignees.retain(|assignee| *assignee != id)).await;
    }
}
