//! Told means that the right person was told.

mod deactivated;
mod dry_runs;
mod heard;
mod log;
mod over;
mod wrong_account;

mod renames;
