//! Work on the operator's files, which must not hold up the runtime.

use super::error::Error;

pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Invalid("The file could not be read.".into()))
}
