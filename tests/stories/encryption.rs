//! Encrypted Matrix rooms.
