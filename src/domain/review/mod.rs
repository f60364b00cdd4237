//! Whose turn it is on a pull request.

pub mod alert_ending;
pub mod backtest;
pub mod card;
pub mod check;
pub mod choices;
pub mod comments;
pub mod conversation;
pub mod expertise;
pub mod fairness;
pub mod gate;
pub mod in_flight;
mod mask;
pub mod pace;
pub mod parts;
pub mod plan;
pub mod progress;
pub mod pushes;
pub mod rank;
pub mod reading;
#[cfg(test)]
mod sample;
pub mod shape;
pub mod since;
pub mod snapshot;
pub mod standup;
pub mod status_comment;
pub mod sweeping;
pub mod trends;
pub mod turnout;
pub mod verdict;
pub mod workload;
