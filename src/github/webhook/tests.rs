use serde_json::{Value, json};

use super::*;

fn hint(event: &str, mut payload: Value) -> Hint {
    payload["installation"] = json!({ "id": 1 });
    payload["repository"] = json!({ "id": 2, "full_name": "acme/api" });
    parse(event, false, payload.to_string().as_bytes()).unwrap()
}

/// The example in GitHub's "Validating webhook deliveries".
#[test]
fn githubs_own_example_is_accepted_and_nothing_near_it() {
    let header = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    let verifier = Verifier::new(&"It's a Secret to Everybody".into());
    for (end, matches) in [("World!", true), ("World", false)] {
        let mut verification = verifier.begin(header).unwrap();
        verification.update(b"Hello, ");
        verification.update(end.as_bytes());
        assert_eq!(verification.matches(), matches);
    }
    for malformed in ["", "sha256=", &header[..69], &header[7..], &header.replace("256", "1")] {
        assert!(verifier.begin(malformed).is_none(), "{malformed}");
    }
}

#[test]
fn a_review_is_named_unless_the_snapshot_would_leave_it_out() {
    for (reviewer, named) in [(json!({ "id": 8 }), true), (json!({ "id": 9 }), false), (json!(null), false)] {
        let review = json!({ "node_id": "R", "user": reviewer });
        let pull = json!({ "number": 7, "user": { "id": 9 } });
        let hint = hint(
            "pull_request_review",
            json!({ "action": "submitted", "review": review, "pull_request": pull }),
        );
        assert!(matches!(hint, Hint::Pull { number: 7, review, .. } if review.is_some() == named));
    }
}

#[test]
fn what_cannot_change_a_turn_is_no_hint() {
    let issue = json!({ "number": 7, "user": { "id": 9 } });
    let pull = json!({ "number": 7, "user": { "id": 9 }, "pull_request": {} });
    for (event, payload) in [
        ("pull_request", json!({ "action": "teleported", "pull_request": "a new shape" })),
        ("sponsorship", json!({ "action": "created" })),
        ("status", json!({ "state": "pending", "sha": "a" })),
        ("issue_comment", json!({ "action": "created", "issue": issue, "comment": { "user": { "id": 9 } } })),
        (
            "issue_comment",
            json!({ "action": "created", "issue": pull, "comment": { "user": { "id": 8, "type": "Bot" } } }),
        ),
    ] {
        assert_eq!(hint(event, payload), Hint::Nothing, "{event}");
    }
}

#[test]
fn a_bad_body_is_explained() {
    assert!(matches!(parse("ping", false, b"{\"action\":"), Err(Unreadable::Json { .. })));
    assert_eq!(parse("ping", true, b"{}"), Err(Unreadable::Form));
    let of_a_repository = br#"{"action": "closed", "pull_request": {"number": 7}}"#;
    assert_eq!(parse("pull_request", false, of_a_repository), Err(Unreadable::Lacks("installation")));
}
