//! GitHub's own verdicts on a pull request.

use std::collections::HashMap;

use super::state::{Pull, Repo, Run, State, User};

const CODING_AGENT: &str = "copilot-swe-agent[bot]";
const COPILOT: &str = "copilot-pull-request-reviewer[bot]";

impl Pull {
    pub fn former_path(&self, path: &str) -> Option<&'static str> {
        self.renames.iter().find(|(_, to)| *to == path).map(|(from, _)| *from)
    }

    /// The rules are on `main`, and on whatever is stacked on it.
    pub fn is_protected(&self) -> bool {
        self.stacked || !self.base_branch.starts_with("topic-")
    }
}

impl State {
    /// A ruleset's required teams are left out, as GitHub has been seen to leave them out.
    pub fn decision(&self, repo: &Repo, pull: &Pull) -> Option<&'static str> {
        let settings = &repo.settings;
        let counts =
            settings.rulesets.iter().copied().chain(settings.classic).chain(settings.enterprise_ruleset);
        let required =
            counts.max().filter(|count| *count > 0 && !settings.free_plan && pull.is_protected())?;
        let is_copilots = self.users.get(&pull.author).is_some_and(|author| author.login == CODING_AGENT);
        let initiator = pull.assignees.first().filter(|_| is_copilots);
        let counts = |user: &User| {
            Some(&user.id) != initiator
                && (user.can_write || (settings.copilot_approves && user.login == COPILOT))
        };
        let verdicts = pull.reviews.iter().enumerate().filter(|(_, review)| {
            review.state != "COMMENTED" && self.users.get(&review.by).is_some_and(counts)
        });
        let standings: HashMap<_, _> =
            verdicts.map(|(place, review)| (review.by, (place, review.state))).collect();
        let approvals = || standings.iter().filter(|(_, (_, state))| *state == "APPROVED");

        let (pusher, reviews_before) = pull.last_push;
        let push_approved = approvals().any(|(by, (place, _))| *by != pusher && *place >= reviews_before);
        let owner_approved = |path: &String| {
            let owners = self.owners(repo, path);
            owners.iter().all(|owner| *owner == pull.author) || approvals().any(|(by, _)| owners.contains(by))
        };
        let unmet = approvals().count() < required as usize
            || settings.unseen_requirement
            || (settings.last_push_approval && !push_approved)
            || (settings.code_owner_review && !pull.head.paths.iter().all(owner_approved));
        Some(
            match settings.unseen_block || standings.values().any(|(_, state)| *state == "CHANGES_REQUESTED")
            {
                true => "CHANGES_REQUESTED",
                false if unmet => "REVIEW_REQUIRED",
                false => "APPROVED",
            },
        )
    }

    /// It knows the patterns `*`, `*.ext` and `/prefix`. Everybody's address is `LOGIN@example.org`.
    fn owners(&self, repo: &Repo, path: &str) -> Vec<i64> {
        let lines = repo.settings.files.get(".github/CODEOWNERS").into_iter().flat_map(|text| text.lines());
        let covers = |pattern: &str| match pattern.strip_prefix('*') {
            Some(end) => path.ends_with(end),
            None => path.starts_with(pattern.trim_start_matches('/')),
        };
        let line = lines.filter_map(|line| line.split_once(' ')).rfind(|(pattern, _)| covers(pattern));
        let accounts = |owner: &str| match self.teams.iter().find(|team| team.name == owner) {
            Some(_) if repo.settings.read_only_teams.contains(&owner) => Vec::new(),
            Some(team) => team.members.clone(),
            None => {
                Vec::from_iter(self.find_user(owner.trim_end_matches("@example.org")).map(|user| user.id))
            }
        };
        let owners = line.into_iter().flat_map(|(_, owners)| owners.split_whitespace());
        owners
            .flat_map(|owner| accounts(owner.trim_start_matches('@')))
            .filter(|id| self.users[id].can_write)
            .collect()
    }

    fn has_approved(&self, team: &str, pull: &Pull) -> bool {
        let mut members = self.teams.iter().filter(|one| one.name == team).flat_map(|one| &one.members);
        members.any(|member| {
            pull.reviews.iter().any(|review| review.by == *member && review.state == "APPROVED")
        })
    }

    /// Each run on the head, the App's own among them.
    pub fn runs(&self, pull: &Pull) -> Vec<Run> {
        let own = pull.own_check.map(|id| {
            let run = &self.check_runs[&id];
            let outcomes = ["SUCCESS", "FAILURE", "NEUTRAL", "ACTION_REQUIRED"];
            let outcome = outcomes.into_iter().find(|known| known.eq_ignore_ascii_case(&run.conclusion));
            Run {
                id,
                name: run.name.clone(),
                workflow: 0,
                outcome: outcome.expect("it is a known conclusion"),
            }
        });
        pull.runs.iter().cloned().chain(own).collect()
    }

    pub fn merge_state(&self, repo: &Repo, pull: &Pull) -> &'static str {
        let (settings, runs) = (&repo.settings, self.runs(pull));
        // Each workflow's latest run of that name must pass.
        let passed = |wanted: &String| {
            let named = runs.iter().filter(|run| run.name == *wanted);
            let latest: HashMap<_, _> = named.map(|run| (run.workflow, run.outcome)).collect();
            !latest.is_empty() && latest.values().all(|outcome| matches!(*outcome, "SUCCESS" | "NEUTRAL"))
        };
        let blocked = self.decision(repo, pull).is_some_and(|decision| decision != "APPROVED")
            || !settings.required_checks.iter().all(passed)
            || settings.required_teams.iter().any(|(team, ..)| !self.has_approved(team, pull))
            || ((settings.resolved_threads || settings.enterprise_threads)
                && pull.threads.iter().any(|thread| thread.resolved_by.is_none()))
            || !settings.other_rules.is_empty();
        let unstable =
            pull.checks.is_some_and(|state| state != "SUCCESS") || !runs.iter().all(|run| passed(&run.name));
        let states = [
            (pull.unknown, "UNKNOWN"),
            (pull.conflicts, "DIRTY"),
            (pull.behind, "BEHIND"),
            (blocked, "BLOCKED"),
            (unstable, "UNSTABLE"),
        ];
        states.into_iter().find(|(applies, _)| *applies).map_or("CLEAN", |(_, state)| state)
    }
}
