//! `standcall serve`

use std::io::{IsTerminal, stderr};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;

use clap::{Args, ValueEnum};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::failure::Failure;
use super::print;
use crate::clock::{SystemClock, Time};
use crate::config::{Config, LISTEN, from_here};
use crate::ops::setup::Setup;
use crate::web;

#[derive(Args)]
pub struct Options {
    /// How the log is written to standard error. STANDCALL_LOG sets its level
    #[arg(long, env = "STANDCALL_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
    /// Where the set-up page is served if there is no configuration. It becomes `listen`
    #[arg(long, env = "STANDCALL_SETUP_LISTEN", default_value_t = LISTEN, value_name = "ADDRESS")]
    setup_listen: SocketAddr,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub async fn run(path: &Path, options: Options) -> Result<(), Failure> {
    log_to_stderr(options.log_format);
    let mut stop = std::pin::pin!(stop_signal()?);
    if Config::load(path).is_err_and(|error| error.is_missing()) {
        tokio::select! {
            done = set_up(path, options.setup_listen) => done?,
            () = stop.as_mut() => return Ok(()),
        }
    }
    let config = Config::load(path)?;
    let running = crate::start(config, SystemClock).await?;
    tracing::info!("Standcall {} is serving at http://{}", super::VERSION, running.addr());
    stop.as_mut().await;
    tracing::info!("finishing what is in flight");
    running.shutdown().await;
    Ok(())
}

/// Serves the set-up page until it has written the configuration.
async fn set_up(path: &Path, listen: SocketAddr) -> Result<(), Failure> {
    let taken = |error| {
        Failure::failed(format!(
            "cannot listen on {listen}: {error}.\nFix: name another address with --setup-listen."
        ))
    };
    let listener = TcpListener::bind(listen).map_err(taken)?;
    let (addr, done) = (listener.local_addr().map_err(taken)?, CancellationToken::new());
    let setup = Setup::open(path, addr, Time::new(SystemClock)).map_err(Failure::usage)?;
    let (server, link) = web::setup::serve(setup, listener, done.clone()).map_err(taken)?;
    print::note(format!(
        "There is no {} yet. To set Standcall up, open this link. It works once.\n\n  http://{}{link}\n\n\
         Without a browser, run `standcall init`.",
        path.display(),
        from_here(addr)
    ));
    let (handle, serving) = (server.handle(), tokio::spawn(server));
    done.cancelled().await;
    handle.stop(true).await;
    serving.await.map_err(Failure::failed)?.map_err(Failure::failed)
}

/// Listens from this call on, so that a signal during the start is not lost.
fn stop_signal() -> Result<impl Future<Output = ()>, Failure> {
    let mut terminate = signal(SignalKind::terminate()).map_err(Failure::failed)?;
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::failed)?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn log_to_stderr(format: LogFormat) {
    let level =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).with_env_var("STANDCALL_LOG");
    // The client libraries log bodies and addresses with tokens in them, so no level turns them on.
    let ours = Targets::new().with_target("standcall", LevelFilter::TRACE);
    let log = tracing_subscriber::registry().with(level.from_env_lossy()).with(ours);
    let lines =
        tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false).log_internal_errors(false);
    match format {
        LogFormat::Text => log.with(lines.with_ansi(stderr().is_terminal())).init(),
        LogFormat::Json => log.with(lines.json().flatten_event(true)).init(),
    }
}
