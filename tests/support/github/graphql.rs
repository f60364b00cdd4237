//! Answers Standcall's GraphQL operations by name.

use serde_json::{Value, json};

use super::APP_ID;
use super::conversation::thread_without_words;
use super::query::Query;
use super::rest::NOT_ACCESSIBLE;
use super::state::{Installation, Pull, Repo, Reviewer, Run, State};
use crate::support::http::Reply;

const ACTIONS_APP_ID: u64 = 15368;
/// What github.com has, and Enterprise Server 3.17 has not.
const NEWER: [&str; 5] = [
    "stack",
    "stackEntry",
    "requiredReviewers",
    "EnterpriseTeam",
    "requireExtraApprovalForUnattributedChanges",
];

pub fn answer(state: &mut State, caller: usize, is_personal: bool, body: &Value) -> Reply {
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
    if let Some(answer) = state.fixed_answers.get(operation) {
        return Reply::json(200, answer.clone());
    }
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
    let mut view = View { is_personal, ..View::new(state, caller, repo, query) };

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
        ("Conversation", Some(pull)) => repository["pullRequest"] = view.conversation(pull),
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
    /// The caller has a person's token.
    pub is_personal: bool,
    pub errors: Vec<Value>,
}

impl<'a> View<'a> {
    pub fn new(state: &'a State, caller: usize, repo: &'a Repo, query: &'a Query<'a>) -> Self {
        let cursor = query.variables["cursor"].as_str().map(|cursor| cursor.parse().unwrap());
        let installation = &state.installations[caller];
        Self { state, installation, repo, query, cursor, is_personal: false, errors: Vec::new() }
    }

    pub fn outline(&mut self, pull: &Pull) -> Value {
        let verdicts =
            pull.reviews.iter().filter(|review| matches!(review.state, "APPROVED" | "CHANGES_REQUESTED"));
        let threads = latest(&pull.threads, 100).iter();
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
            "resolutions": nodes(threads.map(|thread| json!({ "isResolved": thread.resolved_by.is_some() }))),
        })
    }

    fn pull(&mut self, pull: &Pull) -> Value {
        let base =
            self.branch(&["repository", "pullRequest", "baseRef"], !pull.base_branch.starts_with("topic-"));
        let below = pull.base_branch.strip_prefix("topic-").map(|number| number.parse().unwrap());
        let below = below.filter(|number| self.repo.open.contains(number));
        let below = nodes(below.map(|number| json!({ "number": number, "isCrossRepository": false })));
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
            ("said", self.said(pull)),
            ("reviewed", self.reviewed(pull)),
            ("reviewThreads", self.list("MoreThreads", pull)),
            ("labels", nodes(pull.labels.iter().map(|name| json!({ "name": name })))),
            ("baseRef", base),
            ("below", json!({ "associatedPullRequests": below })),
            ("checks", self.checks(pull)),
            ("commits", self.commits(pull)),
            ("reviewRequests", self.list("MoreRequests", pull)),
            ("files", self.list("MoreFiles", pull)),
            ("reviews", self.list("MoreReviews", pull)),
            ("timelineItems", self.list("MoreEvents", pull)),
        ];
        for (field, value) in
            details.into_iter().chain(self.marks(pull)).chain(self.state.fixed_fields.clone())
        {
            answer[field] = value;
        }
        if let Some(field) = self.state.forbidden_field {
            answer[field] = Value::Null;
            self.errors.push(error("FORBIDDEN", &["repository", "pullRequest", field], NOT_ACCESSIBLE));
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
            "MoreThreads" => forwards(&pull.threads, cursor, 100, thread_without_words),
            "MoreFiles" if pull.huge => Value::Null,
            "MoreFiles" => forwards(
                &pull.head.paths,
                cursor,
                self.query.page_size("files"),
                |path| json!({ "path": path, "changeType": if pull.former_path(path).is_some() { "RENAMED" } else { "MODIFIED" } }),
            ),
            "MoreReviews" => {
                let verdicts: Vec<_> =
                    pull.reviews.iter().filter(|review| review.state != "COMMENTED").collect();
                backwards(&verdicts, cursor, |review| self.review(review))
            }
            "MoreEvents" => self.events(pull),
            unknown => panic!("the stand-in has no answer to {unknown}"),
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
        let states: Vec<_> = runs.iter().map(|run| run.outcome).chain(pull.checks).collect();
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
        let mut all = Vec::from_iter(status);
        for run in self.state.runs(pull) {
            all.push(json!({
                "databaseId": run.id,
                "isRequired": required.contains(&run.name),
                "checkSuite": self.suite(&run, pull),
                "name": run.name,
                "conclusion": (run.outcome != "PENDING").then_some(run.outcome),
            }));
        }
        json!(
            self.rollup(pull).map(|_| json!({ "contexts": forwards(&all, self.cursor, 100, Value::clone) }))
        )
    }

    fn suite(&mut self, run: &Run, pull: &Pull) -> Value {
        let is_own = Some(run.id) == pull.own_check;
        let app = if is_own { APP_ID } else { ACTIONS_APP_ID };
        let mut suite =
            json!({ "databaseId": run.workflow, "app": { "databaseId": app }, "workflowRun": null });
        if is_own {
            return suite;
        }
        if self.installation.reads_actions {
            suite["workflowRun"] =
                json!({ "event": "pull_request", "workflow": { "databaseId": run.workflow } });
        } else {
            let path =
                ["repository", "pullRequest", "checks", "contexts", "nodes", "checkSuite", "workflowRun"];
            self.errors.push(error("FORBIDDEN", &path, NOT_ACCESSIBLE));
        }
        suite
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

    pub fn reviewer(&mut self, reviewer: Reviewer) -> Value {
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

    /// Where the schema has only `User`, even an App is one, and keeps its suffix.
    pub fn user(&self, id: i64) -> Value {
        self.state.users.get(&id).map_or(
            Value::Null,
            |user| json!({ "__typename": "User", "login": user.login, "databaseId": id }),
        )
    }
}

pub fn latest<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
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

pub fn backwards<T>(items: &[T], cursor: Option<usize>, node: impl FnMut(&T) -> Value) -> Value {
    let to = cursor.unwrap_or(items.len());
    let from = to.saturating_sub(100);
    let mut page = nodes(items[from..to].iter().map(node));
    page["pageInfo"] = json!({ "more": from > 0, "cursor": from.to_string() });
    page
}
