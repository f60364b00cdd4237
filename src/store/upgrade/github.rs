//! The old shapes of snapshots.

use serde_json::{Value, json};

use super::rewrite::{Key, Rewrite, fill, take};

pub const REWRITES: &[Rewrite] =
    &[Rewrite { table: "pulls", key: Key::Pull, column: "body", change: tracked }];

fn tracked(tracked: &mut Value) {
    fill(tracked, "holds", json!([]));
    if let Some(snapshot) = tracked.get_mut("snapshot").filter(|snapshot| snapshot.is_object()) {
        fill_details(snapshot);
        rewrite_decision(snapshot);
        rewrite_pusher(snapshot);
        rewrite_replies(snapshot);
    }
}

/// The next read brings what these really are.
fn fill_details(snapshot: &mut Value) {
    for list in ["asked", "assignees", "replies"] {
        fill(snapshot, list, json!([]));
    }
    for table in ["bases", "file_changes", "labelled", "merging", "since_review"] {
        fill(snapshot, table, json!({}));
    }
    for flag in ["author_is_outsider", "lost"] {
        fill(snapshot, flag, false);
    }
    for request in snapshot["requests"].as_array_mut().into_iter().flatten() {
        fill(request, "by_hand", false);
    }
    let merging = &mut snapshot["merging"];
    for list in ["ejections", "failed_checks", "failed_optional", "unreported"] {
        fill(merging, list, json!([]));
    }
    for flag in ["automatic", "pending", "unknown"] {
        fill(merging, flag, false);
    }
    let is_held_by_threads = merging["refusal"] == "open_threads";
    fill(merging, "needs_resolved_threads", is_held_by_threads);
}

fn rewrite_decision(snapshot: &mut Value) {
    if take(snapshot, "review_required") == Some(json!(true)) {
        fill(snapshot, "decision", "review_required");
    }
    if take(snapshot, "review_approved") == Some(json!(true)) {
        fill(snapshot, "decision", "approved");
    }
}

/// Only the last push was known, and not its time. It is no later than the last update.
fn rewrite_pusher(snapshot: &mut Value) {
    let id = take(snapshot, "pusher").unwrap_or_default();
    let by = match take(snapshot, "pusher_login") {
        _ if id.is_null() => Value::Null,
        _ if id == snapshot["author"]["id"] => snapshot["author"].clone(),
        Some(Value::String(login)) => json!({ "id": id, "bot": login.ends_with("[bot]"), "login": login }),
        _ => Value::Null,
    };
    let push = json!({ "commit": snapshot["head"], "by": by, "at": snapshot["updated_at"] });
    fill(snapshot, "pushes", json!([push]));
}

/// The author's replies become plain comments, so that what they answered stays answered.
fn rewrite_replies(snapshot: &mut Value) {
    let mut replies = snapshot["replies"].as_array().cloned().unwrap_or_default();
    let replied_at = snapshot["author_replied_at"].clone();
    if replies.is_empty() && !replied_at.is_null() {
        replies.push(json!({ "at": replied_at, "to": [] }));
    }
    let author = &snapshot["author"];
    let mut comments = Vec::new();
    if !author.is_null() {
        for reply in replies {
            comments.push(json!({
                "id": reply["at"],
                "by": author,
                "can_write": false,
                "at": reply["at"],
                "place": "plain",
                "shape": "statement",
                "to": reply["to"],
                "is_addressed": false,
            }));
        }
    }
    fill(snapshot, "conversation", json!({ "version": null, "comments": comments, "threads": [] }));
}
