//! The ledger of who has been asked for what.

pub mod alert;
pub mod amendment;
pub mod answer;
pub mod ask;
pub mod availability;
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
pub mod remark;
pub mod request;
pub mod summary;
pub mod why;
