//! Told means that the right person was told.

mod heard;
mod over;
mod log;
mod dry_runs;
mod wrong_account;
