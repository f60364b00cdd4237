//! Marks, leases and fencing.

use std::collections::HashSet;

use futures_util::future::join_all;

use super::samples::{ADA, API, INSTALLATION, key};
use super::{Bench, at, new_schema};
use crate::domain::base::account::HolderId;
use crate::store::{Changes, Job, LEASE, Lane, Lease, Next, Queue, Setting, Store};

on_both!(
    one_act_on_many_pull_requests_leaves_the_urgent_queue_short,
    a_burst_of_marks_costs_one_run,
    a_mark_during_a_run_brings_another_run,
    the_earliest_mark_wins_and_the_oldest_job_goes_first,
    a_late_writer_is_fenced_off_and_none_of_its_changes_land,
    a_renewed_lease_keeps_a_successor_waiting,
    no_mark_cuts_a_firm_wait_short,
    a_retry_keeps_its_hint_and_counts_its_failures,
    a_hint_that_arrives_during_a_run_outlives_it,
    a_webhook_moves_a_job_ahead_of_background_work_for_one_run,
    a_start_frees_every_lease_but_a_senders,
    every_kind_of_job_comes_back_as_it_went_in,
    a_sweep_lasts_until_the_reads_that_it_asked_for_are_done,
);

const SENDER: Job = Job::Deliver(Lane::Holder(HolderId::GitHub(ADA)));

async fn one_act_on_many_pull_requests_leaves_the_urgent_queue_short(store: &Bench) {
    store.write(0, |changes| (1..=500).for_each(|number| changes.replan(key(number)))).await;
    let due = async |queue| store.jobs_due(queue, at(0)).await.unwrap();
    assert_eq!((due(Queue::Urgent).await, due(Queue::Background).await), (4, 496));
}

impl Bench {
    async fn take(&self, queue: Queue, second: i64) -> Option<Lease> {
        self.claim(queue, at(second), 1).await.unwrap().pop()
    }

    async fn mark(&self, second: i64, job: Job) {
        self.write(second, |changes| changes.mark(job)).await;
    }

    async fn replan(&self, second: i64) {
        self.write(second, |changes| changes.replan(key(1))).await;
    }

    async fn finish(&self, second: i64, lease: &Lease, next: Next) {
        self.write(second, |changes| changes.finish(lease, next)).await;
    }
}

async fn a_burst_of_marks_costs_one_run(store: &Bench) {
    for second in 0..5 {
        store.mark(second, SENDER).await;
    }
    assert_eq!(store.jobs_due(Queue::Deliver, at(5)).await.unwrap(), 1);
    let lease = store.take(Queue::Deliver, 5).await.unwrap();
    store.finish(6, &lease, Next::default()).await;
    assert_eq!(store.rows_in("jobs").await, 0);
}

async fn a_mark_during_a_run_brings_another_run(store: &Bench) {
    store.mark(0, SENDER).await;
    let first = store.take(Queue::Deliver, 0).await.unwrap();
    store.mark(1, SENDER).await;
    assert!(store.take(Queue::Deliver, 1).await.is_none(), "a mark does not break a lease");
    store.finish(2, &first, Next::default()).await;

    let second = store.take(Queue::Deliver, 2).await.unwrap();
    store.finish(3, &second, Next::default()).await;
    assert_eq!(store.next_due(Queue::Deliver).await.unwrap(), None);
}

async fn the_earliest_mark_wins_and_the_oldest_job_goes_first(store: &Bench) {
    for second in [50, 20, 90] {
        store.write(0, |changes| changes.mark_at(SENDER, at(second))).await;
    }
    assert_eq!(store.next_due(Queue::Deliver).await.unwrap(), Some(at(20)));
    assert!(store.take(Queue::Deliver, 19).await.is_none());

    store.mark(21, Job::Deliver(Lane::Operator)).await;
    assert_eq!(store.take(Queue::Deliver, 30).await.unwrap().job, SENDER);
}

async fn a_late_writer_is_fenced_off_and_none_of_its_changes_land(store: &Bench) {
    store.mark(0, SENDER).await;
    let frozen = store.take(Queue::Deliver, 0).await.unwrap();
    assert!(store.take(Queue::Deliver, 29).await.is_none());
    let successor = store.take(Queue::Deliver, 30).await.unwrap();

    let late = |changes: &mut Changes| {
        changes.set(Setting::PausedAt, Some(at(31)));
        changes.mark(Job::Backfill(API));
        changes.hold(&frozen, LEASE);
    };
    assert!(matches!(store.refusal(31, late).await, crate::store::Error::LeaseLost));
    assert!(matches!(
        store.refusal(31, |changes| changes.finish(&frozen, Next::default())).await,
        crate::store::Error::LeaseLost
    ));
    assert_eq!(store.settings().await.unwrap().get(Setting::PausedAt), None);

    store.finish(32, &successor, Next::default()).await;
    assert_eq!(store.rows_in("jobs").await, 0);
    store.mark(33, SENDER).await;
    assert!(matches!(
        store.refusal(33, |changes| changes.hold(&successor, LEASE)).await,
        crate::store::Error::LeaseLost
    ));
}

async fn a_renewed_lease_keeps_a_successor_waiting(store: &Bench) {
    store.mark(0, SENDER).await;
    let lease = store.take(Queue::Deliver, 0).await.unwrap();
    store.write(25, |changes| changes.hold(&lease, LEASE)).await;
    store.mark(26, SENDER).await;
    assert!(store.take(Queue::Deliver, 54).await.is_none());
    assert!(store.take(Queue::Deliver, 55).await.is_some());
}

async fn no_mark_cuts_a_firm_wait_short(store: &Bench) {
    store.replan(0).await;
    let lease = store.take(Queue::Urgent, 0).await.unwrap();
    store.replan(1).await;
    store.finish(2, &lease, lease.postpone(at(600)).firmly()).await;
    store.replan(3).await;
    assert_eq!(store.next_due(Queue::Urgent).await.unwrap(), Some(at(600)));

    let lease = store.take(Queue::Urgent, 600).await.unwrap();
    store.finish(600, &lease, Next::at(at(900))).await;
    store.replan(601).await;
    assert_eq!(store.next_due(Queue::Urgent).await.unwrap(), Some(at(601)), "an ordinary wait gives way");
}

async fn a_retry_keeps_its_hint_and_counts_its_failures(store: &Bench) {
    store.write(0, |changes| changes.mark_with(Job::SweepRepo(API), &"page 2")).await;
    store.write(0, |changes| changes.mark_with(Job::SweepRepo(API), &"page 1")).await;
    for failures in 0..3 {
        let lease = store.take(Queue::Sweep, failures.into()).await.unwrap();
        assert_eq!((lease.failures, lease.hint()), (failures, Some("page 2".to_owned())));
        store.finish(failures.into(), &lease, lease.retry(at(i64::from(failures) + 1))).await;
    }
    let lease = store.take(Queue::Sweep, 3).await.unwrap();
    store.finish(3, &lease, Next::at(at(4)).with(&"page 3")).await;
    let lease = store.take(Queue::Sweep, 4).await.unwrap();
    assert_eq!((lease.failures, lease.hint()), (0, Some("page 3".to_owned())));
}

async fn a_hint_that_arrives_during_a_run_outlives_it(store: &Bench) {
    store.write(0, |changes| changes.mark_urgent(key(1), Some(&"first head"))).await;
    let lease = store.take(Queue::Urgent, 0).await.unwrap();
    store.write(1, |changes| changes.mark_urgent(key(1), Some(&"second head"))).await;
    store.replan(1).await;
    store.finish(2, &lease, Next::default()).await;

    let lease = store.take(Queue::Urgent, 2).await.unwrap();
    assert_eq!(lease.hint(), Some("second head".to_owned()));
    store.replan(3).await;
    store.finish(3, &lease, Next::default()).await;
    assert_eq!(store.take(Queue::Urgent, 3).await.unwrap().hint::<String>(), None);
}

async fn a_webhook_moves_a_job_ahead_of_background_work_for_one_run(store: &Bench) {
    store.mark(0, Job::Evaluate(key(1).into())).await;
    store.replan(1).await;
    store.mark(2, Job::Evaluate(key(1).into())).await;
    assert!(store.take(Queue::Background, 2).await.is_none());

    let lease = store.take(Queue::Urgent, 2).await.unwrap();
    store.finish(2, &lease, Next::at(at(100))).await;
    assert_eq!(store.next_due(Queue::Urgent).await.unwrap(), None);
    assert_eq!(store.next_due(Queue::Background).await.unwrap(), Some(at(100)));
}

async fn a_start_frees_every_lease_but_a_senders(store: &Bench) {
    store.replan(0).await;
    store.mark(0, SENDER).await;
    let reading = store.take(Queue::Urgent, 0).await.unwrap();
    store.take(Queue::Deliver, 0).await.unwrap();

    store.write(1, Changes::free_leases).await;
    assert!(matches!(
        store.refusal(1, |changes| changes.hold(&reading, LEASE)).await,
        crate::store::Error::LeaseLost
    ));
    assert!(store.take(Queue::Urgent, 1).await.is_some());
    assert_eq!(store.next_due(Queue::Deliver).await.unwrap(), Some(at(30)));
}

async fn every_kind_of_job_comes_back_as_it_went_in(store: &Bench) {
    for (job, queue) in [
        (Job::Evaluate(key(u32::MAX).into()), Queue::Background),
        (Job::Publish(key(1)), Queue::Background),
        (SENDER, Queue::Deliver),
        (Job::Deliver(Lane::Operator), Queue::Deliver),
        (Job::Sweep, Queue::Sweep),
        (Job::SweepInstallation(INSTALLATION), Queue::Sweep),
        (Job::SweepRepo(API), Queue::Sweep),
        (Job::Backfill(API), Queue::Sweep),
        (Job::Lead, Queue::Lead),
    ] {
        store.mark(0, job).await;
        store.rung(queue).await;
        assert_eq!(store.take(queue, 0).await.unwrap().job, job);
    }
}

async fn a_sweep_lasts_until_the_reads_that_it_asked_for_are_done(store: &Bench) {
    store.mark(0, Job::Sweep).await;
    let sweep = store.take(Queue::Sweep, 0).await.unwrap();
    assert!(store.is_sweeping(at(1)).await.unwrap());
    store.write(1, |changes| changes.mark_with(Job::Evaluate(key(1).into()), &"read")).await;
    store.finish(1, &sweep, Next::at(at(20))).await;
    assert!(store.is_sweeping(at(1)).await.unwrap());

    let read = store.take(Queue::Background, 1).await.unwrap();
    store.finish(2, &read, Next::default()).await;
    assert!(!store.is_sweeping(at(2)).await.unwrap());
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn replicas_that_start_together_migrate_once_and_never_claim_the_same_job() {
    let (database, schema) = new_schema().await;
    let (one, other) = tokio::try_join!(Store::open(&database), Store::open(&database)).unwrap();
    let bench = Bench { store: one, database, home: super::Home::Schema(schema) };
    bench
        .write(0, |changes| (1..=300).for_each(|number| changes.mark_urgent(key(number), None::<&()>)))
        .await;

    let drain = async |store: &Store| {
        let mut taken = Vec::new();
        while let leases @ [_, ..] = &store.claim(Queue::Urgent, at(0), 7).await.unwrap()[..] {
            assert!(leases.len() <= 7);
            taken.extend(leases.iter().map(|lease| lease.job));
        }
        taken
    };
    let taken = join_all([&bench.store, &other, &bench.store, &other].map(drain)).await.concat();
    assert_eq!((taken.len(), HashSet::<_>::from_iter(&taken).len()), (300, 300));
    bench.drop_schema().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn replicas_that_mark_the_same_jobs_in_opposite_orders_do_not_deadlock() {
    let bench = Bench::postgres().await;
    let other = Store::open(&bench.database).await.unwrap();
    let mark = async |store: &Store, seed| {
        let mut numbers: Vec<_> = (1..=20).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut numbers);
        let mut changes = Changes::at(at(0));
        numbers.into_iter().for_each(|number| changes.mark_urgent(key(number), None::<&()>));
        changes.set(Setting::SweptAt, Some(at(0)));
        store.commit(changes).await.unwrap();
    };
    join_all((0..12).map(|seed| mark(if seed % 2 == 0 { &bench } else { &other }, seed))).await;
    assert_eq!(bench.jobs_due(Queue::Urgent, at(0)).await.unwrap(), 20);
    assert_eq!(other.version().await.unwrap(), 12);
    bench.drop_schema().await;
}
