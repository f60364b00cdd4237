//! The ledger of who has been asked for what.

pub mod alert;
pub mod amendment;
pub mod ask;
pub mod command;
pub mod cost;
pub mod delivery;
pub mod end;
pub mod finding;
pub mod ground;
pub mod ledger;
pub mod plan;
pub mod reasons;
mod recipient;
pub mod request;
pub mod why;
