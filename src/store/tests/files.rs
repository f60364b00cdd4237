//! What only a SQLite file has to stand: one writer, a second process, a backup, a full disk, a newer schema.

use std::cell::RefCell;
use std::path::PathBuf;

use super::samples::{ADA, key, pull};
use super::{Bench, Home, at};
use crate::config::Database;
use crate::store::sql::sql;
use crate::store::{Changes, Error, Queue, Store, backup};

impl Bench {
    fn file(&self, name: &str) -> PathBuf {
        let Home::Folder(folder) = &self.home else { panic!("only SQLite has files") };
        folder.path().join(name)
    }

    async fn limit_pages(&self, pages: u32) {
        self.db.returning::<(i64,)>(sql!(format!("PRAGMA max_page_count = {pages}"))).await.unwrap();
    }
}

#[tokio::test]
async fn a_second_service_is_kept_out_until_the_first_has_stopped() {
    let first = Bench::sqlite().await;
    first.evaluate(0, &pull(1, &[ADA])).await;
    assert!(matches!(Store::open(&first.database).await, Err(Error::InUse(_))));
    first.close().await;
    assert_eq!(Store::open(&first.database).await.unwrap().ledger(key(1)).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_commit_ahead_passes_all_but_the_one_under_way() {
    let (store, order) = (Bench::sqlite().await, RefCell::new(Vec::new()));
    let commit = async |number| {
        let mut changes = Changes::at(at(0));
        changes.replan(key(number));
        let done = if number == 4 { store.commit_ahead(changes).await } else { store.commit(changes).await };
        done.unwrap();
        order.borrow_mut().push(number);
    };
    tokio::join!(biased; commit(1), commit(2), commit(3), commit(4));
    assert_eq!(order.take(), [1, 4, 2, 3]);
}

#[tokio::test]
async fn a_schema_from_a_later_version_is_refused() {
    let store = Bench::sqlite().await;
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', TRUE, x'00', 0)";
    store.write(0, |changes| changes.run(sql!(later))).await;
    store.close().await;
    assert!(matches!(Store::open(&store.database).await, Err(Error::Schema(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_taken_during_writes_holds_whole_transactions() {
    let store = Bench::sqlite().await;
    store.evaluate(0, &pull(1, &[ADA])).await;
    let to = store.file("it's a copy.db");
    let writing = async {
        for number in 2..=40 {
            store.evaluate(0, &pull(number, &[ADA])).await;
        }
    };
    tokio::join!(backup(&store.database, &to), writing).0.unwrap();
    assert!(backup(&store.database, &to).await.is_err(), "a backup never overwrites");

    let copy = Store::open(&Database::Sqlite(to)).await.unwrap();
    let pulls = copy.open_pulls(None).await.unwrap();
    assert!(!pulls.is_empty());
    assert_eq!(copy.unfinished_asks(ADA.into()).await.unwrap().len(), pulls.len());
}

#[tokio::test]
async fn a_write_that_does_not_fit_fails_whole_and_the_next_one_lands() {
    let store = Bench::sqlite().await;
    let many =
        |changes: &mut Changes| (1..=2000).for_each(|number| changes.mark_urgent(key(number), None::<&()>));
    store.limit_pages(1).await;
    let error = store.try_write(0, many).await.unwrap_err();
    assert!(error.to_string().contains("disk is full"), "{error}");
    assert_eq!(store.rows_in("jobs").await, 0);

    store.limit_pages(100_000).await;
    store.write(1, many).await;
    assert_eq!(store.jobs_due(Queue::Urgent, at(1)).await.unwrap(), 2000);
}
