//! The old shapes of asks, requests and what the planner remembers.

use serde_json::Value;

use super::rewrite::{Key, Rewrite, fill, rename};

pub const REWRITES: &[Rewrite] = &[
    Rewrite { table: "asks", key: Key::Text("id"), column: "body", change: ask },
    Rewrite { table: "requests", key: Key::Number("number"), column: "body", change: request },
    Rewrite { table: "pulls", key: Key::Pull, column: "verdict", change: verdict },
];

fn ask(ask: &mut Value) {
    rename(ask, "pull", "subject");
    if let Some(basis) = ask.get_mut("basis") {
        fill(basis, "urgent", false);
    }
}

fn request(_request: &mut Value) {}

fn verdict(verdict: &mut Value) {
    fill(verdict, "merged", false);
}
