//! The files that an operator writes.
