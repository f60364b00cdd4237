//! What Standcall may write to GitHub: a pick's review request, its check run, and its status comment.

use super::Reviews;
use super::status_comment::keep_comment_true;
use crate::domain::base::ids::CommitId;
use crate::domain::base::message::Line;
use crate::domain::base::policy::{CheckRun, StatusComments};
use crate::domain::base::subject::PullKey;
use crate::domain::base::text::{digest, small_digest};
use crate::domain::review::check::Check;
use crate::domain::review::verdict::Verdict;
use crate::github;
use crate::shared::Error;
use crate::store::{Again, Changes, Job, Lease, Next};

pub(super) fn check_merge_group(changes: &mut Changes, pull: PullKey, commit: &CommitId) {
    changes.mark_with(Job::MergeGroup(pull, small_digest(commit.as_str())), commit);
}

impl Reviews {
    pub async fn publish(&self, lease: &Lease, pull: PullKey) -> Result<(), Error> {
        let (stored, known) =
            tokio::try_join!(self.storage.store.tracked(pull), self.storage.store.repo(pull.repo))?;
        let Some(((tracked, verdict, mut published), known)) =
            stored.zip(known).filter(|((tracked, ..), _)| !tracked.lost)
        else {
            return self.storage.finish(lease, Next::default()).await;
        };
        let (client, repo) = (self.github.installation(known.installation), &known.repo.name);
        let policy = self.policies.of(repo, verdict.branch.as_deref());
        if policy.dry_run {
            return self.storage.finish(lease, Next::default()).await;
        }

        published.requested.retain(|login| tracked.requests.contains(login));
        for login in &tracked.requests {
            if !published.requested.contains(login) {
                let outcome = client.request_review(repo, pull.number, login).await;
                // The permission may yet be granted.
                let is_forbidden = matches!(outcome, Err(github::Error::Forbidden(_)));
                unless_refused(&verdict, outcome)?;
                if is_forbidden {
                    continue;
                }
                published.requested.push(login.clone());
                self.storage.write(|changes| changes.save_published(pull, &published)).await?;
            }
        }

        if let Some(check) = self.check(&verdict, policy.check_run) {
            let lines: Vec<_> = check.summary.iter().map(Line::plain).collect();
            let says = digest(&format!("{:?} {} {lines:?}", check.conclusion, check.title));
            // GitHub waits for a new run from whoever is asked to run a check again.
            let again = lease.hint::<Again>().is_some();
            let on_head = published.check.as_ref().filter(|(head, ..)| *head == check.head && !again);
            if on_head.is_none_or(|(.., said)| *said != says) {
                let run = client.publish_check(repo, on_head.map(|(_, id, _)| *id), &check).await;
                published.check = unless_refused(&verdict, run)?.map(|id| (check.head, id, says));
            }
        }
        if policy.status_comment != StatusComments::Off {
            let posted =
                keep_comment_true(&client, &tracked, &verdict, policy.status_comment, &published).await;
            if posted.is_err() {
                // The next attempt must not add the check run again.
                self.storage.write(|changes| changes.save_published(pull, &published)).await?;
            }
            published.comment = unless_refused(&verdict, posted)?.unwrap_or(published.comment);
        }
        self.storage
            .write(|changes| {
                changes.save_published(pull, &published);
                changes.finish(lease, Next::default());
            })
            .await
    }

    /// A merge queue wants every required check again, on a commit of its own. The pull request's verdict is the answer.
    pub async fn answer_merge_group(&self, lease: &Lease, pull: PullKey) -> Result<(), Error> {
        let (stored, known) =
            tokio::try_join!(self.storage.store.pull(pull), self.storage.store.repo(pull.repo))?;
        if let (Some(row), Some(known), Some(head)) = (stored, known, lease.hint::<CommitId>()) {
            let (client, repo) = (self.github.installation(known.installation), &known.repo.name);
            let policy = self.policies.of(repo, row.verdict.branch.as_deref());
            if let Some(check) = self.check(&row.verdict, policy.check_run).filter(|_| !policy.dry_run) {
                unless_refused(
                    &row.verdict,
                    client.publish_check(repo, None, &Check { head, ..check }).await,
                )?;
            }
        }
        self.storage.finish(lease, Next::default()).await
    }

    fn check(&self, verdict: &Verdict, mode: CheckRun) -> Option<Check> {
        Check::of(verdict, mode, self.links.to(&format!("/pulls/{}/{}", verdict.repo, verdict.number)))
    }
}

/// Asking again would not help with a missing permission, and the ask in chat does not depend on it.
fn unless_refused<T>(verdict: &Verdict, outcome: Result<T, github::Error>) -> Result<Option<T>, Error> {
    match outcome {
        Err(error @ (github::Error::Forbidden(_) | github::Error::Rejected(_) | github::Error::Gone)) => {
            tracing::warn!(repo = %verdict.repo, number = verdict.number, "{error}");
            Ok(None)
        }
        outcome => Ok(Some(outcome?)),
    }
}
