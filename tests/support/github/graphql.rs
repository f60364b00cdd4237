//! Answers Standcall's GraphQL operations by name.

use serde_json::{Value, json};

use super::APP_ID;
use super::query::Query;
use super::rest::NOT_ACCESSIBLE;
use super::state::{Event, Installation, Pull, Repo, Reviewer, State};
use crate::support::http::Reply;

/// What github.com has, and Enterprise Server 3.17 has not.
const NEWER: [&str; 5] = [
    "stack",
    "stackEntry",
    "requiredReviewers",
    "EnterpriseTeam",
    "requireExtraApprovalForUnattributedChanges",
];

pub fn answer(state: &mut State, caller: usize, is_admin: bool, body: &Value) -> Reply {
    let query = &Query::of(body);
    let (operation, variables) = (query.operation, query.variables);
    if let Some(field) = NEWER.iter().find(|field| state.server_version.is_some() && query.names(field)) {
        return Reply::json(
            200,
            json!({ "errors": [{ "message": format!("Field '{field}' doesn't exist") }] }),
        );
    }
    *state.operations.entry(operation.into()).or_default() += 1;
    state.points += query.points();
    // The first point was taken at the door.
    state.installations[caller].graphql.used += query.points() - 1;
    if let Some(ids) = variables["ids"].as_array() {
        return Reply::json(200, super::listings::by_id(state, caller, query, ids));
    }
    let name = format!("{}/{}", variables["owner"].as_str().unwrap(), variables["name"].as_str().unwrap());
    let Some(repo) = state.repo_for(caller, &name) else {
        let error = error("NOT_FOUND", &["repository"], "Could not resolve to a Repository.");
        return Reply::json(200, json!({ "data": { "repository": null }, "errors": [error] }));
    };
    let size = query.page_size(if operation == "Pull" { "files" } else { "pullRequests" });
    if state.repos[repo].settings.slow_above.is_some_and(|largest| size > largest) {
        let message = "Something went wrong while executing your query. This may be the result of a timeout.";
        return Reply::json(502, json!({ "data": null, "errors": [{ "message": message }] }));
    }
    let number = variables["number"].as_u64().map_or(0, |number| number as u32);
    let lagging = (operation == "Pull").then(|| lagging(&mut state.repos[repo], number)).flatten();
    let repo = &state.repos[repo];
    let mut view = View { is_admin, ..View::new(state, caller, repo, query) };

    let mut repository = view.repository();
    match (operation, lagging.as_ref().or(repo.pull(number))) {
        ("OpenPulls" | "RecentPulls", _) => repository = view.listing(),
        ("Merges", _) => repository["pullRequests"] = view.merges(),
        ("Timelines", _) => repository["pullRequests"] = view.timelines(),
        ("Statuses", _) => repository["owner"] = view.statuses(),
        ("Branch", _) => {
            repository["ref"] = view.branch(&["repository", "ref"], variables["branch"] == "refs/heads/main")
        }
        (_, None) => {
            let path = ["repository", "pullRequest"];
            view.errors.push(error("NOT_FOUND", &path, "Could not resolve to a PullRequest."));
            repository["pullRequest"] = Value::Null;
        }
        ("Pull", Some(pull)) => {
            repository["owner"] = json!({ "databaseId": view.installation.id });
            repository["defaultBranchRef"] = json!({ "name": "main" });
            repository["pullRequest"] = view.pull(pull);
        }
        ("Replies", Some(pull)) => repository["pullRequest"] = view.replies(pull),
        ("EnterpriseTeams", Some(pull)) => repository["pullRequest"] = view.enterprise_teams(pull),
        ("MoreChecks", Some(pull)) => {
            repository["pullRequest"] = json!({ "headRefOid": pull.head.oid, "checks": view.checks(pull) });
        }
        (more, Some(pull)) => {
            repository["pullRequest"] = json!({ "headRefOid": pull.head.oid, "page": view.list(more, pull) });
        }
    }
    Reply::json(200, envelope("repository", repository, view.errors))
}

pub fn envelope(field: &str, data: Value, errors: Vec<Value>) -> Value {
    let mut answer = json!({ "data": {} });
    answer["data"][field] = data;
    if !errors.is_empty() {
        answer["errors"] = errors.into();
    }
    answer
}

fn lagging(repo: &mut Repo, number: u32) -> Option<Pull> {
    repo.pull(number)?;
    let (old, reads) = repo.pull_mut(number).lag.as_mut().filter(|(_, reads)| *reads > 0)?;
    *reads -= 1;
    Some(Pull::clone(old))
}

pub struct View<'a> {
    pub state: &'a State,
    pub installation: &'a Installation,
    pub repo: &'a Repo,
    pub query: &'a Query<'a>,
    pub cursor: Option<usize>,
    pub is_admin: bool,
    pub errors: Vec<Value>,
}

impl<'a> View<'a> {
    pub fn new(state: &'a State, caller: usize, repo: &'a Repo, query: &'a Query<'a>) -> Self {
        let cursor = query.variables["cursor"].as_str().map(|cursor| cursor.parse().unwrap());
        let installation = &state.installations[caller];
        Self { state, installation, repo, query, cursor, is_admin: false, errors: Vec::new() }
    }

    pub fn outline(&mut self, pull: &Pull) -> Value {
        let verdicts =
            pull.reviews.iter().filter(|review| matches!(review.state, "APPROVED" | "CHANGES_REQUESTED"));
        json!({
            "number": pull.number,
            "state": pull.state,
            "isDraft": pull.draft,
            "updatedAt": pull.updated_at,
            "headRefOid": pull.head.oid,
            "baseRefName": pull.base_branch,
            "reviewDecision": self.state.decision(self.repo, pull),
            "statusCheckRollup": self.rollup(pull),
            "mergeable": if pull.unknown { "UNKNOWN" } else if pull.conflicts { "CONFLICTING" } else { "MERGEABLE" },
            "mergeStateStatus": self.state.merge_state(self.repo, pull),
            "autoMergeRequest": pull.auto_merge.then(|| json!({ "enabledAt": pull.created_at })),
            "mergeQueueEntry": pull.queued.as_ref().map(|oid| json!({ "headCommit": { "oid": oid } })),
            "requested": { "totalCount": pull.requests.len() },
            "verdicts": { "totalCount": verdicts.count() },
        })
    }

    fn pull(&mut self, pull: &Pull) -> Value {
        let mut base =
            self.branch(&["repository", "pullRequest", "baseRef"], !pull.base_branch.starts_with("topic-"));
        let below = pull.base_branch.strip_prefix("topic-").map(|number| number.parse().unwrap());
        let below = below.filter(|number| self.repo.open.contains(number));
        base["stack"] = nodes(below.map(|number| json!({ "number": number, "isCrossRepository": false })));
        let left = pull
            .dequeued
            .map(|reason| json!({ "__typename": "RemovedFromMergeQueueEvent", "reason": reason }));
        let other = if pull.queued.is_some() { "AddedToMergeQueueEvent" } else { "PullRequestCommit" };
        let signature = json!({ "user": self.actor(pull.head.by) });
        let size = if pull.huge { 0 } else { pull.head.paths.len() };

        let mut answer = self.outline(pull);
        let details = [
            ("title", json!(pull.title)),
            ("url", json!(format!("https://github.example/{}/pull/{}", self.repo.name, pull.number))),
            ("createdAt", json!(pull.created_at)),
            ("author", self.actor(pull.author)),
            ("baseRefOid", json!(pull.head.base)),
            ("additions", json!(40 * size)),
            ("deletions", json!(12 * size)),
            ("changedFiles", json!(size)),
            ("assignees", nodes(pull.assignees.iter().map(|id| self.actor(*id)))),
            ("queueing", nodes([left.unwrap_or_else(|| json!({ "__typename": other }))])),
            ("reviewThreads", self.list("MoreThreads", pull)),
            ("labels", nodes(pull.labels.iter().map(|name| json!({ "name": name })))),
            ("baseRef", base),
            ("checks", self.checks(pull)),
            ("commits", nodes([json!({ "commit": { "committer": signature, "author": signature } })])),
            ("reviewRequests", self.list("MoreRequests", pull)),
            ("files", self.list("MoreFiles", pull)),
            ("reviews", self.list("MoreReviews", pull)),
            ("comments", self.list("MoreComments", pull)),
            ("timelineItems", self.list("MoreEvents", pull)),
        ];
        for (field, value) in details {
            answer[field] = value;
        }
        if let Some(field) = self.state.broken_field {
            answer[field] = Value::Null;
            self.errors.push(error(
                "SERVICE_UNAVAILABLE",
                &["repository", "pullRequest", field],
                "Something went wrong.",
            ));
        }
        answer
    }

    fn list(&mut self, operation: &str, pull: &Pull) -> Value {
        let cursor = self.cursor;
        match operation {
            "MoreRequests" => {
                forwards(&pull.requests, cursor, 100, |of| json!({ "requestedReviewer": self.reviewer(*of) }))
            }
            "MoreThreads" => {
                forwards(&pull.threads, cursor, 100, |thread| json!({ "isResolved": thread.resolved }))
            }
            "MoreFiles" if pull.huge => Value::Null,
            "MoreFiles" => forwards(
                &pull.head.paths,
                cursor,
                self.query.page_size("files"),
                |path| json!({ "path": path, "changeType": if pull.former_path(path).is_some() { "RENAMED" } else { "MODIFIED" } }),
            ),
            "MoreReviews" => backwards(&pull.reviews, cursor, |review| {
                json!({
                    "id": format!("PRR_{}", review.id),
                    "state": review.state,
                    "submittedAt": review.at,
                    "author": self.actor(review.by),
                    "authorCanPushToRepository": self.state.users.get(&review.by).is_some_and(|user| user.can_write),
                    "commit": self.state.commits.get(&review.commit).map(|commit| json!({ "oid": commit.oid })),
                })
            }),
            "MoreComments" => backwards(
                &pull.comments,
                cursor,
                |(by, at, _)| json!({ "createdAt": at, "author": self.actor(*by) }),
            ),
            "MoreEvents" => backwards(&pull.events, cursor, |(at, event)| {
                let mut event = self.event(event);
                event["createdAt"] = json!(at);
                event
            }),
            unknown => panic!("the stand-in has no answer to {unknown}"),
        }
    }

    fn event(&mut self, event: &Event) -> Value {
        match event {
            Event::Requested(of, by) => {
                json!({ "__typename": "ReviewRequestedEvent", "actor": self.actor(*by), "requestedReviewer": self.reviewer(*of) })
            }
            Event::Dismissed { review, was, by_push } => json!({
                "__typename": "ReviewDismissedEvent",
                "previousReviewState": was,
                "review": { "id": format!("PRR_{review}") },
                "pullRequestCommit": by_push.as_ref().map(|oid| json!({ "commit": { "oid": oid } })),
            }),
            Event::DismissedForBase { review } => json!({
                "__typename": "ReviewDismissedEvent",
                "previousReviewState": "APPROVED",
                "review": { "id": format!("PRR_{review}") },
                "dismissalMessage": "The merge-base changed after approval.",
            }),
            Event::BaseForcePushed { from } => {
                json!({ "__typename": "BaseRefForcePushedEvent", "beforeCommit": { "oid": from } })
            }
            Event::ForcePushed { by, to } => {
                json!({ "__typename": "HeadRefForcePushedEvent", "actor": self.actor(*by), "afterCommit": { "oid": to } })
            }
        }
    }

    fn rollup(&mut self, pull: &Pull) -> Option<Value> {
        if self.installation.lacks.contains(&"checks") {
            self.errors.push(error(
                "FORBIDDEN",
                &["repository", "pullRequest", "statusCheckRollup"],
                NOT_ACCESSIBLE,
            ));
            return None;
        }
        // Superseded runs count.
        let runs = self.state.runs(pull);
        let states: Vec<_> = runs.iter().map(|(.., outcome)| outcome.as_str()).chain(pull.checks).collect();
        let state = ["FAILURE", "PENDING"].into_iter().find(|state| states.contains(state));
        let counts = ["FAILURE", "PENDING", "SUCCESS", "NEUTRAL"].map(
            |state| json!({ "state": state, "count": states.iter().filter(|other| **other == state).count() }),
        );
        (!states.is_empty()).then(
            || json!({ "state": state.unwrap_or("SUCCESS"), "contexts": { "checkRunCountsByState": counts } }),
        )
    }

    fn checks(&mut self, pull: &Pull) -> Value {
        let required = &self.repo.settings.required_checks;
        let status = pull.checks.map(|state| json!({ "context": "ci", "state": state, "isRequired": false }));
        let runs = self.state.runs(pull).into_iter().map(|(id, name, outcome)| {
            json!({
                "databaseId": id,
                "isRequired": required.contains(&name),
                "checkSuite": { "app": { "databaseId": if Some(id) == pull.own_check { APP_ID } else { 15368 } } },
                "name": name,
                "conclusion": (outcome != "PENDING").then_some(outcome),
            })
        });
        let all: Vec<_> = status.into_iter().chain(runs).collect();
        json!(
            self.rollup(pull).map(|_| json!({ "contexts": forwards(&all, self.cursor, 100, Value::clone) }))
        )
    }

    fn replies(&self, pull: &Pull) -> Value {
        let comments = pull.comments.iter().rev().take(30).rev();
        let comments =
            comments.map(|(by, at, body)| json!({ "at": at, "author": self.actor(*by), "body": body }));
        let reviews: Vec<_> = pull.reviews.iter().filter(|review| review.state == "COMMENTED").collect();
        let reviews = reviews.iter().rev().take(50).rev().map(|review| {
            let threads = pull.threads.iter().filter(|thread| thread.replies.contains(&review.id));
            let comments =
                threads.map(|thread| json!({ "body": "Done.", "replyTo": { "author": self.actor(thread.by) } }));
            json!({ "at": review.at, "author": self.actor(review.by), "body": "", "comments": nodes(comments) })
        });
        json!({ "comments": nodes(comments), "reviews": nodes(reviews) })
    }

    fn enterprise_teams(&self, pull: &Pull) -> Value {
        let team = |reviewer: &Reviewer| match reviewer {
            Reviewer::Team(team) if self.state.teams[*team].name.contains("/ent:") => {
                let team = &self.state.teams[*team];
                let members = nodes(team.members.iter().map(|id| self.actor(*id)));
                json!({ "requestedReviewer": { "combinedSlug": team.name, "members": members } })
            }
            _ => json!({ "requestedReviewer": {} }),
        };
        json!({ "reviewRequests": nodes(pull.requests.iter().map(team)) })
    }

    fn reviewer(&mut self, reviewer: Reviewer) -> Value {
        match reviewer {
            Reviewer::User(id) => self.actor(id),
            Reviewer::Team(_) if self.installation.lacks.contains(&"members") => {
                let path = ["repository", "pullRequest", "reviewRequests", "nodes", "requestedReviewer"];
                self.errors.push(error("FORBIDDEN", &path, NOT_ACCESSIBLE));
                Value::Null
            }
            Reviewer::Team(team) if self.state.teams[team].name.contains("/ent:") => {
                json!({ "__typename": "EnterpriseTeam" })
            }
            Reviewer::Team(team) => {
                json!({ "__typename": "Team", "combinedSlug": self.state.teams[team].name })
            }
        }
    }

    /// Null for a deleted account. A bot's login loses its suffix.
    pub fn actor(&self, id: i64) -> Value {
        self.state.users.get(&id).map_or(Value::Null, |user| {
            json!({ "__typename": user.kind(), "login": user.login.trim_end_matches("[bot]"), "databaseId": id })
        })
    }
}

pub fn error(kind: &str, path: &[&str], message: &str) -> Value {
    json!({ "type": kind, "path": path, "message": message })
}

pub fn nodes(nodes: impl IntoIterator<Item = Value>) -> Value {
    Value::from_iter([("nodes", Value::from_iter(nodes))])
}

pub fn forwards<T>(items: &[T], cursor: Option<usize>, size: usize, node: impl FnMut(&T) -> Value) -> Value {
    let from = cursor.unwrap_or(0).min(items.len());
    let to = (from + size).min(items.len());
    let mut page = nodes(items[from..to].iter().map(node));
    page["pageInfo"] = json!({ "more": to < items.len(), "cursor": to.to_string() });
    page
}

fn backwards<T>(items: &[T], cursor: Option<usize>, node: impl FnMut(&T) -> Value) -> Value {
    let to = cursor.unwrap_or(items.len());
    let from = to.saturating_sub(100);
    let mut page = nodes(items[from..to].iter().map(node));
    page["pageInfo"] = json!({ "more": from > 0, "cursor": from.to_string() });
    page
}
