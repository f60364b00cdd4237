//! Standcall makes sure that no pull request waits on nobody.
//!
//! Most people want the `standcall` command. To run the service inside another program, load a
//! [`Config`] and [`start`] it.

mod agents;
mod api;
mod app;
mod asks;
mod chat;
mod cli;
mod clock;
mod config;
mod domain;
mod github;
mod locks;
mod metrics;
mod ops;
mod outbox;
mod people;
mod replies;
mod retry;
mod reviews;
mod shared;
mod store;
mod web;
mod workers;

pub use app::{Running, start};
pub use cli::main as run;
pub use clock::Clock;
pub use config::Config;
