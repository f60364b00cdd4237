//! The review rules on a branch. Rulesets and classic protection apply together; the strictest wins.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::Client;
use super::error::{Error, asks_for_upgrade};
use super::graphql::Page;
use super::transport::Call;
use crate::domain::base::codeowners::Pattern;
use crate::domain::review::snapshot::{Repo, RequiredTeam, Rules};

/// Rules that cannot block a merge, or whose outcome is read. GitHub keeps adding types, so any other
/// may be the cause of a block.
const UNDERSTOOD: [&str; 13] = [
    "BRANCH_NAME_PATTERN",
    "COPILOT_CODE_REVIEW",
    "CREATION",
    "DELETION",
    "MAX_REF_UPDATES",
    "MERGE_QUEUE",
    "NON_FAST_FORWARD",
    "PULL_REQUEST",
    "REQUIRED_LINEAR_HISTORY",
    "REQUIRED_REVIEW_THREAD_RESOLUTION",
    "REQUIRED_STATUS_CHECKS",
    "TAG",
    "TAG_NAME_PATTERN",
];
/// Rules that limit who may merge. Under one, GitHub always tells an App "blocked".
const LIMITS_MERGERS: [&str; 2] = ["AUTHORIZATION", "UPDATE"];

fn is_opaque(kinds: &[&str]) -> bool {
    let has_unknown = kinds.iter().any(|kind| !UNDERSTOOD.contains(kind));
    has_unknown && !kinds.iter().any(|kind| LIMITS_MERGERS.contains(kind))
}

/// The default is a branch of which GraphQL showed nothing.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchRules {
    ref_update_rule: Option<Classic>,
    branch_protection_rule: Option<Classic>,
    rules: Option<Page<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Classic {
    required_approving_review_count: Option<u32>,
    requires_code_owner_reviews: bool,
    requires_conversation_resolution: bool,
    #[serde(default)]
    require_last_push_approval: bool,
    required_status_check_contexts: Option<Vec<Option<String>>>,
}

#[derive(Deserialize)]
struct Rule {
    #[serde(rename = "type")]
    kind: String,
    parameters: Option<Parameters>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename")]
enum Parameters {
    #[serde(rename = "PullRequestParameters")]
    Review(ReviewRule),
    #[serde(rename = "RequiredStatusChecksParameters", rename_all = "camelCase")]
    Checks { required_status_checks: Vec<RequiredCheck> },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct RequiredCheck {
    context: String,
}

/// What a branch asks of a pull request besides approvals.
#[derive(Default, Serialize)]
pub struct MergeRules {
    pub checks: BTreeSet<String>,
    pub resolved_threads: bool,
    /// There is a rule whose outcome no field shows, and none that limits who may merge.
    pub opaque: bool,
}

/// A branch's rules as REST lists them, from every level.
#[derive(Default)]
pub struct ListedRules {
    reviews: Vec<ReviewRule>,
    /// Each with whether it is the enterprise that requires it.
    checks: Vec<(String, bool)>,
    /// The same for the type of every rule, in GraphQL's spelling.
    kinds: Vec<(String, bool)>,
}

/// A ruleset's `pull_request` rule, in REST's spelling or GraphQL's.
#[derive(Deserialize)]
pub struct ReviewRule {
    #[serde(alias = "requiredApprovingReviewCount")]
    required_approving_review_count: u32,
    #[serde(alias = "requireCodeOwnerReview")]
    require_code_owner_review: bool,
    #[serde(alias = "requireLastPushApproval")]
    require_last_push_approval: bool,
    #[serde(default, alias = "requiredReviewThreadResolution")]
    required_review_thread_resolution: bool,
    /// Asked only of REST, where a server that lacks it just leaves it out.
    required_reviewers: Option<Vec<TeamRule>>,
    /// GraphQL is not documented to list the rules of an enterprise.
    #[serde(skip)]
    of_enterprise: bool,
}

#[derive(Deserialize)]
struct TeamRule {
    reviewer: TeamRef,
    file_patterns: Vec<String>,
    minimum_approvals: u32,
}

#[derive(Deserialize)]
struct TeamRef {
    id: i64,
}

impl BranchRules {
    /// As far as GraphQL showed them.
    pub fn shown(&self) -> Rules {
        let mut rules = Rules::default();
        if let Some(classic) = self.classic() {
            rules.classic_approvals = classic.required_approving_review_count.unwrap_or(0);
            rules.code_owners = classic.requires_code_owner_reviews;
            rules.last_push = classic.require_last_push_approval;
        }
        self.review_rules().for_each(|rule| rule.tighten(&mut rules));
        rules
    }

    pub fn for_merging(&self) -> MergeRules {
        let kinds = self.kinds();
        let mut rules = MergeRules {
            checks: BTreeSet::new(),
            resolved_threads: kinds.contains(&"REQUIRED_REVIEW_THREAD_RESOLUTION")
                || self.review_rules().any(|rule| rule.required_review_thread_resolution),
            opaque: is_opaque(&kinds),
        };
        for rule in self.rules.iter().flat_map(Page::iter) {
            if let Some(Parameters::Checks { required_status_checks }) = &rule.parameters {
                rules.checks.extend(required_status_checks.iter().map(|check| check.context.clone()));
            }
        }
        if let Some(classic) = self.classic() {
            rules.resolved_threads |= classic.requires_conversation_resolution;
            rules.checks.extend(classic.required_status_check_contexts.iter().flatten().flatten().cloned());
        }
        rules
    }

    fn kinds(&self) -> Vec<&str> {
        self.rules.iter().flat_map(Page::iter).map(|rule| rule.kind.as_str()).collect()
    }

    fn classic(&self) -> Option<&Classic> {
        self.branch_protection_rule.as_ref().or(self.ref_update_rule.as_ref())
    }

    fn review_rules(&self) -> impl Iterator<Item = &ReviewRule> {
        self.rules.iter().flat_map(Page::iter).filter_map(|rule| match &rule.parameters {
            Some(Parameters::Review(rule)) => Some(rule),
            _ => None,
        })
    }

    fn is_complete(&self) -> bool {
        self.rules.as_ref().is_some_and(Page::is_whole)
    }
}

impl ReviewRule {
    fn tighten(&self, rules: &mut Rules) {
        rules.ruleset_approvals = rules.ruleset_approvals.max(self.required_approving_review_count);
        rules.code_owners |= self.require_code_owner_review;
        rules.last_push |= self.require_last_push_approval;
    }
}

impl TeamRule {
    /// As in a gitignore file, the last pattern that matches a path decides, and `!` excludes.
    fn applies_to(&self, paths: &[String]) -> bool {
        let compile = |text: &String| match text.strip_prefix('!') {
            Some(excluded) => Some((Pattern::new(excluded)?, false)),
            None => Some((Pattern::new(text)?, true)),
        };
        let patterns: Vec<_> = self.file_patterns.iter().filter_map(compile).collect();
        let covers = |path: &String| {
            patterns.iter().rfind(|(pattern, _)| pattern.matches(path)).is_some_and(|(_, included)| *included)
        };
        self.minimum_approvals > 0 && paths.iter().any(covers)
    }
}

impl Client {
    /// Counts come fresh from GraphQL. REST adds the required teams, and whatever GraphQL left out.
    /// With no `paths`, any file may have changed.
    pub(super) async fn rules(
        &self,
        repo: &Repo,
        organization: Option<i64>,
        branch: &str,
        seen: &BranchRules,
        paths: Option<&[String]>,
    ) -> Result<(Rules, MergeRules), Error> {
        let (mut rules, mut merging) = (seen.shown(), seen.for_merging());
        let key = (repo.id, branch.to_owned());
        let listed = self.access.rules.get(key, self.time.now(), self.list_rules(repo, branch)).await?;
        let checks = listed.checks.iter().filter(|(_, of_enterprise)| *of_enterprise || !seen.is_complete());
        merging.checks.extend(checks.map(|(name, _)| name.clone()));
        let mut kinds = seen.kinds();
        let unseen = listed.kinds.iter().filter(|(_, of_enterprise)| *of_enterprise || !seen.is_complete());
        kinds.extend(unseen.map(|(kind, _)| kind.as_str()));
        merging.opaque = is_opaque(&kinds);
        for rule in &listed.reviews {
            if rule.of_enterprise || !seen.is_complete() {
                rule.tighten(&mut rules);
                merging.resolved_threads |= rule.required_review_thread_resolution;
            }
            for wanted in rule.required_reviewers.iter().flatten() {
                if !paths.map_or(wanted.minimum_approvals > 0, |paths| wanted.applies_to(paths)) {
                    continue;
                }
                let team = self.team_by_id(repo, organization, wanted.reviewer.id).await?;
                match rules.teams.iter_mut().find(|known| known.team.label == team.label) {
                    Some(known) => known.approvals = known.approvals.max(wanted.minimum_approvals),
                    None => rules.teams.push(RequiredTeam { team, approvals: wanted.minimum_approvals }),
                }
            }
        }
        // Whether a team that the App cannot list has approved shows only in GitHub's refusal.
        merging.opaque |= rules.teams.iter().any(|rule| rule.team.members.is_empty());
        Ok((rules, merging))
    }

    async fn list_rules(&self, repo: &Repo, branch: &str) -> Result<Arc<ListedRules>, Error> {
        #[derive(Deserialize)]
        struct Listed {
            #[serde(rename = "type")]
            kind: String,
            #[serde(default)]
            parameters: Value,
            ruleset_source_type: Option<String>,
        }
        let call = Call::get(self.in_repo(&repo.name, &["rules", "branches", branch]), "Metadata: read");
        let listed = match self.list(call, |page: Vec<Listed>| page).await {
            Err(Error::Forbidden(message)) if asks_for_upgrade(&message) => Vec::new(),
            // The pull request was there a moment ago, so this says nothing about it.
            Err(Error::Gone) => return Err(Error::Unavailable("it did not find the branch's rules".into())),
            other => other?,
        };
        let (mut rules, unreadable) = (ListedRules::default(), |error| Error::unreadable(&error));
        for mut rule in listed {
            let of_enterprise = rule.ruleset_source_type.as_deref() == Some("Enterprise");
            rules.kinds.push((rule.kind.to_ascii_uppercase(), of_enterprise));
            if rule.kind == "pull_request" {
                rules.reviews.push(ReviewRule {
                    of_enterprise,
                    ..serde_json::from_value(rule.parameters).map_err(unreadable)?
                });
            } else if let Some(checks) = rule.parameters.get_mut("required_status_checks") {
                let checks: Vec<RequiredCheck> = serde_json::from_value(checks.take()).map_err(unreadable)?;
                rules.checks.extend(checks.into_iter().map(|check| (check.context, of_enterprise)));
            }
        }
        Ok(Arc::new(rules))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_team_is_required_only_for_the_paths_that_its_patterns_leave_in() {
        let file_patterns = vec!["src/**".into(), "!src/generated/**".into()];
        let rule = TeamRule { reviewer: TeamRef { id: 1 }, file_patterns, minimum_approvals: 1 };
        assert!(rule.applies_to(&["README.md".into(), "src/auth/token.rs".into()]));
        assert!(!rule.applies_to(&["README.md".into(), "src/generated/api.rs".into()]));
    }
}
