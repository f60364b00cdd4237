//! Told means that the right person was told.
