//! Stand-ins for GitHub and the chat providers, and a world that runs the real service among them.

#![allow(dead_code, unused_imports, reason = "the stories, the demo and the benchmarks each use a part")]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

pub mod browser;
pub mod checked;
pub mod clock;
pub mod discord;
pub mod emulate;
pub mod github;
pub mod hermes;
pub mod http;
pub mod matrix;
pub mod mcp;
pub mod postgres;
pub mod process;
pub mod proxy;
pub mod slack;
pub mod synapse;
pub mod team;
pub mod world;

/// The number in `STANDCALL_TEST_<name>`, which scales a long test.
pub fn setting(name: &str) -> Option<u64> {
    std::env::var(format!("STANDCALL_TEST_{name}")).ok().map(|value| value.parse().expect("it is a number"))
}

/// Whether deeds are to race with the service. That finds faults, but a run then never repeats.
pub fn is_racing() -> bool {
    setting("RACING").is_some()
}
