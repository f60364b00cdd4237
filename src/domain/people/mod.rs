//! Who is who, where they are reached, and what they may hear.

pub mod claim;
pub mod clearance;
pub mod correction;
pub mod disclosure;
pub mod erasure;
pub mod fact;
pub mod hearing;
pub mod linking;
pub mod map;
pub mod observation;
pub mod owned;
pub mod preferences;
pub mod principal;
pub mod roster;
pub mod routing;
#[cfg(test)]
pub mod samples;
pub mod subscriber;
pub mod team;
pub mod token;
pub mod unsettled;
pub mod voice;
