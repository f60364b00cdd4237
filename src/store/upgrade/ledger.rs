//! The old shapes of asks, of verdicts, and of what the planner remembers.

use serde_json::{Value, json};

use super::rewrite::{Key, Rewrite, fill, rename, take};

pub const REWRITES: &[Rewrite] = &[
    Rewrite { table: "asks", key: Key::Text("id"), column: "body", change: ask },
    Rewrite { table: "pulls", key: Key::Pull, column: "verdict", change: verdict },
    Rewrite { table: "pulls", key: Key::Pull, column: "body", change: tracked },
];

fn ask(ask: &mut Value) {
    rename(ask, "pull", "subject");
    if let Some(old) = ask.get_mut("turn") {
        turn(old);
    }
    if let Some(old) = ask.get_mut("item") {
        item(old);
    }
    // A request had the basis of a pull request with no head.
    if ask["basis"]["head"] == "" {
        take(ask, "basis");
    }
    if let Some(basis) = ask.get_mut("basis") {
        fill(basis, "urgent", false);
    }
}

/// What a turn follows was one string, which its kind gave a meaning.
fn turn(turn: &mut Value) {
    let (Some(kind), Some(after)) = (turn["kind"].as_str(), turn["after"].as_str()) else { return };
    turn["after"] = typed_after(kind, after);
}

fn typed_after(kind: &str, after: &str) -> Value {
    let is_an_ask = after.split('.').count() == 3;
    match (kind, after.parse::<i64>()) {
        _ if after.is_empty() => Value::Null,
        ("decide", _) => {
            let (kind, after) = after.split_once(' ').unwrap_or((after, ""));
            json!({ "undone": { "kind": kind, "after": typed_after(kind, after) } })
        }
        ("request" | "find_holder", Ok(count)) => json!({ "hand_overs": count }),
        ("reassigned", Ok(digest)) => json!({ "absence": digest }),
        _ if is_an_ask => json!({ "ask": after }),
        _ => json!({ "review": after }),
    }
}

fn item(item: &mut Value) {
    rename(item, "pull", "subject");
    for name in ["urgent", "at_any_hour", "by_bot", "optional", "on_hold"] {
        fill(item, name, false);
    }
    if let Some(pick) = item.get_mut("pick") {
        fill(pick, "assigned", false);
        fill(pick, "team_is_full", false);
    }
    if let Some(old) = item.get_mut("why") {
        why(old);
    }
}

fn why(why: &mut Value) {
    match why["reason"].as_str().unwrap_or_default() {
        "checks_failing" => fill(why, "checks", json!([])),
        "finding_addressed" => stake(why),
        "author_replied" => {
            stake(why);
            fill(why, "reply", "comment");
        }
        "stale_approval" => fill(why, "counts", false),
        "feedback" => {
            let reviews = list(why, "by").count();
            fill(why, "comments", reviews);
            fill(why, "approved_by", json!([]));
        }
        "merge_refused" => {
            if why["refusal"] == "stacked" {
                why["refusal"] = "stalled".into();
            }
            fill(why, "unreported", json!([]));
        }
        "ready_to_merge" => fill(why, "red_checks", json!([])),
        _ => {}
    }
    if why["reason"] == "needs_reviewer" {
        fill(why, "lack", "nobody_free");
        let ends = take(why, "ends").unwrap_or_default();
        for (position, gone) in list(why, "gone").enumerate() {
            if gone.is_string() {
                // Format 1 did not say how they let go.
                let how = ends.get(position).cloned().unwrap_or("passed".into());
                *gone = json!({ "login": gone, "how": how });
            }
        }
    }
}

fn stake(why: &mut Value) {
    if let Some(blocking) = take(why, "blocking") {
        fill(why, "stake", if blocking == true { "block" } else { "review" });
    }
}

fn verdict(verdict: &mut Value) {
    let is_healthy = |kind: &Value| kind == "short_of_approvals" || kind == "stale_approval";
    let was_stuck = list(verdict, "findings").any(|finding| !is_healthy(&finding["kind"]));
    fill(verdict, "stuck", was_stuck);
    fill(verdict, "red_checks", json!([]));
    fill(verdict, "teams", json!([]));
    fill(verdict, "merged", false);
    if let Some(approvals) = verdict.get_mut("approvals") {
        for count in list(approvals, "rules") {
            fill(count, "overruled", false);
        }
    }
}

fn tracked(tracked: &mut Value) {
    let Some(memory) = tracked.get_mut("memory") else { return };
    if memory.get("conditions").is_some() {
        return;
    }
    // Format 1 timed no steps, so theirs are counted from the upgrade.
    take(memory, "inherited");
    let clocks = take(memory, "clocks").filter(Value::is_array);
    fill(memory, "clocks", clocks.unwrap_or(json!([])));
    for clock in list(memory, "clocks") {
        if let Some(old) = clock.get_mut("turn") {
            turn(old);
        }
    }

    let mut conditions = json!({});
    for (old, condition) in [
        ("owner_away_since", "owner_away"),
        ("github_since", "with_github"),
        ("bot_answered_at", "bot_answered"),
    ] {
        if let Some(since) = take(memory, old).filter(Value::is_string) {
            fill(&mut conditions, condition, since);
        }
    }
    fill(memory, "conditions", conditions);

    let pause = |why: &str, during: Value| json!({ "during": during, "why": why, "applies_to": "reviews" });
    let mut pauses: Vec<_> =
        list(memory, "holds").map(|hold| pause("changes_requested", hold.take())).collect();
    take(memory, "holds");
    if let Some(end) = take(memory, "ready_until").filter(Value::is_string) {
        pauses.push(pause("approved", json!({ "start": end, "end": end })));
    }
    fill(memory, "pauses", pauses);

    fill(memory, "unparked", json!([]));
    fill(memory, "requested_teams", json!([]));
    fill(memory, "held_by_writers", json!([]));
    fill(memory, "flags", json!({ "is_told": false, "told": [] }));
}

fn list<'a>(object: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
}
