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
    for list in ["asked", "assignees"] {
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
    let mut replies = match take(snapshot, "replies") {
        Some(Value::Array(replies)) => replies,
        _ => Vec::new(),
    };
    let replied_at = take(snapshot, "author_replied_at").unwrap_or_default();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::base::policy::Policy;
    use crate::domain::people::map::Map;
    use crate::domain::review::conversation::{Setting, Talk};
    use crate::domain::review::snapshot::Snapshot;

    /// Ada and Bo have asked for changes, and Pat has answered Ada.
    fn old_snapshot() -> Value {
        let account = |id, login| json!({ "id": id, "login": login, "bot": false });
        let block = |id, login| {
            json!({
                "id": login, "by": account(id, login), "can_write": true, "kind": "changes_requested",
                "at": "2027-01-04T10:00:00Z", "commit": "one",
            })
        };
        json!({
            "repo": { "id": 1, "name": "acme/api", "private": true, "archived": false },
            "number": 7, "title": "A change", "url": "", "status": "open", "author": account(3, "pat"),
            "created_at": "2027-01-04T09:00:00Z", "updated_at": "2027-01-04T11:00:00Z", "labels": [],
            "head": "one", "pusher": 4, "pusher_login": "cy", "base": "base", "base_branch": "main", "paths": [],
            "cost": { "additions": 1, "deletions": 1, "files": 1, "conflicts": false, "checks": "none" },
            "rules": {
                "ruleset_approvals": 1, "classic_approvals": 0, "code_owners": false, "last_push": false, "teams": [],
            },
            "review_required": true, "requests": [], "reviews": [block(1, "ada"), block(2, "bo")],
            "author_replied_at": "2027-01-04T11:00:00Z", "replies": [{ "at": "2027-01-04T11:00:00Z", "to": [1] }],
            "changes": {}, "code_owners": [], "fingerprint": "",
        })
    }

    #[test]
    fn what_was_answered_stays_answered_however_often_it_is_rewritten() {
        let mut body = json!({ "snapshot": old_snapshot() });
        tracked(&mut body);
        let once = body.clone();
        tracked(&mut body);
        assert_eq!(body, once);

        let pull: Snapshot = serde_json::from_value(body["snapshot"].take()).unwrap();
        assert!(pull.needs_review_on_github());
        assert_eq!(pull.pusher().map(|pusher| pusher.login.as_str()), Some("cy"));
        let talk = Talk::of(&pull, &Setting::new(&Policy::default(), &Map::default()));
        let owed: Vec<_> = talk.unanswered().map(|(exchange, _)| exchange.with.login.as_str()).collect();
        assert_eq!(owed, ["bo"]);
    }
}
