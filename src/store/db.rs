//! The two databases, behind the same few calls.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use sqlx::postgres::{PgConnectOptions, PgPool, PgPoolOptions, PgRow};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, FromRow};
use tokio::sync::{Mutex, MutexGuard};

use super::Error;
use super::migrations::migrator;
use super::sql::{Arg, Sql};
use super::sqlite::{self, Connections, in_time};
use crate::config::Database;

/// GitHub waits ten seconds for a webhook's answer, so a stuck database must show before that.
pub const PATIENCE: Duration = Duration::from_secs(8);

pub struct Db {
    engine: Engine,
    /// A row has been left out because it could not be read.
    has_skipped: AtomicBool,
}

pub enum Engine {
    /// One writer, since SQLite allows no more. The lock keeps a second process out.
    Sqlite {
        path: PathBuf,
        writer: Connections,
        /// Writes that can wait queue here first, so only one of them is ever ahead of a webhook.
        line: Mutex<()>,
        readers: Connections,
        lock: Option<File>,
    },
    Postgres(PgPool),
}

pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

/// One statement of a transaction.
pub struct Step {
    pub sql: Sql,
    /// If it changes no row, the whole transaction is undone, and fails with this.
    pub otherwise: Option<Error>,
}

/// Expands `$body` once for each database.
macro_rules! on {
    ($db:expr, $of_sqlite:ident as $connection:ident => $body:expr) => {
        match &$db.engine {
            Engine::Sqlite { $of_sqlite, .. } => {
                let $connection = &mut *$of_sqlite.acquire().await?;
                $body
            }
            Engine::Postgres(pool) => {
                let $connection = &mut *pool.acquire().await?;
                $body
            }
        }
    };
}

/// The text is made only of this crate's own literals; values always travel as arguments.
macro_rules! bound {
    ($make:path, $sql:expr) => {{
        let Sql { text, args } = $sql;
        args.into_iter().fold($make(AssertSqlSafe(text)), |query, arg| match arg {
            Arg::Int(number) => query.bind(number),
            Arg::Text(text) => query.bind(text),
        })
    }};
}

impl From<Engine> for Db {
    fn from(engine: Engine) -> Self {
        Self { engine, has_skipped: AtomicBool::new(false) }
    }
}

impl Db {
    pub async fn open(database: &Database) -> Result<Self, Error> {
        match database {
            Database::Sqlite(path) => {
                sqlite::open(path).await.map(Self::from).map_err(|error| error.in_file(path))
            }
            Database::Postgres(url) => {
                let pool = postgres(url).await?;
                migrator().run(&pool).await?;
                Ok(Engine::Postgres(pool).into())
            }
        }
    }

    /// A row that cannot be read is left out, so that it takes nothing else down with it.
    pub async fn all<T: Row>(&self, sql: Sql) -> Result<Vec<T>, Error> {
        let text = sql.text.clone();
        let rows = async {
            Ok(on!(self, readers as connection => {
                let rows = bound!(sqlx::query, sql).fetch_all(connection).await?;
                rows.iter().filter_map(|row| T::from_row(row).map_err(|_| self.skip(&text)).ok()).collect()
            }))
        };
        rows.await.map_err(|error| self.locate(error))
    }

    /// The same for JSON that was fetched as text.
    pub fn read<T: DeserializeOwned>(&self, json: &str) -> Option<T> {
        serde_json::from_str(json).map_err(|_| self.skip(std::any::type_name::<T>())).ok()
    }

    /// For a row that must not pass for a missing one. `what` names it in the error.
    pub fn read_or_fail<T: DeserializeOwned>(&self, json: &str, what: &str) -> Result<T, Error> {
        self.read(json).ok_or_else(|| self.unreadable(what))
    }

    pub fn unreadable(&self, what: &str) -> Error {
        self.locate(Error::Damaged {
            database: "the database".into(),
            cause: format!("{what} cannot be read"),
        })
    }

    /// A parser's complaint could quote the row, so only where it was met is logged.
    fn skip(&self, met_in: &str) {
        if !self.has_skipped.swap(true, Ordering::Relaxed) {
            tracing::error!(met_in, "a row of the database cannot be read, and is left out");
        }
    }

    pub fn has_skipped(&self) -> bool {
        self.has_skipped.load(Ordering::Relaxed)
    }

    fn locate(&self, error: Error) -> Error {
        if let Engine::Sqlite { path, .. } = &self.engine { error.in_file(path) } else { error }
    }

    pub async fn first<T: Row>(&self, sql: Sql) -> Result<Option<T>, Error> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    /// To be held during a write that can wait.
    pub async fn stand_in_line(&self) -> Result<Option<MutexGuard<'_, ()>>, Error> {
        match &self.engine {
            Engine::Sqlite { line, .. } => in_time(line.lock()).await.map(Some),
            Engine::Postgres(_) => Ok(None),
        }
    }

    /// For a single statement that writes and returns rows.
    pub async fn returning<T: Row>(&self, sql: Sql) -> Result<Vec<T>, Error> {
        let _turn = self.stand_in_line().await?;
        let rows = async {
            Ok(on!(self, writer as connection => bound!(sqlx::query_as, sql).fetch_all(connection).await?))
        };
        rows.await.map_err(|error| self.locate(error))
    }

    pub async fn transact(&self, steps: Vec<Step>) -> Result<(), Error> {
        self.run(steps).await.map_err(|error| self.locate(error))
    }

    async fn run(&self, mut steps: Vec<Step>) -> Result<(), Error> {
        // One statement is a transaction by itself, and saves two round trips.
        if steps.len() == 1
            && let Some(Step { sql, otherwise }) = steps.pop()
        {
            let changed = on!(self, writer as connection => bound!(sqlx::query, sql).execute(connection).await?.rows_affected());
            return match otherwise {
                Some(error) if changed == 0 => Err(error),
                _ => Ok(()),
            };
        }
        on!(self, writer as connection => {
            let mut transaction = connection.begin().await?;
            for Step { sql, otherwise } in steps {
                let done = bound!(sqlx::query, sql).execute(&mut *transaction).await?;
                if let Some(error) = otherwise && done.rows_affected() == 0 {
                    return Err(error);
                }
            }
            Ok(transaction.commit().await?)
        })
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.engine, Engine::Postgres(_))
    }

    pub async fn close(&self) {
        match &self.engine {
            Engine::Sqlite { writer, readers, lock, .. } => {
                readers.close().await;
                writer.close().await;
                // Ending the process frees it too.
                lock.as_ref().map(File::unlock);
            }
            Engine::Postgres(pool) => pool.close().await,
        }
    }
}

pub async fn postgres(url: &SecretString) -> Result<PgPool, Error> {
    let options: PgConnectOptions = url.expose_secret().parse()?;
    let options = options.application_name("standcall").disable_statement_logging();
    // A pool reports only that it timed out, so the first connection is made without one.
    let first = tokio::time::timeout(PATIENCE, options.connect()).await;
    first.map_err(|_| Error::Database("PostgreSQL did not answer".into()))??.close().await?;
    let pool = PgPoolOptions::new().max_connections(16).acquire_timeout(PATIENCE);
    Ok(pool.connect_lazy_with(options))
}
