//! Rules and types. Nothing here does I/O or reads a clock.

pub mod backtest;
pub mod calendar;
pub mod codeowners;
pub mod expertise;
pub mod ids;
pub mod message;
pub mod policy;
pub mod rank;
pub mod roster;
pub mod snapshot;
pub mod text;
