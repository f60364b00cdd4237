//! GitHub's routes, on github.com's paths and on Enterprise Server's.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::state::{CheckRun, Pull, Repo, Reviewer, State, User};
use super::{PERSONAL_TOKEN, auth, graphql, own_comments, site};
use crate::support::http::{Reply, Request};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const WRITES_A_MINUTE: usize = 80;
pub const UPGRADE: &str = "Upgrade to GitHub Pro or make this repository public to enable this feature.";
pub const NOT_ACCESSIBLE: &str = "Resource not accessible by integration";

pub fn answer(state: &mut State, request: &Request) -> Reply {
    let segments = request.segments();
    let is_graphql = matches!(segments[..], ["graphql"] | ["api", "graphql"]);
    let path = segments.strip_prefix(&["api", "v3"]).unwrap_or(&segments);
    let token = request.header("authorization").and_then(|value| value.strip_prefix("Bearer ")).unwrap_or("");
    let now = state.now();
    if let Some(reply) = site::answer(state, request, path) {
        return reply;
    }
    if let ["app", path @ ..] = path {
        if !auth::is_valid_jwt(token, now) {
            return failure(401, "A JSON web token could not be decoded");
        }
        return as_app(state, request, path);
    }
    let caller = match state.tokens.get(token) {
        Some((caller, expires)) if now < *expires && !state.installations[*caller].removed => *caller,
        // A person's token sees what the first installation does.
        None if token == PERSONAL_TOKEN => 0,
        _ => return failure(401, "Bad credentials"),
    };

    let installation = &mut state.installations[caller];
    if installation.suspended {
        return failure(403, "This installation has been suspended");
    }
    let limit = installation.hourly_limit;
    let quota = if is_graphql { &mut installation.graphql } else { &mut installation.rest };
    if quota.resets_at <= now {
        (quota.used, quota.resets_at) = (0, now + HOUR);
    }
    let exhausted = quota.used >= limit;
    quota.used += u32::from(!exhausted);
    let (remaining, reset) = (limit.saturating_sub(quota.used), quota.resets_at.as_second());
    let reply = match (exhausted, is_graphql) {
        (true, true) => Reply::json(
            200,
            json!({ "errors": [{ "type": "RATE_LIMIT", "message": "API rate limit exceeded" }] }),
        ),
        (true, false) => failure(403, "API rate limit exceeded"),
        (false, true) => graphql::answer(state, caller, token == PERSONAL_TOKEN, &request.json()),
        (false, false) => as_installation(state, caller, request, path).unwrap_or_else(not_found),
    };
    reply
        .header("x-ratelimit-limit", limit)
        .header("x-ratelimit-remaining", remaining)
        .header("x-ratelimit-reset", reset)
        .header("x-ratelimit-resource", if is_graphql { "graphql" } else { "core" })
}

fn as_app(state: &mut State, request: &Request, path: &[&str]) -> Reply {
    match (request.method.as_str(), path) {
        ("GET", []) => {
            let (permissions, mut events) = grant(&[]);
            let unsubscribed =
                |event: &Value| state.installations[0].unsubscribed.iter().any(|name| event == name);
            events.as_array_mut().unwrap().retain(|event| !unsubscribed(event));
            let events = if state.hooks.inactive { json!([]) } else { events };
            let html_url = "https://github.example/apps/standcall";
            Reply::json(
                200,
                json!({ "name": "Standcall", "html_url": html_url, "permissions": permissions, "events": events }),
            )
        }
        (_, ["hook", ..]) if state.hooks.inactive => not_found(),
        ("PATCH", ["hook", "config"]) => {
            state.hooks.moved_to = request.json()["url"].as_str().map(str::to_owned);
            Reply::json(200, json!({ "url": state.hooks.moved_to }))
        }
        ("GET", ["hook", "config"]) => {
            Reply::json(200, json!({ "url": "https://standcall.example/webhooks/github" }))
        }
        ("GET", ["hook", "deliveries"]) => {
            Reply::json(200, state.hooks.attempts.iter().rev().take(100).cloned().collect())
        }
        ("GET", ["installations"]) => {
            let present = state.installations.iter().filter(|one| !one.removed);
            let listed = present.map(|one| {
                let account = json!({ "login": one.owner });
                let (permissions, events) = grant(&one.lacks);
                json!({
                    "id": one.id, "account": account, "suspended_at": one.suspended.then(|| state.now()),
                    "html_url": "https://github.example/settings/installations", "permissions": permissions, "events": events,
                })
            });
            page(request, listed, Value::from)
        }
        ("POST", ["installations", id, "access_tokens"]) => {
            let wanted = state.installations.iter().position(|one| one.id.to_string() == *id && !one.removed);
            let Some(installation) = wanted else { return not_found() };
            if state.installations[installation].suspended {
                return failure(403, "This installation has been suspended");
            }
            let (token, now) = (format!("ghs_1_{}.{}", state.next_hash(), state.next_hash()), state.now());
            state.tokens.retain(|_, (_, expires)| now < *expires);
            state.tokens.insert(token.clone(), (installation, now + HOUR));
            Reply::json(201, json!({ "token": token, "expires_at": now + HOUR }))
        }
        _ => not_found(),
    }
}

/// The permissions and events of the manifest, with both optional writes, less what is lacking.
fn grant(lacks: &[&str]) -> (Value, Value) {
    let mut manifest: Value =
        serde_json::from_str(include_str!("../../../app-manifest/manifest.json")).unwrap();
    let mut permissions = manifest["default_permissions"].as_object().unwrap().clone();
    for name in
        ["pull_requests", "checks"].into_iter().filter(|name| !lacks.contains(&&*format!("{name}:write")))
    {
        permissions[name] = "write".into();
    }
    permissions.retain(|name, _| !lacks.contains(&name.as_str()));
    (permissions.into(), manifest["default_events"].take())
}

fn as_installation(state: &mut State, caller: usize, request: &Request, path: &[&str]) -> Option<Reply> {
    let installation = &state.installations[caller];
    let covered = state.repos.iter().filter(|repo| repo.visible && repo.owner() == installation.owner);
    Some(match (request.method.as_str(), path) {
        ("GET", ["installation", "repositories"]) => {
            page(request, covered.map(repo), |repos| json!({ "repositories": repos }))
        }
        ("GET", ["meta"]) => Reply::json(200, json!({ "installed_version": state.server_version })),
        ("GET", ["users", owner, "repos"]) if *owner == installation.owner => {
            page(request, covered.filter(|one| one.settings.public).map(repo), Value::from)
        }
        ("GET", ["user", "repos"]) if installation.personal => page(request, covered.map(repo), Value::from),
        ("GET", ["orgs", owner, "repos"]) if *owner == installation.owner && !installation.personal => {
            page(request, covered.map(repo), Value::from)
        }
        ("GET", ["orgs", _, "memberships", _]) if installation.lacks.contains(&"members") => {
            failure(403, NOT_ACCESSIBLE)
        }
        ("GET", ["orgs", owner, "memberships", login]) if *owner == installation.owner => {
            let member = state.find_user(login).filter(|user| user.can_write)?;
            Reply::json(200, json!({ "state": "active", "role": "member", "user": user(member) }))
        }
        ("GET", ["users", login]) => Reply::json(200, user(state.find_user(login)?)),
        ("GET", ["user", id]) => Reply::json(200, user(state.users.get(&id.parse().ok()?)?)),
        ("GET", ["orgs", _, "teams", ..] | ["organizations", ..])
            if installation.lacks.contains(&"members") =>
        {
            failure(403, NOT_ACCESSIBLE)
        }
        ("GET", ["orgs", owner, "teams"]) if *owner == installation.owner && !installation.personal => {
            let slugs = state.teams.iter().filter_map(|team| team.name.strip_prefix(&format!("{owner}/")));
            page(request, slugs.map(|slug| json!({ "name": slug, "slug": slug })), Value::from)
        }
        ("GET", ["orgs", owner, "teams", slug, "members"]) => {
            let team = state.teams.iter().find(|team| team.name == format!("{owner}/{slug}"))?;
            page(request, team.members.iter().map(|id| user(&state.users[id])), Value::from)
        }
        ("GET", ["organizations", organization, "team", id])
            if *organization == installation.id.to_string() =>
        {
            let team = state.teams.iter().find(|team| team.id.to_string() == *id)?;
            Reply::json(200, json!({ "id": team.id, "slug": team.name.split_once('/')?.1 }))
        }
        (_, ["repos", owner, name, path @ ..]) => {
            let repo = state.repo_for(caller, &format!("{owner}/{name}"))?;
            match request.method.as_str() {
                "GET" => read(state, repo, request, path)?,
                _ if state.repos[repo].name != format!("{owner}/{name}") => {
                    let host = request.header("host")?;
                    let moved =
                        format!("http://{host}/repositories/{}/{}", state.repos[repo].id, path.join("/"));
                    failure(307, "Moved Permanently").header("location", moved)
                }
                _ => write(state, caller, repo, request, path)?,
            }
        }
        ("POST" | "PATCH", ["repositories", id, path @ ..]) => {
            let repo = state.repos.iter().position(|repo| repo.id.to_string() == *id)?;
            write(state, caller, repo, request, path)?
        }
        _ => return None,
    })
}

fn read(state: &State, repo: usize, request: &Request, path: &[&str]) -> Option<Reply> {
    let settings = &state.repos[repo].settings;
    Some(match path {
        ["rules", "branches", _] if settings.free_plan => failure(403, UPGRADE),
        ["rules", "branches", branch] if branch.starts_with("topic-") => Reply::json(200, json!([])),
        ["rules", "branches", _] => {
            let teams = settings.required_teams.iter().map(|(name, pattern, approvals)| {
                let team = state.teams.iter().find(|team| team.name == *name).expect("the team exists");
                let reviewer = json!({ "id": team.id, "type": "Team" });
                json!({ "reviewer": reviewer, "file_patterns": [pattern], "minimum_approvals": approvals })
            });
            let teams: Vec<_> = teams.collect();
            let rules = settings.rulesets.iter().map(|count| (count, "Repository"));
            let rules = rules
                .chain(settings.enterprise_ruleset.iter().map(|count| (count, "Enterprise")))
                .map(|(count, source)| {
                    json!({ "type": "pull_request", "ruleset_source_type": source, "parameters": {
                        "required_approving_review_count": count,
                        "require_code_owner_review": settings.code_owner_review,
                        "require_last_push_approval": settings.last_push_approval,
                        "required_review_thread_resolution": source == "Enterprise" && settings.enterprise_threads,
"required_reviewers": teams,
                    }})
                });
            page(request, rules.chain([json!({ "type": "deletion" })]), Value::from)
        }
        ["collaborators"] => {
            let writers = state.users.values().filter(|user| user.can_write && user.kind() == "User");
            let writers = writers.filter(|user| !settings.closed_to.contains(&user.login.as_str()));
            let listed = writers.map(|writer| {
                let mut listed = user(writer);
                listed["permissions"] = json!({ "pull": true, "push": true, "admin": false });
                listed
            });
            page(request, listed, Value::from)
        }
        ["collaborators", login, "permission"] => {
            let account = state.find_user(login)?;
            let is_shut_out = settings.closed_to.contains(&account.login.as_str());
            let permission = match account.can_write {
                _ if is_shut_out && !settings.public => "none",
                true if !is_shut_out => "write",
                _ => "read",
            };
            Reply::json(200, json!({ "permission": permission, "user": user(account) }))
        }
        ["codeowners", "errors"] => {
            let lines = settings.files.get(".github/CODEOWNERS")?.lines().zip(1..);
            let errors = lines.flat_map(|(source, line)| {
                let columns = settings.read_only_teams.iter().filter_map(|team| source.find(&format!("@{team}")));
                columns.map(move |at| json!({ "line": line, "column": at + 1, "kind": "Unknown owner", "source": source }))
            });
            Reply::json(200, json!({ "errors": errors.collect::<Value>() }))
        }
        ["contents", path @ ..] => Reply::text(200, settings.files.get(path.join("/").as_str())?),
        ["pulls", number] => Reply::json(200, pull(state, state.repos[repo].pull(number.parse().ok()?)?)),
        ["issues", number, "comments"] => {
            let comments = &state.repos[repo].pull(number.parse().ok()?)?.comments;
            page(request, comments.iter().map(|comment| own_comments::json(state, comment)), Value::from)
        }
        ["pulls", number, "files"] => {
            let pull = state.repos[repo].pull(number.parse().ok()?)?;
            let file =
                |path: &String| json!({ "filename": path, "previous_filename": pull.former_path(path) });
            page(request, pull.head.paths.iter().take(3000).map(file), Value::from)
        }
        ["compare", range] => {
            let (base, commit) = range.split_once("...")?;
            let commit = state.commits.get(commit)?;
            let file = |path: &String| {
                let (line, content, edits) =
                    (commit.line, commit.content, commit.edits.get(path).unwrap_or(&0));
                let patch =
                    format!("@@ -{line},2 +{line},2 @@\n fn expiry() {{\n-    0\n+    {content}.{edits}");
                json!({ "filename": path, "status": "modified", "sha": commit.oid, "patch": patch })
            };
            // A comparison starts at the merge base.
            let paths = commit.paths.iter().chain(commit.below.iter().filter(|_| base != commit.base));
            Reply::json(200, json!({ "files": paths.take(300).map(file).collect::<Value>() }))
        }
        _ => return None,
    })
}

fn write(state: &mut State, caller: usize, repo: usize, request: &Request, path: &[&str]) -> Option<Reply> {
    let now = state.now();
    state.writes.push(now);
    if state.writes.iter().rev().take_while(|at| now.duration_since(**at).as_secs() < 60).count()
        > WRITES_A_MINUTE
    {
        return Some(failure(403, "You have exceeded a secondary rate limit."));
    }
    let lacks = &state.installations[caller].lacks;
    let body = request.json();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    Some(match (request.method.as_str(), path) {
        (_, ["pulls" | "issues", ..]) if lacks.contains(&"pull_requests:write") => {
            failure(403, NOT_ACCESSIBLE)
        }
        (method, ["issues", path @ ..]) => own_comments::write(state, repo, method, path, &body)?,
        (_, ["check-runs", ..]) if lacks.contains(&"checks:write") => failure(403, NOT_ACCESSIBLE),
        ("POST", ["pulls", number, "requested_reviewers"]) => {
            let number = number.parse().ok()?;
            let author = state.repos[repo].pull(number)?.author;
            match state.find_user(body["reviewers"][0].as_str()?) {
                Some(user) if user.id == author => {
                    failure(422, "Review cannot be requested from pull request author.")
                }
                Some(user) if user.can_write => {
                    state.request(repo, number, Reviewer::User(user.id));
                    Reply::json(201, pull(state, state.repos[repo].pull(number)?))
                }
                _ => failure(422, "Reviews may only be requested from collaborators."),
            }
        }
        (method @ ("POST" | "PATCH"), ["check-runs", id @ ..]) => {
            let (status, id, head) = match (method, id) {
                ("POST", []) => (201, state.next_id(), text(&body["head_sha"])?),
                ("PATCH", [id]) => {
                    let id = id.parse().ok()?;
                    (200, id, state.check_runs.get(&id)?.head.clone())
                }
                _ => return None,
            };
            let home = &mut state.repos[repo];
            if let Some(number) = home.open.iter().copied().find(|n| home.pull(*n).unwrap().head.oid == head)
            {
                home.pull_mut(number).own_check = Some(id);
            }
            let (name, conclusion) = (text(&body["name"])?, text(&body["conclusion"])?);
            let (title, summary) = (text(&body["output"]["title"])?, text(&body["output"]["summary"])?);
            state.announce_in(
                repo,
                "check_suite",
                json!({ "action": "completed", "check_suite": { "head_sha": head } }),
            );
            state.check_runs.insert(id, CheckRun { name, head, conclusion, title, summary });
            Reply::json(status, json!({ "id": id }))
        }
        _ => return None,
    })
}

impl State {
    /// The repository of that name, if the installation may see it.
    pub fn repo_for(&self, caller: usize, name: &str) -> Option<usize> {
        let owner = &self.installations[caller].owner;
        self.find_repo(name).filter(|repo| self.repos[*repo].visible && self.repos[*repo].owner() == owner)
    }
}

fn page(request: &Request, items: impl Iterator<Item = Value>, wrap: fn(Vec<Value>) -> Value) -> Reply {
    let number = |key, default| request.query(key).map_or(default, |value| value.parse::<usize>().unwrap());
    let (size, page) = (number("per_page", 30).min(100), number("page", 1));
    let mut items = items.skip((page - 1) * size);
    let reply = Reply::json(200, wrap(items.by_ref().take(size).collect()));
    if items.next().is_none() {
        return reply;
    }
    let address = format!("http://{}{}", request.header("host").unwrap(), request.path);
    reply.header("link", format!("<{address}?per_page={size}&page={}>; rel=\"next\"", page + 1))
}

fn failure(status: u16, message: &str) -> Reply {
    Reply::json(status, json!({ "message": message }))
}

fn not_found() -> Reply {
    failure(404, "Not Found")
}

pub fn user(user: &User) -> Value {
    json!({ "id": user.id, "login": user.login, "type": user.kind(), "email": user.email })
}

pub fn repo(repo: &Repo) -> Value {
    let settings = &repo.settings;
    json!({ "id": repo.id, "node_id": format!("R_{}", repo.id), "full_name": repo.name, "private": !settings.public, "archived": settings.archived })
}

pub fn pull(state: &State, pull: &Pull) -> Value {
    json!({
        "number": pull.number,
        "title": pull.title,
        "draft": pull.draft,
        "user": user(&state.users[&pull.author]),
        "head": { "sha": pull.head.oid },
        "stack": pull.stacked.then(|| json!({ "base": { "ref": "main" } })),
    })
}
