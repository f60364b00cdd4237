//! `standcall serve`

use std::io::{IsTerminal, stderr};
use std::path::Path;

use clap::{Args, ValueEnum};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::Failure;
use crate::clock::SystemClock;
use crate::config::Config;

#[derive(Args)]
pub struct Options {
    /// The database is from an old backup: take the current turns as told, and ping nobody for them
    #[arg(long)]
    restored: bool,
    /// How the log is written to standard error. STANDCALL_LOG sets its level
    #[arg(long, env = "STANDCALL_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub async fn run(path: &Path, options: Options) -> Result<(), Failure> {
    log_to_stderr(options.log_format);
    let mut stop = std::pin::pin!(stop_signal()?);
    let config = Config::load(path)?;
    let config = if options.restored { config.restored() } else { config };
    let running = crate::start(config, SystemClock).await?;
    tracing::info!("Standcall {} is serving at http://{}", env!("CARGO_PKG_VERSION"), running.addr());
    stop.as_mut().await;
    tracing::info!("finishing what is in flight");
    running.shutdown().await;
    Ok(())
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
