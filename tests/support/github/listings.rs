//! The GraphQL answers about a repository as a whole.

use super::state::{Event, Reviewer};
use std::cmp::Reverse;

use serde_json::{Value, json};

use super::graphql::{View, envelope, error, forwards, nodes};
use super::query::Query;
use super::rest::{NOT_ACCESSIBLE, UPGRADE};
use super::state::{Pull, State};

pub fn by_id(state: &State, caller: usize, query: &Query, ids: &[Value]) -> Value {
    assert!(ids.len() <= 100, "GitHub takes no more ids");
    let mut errors = Vec::new();
    let node = |id: &Value| {
        let id: i64 = id.as_str().unwrap().strip_prefix("R_").unwrap().parse().unwrap();
        let repo = &state.repos[state.repos.binary_search_by_key(&id, |repo| repo.id).unwrap()];
        if !repo.visible {
            errors.push(error("NOT_FOUND", &["nodes"], "Could not resolve to a node."));
            return Value::Null;
        }
        let mut view = View::new(state, caller, repo, query);
        let pulse = view.pulse();
        errors.append(&mut view.errors);
        pulse
    };
    let found = ids.iter().map(node).collect();
    envelope("nodes", found, errors)
}

impl<'a> View<'a> {
    pub fn repository(&self) -> Value {
        json!({
            "databaseId": self.repo.id,
            "nameWithOwner": self.repo.name,
            "visibility": if self.repo.settings.public { "PUBLIC" } else { "PRIVATE" },
            "isArchived": self.repo.settings.archived,
        })
    }

    fn latest_first(&self) -> Vec<&'a Pull> {
        let mut pulls: Vec<_> = self.repo.pulls.iter().collect();
        pulls.sort_by_key(|pull| Reverse((pull.updated_at, pull.number)));
        pulls
    }

    fn pulse(&mut self) -> Value {
        let mut repository = self.repository();
        let latest = self.latest_first().first().map(|pull| json!({ "updatedAt": pull.updated_at }));
        repository["latest"] = nodes(latest);
        repository["open"] = json!({ "totalCount": self.repo.open.len() });
        repository["defaultBranchRef"] = self.branch(&["repository", "defaultBranchRef"], true);
        repository
    }

    pub fn listing(&mut self) -> Value {
        let (mut repository, repo, size) = (self.pulse(), self.repo, self.query.page_size("pullRequests"));
        let pulls = match self.query.operation {
            "OpenPulls" => repo.open.iter().filter_map(|number| repo.pull(*number)).collect(),
            _ => self.latest_first(),
        };
        repository["pullRequests"] = forwards(&pulls, self.cursor, size, |pull| self.outline(pull));
        repository
    }

    pub fn merges(&self) -> Value {
        let mut merged = self.latest_first();
        merged.retain(|pull| pull.state == "MERGED");
        forwards(&merged, self.cursor, self.query.page_size("pullRequests"), |pull| {
            json!({
                "number": pull.number,
                "mergedAt": pull.updated_at,
                "author": self.actor(pull.author),
                "files": nodes(pull.head.paths.iter().take(100).map(|path| json!({ "path": path }))),
                "reviews": nodes(pull.reviews.iter().take(100).map(|review| json!({ "author": self.actor(review.by) }))),
            })
        })
    }

    pub fn timelines(&self) -> Value {
        let mut merged = self.latest_first();
        merged.retain(|pull| pull.state == "MERGED");
        forwards(&merged, self.cursor, self.query.page_size("pullRequests"), |pull| {
            let items = pull.actions.iter().filter_map(|(at, action)| {
                let kind = match action.as_str() {
                    "ready_for_review" => "ReadyForReviewEvent",
                    "converted_to_draft" => "ConvertToDraftEvent",

                    "review_request_removed" => "ReviewRequestRemovedEvent",
                    _ => return None,
                };
                Some(json!({ "__typename": kind, "at": at }))
            });
            let requests = pull.events.iter().filter_map(|(at, event)| {
                let of = match event {
                    Event::Requested(Reviewer::User(id), _) => self.actor(*id),
                    Event::Requested(..) => json!({ "__typename": "Team" }),
                    _ => return None,
                };
                Some(json!({ "__typename": "ReviewRequestedEvent", "at": at, "of": of }))
            });
            let pushes = pull.actions.iter().filter(|(_, action)| action == "synchronize");
            let reviews = pull.reviews.iter();
            json!({
                "number": pull.number,
                "createdAt": pull.created_at,
                "updatedAt": pull.updated_at,
                "mergedAt": pull.updated_at,
                "author": self.actor(pull.author),
                "reviews": nodes(reviews.map(|one| json!({ "state": one.state, "at": one.at, "author": self.actor(one.by) }))),
                "comments": nodes(pull.comments.iter().map(|one| json!({ "at": one.at, "author": self.actor(one.by) }))),
                "commits": nodes(pushes.map(|(at, _)| json!({ "commit": { "at": at } }))),
                "timelineItems": nodes(items.chain(requests)),
            })
        })
    }

    pub fn statuses(&mut self) -> Value {
        if self.installation.lacks.contains(&"members") {
            self.errors.push(error("FORBIDDEN", &["repository", "owner", "memberStatuses"], NOT_ACCESSIBLE));
            return Value::Null;
        }
        let busy: Vec<_> =
            self.state.users.values().filter(|user| user.busy_until > Some(self.state.now())).collect();
        json!({ "memberStatuses": forwards(&busy, self.cursor, 100, |user| {
            json!({ "indicatesLimitedAvailability": true, "expiresAt": user.busy_until, "user": self.actor(user.id) })
        })})
    }

    pub fn branch(&mut self, path: &[&str], protected: bool) -> Value {
        let settings = &self.repo.settings;
        if settings.free_plan {
            self.errors.push(error("FORBIDDEN", &[path, &["rules"]].concat(), UPGRADE));
            return json!({ "refUpdateRule": null, "rules": null });
        }
        if !protected {
            return json!({ "refUpdateRule": null, "rules": nodes([]) });
        }
        let reviews = settings.rulesets.iter().map(|count| {
            json!({ "type": "PULL_REQUEST", "parameters": {
                "__typename": "PullRequestParameters",
                "requiredApprovingReviewCount": count,
                "requireCodeOwnerReview": settings.code_owner_review,
                "requireLastPushApproval": settings.last_push_approval,
                "requiredReviewThreadResolution": settings.resolved_threads,
            }})
        });
        let checks = settings.required_checks.iter().map(|name| {
            json!({ "type": "REQUIRED_STATUS_CHECKS", "parameters": {
                "__typename": "RequiredStatusChecksParameters",
                "requiredStatusChecks": [{ "context": name }],
            }})
        });
        let others = settings.other_rules.iter().map(|kind| json!({ "type": kind, "parameters": null }));
        let rules: Vec<_> = reviews.chain(checks).chain(others).collect();
        let mut branch = json!({ "rules": forwards(&rules, None, 100, Value::clone) });

        // One field shows what binds the caller, and the other is for administrators.
        let Some(count) = settings.classic else { return branch };
        let mut classic = json!({
            "requiredApprovingReviewCount": count,
            "requiresCodeOwnerReviews": settings.code_owner_review,
            "requiresConversationResolution": settings.resolved_threads,
        });
        match (self.is_personal && self.state.token_is_admins, self.query.names("branchProtectionRule")) {
            (true, true) => {
                classic["requireLastPushApproval"] = settings.last_push_approval.into();
                branch["branchProtectionRule"] = classic;
            }
            (true, false) => {}
            (false, asked) => {
                branch["refUpdateRule"] = classic;
                let refusal = error("FORBIDDEN", &[path, &["branchProtectionRule"]].concat(), NOT_ACCESSIBLE);
                self.errors.extend(asked.then_some(refusal));
            }
        }
        branch
    }
}
