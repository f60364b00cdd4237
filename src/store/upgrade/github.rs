//! The old shapes of repositories and snapshots.

use super::rewrite::Rewrite;

pub const REWRITES: &[Rewrite] = &[];
