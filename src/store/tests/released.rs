//! What a release stored opens, whole. The files in `tests/fixtures` are never written again.

use std::path::Path;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::migrate::Migrator;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions};

use crate::api::Window;
use crate::config::Database;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::ledger::{Ping, Response};
use crate::domain::asks::request::Request;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::messaging::notice::{Bulletin, Notice};
use crate::domain::people::fact::Fact;
use crate::domain::people::map::Map;
use crate::domain::people::token::Token;
use crate::domain::review::reading::Tracked;
use crate::domain::review::snapshot::{Merge, Repo};
use crate::domain::review::verdict::{Decision, Verdict};
use crate::store::db::postgres;
use crate::store::migrations::migrator;
use crate::store::sql::sql;
use crate::store::{Changes, Discussion, LinkTarget, PullQuery, Session, Store, Wake};

#[tokio::test]
async fn every_released_database_opens_with_all_its_rows() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").read_dir().unwrap();
    let mut fixtures = fixtures
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "db"))
        .peekable();
    assert!(fixtures.peek().is_some());
    for fixture in fixtures {
        let dir = tempfile::tempdir().unwrap();
        let copy = dir.path().join("standcall.db");
        std::fs::copy(&fixture, &copy).unwrap();
        let mut before = counts(&copy).await;
        before.retain(|(table, _)| table != "absences");
        let store = Store::open(&Database::Sqlite(copy.clone())).await.unwrap();
        store.finish_upgrade(Timestamp::UNIX_EPOCH).await.unwrap();
        let mut changes = Changes::at(Timestamp::UNIX_EPOCH);
        store.bind_old_tokens(&Map::default(), &mut changes).await.unwrap();
        store.commit(changes).await.unwrap();
        let after = counts(&copy).await;
        finds_every_holder_and_author(&store).await;
        assert!(
            before.iter().all(|(table, count)| *count > 0 && after.contains(&(table.clone(), count + added_to(table)))),
            "{before:?} became {after:?}"
        );

        macro_rules! read {
            ($($table:ident.$column:ident: $type:ty),+ $(,)?) => {
                $(reads::<$type>(&store, stringify!($table), stringify!($column)).await;)+
            };
        }
        read! {
            alerts.body: Alert, asks.body: Ask, audit.body: AuditEntry, bulletins.body: Bulletin,
            decisions.body: Decision, discussions.body: Discussion, facts.body: Fact, inbox.body: Wake,
            link_codes.body: LinkTarget, merges.body: Merge, notices.body: Notice, pings.body: Ping,
            pings.delivery: Delivery, pulls.body: Tracked, pulls.verdict: Verdict, relays.notice: Notice,
            relays.result: AuditEntry, repos.body: Repo, requests.body: Request, responses.body: Response,
            sessions.body: Session, tokens.body: Token,
        }
        let learned = store.learned(Timestamp::UNIX_EPOCH).await.unwrap();
        assert!(![learned.pins.len(), learned.preferences.len(), learned.allowlists.len()].contains(&0));
    }
}

async fn counts(file: &Path) -> Vec<(String, i64)> {
    let mut connection = SqliteConnectOptions::new().filename(file).connect().await.unwrap();
    let tables = sqlx::query_scalar(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations'",
    );
    let (tables, mut counts): (Vec<String>, _) =
        (tables.fetch_all(&mut connection).await.unwrap(), Vec::new());
    for table in tables {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}")));
        counts.push((table, count.fetch_one(&mut connection).await.unwrap()));
    }
    counts
}

async fn reads<T: DeserializeOwned>(store: &Store, table: &str, column: &str) {
    for (text,) in store.db.all::<(String,)>(sql!(format!("SELECT {column} FROM {table}"))).await.unwrap() {
        if let Err(why) = serde_json::from_str::<T>(&text) {
            panic!("{table}.{column}: {why} in {text}");
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_first_releases_rows_are_upgraded_on_postgresql_too() {
    let (database, schema) = super::new_schema().await;
    let Database::Postgres(url) = &database else { unreachable!() };
    let pool = postgres(url).await.unwrap();
    Migrator::with_migrations(migrator().iter().take(1).cloned().collect()).run(&pool).await.unwrap();
    sqlx::query("DELETE FROM settings").execute(&pool).await.unwrap();

    let dir = tempfile::tempdir().unwrap();
    let copy = dir.path().join("standcall.db");
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0001.db"), &copy).unwrap();
    let (tables, mut sqlite) =
        (counts(&copy).await, SqliteConnectOptions::new().filename(&copy).connect().await.unwrap());
    for (table, _) in &tables {
        let columns =
            sqlx::query_scalar("SELECT group_concat(quote(name) || ',' || name) FROM pragma_table_info($1)");
        let columns: String = columns.bind(table).fetch_one(&mut sqlite).await.unwrap();
        let rows = format!("SELECT json_group_array(json_object({columns})) FROM {table}");
        let rows: String = sqlx::query_scalar(AssertSqlSafe(rows)).fetch_one(&mut sqlite).await.unwrap();
        let insert =
            format!("INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)");
        sqlx::query(AssertSqlSafe(insert)).bind(rows).execute(&pool).await.unwrap();
    }

    let store = Store::open(&database).await.unwrap();
    store.finish_upgrade(Timestamp::UNIX_EPOCH).await.unwrap();
    assert_eq!(store.learned(Timestamp::UNIX_EPOCH).await.unwrap().preferences.len(), 1);
    for (table, before) in tables.into_iter().filter(|(table, _)| table != "absences") {
        assert_eq!(
            store.db.first(sql!(format!("SELECT count(*) FROM {table}"))).await.unwrap(),
            Some((before + added_to(&table),)),
            "{table}"
        );
    }
    finds_every_holder_and_author(&store).await;
    sqlx::query(AssertSqlSafe(format!("DROP SCHEMA {schema} CASCADE"))).execute(&pool).await.unwrap();
}

async fn finds_every_holder_and_author(store: &Store) {
    let list = async |query| store.pulls(&query, &Window::first(100)).await.unwrap().items;
    let all = list(PullQuery::default()).await;
    assert!(all.iter().any(|row| !row.verdict.holders.is_empty()));
    for verdict in all.into_iter().map(|row| row.verdict) {
        for holder in &verdict.holders {
            let query = PullQuery {
                holder: Some(vec![holder.login.clone()]),
                author: verdict.author.clone().map(|author| vec![author]),
                ..PullQuery::default()
            };
            assert!(list(query).await.iter().any(|row| row.verdict == verdict));
        }
    }
    let unowned = sql!("SELECT id FROM facts WHERE source = 'agent' AND reporter IS NULL");
    assert_eq!(store.db.all::<(String,)>(unowned).await.unwrap(), []);
}

/// The upgrade notes since when weeks are counted.
fn added_to(table: &str) -> i64 {
    (table == "settings").into()
}
