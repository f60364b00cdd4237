//! The old shapes of facts, sessions and tokens.

use super::rewrite::Rewrite;

pub const REWRITES: &[Rewrite] = &[];
