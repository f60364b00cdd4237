//! A SQLite file, and the connections to it.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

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
    let path = resolve(given);
    let lock = lock(&path)?;
    if !path.try_exists().map_err(file)? {
        // It gets its name only once it is whole, so an empty file is never one of ours.
        let draft = path.with_added_extension("new");
        create(&draft).map_err(file)?;
        migrate(&options(&draft).journal_mode(SqliteJournalMode::Delete)).await?;
        fs::rename(&draft, &path).map_err(file)?;
    }
    refuse_if_empty(&path)?;
    if has_never_had_a_log(&path) {
        remove_if_there(&beside(&path, "-wal")).map_err(file)?;
        remove_if_there(&beside(&path, "-shm")).map_err(file)?;
    }
    keep_from_others(&path);

    let options = options(&path).journal_mode(SqliteJournalMode::Wal);
    let writer = Connections::open(&options, 1).await?;
    migrate(&options).await?;
    let readers = Connections::open(&options.read_only(true), READERS).await?;
    Ok(Engine::Sqlite { path: given.to_owned(), writer, line: Mutex::default(), readers, lock: Some(lock) })
}

/// Every name of the file must lead to the same lock.
pub fn resolve(given: &Path) -> PathBuf {
    if let Ok(path) = given.canonicalize() {
        return path;
    }
    match given.read_link() {
        Ok(target) => given.with_file_name(".").join(target),
        Err(_) => given.to_owned(),
    }
}

/// Keeps a second process out, until it is dropped.
pub fn lock(path: &Path) -> Result<File, Error> {
    let file = |source| Error::File { path: path.to_owned(), source };
    let lock = create(&path.with_added_extension("lock")).map_err(file)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(Error::InUse(path.to_owned())),
        Err(TryLockError::Error(source)) => Err(file(source)),
    }
}

pub fn refuse_if_in_use(given: &Path) -> Result<(), Error> {
    let Ok(lock) = File::open(resolve(given).with_added_extension("lock")) else { return Ok(()) };
    match lock.try_lock_shared() {
        Err(TryLockError::WouldBlock) => Err(Error::InUse(given.to_owned())),
        _ => Ok(()),
    }
}

/// The lock file of a database that was once whole. Every release leaves one.
pub fn sign_of_data(given: &Path) -> Option<PathBuf> {
    let path = resolve(given);
    let lock = path.with_added_extension("lock");
    let was_never_finished = path.with_added_extension("new").exists();
    (lock.exists() && !was_never_finished).then_some(lock)
}

/// A backup's header says that it has no write-ahead log, until it is first opened as the database. A log that lies
/// beside it is that of the file which it replaced, and SQLite would write those pages into it.
fn has_never_had_a_log(path: &Path) -> bool {
    const READ_VERSION: usize = 19;
    const WITHOUT_LOG: u8 = 1;
    let mut header = [0; READ_VERSION + 1];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    is_read && header.starts_with(b"SQLite format 3") && header[READ_VERSION] == WITHOUT_LOG
}

/// For when the database that they belonged to is gone.
pub fn remove_logs(path: &Path) -> io::Result<()> {
    for suffix in ["-wal", "-shm", "-journal"] {
        remove_if_there(&beside(path, suffix))?;
    }
    Ok(())
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Makes a file's new name last through a loss of power.
pub fn sync_folder(of: &Path) -> io::Result<()> {
    File::open(of.with_file_name("."))?.sync_all()
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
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

/// A log that is not this file's own is ignored.
pub fn read_only(path: &Path) -> SqliteConnectOptions {
    let has_stale_log = beside(path, "-wal").exists() && has_never_had_a_log(path);
    // A copy that is made through it then has no stale bytes, which an erasure would not reach.
    options(path).read_only(true).immutable(has_stale_log)
}

pub fn options(path: &Path) -> SqliteConnectOptions {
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
