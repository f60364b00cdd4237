//! From a verified webhook to a durable mark. Webhooks that arrive together share one commit.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use secrecy::SecretString;
use tokio::sync::{mpsc, oneshot};

use super::Reviews;
use super::publish::check_merge_group;
use crate::api::Window;
use crate::domain::base::ids::{CommitId, InstallationId, RepoId, UserId};
use crate::domain::base::subject::{PullKey, Subject};
use crate::domain::base::time::Later;
use crate::domain::review::reading::{Address, Origin, Read};
use crate::domain::review::verdict::State;
use crate::github::webhook::{Hint, Verifier};
use crate::shared::Error;
use crate::store::{self, Again, AskQuery, Job};

const GROUP: usize = 1024;
/// Any further ones find out when they fall due.
const ASKS_REPLANNED: u32 = 1000;
/// Checks finish one by one. Unless somebody is waiting for them, a minute's worth is one read.
const CHECKS_GATHER: Duration = Duration::from_mins(1);

/// So many webhooks in one commit are a storm.
const STORM: usize = 16;

pub struct Intake {
    /// Set by each commit of a storm, and cleared by whoever asks.
    stormy: AtomicBool,
    verifier: Verifier,
    marks: mpsc::Sender<Waiting>,
}

pub struct Marks(mpsc::Receiver<Waiting>);

/// A mark, and who to tell once it is durable.
type Waiting = (Mark, oneshot::Sender<bool>);

enum Mark {
    Pull(Subject, Read),
    Checks(Subject),
    Rerun(PullKey),
    MergeGroup(PullKey, CommitId),
    Installation(InstallationId),
}

impl Intake {
    pub fn new(secret: &SecretString) -> (Self, Marks) {
        let (marks, waiting) = mpsc::channel(4 * GROUP);
        (Self { verifier: Verifier::new(secret), marks, stormy: AtomicBool::new(false) }, Marks(waiting))
    }
}

impl Reviews {
    pub fn verifier(&self) -> &Verifier {
        &self.intake.verifier
    }

    pub fn count_webhook(&self, status: u16) {
        self.storage.metrics.webhooks.of(status).inc();
    }

    /// Whether there has been a storm of webhooks since the last call.
    pub fn take_storm(&self) -> bool {
        self.intake.stormy.swap(false, Ordering::Relaxed)
    }

    /// Returns once the hint is durable, or has proved to be of no interest.
    pub async fn accept(&self, hint: Hint) -> Result<(), Error> {
        let allowed = |name| self.allows(name);
        match &hint {
            Hint::Pull { installation, repo, name, number, head, review, pusher } if allowed(name) => {
                let address = Some(Address { installation: *installation, name: name.clone() });
                let read = Read {
                    address,
                    head: head.clone(),
                    review: review.clone(),
                    pusher: pusher.clone(),
                    ..Read::new(Origin::Webhook)
                };
                self.keep(Mark::Pull(PullKey { repo: *repo, number: *number }.into(), read)).await
            }
            Hint::Checks { repo, name, head, .. } if allowed(name) => {
                let awaited = self.policies.anywhere_in(name, |policy| policy.wait_for_checks);
                for pull in self.pulls_maybe_at(*repo, head).await? {
                    let urgent = Mark::Pull(pull, Read::new(Origin::Refresh));
                    self.keep(if awaited || self.is_ready(pull).await? {
                        urgent
                    } else {
                        Mark::Checks(pull)
                    })
                    .await?;
                }
                Ok(())
            }
            Hint::Rerun { repo, name, head } if allowed(name) => {
                for pull in self
                    .storage
                    .store
                    .pulls_at(*repo, head)
                    .await?
                    .iter()
                    .filter_map(|subject| subject.pull())
                {
                    self.keep(Mark::Rerun(pull)).await?;
                }
                Ok(())
            }
            Hint::MergeGroup { repo, name, number, head } if allowed(name) => {
                self.keep(Mark::MergeGroup(PullKey { repo: *repo, number: *number }, head.clone())).await
            }
            Hint::Access { installation, member } => {
                self.github.installation(*installation).forget_access();
                if let Some(member) = member {
                    self.replan_asks_of(*member).await?;
                }
                self.keep(Mark::Installation(*installation)).await
            }
            _ => Ok(()),
        }
    }

    /// They may have lost the write access that their reviews need.
    async fn replan_asks_of(&self, member: UserId) -> Result<(), Error> {
        let theirs = AskQuery { holders: Some(vec![member.into()]), open: Some(true), ..AskQuery::default() };
        let asks = self.storage.store.asks(&theirs, &Window::first(ASKS_REPLANNED)).await?.items;
        self.storage.replan(asks.iter().map(|record| record.ask.subject).collect()).await
    }

    /// A quick check can end between the read of a new head and its commit. The order of the two queries leaves no gap.
    async fn pulls_maybe_at(&self, repo: RepoId, head: &CommitId) -> Result<Vec<Subject>, Error> {
        let being_read = self.storage.store.pulls_at_work(repo, self.storage.now()).await?;
        let known = self.storage.store.pulls_at(repo, head).await?;
        Ok(if known.is_empty() { being_read } else { known })
    }

    /// Then its checks decide the next step.
    async fn is_ready(&self, subject: Subject) -> Result<bool, Error> {
        let Some(pull) = subject.pull() else { return Ok(false) };
        Ok(self.storage.store.pull(pull).await?.is_some_and(|row| row.verdict.state == State::Ready))
    }

    async fn keep(&self, mark: Mark) -> Result<(), Error> {
        let (durable, told) = oneshot::channel();
        self.intake.marks.send((mark, durable)).await.ok();
        match told.await {
            Ok(true) => Ok(()),
            _ => Err(store::Error::Database("the webhook could not be stored".into()).into()),
        }
    }

    /// Runs until it is dropped.
    pub async fn store_marks(&self, Marks(mut waiting): Marks) {
        let mut group = Vec::new();
        while waiting.recv_many(&mut group, GROUP).await > 0 {
            self.intake.stormy.fetch_or(group.len() >= STORM, Ordering::Relaxed);
            let (marks, senders): (Vec<_>, Vec<_>) = group.drain(..).unzip();
            let stored = self.store_group(marks).await;
            let durable =
                stored.inspect_err(|error| tracing::error!("webhooks are refused: {error}")).is_ok();
            for sender in senders {
                sender.send(durable).ok();
            }
        }
    }

    async fn store_group(&self, marks: Vec<Mark>) -> Result<(), Error> {
        let (mut changes, mut reads) = (self.storage.changes(), HashMap::new());
        for mark in marks {
            match mark {
                Mark::Pull(pull, read) => drop(reads.insert(pull, read)),
                Mark::Checks(pull) => {
                    let at = self.storage.now().later(CHECKS_GATHER);
                    changes.mark_at_with(Job::Evaluate(pull), at, &Read::new(Origin::Sweep));
                }
                Mark::Rerun(pull) => {
                    reads.entry(pull.into()).or_insert_with(|| Read::new(Origin::Refresh));
                    changes.mark_with(Job::Publish(pull), &Again);
                }
                Mark::MergeGroup(pull, commit) => check_merge_group(&mut changes, pull, &commit),
                Mark::Installation(id) => changes.mark(Job::SweepInstallation(id)),
            }
        }
        reads.iter().for_each(|(pull, read)| changes.mark_urgent(*pull, Some(read)));
        Ok(self.storage.store.commit_ahead(changes).await?)
    }
}
