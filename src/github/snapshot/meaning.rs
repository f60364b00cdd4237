//! What GitHub's fields mean in the words of the rules.

use std::collections::{BTreeMap, HashMap};

use super::checks::summary;
use super::wire::{Event, Pull, PullReview};
use crate::domain::asks::cost::Cost;
use crate::domain::base::ids::CommitId;
use crate::domain::review::snapshot::{Decision, Review, ReviewKind, Status};
use crate::github::nodes::{Actor, id_of};

/// Nothing but its message marks this kind of dismissal.
const NEW_BASE: &str = "The merge-base changed";

impl PullReview {
    /// `None` for a deleted account's, and for one that is not submitted.
    pub fn as_review(&self, kind: ReviewKind) -> Option<Review> {
        Some(Review {
            id: self.id.clone(),
            by: self.author.as_ref()?.account()?,
            can_write: self.author_can_push_to_repository,
            kind,
            at: self.submitted_at?,
            commit: self.commit.as_ref().map(|commit| commit.oid.clone()),
        })
    }
}

impl Pull {
    pub fn status(&self) -> Status {
        match self.outline.state.as_str() {
            "MERGED" => Status::Merged,
            "CLOSED" => Status::Closed,
            _ if self.outline.is_draft => Status::Draft,
            _ => Status::Open,
        }
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status(), Status::Open | Status::Draft)
    }

    /// The verdicts, among the reviews that only comment.
    pub fn reviews_by_others(&self, commented: Vec<Review>) -> Vec<Review> {
        let mut by_github = HashMap::new();
        for event in self.timeline_items.iter() {
            if let Event::Dismissed {
                previous_review_state,
                dismissal_message,
                review: Some(review),
                pull_request_commit,
            } = event
                && previous_review_state == "APPROVED"
            {
                if dismissal_message.as_ref().is_some_and(|message| message.starts_with(NEW_BASE)) {
                    by_github.insert(&review.id, ReviewKind::DismissedOnNewBase);
                } else if pull_request_commit.is_some() {
                    by_github.insert(&review.id, ReviewKind::DismissedOnPush);
                }
            }
        }
        let mut reviews = commented;
        for review in self.reviews.iter().filter(|review| !self.is_author(review.author.as_ref())) {
            let kind = match review.state.as_str() {
                "APPROVED" => ReviewKind::Approved,
                "CHANGES_REQUESTED" => ReviewKind::ChangesRequested,
                "DISMISSED" => by_github.get(&review.id).copied().unwrap_or(ReviewKind::Dismissed),
                _ => continue,
            };
            reviews.extend(review.as_review(kind));
        }
        // GitHub lists them as they were begun, which can be long before they were submitted.
        reviews.sort_by_key(|review| review.at);
        reviews
    }

    pub fn decision(&self) -> Option<Decision> {
        match self.outline.review_decision.as_deref()? {
            "APPROVED" => Some(Decision::Approved),
            "CHANGES_REQUESTED" => Some(Decision::ChangesRequested),
            "REVIEW_REQUIRED" => Some(Decision::ReviewRequired),
            _ => None,
        }
    }

    /// For each reviewed commit, what the base was until it was next force-pushed.
    pub fn former_bases(&self, reviews: &[Review]) -> BTreeMap<CommitId, CommitId> {
        let former = |review: &Review| {
            let base = self.timeline_items.iter().find_map(|event| match event {
                Event::BaseForcePushed { created_at, before_commit } if *created_at >= review.at => {
                    Some(before_commit)
                }
                _ => None,
            });
            Some((review.commit.clone()?, base?.as_ref()?.oid.clone()))
        };
        reviews.iter().rev().filter_map(former).collect()
    }

    pub fn cost(&self, on_default_branch: bool) -> Cost {
        let below = match &self.below {
            Some(base) if !on_default_branch => {
                base.associated_pull_requests.iter().find(|pull| !pull.is_cross_repository)
            }
            _ => None,
        };
        Cost {
            additions: self.additions,
            deletions: self.deletions,
            files: self.changed_files,
            conflicts: self.outline.mergeable == "CONFLICTING",
            checks: summary(&self.standing_checks()),
            stacked_on: below.map(|pull| pull.number),
        }
    }

    /// An App that is not the author.
    pub fn is_another_app(&self, actor: Option<&Actor>) -> bool {
        matches!(actor, Some(Actor::Bot { .. })) && !self.is_author(actor)
    }

    pub fn is_author(&self, actor: Option<&Actor>) -> bool {
        id_of(actor).is_some_and(|id| Some(id) == id_of(self.author.as_ref()))
    }
}
