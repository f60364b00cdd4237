//! A pull request for unit tests, in the form that the first release stored.

use jiff::Timestamp;
use serde_json::json;

use super::snapshot::{Owners, Review, ReviewKind, Snapshot};
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;

pub fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// A login's first letter is its id.
pub fn account(login: &str) -> Account {
    Account { id: UserId(login.as_bytes()[0].into()), login: login.into(), bot: login.ends_with("[bot]") }
}

pub fn owners(logins: &[&str]) -> Owners {
    Owners { label: logins.join(", "), members: logins.iter().copied().map(account).collect() }
}

/// Pat's, with the head `one` on the base `main-1`. A ruleset asks for one approval.
pub fn pull() -> Snapshot {
    let pull = json!({
        "repo": { "id": 1, "name": "acme/api", "private": true, "archived": false },
        "number": 7, "title": "A change", "url": "", "status": "open", "author": account("pat"),
        "created_at": at(0), "updated_at": at(0), "labels": [], "head": "one", "base": "main-1", "base_branch": "main",
        "paths": ["src/a.rs"], "review_required": false, "requests": [], "reviews": [], "changes": {},
        "code_owners": [], "fingerprint": "",
        "cost": { "additions": 1, "deletions": 1, "files": 1, "conflicts": false, "checks": "none" },
        "rules": { "ruleset_approvals": 1, "classic_approvals": 0, "code_owners": false, "last_push": false, "teams": [] },
    });
    serde_json::from_value(pull).unwrap()
}

/// With these reviews of its head. Everybody but a bot has write access.
pub fn reviewed(reviews: &[(&str, ReviewKind)]) -> Snapshot {
    let review = |(second, (login, kind)): (i64, &(&str, ReviewKind))| Review {
        id: second.to_string().into(),
        by: account(login),
        can_write: !account(login).bot,
        kind: *kind,
        at: at(second),
        commit: Some("one".into()),
    };
    Snapshot { reviews: (1..).zip(reviews).map(review).collect(), ..pull() }
}
