//! One suite, run on SQLite and on a real PostgreSQL.

/// Runs each of these `async fn(&Bench)` on both databases.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $test() {
                super::$test(&super::Bench::sqlite().await).await;
            }
        )*}

        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL: run scripts/test"]
            async fn $test() {
                let bench = super::Bench::postgres().await;
                super::$test(&bench).await;
                bench.drop_schema().await;
            }
        )*}
    };
}

mod files;
mod jobs;
mod ledger;
mod logs;
mod old_people;
mod pulls;
mod released;
mod samples;

use std::ops::Deref;

use jiff::Timestamp;
use tempfile::TempDir;

use super::sql::sql;
use super::{Changes, Error, Store};
use crate::api::{Page, Window};
use crate::config::Database;

/// An empty store.
struct Bench {
    store: Store,
    database: Database,
    home: Home,
}

enum Home {
    Folder(TempDir),
    Schema(String),
}

impl Bench {
    async fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let database = Database::Sqlite(folder.path().join("standcall.db"));
        Self { store: Store::open(&database).await.unwrap(), database, home: Home::Folder(folder) }
    }

    async fn postgres() -> Self {
        let (database, schema) = new_schema().await;
        Self { store: Store::open(&database).await.unwrap(), database, home: Home::Schema(schema) }
    }

    async fn drop_schema(self) {
        if let Home::Schema(schema) = &self.home {
            self.db.returning::<()>(sql!(format!("DROP SCHEMA {schema} CASCADE"))).await.unwrap();
        }
    }

    async fn try_write(&self, second: i64, write: impl FnOnce(&mut Changes)) -> Result<(), Error> {
        let mut changes = Changes::at(at(second));
        write(&mut changes);
        self.commit(changes).await
    }

    async fn write(&self, second: i64, write: impl FnOnce(&mut Changes)) {
        self.try_write(second, write).await.unwrap();
    }

    async fn refusal(&self, second: i64, write: impl FnOnce(&mut Changes)) -> Error {
        self.try_write(second, write).await.unwrap_err()
    }

    async fn rows_in(&self, table: &str) -> i64 {
        self.db.first::<(i64,)>(sql!(format!("SELECT count(*) FROM {table}"))).await.unwrap().unwrap().0
    }
}

impl Deref for Bench {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

async fn new_schema() -> (Database, String) {
    let server = std::env::var("STANDCALL_TEST_POSTGRES").expect("scripts/test sets STANDCALL_TEST_POSTGRES");
    let schema = format!("store_{:016x}", fastrand::u64(..));
    let pool = sqlx::PgPool::connect(&server).await.unwrap();
    sqlx::query(sqlx::AssertSqlSafe(format!("CREATE SCHEMA {schema}"))).execute(&pool).await.unwrap();
    pool.close().await;
    let mut url = url::Url::parse(&server).unwrap();
    url.query_pairs_mut().append_pair("options[search_path]", &schema);
    (Database::Postgres(url.as_str().into()), schema)
}

const DAY: i64 = 86_400;

/// Seconds from a Monday morning.
fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_799_053_200 + second).unwrap()
}

/// Every item of a list, fetched two at a time.
async fn in_pages<T>(fetch: impl AsyncFn(Window) -> Result<Page<T>, Error>) -> Vec<T> {
    let (mut all, mut cursor) = (Vec::new(), None);
    loop {
        let page = fetch(Window { limit: 2, cursor }).await.unwrap();
        assert!(page.items.len() == 2 || page.next.is_none(), "only the last page may be short");
        assert!(!page.items.is_empty() || all.is_empty(), "no cursor may lead to an empty page");
        all.extend(page.items);
        cursor = page.next;
        if cursor.is_none() {
            return all;
        }
    }
}
