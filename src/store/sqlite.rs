//! A SQLite file, and the connections to it.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use futures_util::future::{select_all, try_join_all};
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteConnection, SqliteJournalMode, SqlitePool, SqliteSynchronous,
};
use sqlx::{ConnectOptions, Connection};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use super::Error;
use super::db::{Engine, PATIENCE};
use super::migrations::migrator;

const READERS: usize = 4;
const OWNER_ONLY: u32 = 0o600;

pub async fn open(given: &Path) -> Result<Engine, Error> {
    let file = |source| Error::File { path: given.to_owned(), source };
    // Every name of the file must lead to the same lock.
    let path = given
        .canonicalize()
        .or_else(|_| given.read_link().map(|target| given.with_file_name(".").join(target)));
    let path = path.unwrap_or_else(|_| given.to_owned());
    let lock = create(&path.with_added_extension("lock")).map_err(file)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Error::InUse(given.to_owned()),
        TryLockError::Error(source) => file(source),
    })?;
    if !path.try_exists().map_err(file)? {
        // It gets its name only once it is whole, so an empty file is never one of ours.
        let draft = path.with_added_extension("new");
        create(&draft).map_err(file)?;
        migrate(&options(&draft).journal_mode(SqliteJournalMode::Delete)).await?;
        fs::rename(&draft, &path).map_err(file)?;
    }
    refuse_if_empty(&path)?;
    keep_from_others(&path);

    let options = options(&path).journal_mode(SqliteJournalMode::Wal);
    let writer = Connections::open(&options, 1).await?;
    migrate(&options).await?;
    let readers = Connections::open(&options.read_only(true), READERS).await?;
    Ok(Engine::Sqlite { path: given.to_owned(), writer, line: Mutex::default(), readers, lock: Some(lock) })
}

/// Starting afresh on it would ping everybody again.
pub fn refuse_if_empty(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        Err(Error::Empty(path.to_owned()))
    } else {
        Ok(())
    }
}

fn create(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(OWNER_ONLY).open(path)
}

/// SQLite gives the files that it makes later the mode of their database.
fn keep_from_others(path: &Path) {
    for suffix in ["", "-wal", "-shm"] {
        let file = format!("{}{suffix}", path.display());
        let is_open_to_all = fs::metadata(&file).is_ok_and(|found| found.permissions().mode() & 0o007 != 0);
        if is_open_to_all && let Err(error) = fs::set_permissions(&file, Permissions::from_mode(OWNER_ONLY)) {
            tracing::warn!(
                "everybody can read {file}, and that cannot be changed: {error}. Fix: run chmod 600 on it."
            );
        }
    }
}

fn options(path: &Path) -> SqliteConnectOptions {
    let options = SqliteConnectOptions::new().filename(path).synchronous(SqliteSynchronous::Full);
    options.pragma("secure_delete", "on").disable_statement_logging()
}

async fn migrate(options: &SqliteConnectOptions) -> Result<(), Error> {
    let pool = SqlitePool::connect_with(options.clone()).await?;
    let migrated = migrator().run(&pool).await;
    pool.close().await;
    Ok(migrated?)
}

/// Each has a thread, and waking one costs more than most queries do. So they are not in sqlx's pool, which
/// wakes that thread once more after every use. Each is `None` once it is closed.
pub struct Connections(Vec<Mutex<Option<SqliteConnection>>>);

impl Connections {
    /// At least one.
    pub async fn open(options: &SqliteConnectOptions, count: usize) -> Result<Self, Error> {
        let all = try_join_all((0..count.max(1)).map(|_| options.connect())).await?;
        Ok(Self(all.into_iter().map(Some).map(Mutex::new).collect()))
    }

    /// The first that is free.
    pub async fn acquire(&self) -> Result<MappedMutexGuard<'_, SqliteConnection>, Error> {
        let first = select_all(self.0.iter().map(|connection| Box::pin(connection.lock())));
        let (turn, ..) = in_time(first).await?;
        MutexGuard::try_map(turn, Option::as_mut).map_err(|_| Error::Database("it is closed".into()))
    }

    pub async fn close(&self) {
        for slot in &self.0 {
            if let Some(connection) = slot.lock().await.take() {
                connection.close().await.ok();
            }
        }
    }
}

pub async fn in_time<T>(turn: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(PATIENCE, turn).await.map_err(|_| Error::Database("SQLite did not answer".into()))
}
