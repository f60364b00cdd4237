//! What is said in chat, and what is recorded of it.

pub mod allowance;
pub mod attempt;
pub mod audit;
pub mod batch;
mod erasure;
pub mod hold;
pub mod lists;
pub mod notice;
pub mod pending;
pub mod said_since;
pub mod settings;
pub mod stages;
pub mod stand_answer;
pub mod stand_test;
pub mod standup;
pub mod wording;
