//! Rules and types. Nothing here does I/O or reads a clock.

pub mod alert;
pub mod ask;
pub mod audit;
pub mod backtest;
pub mod calendar;
pub mod codeowners;
pub mod command;
pub mod disclosure;
pub mod expertise;
pub mod gate;
pub mod ids;
pub mod ledger;
pub mod map;
pub mod message;
pub mod notice;
pub mod plan;
pub mod policy;
pub mod rank;
pub mod roster;
pub mod routing;
pub mod snapshot;
pub mod text;
pub mod time;
pub mod verdict;
pub mod wording;
