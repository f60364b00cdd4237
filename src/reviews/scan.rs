//! The real gate over open pull requests, with a person's token, no map and no database.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;

use super::read::complete;
use crate::api::VerdictView;
use crate::clock::Time;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::why::Reason;
use crate::domain::base::ids::{Login, RepoName};
use crate::domain::base::policy::{Policy, Solicit};
use crate::domain::base::subject::PullRef;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::review::comments::Comment;
use crate::domain::review::pace::{Pace, Timeline};
use crate::domain::review::plan::{Memory, Situation, plan};
use crate::domain::review::snapshot::{Requested, Snapshot};
use crate::domain::review::verdict::Holding;
use crate::github::TIMELINE_PAGES;
use crate::github::{Client, Error};

const AT_ONCE: usize = 8;
const PAUSE: Duration = Duration::from_secs(1);
/// So many pull requests that could not be read, each after its retries, mean that GitHub is down.
const FAILURES_IN_A_ROW: u32 = 16;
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
    pub verdict: VerdictView,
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

pub struct Scan<'a> {
    pub client: Client,
    pub policy: Policy,
    pub time: Time,
    pub watcher: &'a dyn Fn(Progress),
}

pub enum Progress<'a> {
    /// Repositories so far, and in all.
    Listed(usize, usize),
    /// The same of pull requests.
    Read(usize, usize),
    Waiting(&'a Error, Timestamp),
}

impl Report {
    /// Accounts for those of `pulls` that were never got to, and puts the rest in order.
    pub fn close(&mut self, pulls: &[PullRef]) {
        let read = self.items.iter().map(|item| format!("{}#{}", item.verdict.repo, item.verdict.number));
        let tried: HashSet<_> = read.chain(self.unread.iter().map(|unread| unread.subject.clone())).collect();
        let untried = pulls.iter().map(PullRef::to_string).filter(|subject| !tried.contains(subject));
        self.unread.extend(untried.map(Unread::stopped));
        self.items.sort_by_key(|Scanned { verdict, opened_at, .. }| {
            (
                !verdict.has(FindingKind::QueuedOnNobody),
                verdict.findings.is_empty(),
                *opened_at,
                verdict.number,
            )
        });
    }
}

impl Unread {
    pub fn stopped(subject: String) -> Self {
        Self { subject, error: "the scan stopped first.".to_owned() }
    }
}

impl Scan<'_> {
    /// The open pull requests of `OWNER` or `OWNER/REPO`. It stops once there are too many.
    pub async fn list(&self, target: &str, report: &mut Report) -> Result<Vec<PullRef>, Error> {
        if target.contains('/') {
            return self.open_in(&target.into()).await;
        }
        let mut repos = self.patiently(|| self.client.repos_of(target)).await?;
        repos.retain(|repo| !repo.archived);
        let lists =
            repos.iter().map(|repo| async { (repo.name.to_string(), self.open_in(&repo.name).await) });
        let (mut lists, mut pulls) = (stream::iter(lists).buffered(AT_ONCE).enumerate(), Vec::new());
        while let Some((before, (subject, listed))) = lists.next().await.filter(|_| pulls.len() <= PULL_LIMIT)
        {
            match listed {
                Ok(listed) => pulls.extend(listed),
                Err(error) => report.unread.push(Unread { subject, error: error.to_string() }),
            }
            (self.watcher)(Progress::Listed(before + 1, repos.len()));
        }
        Ok(pulls)
    }

    /// The paces of what was merged in `OWNER` or `OWNER/REPO` after `since`. It fills both as it goes.
    pub async fn history(
        &self,
        target: &str,
        since: Timestamp,
        paces: &mut Vec<Pace>,
        unread: &mut Vec<Unread>,
    ) -> Result<(), Error> {
        if target.contains('/') {
            return self.merged_in(&target.into(), since, paces).await;
        }
        let mut repos = self.patiently(|| self.client.repos_of(target)).await?;
        repos.retain(|repo| !repo.archived);
        for (before, repo) in repos.iter().enumerate() {
            if let Err(error) = self.merged_in(&repo.name, since, paces).await {
                unread.push(Unread { subject: repo.name.to_string(), error: error.to_string() });
            }
            (self.watcher)(Progress::Listed(before + 1, repos.len()));
        }
        Ok(())
    }

    async fn merged_in(&self, repo: &RepoName, since: Timestamp, paces: &mut Vec<Pace>) -> Result<(), Error> {
        let mut cursor = None::<String>;
        for _ in 0..TIMELINE_PAGES {
            let (timelines, next) =
                self.patiently(|| self.client.timelines(repo, since, cursor.as_deref())).await?;
            paces.extend(timelines.into_iter().map(Timeline::pace));
            cursor = next;
            if cursor.is_none() {
                break;
            }
        }
        Ok(())
    }

    async fn open_in(&self, repo: &RepoName) -> Result<Vec<PullRef>, Error> {
        let (mut pulls, mut cursor) = (Vec::new(), None::<String>);
        loop {
            let page = self.patiently(|| self.client.open_pulls(repo, cursor.as_deref())).await?;
            pulls.extend(
                page.pulls.iter().map(|pull| PullRef { repo: page.repo.name.clone(), number: pull.number }),
            );
            cursor = page.next;
            if cursor.is_none() || pulls.len() > PULL_LIMIT {
                return Ok(pulls);
            }
        }
    }

    /// Fills `report` as it goes, so that it may be dropped at any time.
    pub async fn judge(&self, pulls: &[PullRef], report: &mut Report) {
        let reads = pulls.iter().map(|pull| async move { (pull, self.judge_one(pull).await) });
        let (mut reads, mut failures) = (stream::iter(reads).buffer_unordered(AT_ONCE).enumerate(), 0);
        while failures < FAILURES_IN_A_ROW
            && let Some((before, (pull, judged))) = reads.next().await
        {
            failures =
                if matches!(judged, Err(Error::Unavailable(_) | Error::TimedOut)) { failures + 1 } else { 0 };
            match judged {
                Ok(scanned) => report.items.push(scanned),
                Err(error) => {
                    report.unread.push(Unread { subject: pull.to_string(), error: error.to_string() })
                }
            }
            (self.watcher)(Progress::Read(before + 1, pulls.len()));
        }
    }

    /// Outlasts rate limits, and tries again what may go better.
    async fn patiently<T, F: Future<Output = Result<T, Error>>>(
        &self,
        call: impl Fn() -> F,
    ) -> Result<T, Error> {
        let (mut limits, mut failures) = (0, 0);
        loop {
            let error = match call().await {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let (count, most) = match error {
                Error::RateLimited { .. } => (&mut limits, 20),
                Error::Unavailable(_) | Error::TimedOut => (&mut failures, 2),
                _ => return Err(error),
            };
            *count += 1;
            if *count > most {
                return Err(error);
            }
            let held = self.client.held_until().filter(|until| *until > self.time.now());
            held.iter().for_each(|until| (self.watcher)(Progress::Waiting(&error, *until)));
            self.time.sleep_until(held.unwrap_or(self.time.now().later(PAUSE))).await;
        }
    }

    async fn judge_one(&self, pull: &PullRef) -> Result<Scanned, Error> {
        let policy =
            &Policy { solicit: Solicit::Off, ignore_idle_after: Duration::MAX, ..self.policy.clone() };
        let read = &self.patiently(|| self.client.snapshot(&pull.repo, pull.number, None)).await?;
        let (now, map) = (self.time.now(), &Map::default());
        let completed = || async move {
            let mut pull = read.clone();
            complete(&self.client, &mut pull, policy, &[], map).await.map(|()| pull)
        };
        let pull = self.patiently(completed).await?;
        let situation = Situation {
            pull: &pull,
            read_at: now,
            now,
            policy,
            map,
            downtime: &[],
            instructions: &[],
            writers: None,
            candidates: &[],
        };
        let verdict = plan(&situation, Memory::default(), Vec::new()).verdict;
        let turns = verdict
            .holders
            .iter()
            .map(|holder| Turn { login: holder.login.clone(), since: since(&pull, holder) })
            .collect();
        Ok(Scanned {
            verdict: verdict.into(),
            opened_at: pull.created_at,
            updated_at: pull.updated_at,
            turns,
        })
    }
}

fn since(pull: &Snapshot, holder: &Holding) -> Timestamp {
    let comments = || pull.conversation.comments.iter();
    let is_the_authors = |comment: &&Comment| pull.author.as_ref() == Some(&comment.by);
    let reviewed_at = pull.reviews.last().map(|review| review.at);
    let known = match holder.reason {
        Reason::ReviewRequested => pull.requests.iter().find_map(|request| match &request.of {
            Requested::Account(account) if account.login == holder.login => {
                request.at.or(Some(pull.created_at))
            }
            _ => None,
        }),
        Reason::AuthorReplied => comments().rfind(is_the_authors).map(|comment| comment.at),
        Reason::Feedback => {
            let remark = comments().rfind(|comment| !is_the_authors(comment) && !comment.by.bot);
            remark.map(|comment| comment.at).into_iter().chain(reviewed_at).max()
        }
        Reason::ChangesRequested | Reason::ReadyToMerge => reviewed_at,
        _ => None,
    };
    known.unwrap_or(pull.updated_at)
}
