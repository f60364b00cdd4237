//! The ledger of who has been asked for what.

pub mod alert;
pub mod amendment;
pub mod answer;
pub mod ask;
pub mod availability;
pub mod command;
pub mod cost;
pub mod delivery;
mod due;
pub mod end;
pub mod finding;
pub mod follow;
pub mod ground;
pub mod instruction;
pub mod ledger;
pub mod pause;
pub mod plan;
pub mod reasons;
mod recipient;
pub mod request;
mod stand;
pub mod step;
pub mod summary;
pub mod timing;
pub mod turn;
pub mod undo;
pub mod why;
