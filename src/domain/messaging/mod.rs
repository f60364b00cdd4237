//! What is said in chat, and what is recorded of it.

pub mod allowance;
pub mod attempt;
pub mod audit;
pub mod batch;
pub mod lists;
pub mod notice;
pub mod reasons;
pub mod wording;
