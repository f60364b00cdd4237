//! A person's working time.

/// When somebody works: a time zone, and optionally hours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calendar {}
