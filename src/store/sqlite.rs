//! Connections to SQLite. Each has a thread, and waking one costs more than most queries do. So they are
//! not in sqlx's pool, which wakes that thread once more after every use.

use futures_util::future::{select_all, try_join_all};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{ConnectOptions, Connection};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use super::Error;
use super::db::PATIENCE;

/// Each is `None` once it is closed.
pub struct Connections(Vec<Mutex<Option<SqliteConnection>>>);

impl Connections {
    /// At least one.
    pub async fn open(options: &SqliteConnectOptions, count: usize) -> Result<Self, Error> {
        let all = try_join_all((0..count.max(1)).map(|_| options.connect())).await?;
        Ok(Self(all.into_iter().map(Some).map(Mutex::new).collect()))
    }

    /// The first that is free.
    pub async fn acquire(&self) -> Result<MappedMutexGuard<'_, SqliteConnection>, Error> {
        let first = select_all(self.0.iter().map(|it| Box::pin(it.lock())));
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
