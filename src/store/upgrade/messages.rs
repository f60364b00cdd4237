//! The old shapes of deliveries, notices, alerts and the audit log.

use super::rewrite::Rewrite;

pub const REWRITES: &[Rewrite] = &[];
