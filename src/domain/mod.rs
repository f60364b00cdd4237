//! Rules and types. Nothing here does I/O or reads a clock.
//!
//! Each folder uses only those before it: `base`, `people`, `asks`, then `review` and `messaging`,
//! which do not use each other.

pub mod asks;
pub mod base;
pub mod messaging;
pub mod people;
pub mod review;
