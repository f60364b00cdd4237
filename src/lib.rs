//! Standcall makes sure that no pull request waits on nobody.

mod chat;
mod cli;
mod clock;
mod config;
mod domain;
mod github;
mod retry;
mod store;

pub use cli::main as run;
pub use clock::Clock;
pub use config::Config;
