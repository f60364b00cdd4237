//! GitHub: authentication, reads, the few writes, and webhooks.
//!
//! Every call makes one attempt. Whether and when to try again is the caller's decision.

mod access;
mod app;
mod cache;
mod change;
mod check;
mod client;
mod error;
mod graphql;
pub mod inspect;
mod limits;
mod listing;
mod nodes;
mod oauth;
mod people;
mod registration;
mod rules;
mod snapshot;
mod transport;
pub mod webhook;

pub use app::App;
pub use check::{Check, Conclusion};
pub use client::Client;
pub use error::Error;
pub use oauth::SignIn;
pub use registration::{Addresses, Host, Registration};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing here is left half-written under a lock, so a poisoned one is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// 128 bits of the SHA-256 of `value` as JSON, in hex.
fn digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data can be written as JSON");
    hex::encode(&aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &json).as_ref()[..16])
}
