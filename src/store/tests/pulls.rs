//! Repositories and pull requests.

use super::samples::{ADA, API, BO, INSTALLATION, WEB, approved, closed, key, pull, repo};
use super::{Bench, at, in_pages};
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::reasons::Silence;
use crate::domain::base::ids::{InstallationId, RepoId};
use crate::domain::review::snapshot::{Merge, Repo, Snapshot, Status};
use crate::domain::review::sweeping::{Pulse, Swept};
use crate::domain::review::verdict::State;
use crate::store::PullQuery;
use crate::store::pulls::Published;

on_both!(
    a_pull_request_comes_back_as_it_was_saved,
    what_waits_on_nobody_is_listed_first_and_each_filter_narrows_the_list,
    a_failed_read_shows_until_a_later_read_succeeds,
    a_sweep_is_shown_only_open_pull_requests,
    decisions_keep_their_order_within_one_moment,
    a_name_passes_to_the_repository_that_is_live,
    a_merge_is_learned_once,
);

async fn a_pull_request_comes_back_as_it_was_saved(store: &Bench) {
    let plan = store.evaluate(5, &pull(7, &[ADA])).await;
    let (tracked, verdict, published) = store.tracked(key(7)).await.unwrap().unwrap();
    assert_eq!((tracked.snapshot, tracked.memory), (pull(7, &[ADA]), plan.memory));
    assert_eq!((verdict, published), (plan.verdict, Published::default()));
    assert_eq!(store.pull(key(7)).await.unwrap().map(|row| row.read_at), Some(at(5)));
    assert!(store.tracked(key(8)).await.unwrap().is_none());

    let published = Published { requested: vec!["ada".into()], ..Published::default() };
    store.write(6, |changes| changes.save_published(key(7), &published)).await;
    store.evaluate(7, &pull(7, &[BO])).await;
    assert_eq!(store.tracked(key(7)).await.unwrap().unwrap().2, published);
}

async fn what_waits_on_nobody_is_listed_first_and_each_filter_narrows_the_list(store: &Bench) {
    let pulls = [
        closed(1),
        Snapshot { status: Status::Draft, ..pull(2, &[]) },
        approved(3, ADA),
        pull(4, &[ADA]),
        Snapshot { repo: repo(WEB), ..pull(5, &[ADA, BO]) },
        pull(6, &[]),
        pull(7, &[]),
    ];
    for (second, pull) in (0..).zip(&pulls) {
        store.evaluate(second, pull).await;
    }
    let listed = async |query: PullQuery| -> Vec<u32> {
        let rows = in_pages(async |window| store.pulls(&query, &window).await).await;
        rows.iter().map(|row| row.verdict.number).collect()
    };
    let all = PullQuery::default;
    assert_eq!(listed(all()).await, [6, 7, 4, 5, 3, 2]);
    assert_eq!(listed(PullQuery { state: Some(State::Waiting), ..all() }).await, [6, 7, 4, 5]);
    assert_eq!(listed(PullQuery { state: Some(State::Closed), ..all() }).await, [1]);
    assert_eq!(listed(PullQuery { finding: Some(FindingKind::QueuedOnNobody), ..all() }).await, [6, 7]);
    assert_eq!(listed(PullQuery { repo: Some(WEB), ..all() }).await, [5]);
    assert_eq!(listed(PullQuery { holder: Some(vec!["aDA".into()]), ..all() }).await, [4, 5]);
    assert_eq!(listed(PullQuery { author: Some(vec!["Pat".into()]), repo: Some(WEB), ..all() }).await, [5]);
    for nobody in ["a_a", "a!da", "%", "ad", "' OR ''='", "\0"] {
        assert!(
            listed(PullQuery { holder: Some(vec![nobody.into()]), ..all() }).await.is_empty(),
            "{nobody}"
        );
    }
    let tally = store.tally(&all()).await.unwrap();
    assert_eq!((tally.count(Some(FindingKind::QueuedOnNobody), None), tally.count(None, None)), (2, 6));
    assert_eq!(store.tally(&PullQuery { repo: Some(WEB), ..all() }).await.unwrap().count(None, None), 1);
    assert_eq!(listed(PullQuery { number: Some(1), ..all() }).await, [1]);
    assert_eq!(listed(PullQuery { words: vec!["100%".into(), "\\".into()], ..all() }).await.len(), 6);
    for word in ["1%0", "_"] {
        assert!(listed(PullQuery { words: vec![word.into()], ..all() }).await.is_empty(), "{word}");
    }
    assert_eq!(store.count_in(State::Waiting).await.unwrap(), 4);
    assert_eq!(store.count_in(State::Ignored).await.unwrap(), 0);
}

async fn a_failed_read_shows_until_a_later_read_succeeds(store: &Bench) {
    let error = async || store.pull(key(1)).await.unwrap().unwrap().read_error;
    store.evaluate(0, &pull(1, &[])).await;
    store.write(1, |changes| changes.fail_read(key(1), "GitHub is unavailable")).await;
    store.evaluate(0, &pull(1, &[])).await;
    assert_eq!(error().await.as_deref(), Some("GitHub is unavailable"), "the same read was planned again");
    store.evaluate(2, &pull(1, &[])).await;
    assert_eq!(error().await, None);
}

async fn a_sweep_is_shown_only_open_pull_requests(store: &Bench) {
    let elsewhere = Snapshot { repo: repo(WEB), ..pull(2, &[ADA]) };
    for (second, pull) in (0..).zip([closed(1), pull(2, &[]), pull(3, &[ADA]), elsewhere.clone()]) {
        store.evaluate(second, &pull).await;
    }
    assert_eq!(store.fingerprints(API, 1..=2).await.unwrap(), [(2, "print 2".into())]);
    assert_eq!(store.fingerprints(API, 0..=u32::MAX).await.unwrap().len(), 2);
    assert_eq!(store.open_pulls(None).await.unwrap().len(), 3);
    assert_eq!(store.open_pulls(Some(WEB)).await.unwrap(), [elsewhere.key().into()]);
    assert_eq!(store.vacant_pulls().await.unwrap(), [key(2).into()]);
    assert_eq!(store.pulls_unread_since(at(3), 10).await.unwrap(), [key(2).into(), key(3).into()]);
    assert_eq!(store.pulls_unread_since(at(9), 1).await.unwrap(), [key(2).into()]);
    assert_eq!(store.pulls_at(API, &elsewhere.head).await.unwrap(), [key(2).into()]);
    assert_eq!(store.pulls_at(API, &closed(1).head).await.unwrap(), []);
}

async fn decisions_keep_their_order_within_one_moment(store: &Bench) {
    store.evaluate(0, &pull(1, &[])).await;
    let silences = [Silence::Grace, Silence::AlreadyTold, Silence::Away, Silence::Approved];
    store
        .write(1, |changes| {
            silences.iter().for_each(|silence| changes.decide(key(1), &"ada".into(), *silence))
        })
        .await;
    let decisions = store.decisions(key(1)).await.unwrap();
    assert_eq!(decisions.iter().map(|decision| decision.silence).collect::<Vec<_>>(), silences);
}

async fn a_name_passes_to_the_repository_that_is_live(store: &Bench) {
    let named = async || store.repo_named(&"acme/api".into()).await.unwrap().unwrap().repo.id;
    store.write(0, |changes| changes.see_repo(&repo(API), INSTALLATION)).await;
    let before = store.repo(API).await.unwrap().unwrap();
    assert_eq!((&before.swept, before.backfilled, named().await), (&None, false, API));

    let swept = Swept::new(Pulse { rules: "rules".into(), open: 1, latest: None }, at(1));
    let moved_to = InstallationId(10);
    store
        .write(1, |changes| {
            changes.swept_repo(API, &swept);
            changes.backfilled(API);
            changes.see_repo(&repo(API), moved_to);
            changes.lose_repo(&before);
        })
        .await;
    let moved = store.repos(Some(moved_to)).await.unwrap().pop().expect("its former owner cannot lose it");
    assert_eq!((&moved.swept, moved.backfilled, moved.first_seen_at), (&Some(swept), true, at(0)));

    let namesake = Repo { id: RepoId(3), ..repo(API) };
    store.write(-1, |changes| changes.see_repo(&namesake, moved_to)).await;
    store.write(2, |changes| changes.lose_repo(&moved)).await;
    assert_eq!(named().await, namesake.id);
    assert_eq!(store.repos(None).await.unwrap().len(), 1);
}

async fn a_merge_is_learned_once(store: &Bench) {
    let merge = |number, second| Merge {
        number,
        at: at(second),
        author: None,
        paths: vec!["src/lib.rs".into()],
        reviewers: vec![ADA],
    };
    store.write(0, |changes| changes.see_repo(&repo(API), INSTALLATION)).await;
    assert_eq!(store.merges_digest(API).await.unwrap(), (0, None));
    for merge in [merge(4, 9), merge(5, 2), merge(4, 9)] {
        store.write(10, |changes| changes.learn_merge(API, &merge)).await;
    }
    assert_eq!(store.merges(API).await.unwrap(), [merge(5, 2), merge(4, 9)]);
    assert_eq!(store.merges_digest(API).await.unwrap(), (2, Some(5)));
}
