//! Backups. One is a SQLite file in the format of the database that it was taken from, whichever kind that was.
//! Neither taking nor restoring one migrates anything: the first start does.

mod tables;

use std::path::Path;

use secrecy::{ExposeSecret, SecretString};
use sqlx::migrate::MigrateDatabase;
use sqlx::sqlite::{SqliteConnection, SqliteJournalMode};
use sqlx::{ConnectOptions, Connection, Postgres};
use tempfile::NamedTempFile;

use super::db::postgres;
use super::migrations::{APPLIED, format_of, migrator};
use super::restore::MARK_AS_BACKUP;
use super::{Error, sqlite};
use crate::config::Database;

/// Copies a database, consistently, while a service may be writing to it. It never overwrites a file.
pub async fn backup(database: &Database, to: &Path) -> Result<(), Error> {
    let unwritable = |source| Error::File { path: to.to_owned(), source };
    // It gets its name only once it is whole.
    let draft = draft_beside(to)?;
    match database {
        Database::Sqlite(path) => copy_file(path, draft.path()).await?,
        Database::Postgres(url) => copy_from_postgres(url, draft.path()).await?,
    }
    mark(draft.path()).await?;
    draft.persist_noclobber(to).map_err(|failure| unwritable(failure.error))?;
    sqlite::sync_folder(to).map_err(unwritable)
}

/// Fills a missing or empty database, all at once or not at all.
pub async fn restore(from: &Path, database: &Database) -> Result<(), Error> {
    sqlite::refuse_if_in_use(from)?;
    let connected = sqlite::read_only(from).connect().await;
    let mut source =
        connected.map_err(|error| Error::NoBackup { path: from.to_owned(), cause: in_its_words(&error) })?;
    let format = check(&mut source, from).await?;
    let filled = match database {
        Database::Sqlite(path) => fill_file(from, path).await,
        Database::Postgres(url) => fill_postgres(&mut source, format, url).await,
    };
    source.close().await?;
    filled
}

/// Restores a backup that holds nothing, for an installation that has lost its database and has no other.
pub async fn restore_nothing(database: &Database) -> Result<(), Error> {
    let nothing =
        NamedTempFile::new().map_err(|source| Error::File { path: std::env::temp_dir(), source })?;
    let mut connection = open_draft(nothing.path()).await?;
    migrator().run(&mut connection).await?;
    connection.close().await?;
    restore(nothing.path(), database).await
}

/// Gives the format of a backup that is whole, and that this version knows.
async fn check(source: &mut SqliteConnection, path: &Path) -> Result<i64, Error> {
    let unusable = |cause: String| Error::NoBackup { path: path.to_owned(), cause };
    let damage: String = sqlx::query_scalar("PRAGMA integrity_check(1)")
        .fetch_one(&mut *source)
        .await
        .unwrap_or_else(|error| in_its_words(&error));
    if damage != "ok" {
        return Err(unusable(damage));
    }
    let applied: Vec<(i64, Vec<u8>)> = sqlx::query_as(APPLIED).fetch_all(source).await.unwrap_or_default();
    if applied.is_empty() {
        return Err(unusable("it has none of Standcall's tables".into()));
    }
    format_of(&applied)
}

fn in_its_words(error: &sqlx::Error) -> String {
    error.as_database_error().map_or(error.to_string(), |error| error.message().to_owned())
}

async fn fill_file(from: &Path, given: &Path) -> Result<(), Error> {
    let unwritable = |source| Error::File { path: given.to_owned(), source };
    let path = sqlite::resolve(given);
    let _lock = sqlite::lock(&path)?;
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        return Err(Error::Occupied(given.display().to_string()));
    }
    let draft = draft_beside(&path)?;
    copy_file(from, draft.path()).await?;
    mark(draft.path()).await?;
    sqlite::remove_logs(&path).map_err(unwritable)?;
    draft.persist(&path).map_err(|failure| unwritable(failure.error))?;
    sqlite::sync_folder(&path).map_err(unwritable)
}

async fn fill_postgres(source: &mut SqliteConnection, format: i64, url: &SecretString) -> Result<(), Error> {
    let pool = match postgres(url).await {
        Err(Error::NoSuchDatabase(_)) => {
            Postgres::create_database(url.expose_secret()).await?;
            postgres(url).await?
        }
        connected => connected?,
    };
    let mut target = pool.begin().await?;
    let has_tables: bool =
        sqlx::query_scalar("SELECT to_regclass('settings') IS NOT NULL").fetch_one(&mut *target).await?;
    if has_tables {
        return Err(Error::Occupied("The PostgreSQL database".into()));
    }
    migrator().run_to(format, &mut *target).await?;
    let mut snapshot = source.begin().await?;
    for table in tables::of(&mut snapshot).await? {
        table.copy_to_postgres(&mut snapshot, &mut target).await?;
    }
    sqlx::query(MARK_AS_BACKUP).execute(&mut *target).await?;
    target.commit().await?;
    snapshot.rollback().await?;
    pool.close().await;
    Ok(())
}

async fn copy_file(from: &Path, to: &Path) -> Result<(), Error> {
    sqlite::refuse_if_empty(from)?;
    let copy = async {
        let mut source = sqlite::read_only(from).connect().await?;
        sqlx::query("VACUUM INTO $1").bind(to.to_string_lossy()).execute(&mut source).await?;
        source.close().await
    };
    copy.await.map_err(|error| Error::from(error).in_file(from))
}

async fn copy_from_postgres(url: &SecretString, to: &Path) -> Result<(), Error> {
    let pool = postgres(url).await?;
    let mut snapshot = pool.begin().await?;
    sqlx::query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY").execute(&mut *snapshot).await?;
    let applied: Vec<(i64, Vec<u8>)> = sqlx::query_as(APPLIED).fetch_all(&mut *snapshot).await?;

    let mut draft = open_draft(to).await?;
    migrator().run_to(format_of(&applied)?, &mut draft).await?;
    let mut target = draft.begin().await?;
    for table in tables::of(&mut target).await? {
        table.copy_to_sqlite(&mut snapshot, &mut target).await?;
    }
    target.commit().await?;
    draft.close().await?;
    snapshot.rollback().await?;
    pool.close().await;
    Ok(())
}

async fn mark(draft: &Path) -> Result<(), Error> {
    let mut connection = open_draft(draft).await?;
    sqlx::query(MARK_AS_BACKUP).execute(&mut connection).await?;
    Ok(connection.close().await?)
}

async fn open_draft(path: &Path) -> Result<SqliteConnection, Error> {
    Ok(sqlite::options(path).journal_mode(SqliteJournalMode::Delete).connect().await?)
}

/// Only its owner can read it, and it is deleted unless it is given a name.
fn draft_beside(path: &Path) -> Result<NamedTempFile, Error> {
    let draft = tempfile::Builder::new().prefix(".standcall-").tempfile_in(path.with_file_name("."));
    draft.map_err(|source| Error::File { path: path.to_owned(), source })
}
