//! The work queue.
//!
//! A *mark* says that a job should run. Marks are counted, and finishing clears only those that
//! were seen, so a burst costs one run and nothing that arrives during a run is lost. A job is
//! claimed under a *lease*, whose token every later write must show.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::futures::Notified;

use super::db::Step;
use super::marks::{JobStep, Mark};
use super::sql::{Sql, json, sql, time};
use super::{Changes, Error, Store};
use crate::clock::DRIFT;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{InstallationId, RepoId};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::base::subject::{PullKey, Stored, Subject};
use crate::domain::base::text::small_digest;
use crate::domain::base::time::Later;
use crate::domain::people::subscriber::Subscriber;

pub const LEASE: Duration = Duration::from_secs(30);
/// The lease of the replica that leads.
pub const TERM: Duration = Duration::from_secs(15);
const URGENT_REPLANS: u32 = 4;
const NEVER: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Evaluate(Subject),
    /// Review requests and the check run.
    Publish(PullKey),
    /// The check run on a commit of the merge queue, by a digest of that commit.
    MergeGroup(PullKey, i64),
    Deliver(Lane),
    Sweep,
    SweepInstallation(InstallationId),
    SweepRepo(RepoId),
    Backfill(RepoId),
    /// Reads how long its merged pull requests took.
    Pace(RepoId),
    /// Reads who is in the teams on GitHub.
    Teams,
    /// Reads who is in the rooms.
    Observe,
    /// Reads what was said in chat while nothing listened.
    CatchUp,
    /// Checks that each chat provider answers.
    Probe,
    /// Acts on what Stands have said, once they have stopped editing it.
    Settle,
    /// Whoever holds this is the one replica that is connected to chat.
    Lead,
}

/// All the messages for one recipient, which are sent under one lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Holder(HolderId),
    Operator,
    /// The bulletins for one room, by a digest of its id.
    Room(i64),
    /// The alerts for an alert room or for one operator, by a digest of the place.
    Alerts(i64),
    /// One room's or person's digest, or one team's stand-up, by a digest of the name.
    Digest(i64),
    /// The cards for one room, by a digest of its id.
    Cards(i64),
}

/// Each has its own workers, so that a long sweep never delays a webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Queue {
    Urgent = 0,
    Background = 1,
    Deliver = 2,
    Sweep = 3,
    Lead = 4,
}

impl Queue {
    pub(super) const COUNT: usize = <Self as strum::VariantArray>::VARIANTS.len();
}

impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holder(id) => i64::from(*id).fmt(f),
            Self::Operator => f.write_str("operator"),
            Self::Room(digest) => write!(f, "room{digest}"),
            Self::Alerts(digest) => write!(f, "alerts{digest}"),
            Self::Digest(digest) => write!(f, "digest{digest}"),
            Self::Cards(digest) => write!(f, "cards{digest}"),
        }
    }
}

impl Lane {
    pub fn of(room: &RoomId) -> Self {
        Self::Room(small_digest(&room.id))
    }

    pub fn for_alerts(place: &Place) -> Self {
        Self::Alerts(small_digest(match place {
            Place::Room(room) => &room.id,
            Place::Direct(with) => &with.id,
        }))
    }

    pub fn for_cards(room: &RoomId) -> Self {
        Self::Cards(small_digest(&room.id))
    }

    pub fn for_digest(subscriber: &Subscriber) -> Self {
        Self::Digest(small_digest(&subscriber.key()))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (kind, number) =
            text.split_at(text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(text.len()));
        Some(match kind {
            "operator" => Self::Operator,
            "room" => Self::Room(number.parse().ok()?),
            "alerts" => Self::Alerts(number.parse().ok()?),
            "cards" => Self::Cards(number.parse().ok()?),
            "digest" => Self::Digest(number.parse().ok()?),
            _ => Self::Holder(text.parse::<i64>().ok()?.into()),
        })
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Evaluate(subject) => {
                write!(f, "evaluate:{}:{}", subject.stored().repo, subject.stored().number)
            }
            Self::Publish(pull) => write!(f, "publish:{}:{}", pull.repo, pull.number),
            Self::MergeGroup(pull, digest) => write!(f, "group:{}:{}:{digest}", pull.repo, pull.number),
            Self::Deliver(lane) => write!(f, "deliver:{lane}"),
            Self::Sweep => f.write_str("sweep"),
            Self::SweepInstallation(id) => write!(f, "installation:{id}"),
            Self::SweepRepo(id) => write!(f, "repo:{id}"),
            Self::Backfill(id) => write!(f, "backfill:{id}"),
            Self::Pace(id) => write!(f, "pace:{id}"),
            Self::Teams => f.write_str("teams"),
            Self::Observe => f.write_str("observe"),
            Self::CatchUp => f.write_str("catch-up"),
            Self::Probe => f.write_str("probe"),
            Self::Settle => f.write_str("settle"),
            Self::Lead => f.write_str("lead"),
        }
    }
}

impl Job {
    fn parse(key: &str) -> Option<Self> {
        let subject = |repo: &str, number: &str| {
            Some(Subject::from(Stored { repo: RepoId(repo.parse().ok()?), number: number.parse().ok()? }))
        };
        Some(match key.split(':').collect::<Vec<_>>()[..] {
            ["evaluate", repo, number] => Self::Evaluate(subject(repo, number)?),
            ["publish", repo, number] => Self::Publish(subject(repo, number)?.pull()?),
            ["group", repo, number, digest] => {
                Self::MergeGroup(subject(repo, number)?.pull()?, digest.parse().ok()?)
            }
            ["deliver", lane] => Self::Deliver(Lane::parse(lane)?),
            ["sweep"] => Self::Sweep,
            ["installation", id] => Self::SweepInstallation(InstallationId(id.parse().ok()?)),
            ["repo", id] => Self::SweepRepo(RepoId(id.parse().ok()?)),
            ["backfill", id] => Self::Backfill(RepoId(id.parse().ok()?)),
            ["pace", id] => Self::Pace(RepoId(id.parse().ok()?)),
            ["teams"] => Self::Teams,
            ["observe"] => Self::Observe,
            ["catch-up"] => Self::CatchUp,
            ["probe"] => Self::Probe,
            ["settle"] => Self::Settle,
            ["lead"] => Self::Lead,
            _ => return None,
        })
    }

    fn queue(self) -> Queue {
        match self {
            Self::MergeGroup(..) => Queue::Urgent,
            Self::Evaluate(_) | Self::Publish(_) => Queue::Background,
            Self::Deliver(_) | Self::Observe | Self::CatchUp | Self::Probe | Self::Settle => Queue::Deliver,
            Self::Sweep
            | Self::SweepInstallation(_)
            | Self::SweepRepo(_)
            | Self::Backfill(_)
            | Self::Teams
            | Self::Pace(_) => Queue::Sweep,
            Self::Lead => Queue::Lead,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Lease {
    pub job: Job,
    /// How many runs in a row have failed.
    pub failures: u32,
    hint: Option<String>,
    token: String,
    marks: i64,
}

impl Lease {
    /// What the mark, or the run before, left for this one.
    pub fn hint<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.hint.as_ref()?).ok()
    }

    /// The same work once more, as a failure.
    pub fn retry(&self, at: Timestamp) -> Next {
        Next { failures: self.failures + 1, ..self.postpone(at) }
    }

    pub fn postpone(&self, at: Timestamp) -> Next {
        Next { at: Some(at), firm: false, hint: self.hint.clone(), failures: self.failures }
    }
}

/// When a job runs again, unless a mark comes first. The default is never.
#[derive(Clone, Debug, Default)]
pub struct Next {
    at: Option<Timestamp>,
    firm: bool,
    hint: Option<String>,
    failures: u32,
}

impl Next {
    pub fn at(at: impl Into<Option<Timestamp>>) -> Self {
        Self { at: at.into(), ..Self::default() }
    }

    /// Not even a mark brings it forward.
    pub fn firmly(self) -> Self {
        Self { firm: true, ..self }
    }

    pub fn with(self, hint: &impl Serialize) -> Self {
        Self { hint: Some(json(hint)), ..self }
    }
}

impl Changes {
    pub fn mark(&mut self, job: Job) {
        self.mark_at(job, self.now);
    }

    pub fn mark_at(&mut self, job: Job, at: Timestamp) {
        self.upsert(job, job.queue(), at, None);
    }

    /// Marks a job with a hint, unless it has one already.
    pub fn mark_with(&mut self, job: Job, hint: &impl Serialize) {
        self.mark_at_with(job, self.now, hint);
    }

    pub fn mark_at_with(&mut self, job: Job, at: Timestamp, hint: &impl Serialize) {
        self.upsert(job, job.queue(), at, Some(json(hint)));
    }

    /// Has a pull request planned again, ahead of background work. A hint replaces any earlier one.
    pub fn mark_urgent<T: Serialize>(&mut self, subject: impl Into<Subject>, hint: Option<&T>) {
        self.upsert(Job::Evaluate(subject.into()), Queue::Urgent, self.now, hint.map(json));
    }

    /// Past the first few of one commit they go to the background, so that one act cannot hold up everybody else.
    pub fn replan(&mut self, subject: impl Into<Subject>) {
        self.replans += 1;
        if self.replans <= URGENT_REPLANS {
            self.mark_urgent(subject, None::<&()>)
        } else {
            self.mark(Job::Evaluate(subject.into()))
        }
    }

    fn upsert(&mut self, job: Job, queue: Queue, at: Timestamp, hint: Option<String>) {
        self.jobs.push((job.to_string(), JobStep::Mark(Mark { queue, at, hint })));
        // It may be on the urgent queue already, which then runs it.
        self.queues
            .extend([queue].into_iter().chain(matches!(job, Job::Evaluate(_)).then_some(Queue::Urgent)));
    }

    /// Commits only if the lease is still held, and renews it for `span`.
    pub fn hold(&mut self, lease: &Lease, span: Duration) {
        let renew = sql!(
            "UPDATE jobs SET run_at = $3, not_before = $3, set_at = $4 WHERE key = $1 AND token = $2",
            lease.job.to_string(),
            lease.token.as_str(),
            self.now.later(span),
            self.now
        );
        self.on_job(lease.job, renew, true);
    }

    /// Commits only if the lease is still held, and leaves it as it is.
    pub fn still_held(&mut self, lease: &Lease) {
        let check = "UPDATE jobs SET token = token WHERE key = $1 AND token = $2 AND not_before > $3";
        self.on_job(lease.job, sql!(check, lease.job.to_string(), lease.token.as_str(), self.now), true);
    }

    /// Commits only if the lease is still held, and gives it up.
    pub fn finish(&mut self, lease: &Lease, next: Next) {
        let floor = next.at.filter(|_| next.firm).unwrap_or(self.now);
        let release = sql!(
            "UPDATE jobs SET token = NULL, not_before = $4, failures = $5, set_at = $10,
                 run_at = CASE WHEN marks > $3 THEN $4 ELSE $6 END,
                 queue = CASE WHEN marks > $3 OR $9 = 1 THEN queue ELSE $7 END,
                 hint = CASE WHEN hint_mark > $3 THEN hint ELSE $8 END
             WHERE key = $1 AND token = $2",
            lease.job.to_string(),
            lease.token.as_str(),
            lease.marks,
            floor,
            next.failures,
            next.at.map_or(NEVER, |at| at.as_millisecond()),
            lease.job.queue() as i64,
            next.hint,
            next.firm,
            self.now
        );
        self.on_job(lease.job, release, true);
        if next.at.is_none() {
            self.on_job(
                lease.job,
                sql!("DELETE FROM jobs WHERE key = $1 AND run_at = $2", lease.job.to_string(), NEVER),
                false,
            );
        }
        self.finishes_a_job = true;
        self.queues.push(lease.job.queue());
        self.queues.extend(matches!(lease.job, Job::Evaluate(_)).then_some(Queue::Urgent));
    }

    /// For a start when no other process can hold a lease. A send may still be on its way, so
    /// those leases run out by themselves.
    pub fn free_leases(&mut self) {
        self.run(sql!(
            "UPDATE jobs SET token = NULL, run_at = $1, not_before = $1 WHERE token IS NOT NULL AND queue <> $2",
            self.now,
            Queue::Deliver as i64
        ));
    }

    fn on_job(&mut self, job: Job, sql: Sql, needs_the_lease: bool) {
        let otherwise = needs_the_lease.then_some(Error::LeaseLost);
        self.jobs.push((job.to_string(), JobStep::Other(Step { sql, otherwise })));
    }
}

impl Store {
    pub async fn claim(&self, queue: Queue, now: Timestamp, limit: usize) -> Result<Vec<Lease>, Error> {
        let token = format!("{:032x}", fastrand::u128(..));
        let skip_locked = if self.is_shared() { "FOR UPDATE SKIP LOCKED" } else { "" };
        let claim = sql!(
            format!(
                "WITH due AS MATERIALIZED
                     (SELECT key FROM jobs WHERE queue = $3 AND run_at <= $4 ORDER BY run_at LIMIT $5 {skip_locked})
                 UPDATE jobs SET token = $1, run_at = $2, not_before = $2, set_at = $4 WHERE key IN (SELECT key FROM due)
                 RETURNING key, marks, hint, failures"
            ),
            token.as_str(),
            now.later(LEASE),
            queue as i64,
            now,
            limit as i64
        );
        let rows: Vec<(String, i64, Option<String>, i64)> = self.db.returning(claim).await?;
        // A kind of job that only a newer replica knows is left to it, once this lease has run out.
        let lease = |(key, marks, hint, failures): (String, _, _, i64)| {
            Some(Lease {
                job: Job::parse(&key)?,
                failures: failures as u32,
                hint,
                token: token.clone(),
                marks,
            })
        };
        Ok(rows.into_iter().filter_map(lease).collect())
    }

    /// When the queue's next job is due, or its lease runs out.
    pub async fn next_due(&self, queue: Queue) -> Result<Option<Timestamp>, Error> {
        let first = sql!("SELECT run_at FROM jobs WHERE queue = $1 ORDER BY run_at LIMIT 1", queue as i64);
        Ok(self.db.first(first).await?.map(|(at,)| time(at)))
    }

    pub async fn jobs_due(&self, queue: Queue, now: Timestamp) -> Result<i64, Error> {
        let count = sql!("SELECT count(*) FROM jobs WHERE queue = $1 AND run_at <= $2", queue as i64, now);
        Ok(self.db.first(count).await?.map_or(0, |(count,)| count))
    }

    /// Whether any of these is due or running.
    pub async fn is_at_work_on(&self, jobs: &[Job], now: Timestamp) -> Result<bool, Error> {
        let mut any = sql!("SELECT queue FROM jobs WHERE (run_at <= $1 OR token IS NOT NULL)", now);
        any.push_in("key", Some(jobs.iter().map(Job::to_string)));
        Ok(self.db.first::<(i64,)>(any).await?.is_some())
    }

    /// A repository's pull requests whose jobs are running.
    pub async fn pulls_at_work(&self, repo: RepoId, now: Timestamp) -> Result<Vec<Subject>, Error> {
        let running = sql!(
            "SELECT key FROM jobs WHERE queue IN ($1, $2) AND run_at > $3 AND run_at <= $4
                 AND token IS NOT NULL AND key LIKE $5",
            Queue::Urgent as i64,
            Queue::Background as i64,
            now,
            now.later(LEASE + DRIFT),
            format!("evaluate:{repo}:%")
        );
        let subject = |(key,): (String,)| match Job::parse(&key)? {
            Job::Evaluate(subject) => Some(subject),
            _ => None,
        };
        Ok(self.db.all(running).await?.into_iter().filter_map(subject).collect())
    }

    /// Whether a sweep, or a read that one asked for, is due or running.
    pub async fn is_sweeping(&self, now: Timestamp) -> Result<bool, Error> {
        let any = sql!(
            "SELECT queue FROM jobs WHERE queue IN ($1, $2) AND run_at <= $3 AND (run_at <= $4 OR token IS NOT NULL)
                 AND (queue = $1 OR hint IS NOT NULL) AND key NOT LIKE 'pace:%' LIMIT 1",
            Queue::Sweep as i64,
            Queue::Background as i64,
            now.later(LEASE),
            now
        );
        Ok(self.db.first::<(i64,)>(any).await?.is_some())
    }

    /// Whether some replica is in its term, by a clock that agrees with this one. A mere claim is no term yet.
    pub async fn has_leader(&self, now: Timestamp) -> Result<bool, Error> {
        let live = sql!(
            "SELECT queue FROM jobs WHERE key = $1 AND token IS NOT NULL AND run_at > $2 AND run_at - set_at <= $3
                 AND set_at <= $4",
            Job::Lead.to_string(),
            now,
            TERM.as_millis() as i64,
            now.later(DRIFT)
        );
        Ok(self.db.first::<(i64,)>(live).await?.is_some())
    }

    /// Resolves once this process has finished a job, from this call on.
    pub fn job_finished(&self) -> Notified<'_> {
        self.finish_bell.notified()
    }

    pub fn ring(&self, queue: Queue) {
        self.bells[queue as usize].notify_one();
    }

    /// Resolves when this process has put work on the queue since it last did.
    pub async fn rung(&self, queue: Queue) {
        self.bells[queue as usize].notified().await;
    }
}

/// Left with a mark when something has changed that could let a failed message through.
#[derive(Serialize, Deserialize)]
pub struct Again;
