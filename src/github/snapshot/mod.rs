//! Reads one pull request, whole or not at all.

mod checks;
mod conversation;
mod extras;
mod history;
mod meaning;
mod merging;
mod wire;
mod words;

use std::collections::{BTreeMap, HashMap};

use serde::de::DeserializeOwned;
use serde_json::json;

use self::checks::CheckList;
use self::wire::{Event, Found, More, Pull};
use super::client::Client;
use super::error::Error;
use super::graphql::{Answered, Page};
use super::nodes::{Actor, Outline};
use super::rules::{BranchRules, MergeRules};
use crate::domain::asks::cost::Checks;
use crate::domain::base::ids::RepoName;
use crate::domain::review::snapshot::{Decision, Repo, Requested, ReviewRequest, Rules, Snapshot, Status};

/// Of each list, at 100 a page. GitHub itself lists no more than 3,000 files.
const MAX_PAGES: usize = 50;

impl Client {
    /// One GraphQL point, unless a list runs past 100 or the conversation is not what it was in `last`.
    /// `changes` and `code_owners` are left empty.
    pub async fn snapshot(
        &self,
        repo: &RepoName,
        number: u32,
        last: Option<&Snapshot>,
    ) -> Result<Snapshot, Error> {
        let Answered { data: found, forbidden } =
            self.query_paged_in_part::<Found>("Pull", repo, 100, json!({ "number": number })).await?;
        let repo = Repo::from(found.repo);
        let mut pull = found.pull_request;
        self.read_remaining_pages(&repo.name, &mut pull).await?;

        let status = pull.status();
        let changed = self.paths(&repo.name, &pull).await?;
        let mut cost = pull
            .cost(found.default_branch_ref.is_some_and(|default| default.name == pull.outline.base_ref_name));
        cost.files = cost.files.max(changed.files);

        let stack = if pull.is_live() && cost.stacked_on.is_some() {
            self.stack_base(&repo.name, number).await?
        } else {
            None
        };
        let (rules, merge_rules) =
            self.ruling(&repo, found.owner.database_id, &pull, stack.as_ref(), &changed).await?;
        let requests = self.requests(&repo.name, &pull).await?;
        let (conversation, commented) = self.conversation(&repo, &pull, last).await?;
        let reviews = pull.reviews_by_others(commented);
        let author = pull.author.as_ref().and_then(Actor::account);
        let author_is_outsider = match &author {
            // It matters only to the merge.
            Some(author) if status == Status::Open && !author.bot && !pull.outline.awaits_review() => {
                self.can_write(&repo, author).await? == Some(false)
            }
            _ => false,
        };
        let sees_checks = !forbidden.contains("checks") && !forbidden.contains("statusCheckRollup");
        let merging = pull.merging(&merge_rules, sees_checks);
        if !merging.unreported.is_empty() && merging.failed_checks.is_empty() {
            cost.checks = Checks::Pending;
        }
        Ok(Snapshot {
            repo,
            number,
            status,
            author,
            created_at: pull.created_at,
            updated_at: pull.outline.updated_at,
            labels: pull.labels.iter().map(|label| label.name.clone()).collect(),
            labelled: pull.labelled(),
            drafted: pull.drafted(),
            ready_at: pull.ready_at(),
            pushes: pull.pushes(&reviews),
            force_pushed_at: pull.force_pushed_at(),
            paths: changed.paths,
            cost,
            rules,
            decision: pull.decision(),
            requests,
            asked: pull.asked(),
            bases: pull.former_bases(&reviews),
            reviews,
            conversation,
            changes: BTreeMap::new(),
            file_changes: BTreeMap::new(),
            since_review: BTreeMap::new(),
            code_owners: Vec::new(),
            lost: false,
            stack_base: stack.map(|(branch, _)| branch),
            author_is_outsider,
            assignees: pull.assignees.iter().filter_map(Actor::account).collect(),
            merging,
            fingerprint: pull.outline.fingerprint(),
            title: pull.title,
            url: pull.url,
            head: pull.outline.head_ref_oid,
            base: pull.base_ref_oid,
            base_branch: pull.outline.base_ref_name,
        })
    }

    /// The rules of its stack's base, or else of its own.
    async fn ruling(
        &self,
        repo: &Repo,
        organization: Option<i64>,
        pull: &Pull,
        stack: Option<&(String, BranchRules)>,
        changed: &extras::Changed,
    ) -> Result<(Rules, MergeRules), Error> {
        // The base of an open pull request exists, so one that is not shown has rules that are not known.
        let unknown = BranchRules::default();
        let (branch, seen) = match stack {
            Some((branch, seen)) => (branch, seen),
            None => (&pull.outline.base_ref_name, pull.base_ref.as_ref().unwrap_or(&unknown)),
        };
        if !pull.is_live() {
            return Ok((seen.shown(), seen.for_merging()));
        }
        // A file that is not listed may need any team, unless GitHub is content.
        let knows_paths = changed.are_all || pull.decision() == Some(Decision::Approved);
        self.rules(repo, organization, branch, seen, knows_paths.then_some(&changed.paths[..])).await
    }

    async fn read_remaining_pages(&self, repo: &RepoName, pull: &mut Pull) -> Result<(), Error> {
        for _ in 1..MAX_PAGES {
            let of = &pull.outline;
            if let Some(page) = self.more("MoreRequests", repo, of, &pull.review_requests).await? {
                pull.review_requests.absorb(page);
            }
            if let Some(files) = &mut pull.files
                && let Some(page) = self.more("MoreFiles", repo, of, files).await?
            {
                files.absorb(page);
            }
            if let Some(page) = self.more("MoreReviews", repo, of, &pull.reviews).await? {
                pull.reviews.absorb_earlier(page);
            }
            if let Some(page) = self.more("MoreEvents", repo, of, &pull.timeline_items).await? {
                pull.timeline_items.absorb_earlier(page);
            }
            if let Some(page) = self.more("MoreThreads", repo, of, &pull.review_threads).await? {
                pull.review_threads.absorb(page);
            }
            if let Some(checks) = &mut pull.checks
                && let Some(cursor) = checks.contexts.next()
            {
                let more: CheckList = self.page_at("MoreChecks", repo, of, &cursor).await?;
                checks.contexts.absorb(more.contexts);
            }
        }
        // Old events only add detail, but a review that was not read may be a block.
        if pull.reviews.next().is_some() {
            return Err(Error::Rejected(format!(
                "the pull request has over {} approvals and change requests",
                MAX_PAGES * 100
            )));
        }
        Ok(())
    }

    async fn more<T: DeserializeOwned>(
        &self,
        operation: &str,
        repo: &RepoName,
        pull: &Outline,
        so_far: &Page<T>,
    ) -> Result<Option<Page<T>>, Error> {
        let Some(cursor) = so_far.next() else { return Ok(None) };
        self.page_at(operation, repo, pull, &cursor).await.map(Some)
    }

    async fn page_at<T: DeserializeOwned>(
        &self,
        operation: &str,
        repo: &RepoName,
        pull: &Outline,
        cursor: &str,
    ) -> Result<T, Error> {
        let more: More<T> =
            self.query(operation, repo, json!({ "number": pull.number, "cursor": cursor })).await?;
        if more.pull_request.head_ref_oid != pull.head_ref_oid {
            return Err(Error::Unavailable("the pull request was pushed to while it was being read".into()));
        }
        Ok(more.pull_request.page)
    }

    async fn requests(&self, repo: &RepoName, pull: &Pull) -> Result<Vec<ReviewRequest>, Error> {
        let mut last_made = HashMap::new();
        for event in pull.timeline_items.iter() {
            if let Event::Requested { created_at, requested_reviewer, actor } = event {
                let by_hand = *actor != pull.author
                    && actor.as_ref().and_then(Actor::account).is_some_and(|account| !account.bot);
                last_made.insert(requested_reviewer, (*created_at, by_hand));
            }
        }
        let of_enterprise = pull
            .review_requests
            .iter()
            .any(|request| request.requested_reviewer == Some(Actor::EnterpriseTeam));
        let teams =
            if of_enterprise { self.enterprise_teams(repo, pull.outline.number).await? } else { Vec::new() };
        let (mut teams, mut requests) = (teams.into_iter(), Vec::new());
        for request in pull.review_requests.iter() {
            let of = match &request.requested_reviewer {
                Some(Actor::Team { combined_slug }) => Requested::Team(self.team(combined_slug).await?),
                Some(Actor::EnterpriseTeam) => teams.next().map_or(Requested::Unreachable, Requested::Team),
                other => {
                    other.as_ref().and_then(Actor::account).map_or(Requested::Unreachable, Requested::Account)
                }
            };
            let (at, by_hand) = last_made.get(&request.requested_reviewer).copied().unzip();
            requests.push(ReviewRequest { of, at, by_hand: by_hand == Some(true) });
        }
        Ok(requests)
    }
}
