//! Counts a pull request's approvals against its rules.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use super::snapshot::{Owners, Requested, Review, ReviewKind, Snapshot, Status};
use super::verdict::{Approvals, Finding, ReviewState, RuleCount, Source, State};
use crate::domain::asks::finding::FindingKind;
use crate::domain::asks::reasons::{Rule, Stale};
use crate::domain::base::account::{Account, HolderId};
use crate::domain::base::ids::{CommitId, UserId};
use crate::domain::base::labels;
use crate::domain::base::policy::{Policy, StaleWhen};

pub struct Gate<'a> {
    pub state: State,
    pub approvals: Approvals,
    /// Everyone who reviewed or is requested.
    pub reviewers: Vec<Reviewer<'a>>,
    /// Each rule and team request, with what it still needs.
    pub needs: Vec<Need>,
}

/// An approver has accepted the code as it was at `head`, without approving again.
pub struct Renewal {
    pub by: UserId,
    pub at: Timestamp,
    pub head: CommitId,
}

impl Renewal {
    fn keeps(&self, approval: &Review, pull: &Snapshot, when: StaleWhen) -> bool {
        let is_theirs =
            approval.kind == ReviewKind::Approved && approval.by.id == self.by && approval.at <= self.at;
        let is_unchanged = if when == StaleWhen::Head {
            self.head == pull.head
        } else {
            !pull.changed_since(Some(&self.head))
        };
        is_theirs && is_unchanged
    }
}

#[derive(Clone)]
pub struct Reviewer<'a> {
    pub account: &'a Account,
    /// Their latest review of any kind.
    pub latest: Option<&'a Review>,
    /// Their latest approval, change request or dismissal, if they have write access.
    pub decisive: Option<&'a Review>,
    pub stale: Option<Stale>,
    /// When the request that is now pending was made.
    pub requested_at: Option<Timestamp>,
}

impl<'a> Reviewer<'a> {
    /// Somebody who has neither reviewed nor been requested.
    pub fn new(account: &'a Account) -> Self {
        Self { account, latest: None, decisive: None, stale: None, requested_at: None }
    }

    pub fn review_state(&self) -> ReviewState {
        match self.decisive.map(|review| review.kind) {
            _ if self.stale.is_some() => ReviewState::StaleApproval,
            Some(ReviewKind::Approved) => ReviewState::Approved,
            Some(ReviewKind::ChangesRequested) => ReviewState::Blocking,
            _ => match self.latest.map(|review| review.kind) {
                Some(
                    ReviewKind::Dismissed | ReviewKind::DismissedOnPush | ReviewKind::DismissedOnNewBase,
                ) => ReviewState::Dismissed,
                Some(_) => ReviewState::Commented,
                None => ReviewState::Pending,
            },
        }
    }

    /// Their change request, if it stands.
    pub fn block(&self) -> Option<&'a Review> {
        if self.blocks() { self.decisive } else { None }
    }

    pub fn blocks(&self) -> bool {
        self.review_state() == ReviewState::Blocking
    }
}

/// A number of approvals, and whose would count.
#[derive(Clone)]
pub struct Need {
    pub rule: Rule,
    pub of: Option<String>,
    pub missing: u32,
    /// `None` is anyone.
    from: Option<BTreeSet<UserId>>,
    /// Those who are counted already, or may not be.
    except: BTreeSet<UserId>,
    overruled: bool,
}

impl Need {
    fn anyone(rule: Rule, missing: u32, except: BTreeSet<UserId>) -> Self {
        Self { rule, of: None, missing, from: None, except, overruled: false }
    }

    fn among(rule: Rule, owners: &Owners, count: u32, counted: &BTreeSet<UserId>) -> Self {
        let members: BTreeSet<_> = owners.members.iter().map(|member| member.id).collect();
        let missing = count.saturating_sub(members.intersection(counted).count() as u32);
        Self {
            rule,
            of: Some(owners.label.clone()),
            missing,
            from: Some(members),
            except: counted.clone(),
            overruled: false,
        }
    }

    /// GitHub says that it is approved. It knows owners, pushes and approvals that no API shows, but
    /// has been seen to leave required teams out of that answer.
    fn yield_to_github(&mut self, uncounted: u32) {
        let met = match self.rule {
            Rule::Approvals => uncounted.min(self.missing),
            Rule::CodeOwner | Rule::LastPush => self.missing,
            Rule::RequiredTeam | Rule::Unseen | Rule::TeamRequest => 0,
        };
        (self.missing, self.overruled) = (self.missing - met, met > 0);
    }

    /// Whether this account's approval would bring it closer.
    pub fn is_helped_by(&self, user: UserId) -> bool {
        self.missing > 0
            && !self.except.contains(&user)
            && self.from.as_ref().is_none_or(|from| from.contains(&user))
    }

    /// Counts on this account's approval to come.
    pub fn expect(&mut self, user: UserId) {
        if self.is_helped_by(user) {
            self.missing -= 1;
            self.except.insert(user);
        }
    }

    pub fn is_for_anyone(&self) -> bool {
        self.from.is_none()
    }
}

impl<'a> Gate<'a> {
    pub fn of(pull: &'a Snapshot, policy: &Policy) -> Self {
        Self::with_renewals(pull, policy, &[])
    }

    pub fn with_renewals(pull: &'a Snapshot, policy: &Policy, renewals: &[Renewal]) -> Self {
        let reviewers = reviewers(pull, policy, renewals);
        let approved =
            || reviewers.iter().filter(|reviewer| reviewer.review_state() == ReviewState::Approved);
        let fresh: BTreeSet<_> = approved().map(|reviewer| reviewer.account.id).collect();
        let (required, source) = required(pull, policy);

        let mut needs =
            vec![Need::anyone(Rule::Approvals, required.saturating_sub(fresh.len() as u32), fresh.clone())];
        // Where nobody but the author could satisfy a rule, GitHub's own decision has the last word.
        let author = pull.author.as_ref().map(|author| author.id);
        let has_reviewers = |owners: &&Owners| owners.members.iter().any(|member| Some(member.id) != author);
        if pull.rules.code_owners {
            let owners = pull.code_owners.iter().filter(has_reviewers);
            needs.extend(owners.map(|owners| Need::among(Rule::CodeOwner, owners, 1, &fresh)));
        }
        let teams = pull.rules.teams.iter().filter(|rule| has_reviewers(&&rule.team));
        needs.extend(teams.map(|rule| Need::among(Rule::RequiredTeam, &rule.team, rule.approvals, &fresh)));
        if pull.rules.last_push {
            let pusher = pull.pusher().map(|pusher| pusher.id);
            let met = approved()
                .filter_map(|reviewer| reviewer.decisive)
                .any(|review| Some(review.by.id) != pusher && !pull.changed_since(review.commit.as_ref()));
            needs.push(Need::anyone(Rule::LastPush, u32::from(!met), pusher.into_iter().collect()));
        }
        let standing = reviewers.iter().filter_map(|reviewer| reviewer.decisive);
        let standing = standing.filter(|review| review.kind == ReviewKind::Approved).count() as u32;
        if pull.is_approved_on_github() {
            // Our own idea of a stale approval still holds, and so does a count that is not GitHub's.
            let uncounted = if source == Source::Policy { 0 } else { required.saturating_sub(standing) };
            needs.iter_mut().for_each(|need| need.yield_to_github(uncounted));
        }
        if pull.needs_review_on_github() && needs.iter().all(|need| need.missing == 0) {
            needs.push(Need::anyone(Rule::Unseen, 1, fresh.clone()));
        }

        let count = |need: &Need| RuleCount {
            rule: need.rule,
            of: need.of.clone(),
            missing: need.missing,
            overruled: need.overruled,
        };
        let approvals = Approvals {
            required,
            source,
            fresh: fresh.len() as u32,
            stale: reviewers.iter().filter(|reviewer| reviewer.stale.is_some()).count() as u32,
            missing: needs.iter().map(|need| need.missing).max().unwrap_or(0),
            rules: needs
                .iter()
                .filter(|need| need.rule != Rule::Approvals || need.overruled)
                .map(count)
                .collect(),
        };
        for request in &pull.requests {
            if let Requested::Team(team) = &request.of {
                needs.push(Need::among(Rule::TeamRequest, team, 1, &fresh));
            }
        }
        needs.iter_mut().for_each(|need| need.except.extend(pull.initiator()));
        let unmet = approvals.missing > 0 || reviewers.iter().any(Reviewer::blocks);
        Self { state: state(pull, policy, unmet), approvals, reviewers, needs }
    }

    pub fn reviewer(&self, id: impl Into<HolderId>) -> Option<&Reviewer<'a>> {
        let id = id.into();
        self.reviewers.iter().find(|reviewer| id == reviewer.account.id)
    }

    pub fn latest_review(&self, id: impl Into<HolderId>) -> Option<&'a Review> {
        self.reviewer(id)?.latest
    }

    /// When the request for their review that is now pending was made.
    pub fn requested_at(&self, id: impl Into<HolderId>) -> Option<Timestamp> {
        self.reviewer(id)?.requested_at
    }

    /// The reviews that approve it as it stands, latest first.
    pub fn fresh_approvals(&self) -> Vec<&'a Review> {
        let approvers =
            self.reviewers.iter().filter(|reviewer| reviewer.review_state() == ReviewState::Approved);
        let mut approvals: Vec<_> = approvers.filter_map(|reviewer| reviewer.decisive).collect();
        approvals.sort_by_key(|review| Reverse(review.at));
        approvals
    }

    /// Whether it has got its approvals since then.
    pub fn is_approved_since(&self, then: Timestamp) -> bool {
        self.state == State::Ready && self.fresh_approvals().first().is_some_and(|latest| then <= latest.at)
    }

    /// Whether an approval by this account is among those that are missing.
    pub fn lacks_approval_of(&self, user: UserId) -> bool {
        self.needs.iter().any(|need| need.rule != Rule::TeamRequest && need.is_helped_by(user))
    }

    /// Whether an approval is missing that only Standcall calls stale.
    pub fn rests_on_stale_approvals(&self, pull: &Snapshot) -> bool {
        let stale = self.reviewers.iter().filter(|reviewer| reviewer.stale.is_some());
        let mut approvals = stale.filter_map(|reviewer| reviewer.decisive);
        self.state == State::Waiting && approvals.any(|approval| pull.github_counts(approval))
    }

    /// The findings that need nothing but the count.
    pub fn findings(&self, pull: &Snapshot) -> Vec<Finding> {
        let Approvals { required, source, fresh, stale, .. } = self.approvals;
        let mut findings = Vec::new();
        if fresh + stale > 0 && fresh < required {
            let detail = format!("{fresh} of the {required} required by {source}");
            findings.push(Finding { kind: FindingKind::ShortOfApprovals, detail });
        }
        for reviewer in &self.reviewers {
            let (Some(approval), Some(stale)) = (reviewer.decisive, reviewer.stale) else { continue };
            let commit = approval.commit.as_ref().map_or("a commit that is gone", |commit| commit.short());
            let counted = if pull.github_counts(approval) { "; GitHub still counts it" } else { "" };
            let detail = format!("{} approved {commit}; {stale}{counted}", reviewer.account.login);
            findings.push(Finding { kind: FindingKind::StaleApproval, detail });
        }
        findings
    }
}

fn state(pull: &Snapshot, policy: &Policy, unmet: bool) -> State {
    match pull.status {
        Status::Closed | Status::Merged => State::Closed,
        _ if is_set_aside(pull, policy)
            || pull.author.as_ref().is_some_and(|author| policy.ignores_author(author)) =>
        {
            State::Ignored
        }
        Status::Draft => State::Draft,
        Status::Open if policy.is_draft_title(&pull.title) => State::Draft,
        Status::Open if unmet => State::Waiting,
        Status::Open => State::Ready,
    }
}

/// It is ignored, whoever wrote it.
fn is_set_aside(pull: &Snapshot, policy: &Policy) -> bool {
    pull.lost || pull.repo.archived || labels::first_match(&policy.ignore_labels, &pull.labels).is_some()
}

/// It is ignored for its author alone, so a review that somebody else requests by hand is still told.
pub fn heeds_only_requests(pull: &Snapshot, policy: &Policy) -> bool {
    let is_live =
        pull.status == Status::Open && !is_set_aside(pull, policy) && !policy.is_draft_title(&pull.title);
    is_live && pull.author.as_ref().is_some_and(|author| policy.ignores_author(author))
}

fn required(pull: &Snapshot, policy: &Policy) -> (u32, Source) {
    match (pull.rules.ruleset_approvals, pull.rules.classic_approvals) {
        (0, 0) => (policy.required_approvals, Source::Policy),
        (ruleset, classic) if ruleset >= classic => (ruleset, Source::Ruleset),
        (_, classic) => (classic, Source::BranchProtection),
    }
}

fn reviewers<'a>(pull: &'a Snapshot, policy: &Policy, renewals: &[Renewal]) -> Vec<Reviewer<'a>> {
    let mut found = HashMap::new();
    for review in &pull.reviews {
        let reviewer = found.entry(review.by.id).or_insert_with(|| Reviewer::new(&review.by));
        reviewer.latest = Some(review);
        if review.kind == ReviewKind::Approved && pull.initiator() == Some(review.by.id) {
            (reviewer.decisive, reviewer.stale) = (None, None);
        } else if review.can_write && review.kind != ReviewKind::Commented {
            reviewer.decisive = Some(review);
            let is_renewed = renewals.iter().any(|renewal| renewal.keeps(review, pull, policy.stale));
            reviewer.stale = if is_renewed { None } else { staleness(review, pull, policy.stale) };
        }
    }
    count_bots(pull, &mut found);
    for request in &pull.requests {
        if let Requested::Account(account) = &request.of {
            let reviewer = found.entry(account.id).or_insert_with(|| Reviewer::new(account));
            reviewer.requested_at = Some(request.at.unwrap_or(pull.created_at));
        }
    }
    let mut reviewers: Vec<_> = found.into_values().collect();
    reviewers.retain(|reviewer| pull.author.as_ref().is_none_or(|author| author.id != reviewer.account.id));
    reviewers.sort_by_key(|reviewer| reviewer.account.login.folded());
    reviewers
}

/// A setting that no API shows lets Copilot's approval count. It must have, if GitHub is content with
/// fewer writers' approvals than its rules ask for.
fn count_bots(pull: &Snapshot, reviewers: &mut HashMap<UserId, Reviewer>) {
    let approves = |review: &&Review| review.kind == ReviewKind::Approved;
    let counted = reviewers.values().filter_map(|reviewer| reviewer.decisive).filter(approves).count() as u32;
    if pull.is_approved_on_github()
        && counted < pull.rules.ruleset_approvals.max(pull.rules.classic_approvals)
    {
        for bot in reviewers.values_mut().filter(|reviewer| reviewer.account.bot) {
            bot.decisive = bot.decisive.or(bot.latest.filter(approves));
        }
    }
}

fn staleness(review: &Review, pull: &Snapshot, when: StaleWhen) -> Option<Stale> {
    let commit = review.commit.as_ref();
    match (review.kind, when) {
        (ReviewKind::DismissedOnPush, _) => Some(Stale::DismissedOnPush),
        (ReviewKind::DismissedOnNewBase, _) => Some(Stale::DismissedOnNewBase),
        (ReviewKind::Approved, StaleWhen::Owned)
            if pull.since_review.get(&review.id).is_some_and(|since| since.only_others) =>
        {
            None
        }
        (ReviewKind::Approved, StaleWhen::Content | StaleWhen::Owned) => {
            let compared = |commit| pull.changes.get(commit).is_some_and(Option::is_some);
            let known = commit.is_some_and(compared) && compared(&pull.head);
            pull.changed_since(commit).then_some(if known {
                Stale::ChangeDiffers
            } else {
                Stale::CannotCompare
            })
        }
        // After a clean rebase GitHub moves an approval to the new head, so the commit alone proves nothing.
        (ReviewKind::Approved, StaleWhen::Head) => {
            (commit != Some(&pull.head) || pull.force_pushed_at > Some(review.at)).then_some(Stale::HeadMoved)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
