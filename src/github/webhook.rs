//! Webhooks: proving that GitHub sent one, and finding out where to look again.

use aws_lc_rs::{constant_time, hmac};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, InstallationId, Login, RepoId, RepoName, ReviewId, UserId};

#[derive(Clone)]
pub struct Verifier(hmac::Key);

impl Verifier {
    pub fn new(secret: &SecretString) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret.expose_secret().as_bytes()))
    }

    /// `None` if the `X-Hub-Signature-256` header could match no body, which then need not be read.
    pub fn begin(&self, signature_header: &str) -> Option<Verification> {
        let mut claimed = [0; 32];
        hex::decode_to_slice(signature_header.strip_prefix("sha256=")?, &mut claimed).ok()?;
        Some(Verification { claimed, context: hmac::Context::with_key(&self.0) })
    }
}

pub struct Verification {
    claimed: [u8; 32],
    context: hmac::Context,
}

impl Verification {
    pub fn update(&mut self, chunk: &[u8]) {
        self.context.update(chunk);
    }

    /// Compares in constant time.
    pub fn matches(self) -> bool {
        constant_time::verify_slices_are_equal(self.context.sign().as_ref(), &self.claimed).is_ok()
    }
}

/// Where to look again. What is true there is always read afresh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    Pull {
        installation: InstallationId,
        repo: RepoId,
        name: RepoName,
        number: u32,
        /// The new head, which a snapshot should show.
        head: Option<CommitId>,
        /// The new review, which a snapshot should show. The author's own is not named.
        review: Option<ReviewId>,
        /// Who pushed the new head.
        pusher: Option<Account>,
    },
    /// A check suite finished, or a commit status settled.
    Checks {
        installation: InstallationId,
        repo: RepoId,
        name: RepoName,
        head: CommitId,
    },
    /// Somebody wants Standcall's own check run again.
    Rerun {
        repo: RepoId,
        name: RepoName,
        head: CommitId,
    },
    /// The merge queue wants checks on a commit that it made for this pull request.
    MergeGroup {
        repo: RepoId,
        name: RepoName,
        number: u32,
        head: CommitId,
    },
    /// The installation, its repositories, their rules or its people changed.
    Access {
        installation: InstallationId,
        /// Set if it is one person's access that changed.
        member: Option<UserId>,
    },
    Nothing,
}

/// It gives the place of the fault, never the text there.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("The form has no payload field. Set the webhook's content type to application/json.")]
    Form,
    #[error("The body is not a JSON event: it goes wrong at line {line}, column {column}.")]
    Json { line: usize, column: usize },
    #[error("The body is not UTF-8: it goes wrong at byte {0}.")]
    Encoding(usize),
    #[error("The event has no {0}. Standcall reads the webhook of a GitHub App, not of a repository.")]
    Lacks(&'static str),
}

pub fn parse(event: &str, is_form: bool, body: &[u8]) -> Result<Hint, Unreadable> {
    #[derive(Deserialize)]
    struct Form {
        payload: String,
    }
    #[derive(Deserialize)]
    struct Envelope {
        action: Option<String>,
    }
    if is_form {
        let form: Form = serde_urlencoded::from_bytes(body).map_err(|_| Unreadable::Form)?;
        return parse(event, false, form.payload.as_bytes());
    }
    // Checking the whole body at once is quicker than checking each of its keys.
    let body = str::from_utf8(body).map_err(|error| Unreadable::Encoding(error.valid_up_to()))?;
    // A body is read once, unless it has a shape that only a known action must not have.
    let mut payload = json::<Payload>(body);
    let action = match &mut payload {
        Ok(payload) => payload.action.take(),
        Err(_) => json::<Envelope>(body)?.action,
    }
    .unwrap_or_default();
    match (event, action.as_str()) {
        ("pull_request", "opened") => {
            let (payload, pull) = payload?.with_pull()?;
            payload.pull(pull.number, pull.head.map(|head| head.sha), None)
        }
        ("pull_request", "synchronize") => payload?.push(),
        ("pull_request_review", "submitted") => {
            let (mut payload, pull) = payload?.with_pull()?;
            let review =
                payload.review.take().filter(|review| review.user.is_some() && review.user != pull.user);
            payload.pull(pull.number, None, review.map(|review| review.node_id))
        }
        ("pull_request", "reopened" | "closed" | "edited" | "ready_for_review" | "converted_to_draft")
        | ("pull_request", "review_requested" | "review_request_removed" | "labeled" | "unlabeled")
        | ("pull_request", "assigned" | "unassigned" | "stacked" | "enqueued" | "dequeued")
        | ("pull_request", "auto_merge_enabled" | "auto_merge_disabled")
        | ("pull_request_review_thread", "resolved" | "unresolved")
        | ("pull_request_review_comment", "created" | "edited" | "deleted")
        | ("pull_request_review", "dismissed" | "edited") => {
            let (payload, pull) = payload?.with_pull()?;
            payload.pull(pull.number, None, None)
        }
        ("issue_comment", "created" | "edited" | "deleted") => payload?.comment(),
        ("check_suite", "completed") | ("status", _) => payload?.checks(),
        ("check_run" | "check_suite", "rerequested") => payload?.rerun(),
        ("merge_group", "checks_requested") => payload?.merge_group(),
        ("installation", "created" | "deleted" | "suspend" | "unsuspend" | "new_permissions_accepted")
        | ("installation_repositories", "added" | "removed")
        | ("installation_target", "renamed")
        | ("repository", "renamed" | "transferred" | "archived" | "unarchived" | "deleted")
        | ("repository", "privatized" | "publicized")
        | ("repository_ruleset" | "branch_protection_rule", "created" | "edited" | "deleted")
        | ("member" | "membership", "added" | "edited" | "removed")
        | ("team", "edited" | "deleted" | "added_to_repository" | "removed_from_repository") => {
            let payload = payload?;
            let member = payload.member.as_ref().map(|member| member.id);
            Ok(Hint::Access { installation: payload.installation()?, member })
        }
        _ => Ok(Hint::Nothing),
    }
}

fn json<T: DeserializeOwned>(body: &str) -> Result<T, Unreadable> {
    serde_json::from_str(body)
        .map_err(|error| Unreadable::Json { line: error.line(), column: error.column() })
}

#[derive(Deserialize)]
struct Payload {
    action: Option<String>,
    installation: Option<Id<InstallationId>>,
    repository: Option<Repository>,
    pull_request: Option<Pull>,
    review: Option<Review>,
    issue: Option<Issue>,
    comment: Option<Comment>,
    sender: Option<User>,
    member: Option<Id<UserId>>,
    check_suite: Option<Suite>,
    check_run: Option<Suite>,
    merge_group: Option<Group>,
    /// Of a commit status, as is `state`.
    sha: Option<CommitId>,
    state: Option<String>,
}

#[derive(PartialEq, Deserialize)]
struct Id<T> {
    id: T,
}

#[derive(Deserialize)]
struct Repository {
    id: RepoId,
    full_name: RepoName,
}

#[derive(Deserialize)]
struct Pull {
    number: u32,
    head: Option<Head>,
    user: Option<Id<UserId>>,
}

#[derive(Deserialize)]
struct Head {
    sha: CommitId,
}

#[derive(Deserialize)]
struct Review {
    node_id: ReviewId,
    user: Option<Id<UserId>>,
}

#[derive(Deserialize)]
struct Issue {
    number: u32,
    user: Option<Id<UserId>>,
    pull_request: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Comment {
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    id: UserId,
    login: Option<Login>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl User {
    fn is_app(&self) -> bool {
        self.kind.as_deref() == Some("Bot")
    }

    fn into_account(self) -> Option<Account> {
        Some(Account { id: self.id, bot: self.is_app(), login: self.login? })
    }
}

#[derive(Deserialize)]
struct Suite {
    head_sha: CommitId,
}

#[derive(Deserialize)]
struct Group {
    head_sha: CommitId,
    /// It ends in `/pr-NUMBER-SHA`, and nothing else names the pull request.
    head_ref: String,
}

impl Payload {
    fn with_pull(mut self) -> Result<(Self, Pull), Unreadable> {
        let pull = self.pull_request.take().ok_or(Unreadable::Lacks("pull_request"))?;
        Ok((self, pull))
    }

    fn installation(&self) -> Result<InstallationId, Unreadable> {
        Ok(self.installation.as_ref().ok_or(Unreadable::Lacks("installation"))?.id)
    }

    fn place(self) -> Result<(InstallationId, RepoId, RepoName), Unreadable> {
        let installation = self.installation()?;
        let repository = self.repository.ok_or(Unreadable::Lacks("repository"))?;
        Ok((installation, repository.id, repository.full_name))
    }

    fn pull(self, number: u32, head: Option<CommitId>, review: Option<ReviewId>) -> Result<Hint, Unreadable> {
        let (installation, repo, name) = self.place()?;
        Ok(Hint::Pull { installation, repo, name, number, head, review, pusher: None })
    }

    fn push(self) -> Result<Hint, Unreadable> {
        let (mut payload, pull) = self.with_pull()?;
        let pusher = payload.sender.take().and_then(User::into_account);
        let head = pull.head.map(|head| head.sha);
        let (installation, repo, name) = payload.place()?;
        Ok(Hint::Pull { installation, repo, name, number: pull.number, head, review: None, pusher })
    }

    /// An App's plain comment changes no turn, unless it is on its own pull request.
    fn comment(mut self) -> Result<Hint, Unreadable> {
        let Some(issue) = self.issue.take().filter(|issue| issue.pull_request.is_some()) else {
            return Ok(Hint::Nothing);
        };
        let writer = self.comment.take().and_then(|comment| comment.user);
        let author = issue.user.map(|author| author.id);
        if writer.is_some_and(|writer| writer.is_app() && Some(writer.id) != author) {
            return Ok(Hint::Nothing);
        }
        self.pull(issue.number, None, None)
    }

    fn rerun(mut self) -> Result<Hint, Unreadable> {
        let run = self.check_run.take().or(self.check_suite.take()).ok_or(Unreadable::Lacks("commit"))?;
        let (_, repo, name) = self.place()?;
        Ok(Hint::Rerun { repo, name, head: run.head_sha })
    }

    fn merge_group(mut self) -> Result<Hint, Unreadable> {
        let Group { head_sha: head, head_ref } =
            self.merge_group.take().ok_or(Unreadable::Lacks("merge_group"))?;
        let number = head_ref.rsplit_once("/pr-").and_then(|(_, end)| end.split('-').next()?.parse().ok());
        let (_, repo, name) = self.place()?;
        Ok(number.map_or(Hint::Nothing, |number| Hint::MergeGroup { repo, name, number, head }))
    }

    fn checks(mut self) -> Result<Hint, Unreadable> {
        if self.state.as_deref() == Some("pending") {
            return Ok(Hint::Nothing);
        }
        let head = self.check_suite.take().map(|suite| suite.head_sha).or(self.sha.take());
        let (installation, repo, name) = self.place()?;
        Ok(Hint::Checks { installation, repo, name, head: head.ok_or(Unreadable::Lacks("commit"))? })
    }
}

#[cfg(test)]
mod tests;
