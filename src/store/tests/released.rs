//! What a release stored opens, whole, on either database. The files in `tests/fixtures` are never written again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions};

use crate::api::Window;
use crate::config::Database;
use crate::domain::asks::alert::Alert;
use crate::domain::asks::ask::Ask;
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::instruction::Instruction;
use crate::domain::asks::ledger::{Ping, Response};
use crate::domain::asks::request::Request;
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::messaging::notice::{Bulletin, Notice};
use crate::domain::people::correction::Corrected;
use crate::domain::people::fact::Fact;
use crate::domain::people::map::Map;
use crate::domain::people::preferences::Preferences;
use crate::domain::people::token::Token;
use crate::domain::review::reading::Tracked;
use crate::domain::review::snapshot::{Merge, Repo};
use crate::domain::review::sweeping::Swept;
use crate::domain::review::verdict::{Decision, Verdict};
use crate::store::sql::sql;
use crate::store::{Changes, Discussion, LinkTarget, PullQuery, Session, Store, Wake, restore};

const FORMATS: [&str; 2] = ["0001.db", "0002.db"];

#[tokio::test]
async fn each_format_is_upgraded_on_sqlite() {
    for name in FORMATS {
        let folder = tempfile::tempdir().unwrap();
        is_upgraded_whole(name, &Database::Sqlite(folder.path().join("standcall.db"))).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn each_format_is_upgraded_on_postgresql() {
    for name in FORMATS {
        let (database, schema) = super::new_schema().await;
        let store = is_upgraded_whole(name, &database).await;
        store.db.returning::<()>(sql!(format!("DROP SCHEMA {schema} CASCADE"))).await.unwrap();
    }
}

/// A restore migrates nothing, so the migrations run on this very database, with the release's rows in it.
async fn is_upgraded_whole(name: &str, database: &Database) -> Store {
    restore(&fixture(name), database).await.unwrap();
    let store = Store::open(database).await.unwrap();
    upgrade(&store).await;

    for (table, before) in counts_in(name).await {
        let table = match table.as_str() {
            "remarks" => "instructions",
            "absences" if before > 0 => "preferences",
            "absences" | "settings" => continue,
            table => table,
        };
        assert_eq!(count(&store, table).await, before, "{name}: {table}");
    }
    let bodies = read_every_body(&store).await;
    assert!(count(&store, "notice_repos").await > 0, "{name}");
    finds_every_holder_and_author(&store).await;
    knows_who_had_each_ping(&store).await;

    // An upgrade that was stopped just before its end runs again, on rows that have the present shape.
    let mut changes = Changes::at(Timestamp::UNIX_EPOCH);
    changes.run(sql!("INSERT INTO settings (name, value) VALUES ('old_bodies', 1)"));
    store.commit(changes).await.unwrap();
    upgrade(&store).await;
    assert_eq!(read_every_body(&store).await, bodies, "{name}");
    assert!(!store.has_unreadable_rows(), "{name}");
    store
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

async fn upgrade(store: &Store) {
    store.finish_upgrade(Timestamp::UNIX_EPOCH).await.unwrap();
    let mut changes = Changes::at(Timestamp::UNIX_EPOCH);
    store.bind_old_tokens(&Map::default(), &mut changes).await.unwrap();
    store.commit(changes).await.unwrap();
}

async fn count(store: &Store, table: &str) -> i64 {
    store.db.first::<(i64,)>(sql!(format!("SELECT count(*) FROM {table}"))).await.unwrap().unwrap().0
}

async fn counts_in(name: &str) -> BTreeMap<String, i64> {
    let options = SqliteConnectOptions::new().filename(fixture(name)).read_only(true);
    let mut connection = options.connect().await.unwrap();
    let tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> '_sqlx_migrations'";
    let tables: Vec<String> = sqlx::query_scalar(tables).fetch_all(&mut connection).await.unwrap();
    let mut counts = BTreeMap::new();
    for table in tables {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}")));
        counts.insert(table, count.fetch_one(&mut connection).await.unwrap());
    }
    counts
}

async fn read_every_body(store: &Store) -> Vec<serde_json::Value> {
    let mut bodies = Vec::new();
    macro_rules! read {
        ($($table:ident.$column:ident: $type:ty),+ $(,)?) => {
            $(bodies.extend(read_as::<$type>(store, stringify!($table), stringify!($column)).await);)+
        };
    }
    read! {
        alerts.body: Alert, asks.body: Ask, audit.body: AuditEntry, bulletins.body: Bulletin,
        corrections.body: Corrected, decisions.body: Decision, discussions.body: Discussion, facts.body: Fact,
        inbox.body: Wake, instructions.body: Instruction, link_codes.body: LinkTarget, merges.body: Merge,
        notices.body: Notice, pings.body: Ping, pings.delivery: Delivery, preferences.body: Preferences,
        pulls.body: Tracked, pulls.verdict: Verdict, relays.notice: Notice, relays.result: AuditEntry,
        repos.body: Repo, repos.swept: Swept, requests.body: Request, responses.body: Response,
        sessions.body: Session, tokens.body: Token,
    }
    bodies.sort_by_key(ToString::to_string);
    bodies
}

/// A revoked token keeps an empty body.
async fn read_as<T: DeserializeOwned>(store: &Store, table: &str, column: &str) -> Vec<serde_json::Value> {
    let select = format!("SELECT {column} FROM {table} WHERE {column} <> '{{}}'");
    let mut bodies = Vec::new();
    for (text,) in store.db.all::<(String,)>(sql!(select)).await.unwrap() {
        if let Err(why) = serde_json::from_str::<T>(&text) {
            panic!("{table}.{column}: {why} in {text}");
        }
        bodies.push(text.parse().unwrap());
    }
    bodies
}

/// Or it would take them for the wrong accounts, and tell them again.
async fn knows_who_had_each_ping(store: &Store) {
    let mut checked = 0;
    for (body,) in store.db.all::<(String,)>(sql!("SELECT body FROM notices")).await.unwrap() {
        let notice: Notice = serde_json::from_str(&body).unwrap();
        if !notice.outcome.is_some_and(|outcome| outcome.is_told()) {
            continue;
        }
        for line in notice.lines() {
            let record = store.ask(&line.ask).await.unwrap().unwrap();
            let (_, delivery) = record.pings.iter().find(|(ping, _)| ping.id == line.ping).unwrap();
            for target in &notice.targets {
                assert!(delivery.hearers().iter().any(|hearer| hearer.is(&target.id)), "{}", line.ping);
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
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
