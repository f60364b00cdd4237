//! Wiring: the service, its workers and its routes.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::dev::ServerHandle;

use crate::clock::{Clock, Time};
use crate::config::Config;
use crate::ops::Features;
use crate::shared::Error;
use crate::web;
use crate::workers::Workers;

/// A service that is running. Dropping it stops it at once, as a crash would.
pub struct Running {
    addr: SocketAddr,
    features: Arc<Features>,
    workers: Workers,
    server: Server,
}

struct Server {
    handle: ServerHandle,
    _task: tokio::task::JoinHandle<std::io::Result<()>>,
}

impl Drop for Server {
    fn drop(&mut self) {
        // The order is given at once; only the wait for it is a future.
        drop(self.handle.stop(false));
    }
}

/// Why the service could not start. It prints the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct StartError(Cause);

impl StartError {
    pub(crate) fn is_in_a_file(&self) -> bool {
        matches!(self.0, Cause::Service(Error::Config(_)))
    }
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("cannot listen on {0}: {1}.\nFix: stop whatever has that address, or set `listen` to another.")]
    Listen(SocketAddr, std::io::Error),
    #[error(transparent)]
    Service(Error),
}

/// Starts the whole service on the current Tokio runtime. Every schedule follows `clock`.
pub async fn start(config: Config, clock: impl Clock) -> Result<Running, StartError> {
    let listen = config.listen;
    let no_address = |error| StartError(Cause::Listen(listen, error));
    let no_service = |error| StartError(Cause::Service(error));

    let listener = TcpListener::bind(listen).map_err(no_address)?;
    let addr = listener.local_addr().map_err(no_address)?;
    let (features, marks) = Features::open(&config, Time::new(clock)).await.map_err(no_service)?;
    let features = Arc::new(features);
    features.ops.begin().await.map_err(no_service)?;

    let server = web::serve(Arc::clone(&features), listener).map_err(no_address)?;
    let workers = Workers::start(&config, Arc::clone(&features), marks, addr).await;
    let server = Server { handle: server.handle(), _task: tokio::spawn(server) };
    Ok(Running { addr, workers, features, server })
}

impl Running {
    /// The address that it listens on.
    pub fn addr(&self) -> SocketAddr {
        self.addr
    }

    /// Resolves once both files are in force, nothing is running, and nothing is due by the clock.
    pub async fn idle(&self) {
        self.workers.idle().await;
    }

    /// Finishes the sends and requests in flight, and closes the database.
    pub async fn shutdown(mut self) {
        self.workers.finish_jobs().await;
        self.server.handle.stop(true).await;
        self.workers.resign().await;
        self.features.ops.end().await;
    }
}
