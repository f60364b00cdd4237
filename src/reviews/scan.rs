//! The real gate over open pull requests, with a person's token, no map and no database.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;

use super::read::complete;
use crate::clock::Time;
use crate::domain::asks::ask::Reason;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::policy::{Policy, Solicit};
use crate::domain::base::subject::PullRef;
use crate::domain::people::map::Map;
use crate::domain::review::plan::{Memory, Situation, plan};
use crate::domain::review::snapshot::{Requested, Snapshot};
use crate::domain::review::verdict::{FindingKind, Holding, Verdict};
use crate::github::{Client, Error};

const AT_ONCE: usize = 8;
/// An hour's quota has 5,000 points, and each pull request costs one.
pub const PULL_LIMIT: usize = 4000;

#[derive(Default, Serialize)]
pub struct Report {
    /// What waits on nobody first, then the other findings, each by age.
    pub items: Vec<Scanned>,
    /// What could not be read. It is never counted as fine.
    pub unread: Vec<Unread>,
}

#[derive(Serialize)]
pub struct Scanned {
    #[serde(flatten)]
    pub verdict: Verdict,
    pub opened_at: Timestamp,
    pub updated_at: Timestamp,
    /// When each holder's turn began. GitHub does not date a push, so after one this is its last update.
    pub turns: Vec<Turn>,
}

#[derive(Serialize)]
pub struct Turn {
    pub login: Login,
    pub since: Timestamp,
}

#[derive(Serialize)]
pub struct Unread {
    pub subject: String,
    pub error: String,
}

pub struct Scan {
    pub client: Client,
    pub policy: Policy,
    pub time: Time,
}

impl Scan {
    /// The open pull requests of `OWNER` or `OWNER/REPO`. It stops once there are too many.
    pub async fn list(&self, target: &str, report: &mut Report) -> Result<Vec<PullRef>, Error> {
        if target.contains('/') {
            return self.open_in(target.into()).await;
        }
        let repos = self.client.repos_of(target).await?.into_iter().filter(|repo| !repo.archived);
        let lists = repos.map(|repo| async { (repo.name.to_string(), self.open_in(repo.name).await) });
        let (mut lists, mut pulls) = (stream::iter(lists).buffered(AT_ONCE), Vec::new());
        while let Some((subject, listed)) = lists.next().await.filter(|_| pulls.len() <= PULL_LIMIT) {
            match listed {
                Ok(listed) => pulls.extend(listed),
                Err(error) => report.unread.push(Unread { subject, error: error.to_string() }),
            }
        }
        Ok(pulls)
    }

    async fn open_in(&self, repo: RepoName) -> Result<Vec<PullRef>, Error> {
        let (mut pulls, mut cursor) = (Vec::new(), None);
        loop {
            let page = self.client.open_pulls(&repo, cursor.as_deref()).await?;
            pulls.extend(
                page.pulls.iter().map(|&(number, _)| PullRef { repo: page.repo.name.clone(), number }),
            );
            cursor = page.next;
            if cursor.is_none() || pulls.len() > PULL_LIMIT {
                return Ok(pulls);
            }
        }
    }

    pub async fn judge(&self, pulls: &[PullRef], report: &mut Report, progress: impl Fn()) {
        let reads = pulls.iter().map(|pull| async move { (pull, self.judge_one(pull).await) });
        let mut reads = stream::iter(reads).buffer_unordered(AT_ONCE);
        while let Some((pull, judged)) = reads.next().await {
            match judged {
                Ok(scanned) => report.items.push(scanned),
                Err(error) => {
                    report.unread.push(Unread { subject: pull.to_string(), error: error.to_string() })
                }
            }
            progress();
        }
        report.items.sort_by_key(|Scanned { verdict, opened_at, .. }| {
            (
                !verdict.has(FindingKind::QueuedOnNobody),
                verdict.findings.is_empty(),
                *opened_at,
                verdict.number,
            )
        });
    }

    async fn judge_one(&self, pull: &PullRef) -> Result<Scanned, Error> {
        let policy =
            &Policy { solicit: Solicit::Off, ignore_idle_after: Duration::MAX, ..self.policy.clone() };
        let mut pull = self.client.snapshot(&pull.repo, pull.number).await?;
        let (now, map) = (self.time.now(), &Map::default());
        complete(&self.client, &mut pull, policy, &[], map).await?;
        let at = Situation { pull: &pull, read_at: now, now, policy, map, downtime: &[], candidates: &[] };
        let verdict = plan(&at, Memory::default(), Vec::new()).verdict;
        let turns = verdict
            .holders
            .iter()
            .map(|it| Turn { login: it.login.clone(), since: since(&pull, it) })
            .collect();
        Ok(Scanned { verdict, opened_at: pull.created_at, updated_at: pull.updated_at, turns })
    }
}

fn since(pull: &Snapshot, holder: &Holding) -> Timestamp {
    let known = match holder.reason {
        Reason::ReviewRequested => pull.requests.iter().find_map(|request| match &request.of {
            Requested::Account(account) if account.login == holder.login => {
                request.at.or(Some(pull.created_at))
            }
            _ => None,
        }),
        Reason::AuthorReplied => pull.author_replied_at,
        Reason::ChangesRequested | Reason::Feedback | Reason::ReadyToMerge => {
            pull.reviews.last().map(|it| it.at)
        }
        _ => None,
    };
    known.unwrap_or(pull.updated_at)
}
