//! A pull request for unit tests.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::comments::{Comment, Conversation, Place, Thread};
use super::pushes::Push;
use super::shape::reduce;
use super::snapshot::{Merging, Owners, Repo, Review, ReviewKind, Rules, Snapshot, Status};
use crate::domain::asks::cost::Cost;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RepoId, UserId};
use crate::domain::base::text::Untrusted;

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
    Snapshot {
        repo: Repo { id: RepoId(1), name: "acme/api".into(), private: true, archived: false },
        number: 7,
        title: Untrusted::new("A change"),
        url: String::new(),
        status: Status::Open,
        author: Some(account("pat")),
        created_at: at(0),
        updated_at: at(0),
        labels: Vec::new(),
        labelled: BTreeMap::new(),
        drafted: None,
        ready_at: None,
        head: "one".into(),
        pushes: vec![Push { commit: "one".into(), by: Some(account("pat")), at: at(0) }],
        force_pushed_at: None,
        base: "main-1".into(),
        base_branch: "main".into(),
        stack_base: None,
        paths: vec!["src/a.rs".into()],
        cost: Cost { additions: 1, deletions: 1, files: 1, ..Cost::default() },
        rules: Rules { ruleset_approvals: 1, ..Rules::default() },
        decision: None,
        requests: Vec::new(),
        asked: Vec::new(),
        reviews: Vec::new(),
        conversation: Conversation::default(),
        author_is_outsider: false,
        assignees: Vec::new(),
        merging: Merging::default(),
        changes: BTreeMap::new(),
        file_changes: BTreeMap::new(),
        bases: BTreeMap::new(),
        since_review: BTreeMap::new(),
        code_owners: Vec::new(),
        fingerprint: "".into(),
        lost: false,
    }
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

/// Things are done in the order of their seconds, which are also their ids.
impl Snapshot {
    pub fn say(&mut self, second: i64, login: &str, text: &str) {
        self.write(second, login, Place::Plain, text);
    }

    /// Threads are numbered from 0, in the order in which they are opened.
    pub fn say_in_thread(&mut self, second: i64, login: &str, thread: usize, text: &str) {
        if thread == self.conversation.threads.len() {
            self.conversation.threads.push(Thread { id: thread.to_string(), resolved: None });
        }
        self.review(second, login, ReviewKind::Commented, "");
        self.write(second, login, Place::Thread(thread), text);
    }

    /// Comments in threads that are written in the same second are part of it.
    pub fn review(&mut self, second: i64, login: &str, kind: ReviewKind, text: &str) {
        let by = account(login);
        let is_begun = self.reviews.last().is_some_and(|review| review.at == at(second));
        if !is_begun && Some(&by) != self.author.as_ref() {
            let commit = Some(self.head.clone());
            let id = second.to_string().into();
            self.reviews.push(Review { id, can_write: !by.bot, by, kind, at: at(second), commit });
        }
        if !text.is_empty() {
            self.write(second, login, Place::Review, text);
        }
    }

    /// It changes the code.
    pub fn push(&mut self, second: i64, login: &str) {
        self.head = format!("head-{second}").into();
        self.pushes.push(Push { commit: self.head.clone(), by: Some(account(login)), at: at(second) });
    }

    fn write(&mut self, second: i64, login: &str, place: Place, text: &str) {
        let reduced = reduce(text);
        self.conversation.comments.push(Comment {
            id: second.to_string().as_str().into(),
            by: account(login),
            can_write: !account(login).bot,
            at: at(second),
            place,
            shape: reduced.shape,
            to: reduced.names.iter().map(|name| account(name).id).collect(),
            is_addressed: reduced.is_addressed,
        });
    }
}
