//! What people do to a pull request.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::state::{CheckRun, Commit, Event, Pull, Review, Reviewer, State, Text};
use super::{GitHub, rest};

/// A pull request that is about to be opened.
pub struct NewPr<'a> {
    pub repo: &'a str,
    pub author: &'a str,
    pub title: &'a str,
    pub paths: &'a [&'a str],
    /// Logins, or `organization/slug` for a team.
    pub reviewers: &'a [&'a str],
    pub draft: bool,
    /// Another pull request's branch is `topic-<number>`.
    pub base_branch: &'a str,
    pub checks: Option<&'static str>,
    /// How long ago it was opened and last touched.
    pub age: SignedDuration,
}

impl Default for NewPr<'_> {
    fn default() -> Self {
        Self {
            repo: "acme/api",
            author: "pat",
            title: "Tighten token expiry",
            paths: &["src/auth/token.rs"],
            reviewers: &[],
            draft: false,
            base_branch: "main",
            checks: Some("SUCCESS"),
            age: SignedDuration::ZERO,
        }
    }
}

#[derive(Clone)]
pub struct Pr {
    pub(super) github: GitHub,
    pub(super) repo: usize,
    pub number: u32,
}

impl GitHub {
    pub async fn open(&self, new: NewPr<'_>) -> Pr {
        let (repo, number) = self.state().open(&new);
        self.flush_webhooks().await;
        Pr { github: self.clone(), repo, number }
    }

    pub async fn open_pr(&self, repo: &str, author: &str) -> Pr {
        self.open(NewPr { repo, author, ..NewPr::default() }).await
    }

    /// Pat opens one in acme/api.
    pub async fn open_for(&self, reviewers: &[&str]) -> Pr {
        self.open(NewPr { reviewers, ..NewPr::default() }).await
    }

    /// History: a pull request that its reviewers approved, and that was merged `age` ago.
    pub fn merged_earlier(&self, old: NewPr<'_>) {
        let mut state = self.state();
        let (repo, number) = state.create(&old);
        for login in old.reviewers {
            let (id, by) = (state.next_id(), state.user(login).id);
            let pull = state.repos[repo].pull_mut(number);
            pull.reviews.push(Review {
                id,
                by,
                state: "APPROVED",
                at: pull.created_at,
                commit: pull.head.oid.clone(),
                text: Text::default(),
            });
        }
        state.repos[repo].pull_mut(number).state = "MERGED";
    }
}

impl State {
    fn create(&mut self, new: &NewPr<'_>) -> (usize, u32) {
        let (repo, author, at) = (self.repo(new.repo), self.user(new.author).id, self.now() - new.age);
        let paths = new.paths.iter().map(|path| path.to_string()).collect();
        let base = self.repos[repo].base.clone();
        let head = Commit {
            oid: self.next_hash(),
            base,
            by: author,
            at,
            paths,
            content: 1,
            edits: Default::default(),
            below: [].into(),
            line: 10,
        };
        self.commits.insert(head.oid.clone(), head.clone());
        let pulls = &mut self.repos[repo].pulls;
        let number = pulls.len() as u32 + 1;
        pulls.push(Pull {
            number,
            title: new.title.into(),
            author,
            state: "OPEN",
            draft: new.draft,
            created_at: at,
            updated_at: at,
            labels: Vec::new(),
            head,
            earlier_commits: Vec::new(),
            base_branch: new.base_branch.into(),
            stacked: false,
            huge: false,
            last_push: (author, 0),
            conflicts: false,
            checks: new.checks,
            runs: Vec::new(),
            own_check: None,
            behind: false,
            unknown: false,
            auto_merge: false,
            queued: None,
            dequeued: None,
            assignees: Vec::new(),
            threads: Vec::new(),
            requests: Vec::new(),
            reviews: Vec::new(),
            comments: Vec::new(),
            events: Vec::new(),
            actions: Vec::new(),
            renames: Vec::new(),
            lag: None,
        });
        (repo, number)
    }

    pub(super) fn open(&mut self, new: &NewPr<'_>) -> (usize, u32) {
        let (repo, number) = self.create(new);
        self.repos[repo].open.insert(number);
        self.announce_pull(repo, number, "pull_request", json!({ "action": "opened" }));
        for name in new.reviewers {
            let reviewer = self.reviewer(name);
            self.request(repo, number, reviewer);
        }
        let pull = self.repos[repo].pull_mut(number);
        pull.updated_at = pull.created_at;
        pull.events.iter_mut().for_each(|(at, _)| *at = pull.created_at);
        (repo, number)
    }

    pub fn request(&mut self, repo: usize, number: u32, reviewer: Reviewer) {
        let now = self.now();
        let pull = self.repos[repo].pull_mut(number);
        if !pull.requests.contains(&reviewer) {
            pull.requests.push(reviewer);
        }
        pull.updated_at = now;
        pull.events.push((now, Event::Requested(reviewer, pull.author)));
        self.announce_pull(repo, number, "pull_request", json!({ "action": "review_requested" }));
    }
}

impl Pr {
    /// As in `acme/api#7`.
    pub fn name(&self) -> String {
        format!("{}#{}", self.repo_name(), self.number)
    }

    pub fn repo_name(&self) -> String {
        self.github.state().repos[self.repo].name.clone()
    }

    pub fn url(&self) -> String {
        format!("https://github.example/{}/pull/{}", self.repo_name(), self.number)
    }

    pub fn author(&self) -> String {
        let author = self.with(|pull| pull.author);
        self.github.state().users[&author].login.clone()
    }

    pub fn head(&self) -> String {
        self.with(|pull| pull.head.oid.clone())
    }

    /// The logins and teams whose review is requested now.
    pub fn requested(&self) -> Vec<String> {
        let requests = self.with(|pull| pull.requests.clone());
        let state = self.github.state();
        let name = |reviewer| match reviewer {
            Reviewer::User(id) => state.users[&id].login.clone(),
            Reviewer::Team(team) => state.teams[team].name.clone(),
        };
        requests.into_iter().map(name).collect()
    }

    /// The runs that the App made on the present head.
    pub fn check_runs(&self) -> Vec<CheckRun> {
        let head = self.head();
        self.github.state().check_runs.values().filter(|run| run.head == head).cloned().collect()
    }

    /// The next `reads` will show it as it is now, whatever happens meanwhile.
    pub fn lag(&self, reads: usize) {
        self.with(|pull| pull.lag = Some((Box::new(Pull { lag: None, ..pull.clone() }), reads)));
    }

    /// Reads or changes it with no webhook.
    pub fn with<T>(&self, change: impl FnOnce(&mut Pull) -> T) -> T {
        change(self.github.state().repos[self.repo].pull_mut(self.number))
    }

    pub async fn request(&self, name: &str) {
        self.act(|state| {
            let reviewer = state.reviewer(name);
            state.request(self.repo, self.number, reviewer);
        })
        .await;
    }

    /// By somebody other than its author.
    pub async fn request_as(&self, login: &str, name: &str) {
        self.act(|state| {
            let (by, reviewer) = (state.user(login).id, state.reviewer(name));
            state.request(self.repo, self.number, reviewer);
            state.repos[self.repo].pull_mut(self.number).events.last_mut().unwrap().1 =
                Event::Requested(reviewer, by);
        })
        .await;
    }

    pub async fn unrequest(&self, name: &str) {
        let reviewer = self.github.state().reviewer(name);
        self.edit("review_request_removed", |pull| pull.requests.retain(|of| *of != reviewer)).await;
    }

    pub async fn approve(&self, login: &str) {
        self.review(login, "APPROVED", "").await;
    }

    pub async fn block(&self, login: &str) {
        self.review(login, "CHANGES_REQUESTED", "This needs a test.").await;
    }

    /// A review that only comments.
    pub async fn remark(&self, login: &str) {
        self.review(login, "COMMENTED", "The old name was clearer.").await;
    }

    /// `verdict` is `APPROVED`, `CHANGES_REQUESTED` or `COMMENTED`.
    pub async fn review(&self, login: &str, verdict: &'static str, words: &str) {
        self.review_and(login, verdict, words, |_, _| {}).await;
    }

    /// Any review ends the request of its author, and those of their teams. `also` is given the new review.
    pub(super) async fn review_and(
        &self,
        login: &str,
        verdict: &'static str,
        words: &str,
        also: impl FnOnce(&mut Pull, &Review),
    ) {
        self.act(|state| {
            let (id, by, at) = (state.next_id(), state.user(login).id, state.now());
            let pull = state.repos[self.repo].pull_mut(self.number);
            assert!(by != pull.author || verdict == "COMMENTED", "an author can only comment");
            pull.requests.retain(|of| match *of {
                Reviewer::User(user) => user != by,
                Reviewer::Team(team) => by == pull.author || !state.teams[team].members.contains(&by),
            });
            let review = Review { id, by, state: verdict, at, commit: pull.head.oid.clone(), text: words.into() };
            also(pull, &review);
            pull.reviews.push(review);
            let user = rest::user(&state.users[&by]);
            let review = json!({ "id": id, "node_id": format!("PRR_{id}"), "state": verdict.to_lowercase(), "user": user, "body": words });
            self.announce(state, "pull_request_review", json!({ "action": "submitted", "review": review }));
        })
        .await;
    }

    /// A maintainer dismisses that person's latest verdict.
    pub async fn dismiss(&self, login: &str) {
        self.act(|state| {
            let by = state.user(login).id;
            let pull = state.repos[self.repo].pull_mut(self.number);
            let review = pull
                .reviews
                .iter_mut()
                .rfind(|review| review.by == by && review.state != "COMMENTED")
                .unwrap();
            let was = std::mem::replace(&mut review.state, "DISMISSED");
            pull.events.push((pull.updated_at, Event::Dismissed { review: review.id, was, by_push: None }));
            self.announce(state, "pull_request_review", json!({ "action": "dismissed" }));
        })
        .await;
    }

    /// The author adds a commit that changes the diff.
    pub async fn push(&self) {
        self.commit(false, |commit| commit.content += 1).await;
    }

    /// As [`push`](Self::push), and `path` is among the files.
    pub async fn push_change(&self, path: &str) {
        self.commit(false, |commit| {
            commit.content += 1;
            commit.paths =
                commit.paths.iter().filter(|old| *old != path).cloned().chain([path.into()]).collect();
        })
        .await;
    }

    /// Somebody else, such as `fmt[bot]`, adds a commit that changes the diff.
    pub async fn push_as(&self, login: &str) {
        let by = self.github.state().user(login).id;
        self.commit(false, |commit| (commit.content, commit.by) = (commit.content + 1, by)).await;
    }

    /// The author adds a commit that changes this file and no other.
    pub async fn push_only(&self, path: &str) {
        self.commit(false, |commit| {
            *commit.edits.entry(path.into()).or_default() += 1;
            commit.paths =
                commit.paths.iter().filter(|old| *old != path).cloned().chain([path.into()]).collect();
        })
        .await;
    }

    /// Somebody presses "Update branch", which merges the base in and changes nothing.
    pub async fn update_branch(&self, login: &str) {
        let by = self.github.state().user(login).id;
        let base = self.github.state().next_hash();
        self.commit(false, |commit| (commit.base, commit.by) = (base, by)).await;
    }

    /// A force push onto a newer base. The diff only moves down a few lines.
    pub async fn rebase(&self) {
        let base = self.github.state().next_hash();
        self.commit(true, |commit| (commit.base, commit.line) = (base, commit.line + 7)).await;
    }

    pub(super) async fn commit(&self, forced: bool, change: impl FnOnce(&mut Commit)) {
        self.act(|state| {
            let (oid, dismisses) = (state.next_hash(), state.repos[self.repo].settings.dismiss_stale);
            let pull = state.repos[self.repo].pull_mut(self.number);
            let (before, now) = (pull.head.clone(), pull.updated_at);
            (pull.head.oid, pull.head.by, pull.own_check) = (oid.clone(), pull.author, None);
            (pull.runs, pull.behind, pull.queued, pull.dequeued) = (Vec::new(), false, None, None);
            pull.head.at = now;
            change(&mut pull.head);
            if forced {
                let event =
                    Event::ForcePushed { by: pull.head.by, from: before.oid.clone(), to: oid.clone() };
                pull.events.push((now, event));
                pull.earlier_commits.clear();
            } else {
                pull.earlier_commits.push(before.clone());
            }
            let differs = (pull.head.content, &pull.head.edits) != (before.content, &before.edits);
            if differs {
                pull.last_push = (pull.head.by, pull.reviews.len());
            }
            for review in &mut pull.reviews {
                if dismisses && differs && review.state == "APPROVED" {
                    let was = std::mem::replace(&mut review.state, "DISMISSED");
                    pull.events
                        .push((now, Event::Dismissed { review: review.id, was, by_push: Some(oid.clone()) }));
                }
            }
            let sender = rest::user(&state.users[&pull.head.by]);
            state.commits.insert(oid, pull.head.clone());
            self.announce(state, "pull_request", json!({ "action": "synchronize", "sender": sender }));
        })
        .await;
    }

    /// `PENDING`, `SUCCESS` or `FAILURE`. As on GitHub, this does not count as an update.
    pub async fn checks(&self, outcome: &'static str) {
        self.with(|pull| pull.checks = Some(outcome));
        let status = json!({ "sha": self.head(), "state": outcome.to_lowercase() });
        self.github.state().announce_in(self.repo, "status", status);
        self.github.flush_webhooks().await;
    }

    pub async fn draft(&self) {
        self.draft_as(&self.author()).await;
    }

    pub async fn draft_as(&self, login: &str) {
        let by = self.github.state().user(login).id;
        self.edit("converted_to_draft", |pull| {
            pull.draft = true;
            pull.events.push((pull.updated_at, Event::Drafted { by }));
        })
        .await;
    }

    pub async fn ready(&self) {
        self.edit("ready_for_review", |pull| {
            pull.draft = false;
            pull.events.push((pull.updated_at, Event::Ready));
        })
        .await;
    }

    pub async fn retitle(&self, title: &str) {
        self.edit("edited", |pull| pull.title = title.into()).await;
    }

    pub async fn label(&self, name: &str) {
        self.label_as(&self.author(), name).await;
    }

    pub async fn label_as(&self, login: &str, name: &str) {
        let by = self.github.state().user(login).id;
        self.edit("labeled", |pull| {
            pull.labels.push(name.into());
            pull.events.push((pull.updated_at, Event::Labelled { by, name: name.into() }));
        })
        .await;
    }

    pub async fn unlabel(&self, name: &str) {
        self.edit("unlabeled", |pull| pull.labels.retain(|label| label != name)).await;
    }

    pub async fn merge(&self) {
        self.edit("closed", |pull| pull.state = "MERGED").await;
    }

    pub async fn close(&self) {
        self.edit("closed", |pull| pull.state = "CLOSED").await;
    }

    pub async fn reopen(&self) {
        self.edit("reopened", |pull| pull.state = "OPEN").await;
    }

    pub(super) async fn edit(&self, action: &str, change: impl FnOnce(&mut Pull)) {
        self.act(|state| {
            let repo = &mut state.repos[self.repo];
            change(repo.pull_mut(self.number));
            match repo.pull_mut(self.number).state {
                "OPEN" => repo.open.insert(self.number),
                _ => repo.open.remove(&self.number),
            };
            self.announce(state, "pull_request", json!({ "action": action }));
        })
        .await;
    }

    /// Nobody does two things to one pull request in the same second, so the clock may move by one.
    pub(super) async fn act(&self, action: impl FnOnce(&mut State)) {
        {
            let mut state = self.github.state();
            let last = state.repos[self.repo].pull_mut(self.number).updated_at;
            state.clock.set(last + SignedDuration::from_secs(1));
            state.repos[self.repo].pull_mut(self.number).updated_at = state.now();
            action(&mut state);
        }
        self.github.flush_webhooks().await;
    }

    pub(super) fn announce(&self, state: &mut State, event: &'static str, payload: Value) {
        state.announce_pull(self.repo, self.number, event, payload);
    }
}
