//! Ids, text, time and policy: what everything else is written in.

pub mod account;
pub mod calendar;
pub mod choice;
pub mod codeowners;
pub mod control;
pub mod denied;
pub mod hours;
pub mod ids;
pub mod labels;
pub mod message;
pub mod outcome;
pub mod personal;
pub mod policy;
pub mod policy_keys;
pub mod provider;
pub mod search;
pub mod subject;
pub mod text;
pub mod time;
pub mod when;
pub mod words;
pub mod work_span;
