//! One pull request: read it, plan, and store the verdict and the asks in one transaction.

use jiff::Timestamp;

use super::Reviews;
use super::paces::PACE_DELAY;
use super::publish::check_merge_group;
use super::read::{Reading, complete};
use super::teams::count_reviews;
use crate::domain::asks::end::End;
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::Account;
use crate::domain::base::ids::InstallationId;
use crate::domain::base::policy::{CheckRun, Policy, Solicit, StatusComments};
use crate::domain::base::subject::PullKey;
use crate::domain::base::time::Later;
use crate::domain::review::plan::{Plan, Search, Situation, plan};
use crate::domain::review::rank::Ranked;
use crate::domain::review::reading::{Read, Tracked, read_needed, renewed};
use crate::domain::review::snapshot::Status;
use crate::domain::review::verdict::Verdict;
use crate::shared::{Context, Error};
use crate::store::{Changes, Job, Lease, Next};

/// One evaluation, once it has something to plan from.
pub(super) struct Evaluation {
    pub tracked: Tracked,
    pub before: Option<(Tracked, Verdict)>,
    ledger: Vec<Record>,
    instructions: Vec<Instruction>,
    installation: InstallationId,
    writers: Option<Vec<Account>>,
    /// A read that is still owed, and when there is quota for it.
    deferred: Option<(Timestamp, Read)>,
}

impl Reviews {
    pub async fn evaluate(&self, lease: &Lease, pull: PullKey) -> Result<(), Error> {
        let (stored, ledger, instructions, known) = tokio::try_join!(
            self.storage.store.tracked(pull),
            self.storage.store.ledger(pull),
            self.storage.store.instructions(pull),
            self.storage.store.repo(pull.repo)
        )?;
        let before = stored.map(|(tracked, verdict, _)| (tracked, verdict));
        if self.hold(lease, known.as_ref(), before.as_ref()).await? {
            return Ok(());
        }
        let last = before.as_ref().map(|(tracked, _)| tracked);
        let in_reach = known.as_ref().is_some_and(|known| !known.gone && self.allows(&known.repo.name));
        let needed = read_needed(lease.hint(), last, &ledger, in_reach, self.storage.now());
        let reading = match &needed {
            Some(needed) => Some(self.read(lease, pull, needed, known.as_ref(), last).await?),
            None => None,
        };

        let (mut tracked, mut deferred) = (last.cloned(), None);
        let mut installation = known.as_ref().map(|known| known.installation);
        match reading.zip(needed) {
            Some((Reading::Later(next), _)) => return self.storage.finish(lease, next).await,
            Some((Reading::Fresh { snapshot, installation: through, at }, needed)) => {
                self.see_repo(known.as_ref(), &snapshot.repo, through).await?;
                deferred = needed.again_for(&snapshot, at);
                let first_seen_at = known.as_ref().map(|known| known.first_seen_at);
                tracked = Some(renewed(last, *snapshot, at, needed.origin, first_seen_at));
                installation = Some(through);
            }
            Some((Reading::Deferred(until), needed)) => deferred = Some((until, needed)),
            Some((Reading::Lost, _)) => {
                tracked.iter_mut().for_each(|kept| (kept.lost, kept.snapshot.lost) = (true, true))
            }
            None => {}
        }
        match tracked.zip(installation) {
            Some((tracked, installation)) => {
                self.conclude(
                    lease,
                    Evaluation {
                        tracked,
                        before,
                        ledger,
                        instructions,
                        installation,
                        writers: None,
                        deferred,
                    },
                )
                .await
            }
            None => self.storage.finish(lease, next(None, deferred)).await,
        }
    }

    async fn conclude(&self, lease: &Lease, mut evaluation: Evaluation) -> Result<(), Error> {
        let client = self.github.installation(evaluation.installation);
        let snapshot = &evaluation.tracked.snapshot;
        let policy = self.policies.of(&snapshot.repo.name, Some(snapshot.ruling_branch()));
        let known = self.map.context().await?;
        complete(&client, &mut evaluation.tracked.snapshot, &policy, &evaluation.ledger, &known.map).await?;
        known.map.mask(&mut evaluation.tracked.snapshot);
        let mut context = self.map.context_knowing(&evaluation.tracked.snapshot.accounts()).await?;
        if evaluation.ledger.iter().any(|record| record.ask.is_open() && record.ask.is_review()) {
            // Without the list, everybody keeps what they have.
            evaluation.writers = client.writers(&evaluation.tracked.snapshot.repo).await.ok();
        }
        let mut plan = self.plan(&evaluation, &policy, &context, &[]);
        if ends_a_review_for_access(&evaluation.ledger, &plan.ledger) {
            // This replica's list may be older than the one in which another found them.
            evaluation.writers = client.writers_now(&evaluation.tracked.snapshot.repo).await.ok();
            plan = self.plan(&evaluation, &policy, &context, &[]);
        }

        // Held until the commit, so that the next pick sees the load that this one adds.
        let mut _picking = None;
        if let Some(search) = plan.wants_candidates {
            let pull = &mut evaluation.tracked.snapshot;
            pull.code_owners = client.code_owners(&pull.repo, pull.ruling_branch(), &pull.paths).await?;
            let pool = self.pool(&client, &pull.repo).await?;
            context = self.map.context().await?;
            context.map.mask(pull);
            if search == Search::ToPick {
                _picking = Some(self.picking.turn.lock().await);
            }
            let candidates = self.rank_for(&context.map, &policy, pull, &pool, search).await?;
            plan = self.plan(&evaluation, &policy, &context, &candidates);
        }

        let mut changes = self.storage.changes();
        self.withdraw_alerts(&mut changes, &evaluation, &mut plan).await?;
        self.save(&mut changes, &evaluation, &policy, &plan);
        let (before, after) = (evaluation.before.as_ref(), (&evaluation.tracked, &plan.verdict));
        self.keep_teams_posted(&mut changes, &context, &policy, before, after).await?;
        count_reviews(&mut changes, &evaluation.ledger, &plan.ledger);
        note_work_of_stands(&mut changes, &context, &evaluation.ledger, &plan.ledger);
        self.end_alerts(&mut changes, &evaluation, &plan).await?;
        changes.finish(lease, next(plan.wake_at, evaluation.deferred));
        Ok(self.storage.store.commit(changes).await?)
    }

    /// From what is stored alone.
    pub(super) async fn stored_evaluation(&self, pull: PullKey) -> Result<Option<Evaluation>, Error> {
        let store = &self.storage.store;
        let (stored, ledger, instructions, known) = tokio::try_join!(
            store.tracked(pull),
            store.ledger(pull),
            store.instructions(pull),
            store.repo(pull.repo)
        )?;
        let (Some((tracked, ..)), Some(known)) = (stored, known) else { return Ok(None) };
        let installation = known.installation;
        Ok(Some(Evaluation {
            tracked,
            before: None,
            ledger,
            instructions,
            installation,
            writers: None,
            deferred: None,
        }))
    }

    pub(super) fn plan(
        &self,
        evaluation: &Evaluation,
        policy: &Policy,
        context: &Context,
        candidates: &[Ranked],
    ) -> Plan {
        let Tracked { snapshot: pull, read_at, memory, .. } = &evaluation.tracked;
        let (map, downtime) =
            (&context.map, &evaluation.tracked.downtime(&context.downtime, self.storage.now())[..]);
        let situation = Situation {
            pull,
            read_at: *read_at,
            now: self.storage.now(),
            policy,
            map,
            downtime,
            instructions: &evaluation.instructions,
            writers: evaluation.writers.as_deref(),
            candidates,
        };
        plan(&situation, memory.clone(), evaluation.ledger.clone())
    }

    fn save(&self, changes: &mut Changes, evaluation: &Evaluation, policy: &Policy, plan: &Plan) {
        let tracked = Tracked {
            memory: plan.memory.clone(),
            requests: plan.requests.clone(),
            ..evaluation.tracked.clone()
        };
        let (pull, verdict) = (tracked.snapshot.key(), &plan.verdict);
        let (old, old_verdict) =
            evaluation.before.as_ref().map(|(tracked, verdict)| (tracked, verdict)).unzip();
        if (old, old_verdict) != (Some(&tracked), Some(verdict)) {
            let vacant = plan.is_vacant && policy.solicit != Solicit::Off;
            changes.save_pull(&tracked, verdict, vacant);
        }
        self.count_disagreements(changes, old_verdict, verdict);
        changes.save_ledger(&evaluation.ledger, &plan.ledger);
        self.note_parts(changes, old.map(|old| &old.snapshot), &tracked.snapshot);
        for alert in &plan.alerts {
            changes.raise_about(pull, alert);
        }

        for participant in &verdict.participants {
            let mut earlier = old_verdict.iter().flat_map(|old| &old.participants);
            let was =
                earlier.find(|old| old.account.id == participant.account.id).and_then(|old| old.silence);
            if let Some(silence) = participant.silence.filter(|silence| Some(*silence) != was) {
                changes.decide(pull, &participant.account.login, silence);
            }
        }
        if tracked.snapshot.status == Status::Merged {
            changes.learn_merge(pull.repo, &tracked.snapshot.merge());
            changes.mark_at(Job::Pace(pull.repo), self.storage.now().later(PACE_DELAY));
        }
        if verdict.has(FindingKind::Overdue) && !old_verdict.is_some_and(|old| old.has(FindingKind::Overdue))
        {
            changes.count_overdue(pull);
        }
        let group = tracked.snapshot.merging.group.as_ref();
        if let Some(group) =
            group.filter(|_| old.and_then(|old| old.snapshot.merging.group.as_ref()) != group)
        {
            check_merge_group(changes, pull, group);
        }
        let requests = !tracked.requests.is_empty() || old.is_some_and(|old| !old.requests.is_empty());
        let writes_its_verdict =
            policy.check_run != CheckRun::Off || policy.status_comment != StatusComments::Off;
        if !policy.dry_run && (requests || writes_its_verdict) {
            changes.mark(Job::Publish(pull));
        }
    }
}

/// GitHub does not say whether a Stand or its owner did the work, so it counts for a Stand that was told.
fn note_work_of_stands(changes: &mut Changes, context: &Context, before: &[Record], after: &[Record]) {
    for (before, after) in before.iter().zip(after) {
        let is_done_now = before.ask.is_open() && after.ask.ended_as(End::Answered);
        if is_done_now && let Some(stand) = after.stand_told(&context.map) {
            context.note_sign_of(changes, stand);
        }
    }
}

fn ends_a_review_for_access(before: &[Record], after: &[Record]) -> bool {
    let mut records = before.iter().zip(after);
    records.any(|(before, after)| before.ask.is_open() && after.ask.ended_as(End::LostAccess))
}

fn next(wake_at: Option<Timestamp>, deferred: Option<(Timestamp, Read)>) -> Next {
    match deferred {
        Some((until, read)) => Next::at(wake_at.map_or(until, |at| at.min(until))).with(&read),
        None => Next::at(wake_at),
    }
}
