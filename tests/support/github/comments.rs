//! What people write on a pull request: plain comments, and threads on its lines.

use serde_json::{Value, json};

use super::pr::Pr;
use super::rest;
use super::state::{Comment, State, Text, Thread};

const NIT: &str = "This could be a constant.";

impl Pr {
    /// A plain comment, which is no review.
    pub async fn comment(&self, login: &str) {
        self.say(login, "Done.").await;
    }

    /// As [`comment`](Self::comment), with these words.
    pub async fn say(&self, login: &str, words: &str) {
        self.act(|state| {
            let (id, by, at) = (state.next_id(), state.user(login).id, state.now());
            state.repos[self.repo].pull_mut(self.number).comments.push(Comment {
                id,
                by,
                at,
                text: words.into(),
            });
            self.announce_comment(state, "created", by, words);
        })
        .await;
    }

    /// Rewrites their latest plain comment.
    pub async fn edit_comment_of(&self, login: &str, words: &str) {
        self.act(|state| {
            let (by, now) = (state.user(login).id, state.now());
            let comments = &mut state.repos[self.repo].pull_mut(self.number).comments;
            let comment = comments.iter_mut().rfind(|comment| comment.by == by).unwrap();
            comment.text = Text { edited_at: Some(now), ..words.into() };
            self.announce_comment(state, "edited", by, words);
        })
        .await;
    }

    /// Deletes their latest plain comment.
    pub async fn delete_comment_of(&self, login: &str) {
        self.act(|state| {
            let by = state.user(login).id;
            let comments = &mut state.repos[self.repo].pull_mut(self.number).comments;
            let comment = comments.remove(comments.iter().rposition(|comment| comment.by == by).unwrap());
            self.announce_comment(state, "deleted", by, &comment.text.body);
        })
        .await;
    }

    /// Hides their latest plain comment. GitHub sends no webhook for this: the next read finds it, such as
    /// after a [`nudge`](Self::nudge).
    pub fn hide_comment_of(&self, login: &str) {
        let by = self.github.state().user(login).id;
        self.with(|pull| {
            pull.comments.iter_mut().rfind(|comment| comment.by == by).unwrap().text.hidden = true
        });
    }

    fn announce_comment(&self, state: &mut State, action: &str, by: i64, words: &str) {
        let author = state.repos[self.repo].pull_mut(self.number).author;
        let issue = json!({ "number": self.number, "user": { "id": author }, "pull_request": {} });
        let comment = json!({ "user": rest::user(&state.users[&by]), "body": words });
        state.announce_in(
            self.repo,
            "issue_comment",
            json!({ "action": action, "issue": issue, "comment": comment }),
        );
    }

    /// A review that comments on one line. Threads are numbered from 0, in the order in which they are opened.
    pub async fn open_thread(&self, login: &str) {
        self.review_with_threads(login, "COMMENTED", &[NIT]).await;
    }

    pub async fn approve_with_threads(&self, login: &str, count: usize) {
        self.review_with_threads(login, "APPROVED", &vec![NIT; count]).await;
    }

    /// One review, with no text of its own, that opens a thread with each of these comments.
    pub async fn review_with_threads(&self, login: &str, verdict: &'static str, comments: &[&str]) {
        self.review_and(login, verdict, "", |pull, review| {
            for words in comments {
                let comments = vec![(review.id, Text::from(*words))];
                pull.threads.push(Thread { by: review.by, resolved_by: None, comments });
            }
        })
        .await;
    }

    pub async fn reply_in(&self, thread: usize, login: &str, words: &str) {
        self.review_and(login, "COMMENTED", "", |pull, review| {
            pull.threads[thread].comments.push((review.id, words.into()));
        })
        .await;
    }

    /// The author answers in that reviewer's latest thread. If they have none, their last review began one.
    pub async fn reply_in_thread_of(&self, reviewer: &str) {
        let by = self.github.state().user(reviewer).id;
        let thread = self.with(|pull| {
            if let Some(thread) = pull.threads.iter().rposition(|thread| thread.by == by) {
                return thread;
            }
            let review = pull.reviews.iter().rfind(|review| review.by == by).unwrap();
            pull.threads.push(Thread { by, resolved_by: None, comments: vec![(review.id, NIT.into())] });
            pull.threads.len() - 1
        });
        self.reply_in(thread, &self.author(), "Done.").await;
    }

    /// From now on an open thread stops a merge. There is no webhook.
    pub fn require_resolved_threads(&self) {
        self.github.state().repos[self.repo].settings.resolved_threads = true;
    }

    pub async fn resolve(&self, thread: usize, login: &str) {
        let by = self.github.state().user(login).id;
        self.with(|pull| pull.threads[thread].resolved_by = Some(by));
        self.announce_thread(json!({ "action": "resolved" })).await;
    }

    pub async fn unresolve(&self, thread: usize) {
        self.with(|pull| pull.threads[thread].resolved_by = None);
        self.announce_thread(json!({ "action": "unresolved" })).await;
    }

    /// The author resolves them all.
    pub async fn resolve_threads(&self) {
        self.with(|pull| {
            for thread in &mut pull.threads {
                thread.resolved_by = thread.resolved_by.or(Some(pull.author));
            }
        });
        self.announce_thread(json!({ "action": "resolved" })).await;
    }

    /// It does not count as an update.
    async fn announce_thread(&self, payload: Value) {
        self.announce(&mut self.github.state(), "pull_request_review_thread", payload);
        self.github.flush_webhooks().await;
    }
}
