//! GitHub: authentication, reads, the few writes, and webhooks.
//!
//! Every call makes one attempt, except that a page which times out is asked for again at half its size.
//! Otherwise, whether and when to try again is the caller's decision.

mod access;
mod app;
mod busy;
mod cache;
mod change;
mod check;
mod client;
mod comment;
mod error;
mod graphql;
pub mod inspect;
mod limits;
mod listing;
mod markdown;
mod nodes;
mod oauth;
mod owners;
mod people;
mod registration;
mod rules;
mod sizes;
mod snapshot;
mod teams;
mod timelines;
mod transport;
pub mod webhook;

pub use self::timelines::TIMELINE_PAGES;
pub use app::App;
pub use client::Client;
pub use error::Error;
pub use listing::{Covered, Listing};
pub use oauth::SignIn;
pub use registration::{Addresses, Host, Registration};

/// Of `value` as JSON.
fn digest(value: &impl serde::Serialize) -> String {
    crate::domain::base::text::digest(
        &serde_json::to_string(value).expect("plain data can be written as JSON"),
    )
}
