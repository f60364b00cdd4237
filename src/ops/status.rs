//! How the service itself is doing.

use jiff::Timestamp;
use strum::VariantArray;

use super::Ops;
use super::faults::database_problem;
use super::restored::held_tokens;
use super::stalls::MISSED_SWEEPS;
use crate::api::{Problem, ProviderStatus, PullFilter, QueueStatus, QuotaStatus, Status};
use crate::clock::DRIFT;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::finding::FindingKind;
use crate::domain::base::time::Later;
use crate::domain::base::words::counted;
use crate::domain::review::verdict::State;
use crate::locks::lock;
use crate::shared::{Context, Error};
use crate::store::{Queue, Setting, Usage};

const UNTOLD_COUNTED: u32 = 1000;

pub(super) fn paused() -> Problem {
    Problem::new("Sending is paused.", "Run `standcall resume`, or resume it on the status page.")
}

impl Ops {
    pub async fn status(&self) -> Result<Status, Error> {
        let ((context, mut failure), now) = (self.map.context_or_last().await?, self.storage.now());
        let mut queues = Vec::new();
        for &queue in Queue::VARIANTS.iter().filter(|queue| **queue != Queue::Lead) {
            let due =
                self.storage.store.jobs_due(queue, now).await.map_err(|error| failure = Some(error.into()));
            queues.push(QueueStatus { queue: queue.to_string(), due: due.unwrap_or(0) });
        }
        let links = self.leader.chats().map(|chats| lock(&chats.links).clone()).unwrap_or_default();
        let providers = self.map.providers().into_iter().map(|provider| {
            let link = links.get(&provider);
            let error = link.and_then(|link| link.as_ref().err()).map(ToString::to_string);
            ProviderStatus { provider, listening: link.map(Result::is_ok), error }
        });
        let quotas = self.github.quotas().into_iter().map(|(installation, quota)| QuotaStatus {
            installation,
            limit: quota.limit,
            remaining: quota.remaining,
            resets_at: quota.resets_at,
        });
        let repos = self.storage.store.repos(None).await.map_err(|error| failure = Some(error.into()));
        let agents = context.map.entities().iter().filter(|entity| entity.agent().is_some()).count();
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_at: self.started_at,
            leading: self.leader.leads(),
            paused_at: context.settings.get(Setting::PausedAt),
            dry_run: self.policies.base().dry_run,
            swept_at: context.settings.get(Setting::SweptAt),
            problems: self.problems_in(&context, failure).await,
            notes: self.notes().await,
            providers: providers.collect(),
            queues,
            quotas: quotas.collect(),
            repos: repos.map_or(0, |repos| repos.len()),
            people: context.map.entities().len() - agents,
            agents,
            rooms: context.map.rooms().len(),
        })
    }

    /// A database that cannot say is among the problems.
    pub async fn usage(&self) -> Usage {
        self.storage.store.usage().await.unwrap_or_default()
    }

    /// It fails only if the database does not answer at all.
    pub async fn problems(&self) -> Result<Vec<Problem>, Error> {
        let (context, failure) = self.map.context_or_last().await?;
        let queue = self.storage.store.next_due(Queue::Deliver).await.err().map(Error::from);
        Ok(self.problems_in(&context, failure.or(queue)).await)
    }

    /// The one list behind the status page, `status`, `doctor` and `/readyz`. It names no repository.
    async fn problems_in(&self, context: &Context, failure: Option<Error>) -> Vec<Problem> {
        let active = context.alerts.iter().map(|(alert, since)| {
            let (line, fix) = alert.words(false);
            let faults = if let Alert::Roster { error } = alert { Some(error.clone()) } else { None };
            Problem { since: Some(*since), faults, ..Problem::new(line.plain(), fix.plain()) }
        });
        let mut problems: Vec<_> = active.collect();
        problems.extend(failure.map(|error| database_problem(&error.to_string())));
        problems.extend(self.faults.problems(self.storage.now(), 2 * self.sweep_every));
        problems.dedup_by(|one, other| one.detail == other.detail);
        if let Some(since) = context.settings.get(Setting::PausedAt) {
            problems.push(Problem { since: Some(since), ..paused() });
        }
        // A database that cannot count them is on the list already.
        if let Ok(count @ 1..) = self.storage.store.count_troubled(UNTOLD_COUNTED).await {
            let least = if count == UNTOLD_COUNTED { "At least " } else { "" };
            problems.push(Problem::new(
                format!("{least}{} reached nobody.", counted(count, "ping")),
                "The audit page says who, why, and what mends it. So does `standcall audit`.",
            ));
        }
        if let Ok(held) = self.storage.store.held().await
            && held.tokens > 0
        {
            problems.push(held_tokens(held.tokens));
        }
        problems.extend(self.config_problem());
        problems.extend(self.stalls().await.unwrap_or_default());
        if self.storage.store.has_unreadable_rows() {
            problems.push(Problem::new("Some rows of the database cannot be read, and are left out.", "Go back to a backup with `standcall restore FILE`, or delete those rows and restart. The log names the query that met them."));
        }
        if context.map.entities().is_empty() {
            problems
                .push(Problem::new("The map is empty, so nobody can be told.", "Add people to the roster."));
        }
        if let faults @ [_, ..] = &context.roster.faults[..] {
            let detail = format!("The roster has {}.", counted(faults.len() as u32, "fault"));
            let listed = faults.iter().take(20).map(ToString::to_string).collect::<Vec<_>>().join("\n\n");
            problems.push(Problem {
                faults: Some(listed),
                ..Problem::new(detail, "Correct them; `standcall doctor` lists them all.")
            });
        }
        if let Ok(chats) = self.leader.chats() {
            problems.extend(chats.unheard().into_iter().map(|one| Problem::new(one.problem, one.fix)));
        }
        if self.map.providers().is_empty() {
            problems.push(Problem::new(
                "No chat is configured, so nobody can be told.",
                "Add [matrix], [discord] or [slack] to the configuration.",
            ));
        }
        if self.operator_room.as_ref().is_some_and(|room| context.map.room_named(room).is_none()) {
            problems.push(Problem::new(
                "`operator_room` names no room of the roster, so alerts go nowhere.",
                "Correct the name, or add the room.",
            ));
        }
        let swept_at = context.settings.get(Setting::SweptAt);
        let now = self.storage.now();
        let is_recent =
            |at: Timestamp| (at.earlier(DRIFT)..=at.later(self.sweep_every * MISSED_SWEEPS)).contains(&now);
        if !is_recent(self.started_at) && !swept_at.is_some_and(is_recent) {
            let overdue = Problem::new(
                "GitHub has not answered the latest sweeps.",
                "See the log, or run `standcall doctor`.",
            );
            problems.push(Problem { since: swept_at, ..overdue });
        }
        problems
    }

    /// Prometheus text, with the gauges read just now.
    pub async fn metrics_text(&self) -> Result<String, Error> {
        let (status, metrics) = (self.status().await?, &self.storage.metrics);
        for state in [State::Waiting, State::Ready, State::Draft] {
            metrics.pulls.of(state).set(self.storage.store.count_in(state).await?);
        }
        let tally = self.reviews.tally(&PullFilter::default()).await?;
        for &kind in FindingKind::VARIANTS {
            metrics.findings.of(kind).set(tally.count(Some(kind), None));
        }
        for queue in &status.queues {
            metrics.jobs_due.of(&queue.queue).set(queue.due);
        }
        for quota in &status.quotas {
            metrics.quota.of(quota.installation).set(quota.remaining.into());
        }
        metrics.problems.set(status.problems.len() as i64);
        metrics.paused.set(status.paused_at.is_some().into());
        metrics.leading.set(status.leading.into());
        metrics.swept_at.set(status.swept_at.map_or(0, |at| at.as_second()));
        Ok(metrics.text())
    }
}
