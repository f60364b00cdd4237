//! What GitHub's fields mean in the words of the rules.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::checks::CheckList;
use super::wire::{Event, Pull, PullReview};
use crate::domain::asks::cost::{Checks, Cost};
use crate::domain::base::account::Account;
use crate::domain::base::ids::CommitId;
use crate::domain::review::snapshot::{Review, ReviewKind, Status};
use crate::github::nodes::{Actor, id_of};

/// Nothing but its message marks this kind of dismissal.
const NEW_BASE: &str = "The merge-base changed";

impl Pull {
    pub fn status(&self) -> Status {
        match self.outline.state.as_str() {
            "MERGED" => Status::Merged,
            "CLOSED" => Status::Closed,
            _ if self.outline.is_draft => Status::Draft,
            _ => Status::Open,
        }
    }

    pub fn reviews_by_others(&self) -> Vec<Review> {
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
        let convert = |review: &PullReview| {
            let kind = match review.state.as_str() {
                "APPROVED" => ReviewKind::Approved,
                "CHANGES_REQUESTED" => ReviewKind::ChangesRequested,
                "COMMENTED" => ReviewKind::Commented,
                "DISMISSED" => by_github.get(&review.id).copied().unwrap_or(ReviewKind::Dismissed),
                _ => return None,
            };
            Some(Review {
                id: review.id.clone(),
                by: review.author.as_ref()?.account()?,
                can_write: review.author_can_push_to_repository,
                kind,
                at: review.submitted_at?,
                commit: review.commit.as_ref().map(|commit| commit.oid.clone()),
            })
        };
        let others = self.reviews.iter().filter(|review| !self.is_author(review.author.as_ref()));
        let mut reviews: Vec<_> = others.filter_map(convert).collect();
        // GitHub lists them as they were begun, which can be long before they were submitted.
        reviews.sort_by_key(|review| review.at);
        reviews
    }

    pub fn author_replied_at(&self) -> Option<Timestamp> {
        self.author_reply_times().max()
    }

    pub fn author_reply_times(&self) -> impl Iterator<Item = Timestamp> {
        let reviews = self.reviews.iter().filter(|review| self.is_author(review.author.as_ref()));
        let comments = self.comments.iter().filter(|comment| self.is_author(comment.author.as_ref()));
        reviews.filter_map(|review| review.submitted_at).chain(comments.map(|comment| comment.created_at))
    }

    /// Whether the comments that are still unread could hold the author's answer to a review.
    pub fn may_hide_a_reply(&self) -> bool {
        self.comments.next().is_some()
            && self.reviews.iter().next().is_some()
            && self.author_commented_at().is_none()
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

    pub fn force_pushed_at(&self) -> Option<Timestamp> {
        self.timeline_items.iter().rev().find_map(|event| match event {
            Event::ForcePushed { created_at, .. } => Some(*created_at),
            _ => None,
        })
    }

    /// GitHub records who pushed only for a force push. Otherwise the commit has to say.
    pub fn pusher(&self) -> Option<Account> {
        let forced = self.timeline_items.iter().rev().find_map(|event| match event {
            Event::ForcePushed { actor, after_commit: Some(commit), .. }
                if commit.oid == self.outline.head_ref_oid =>
            {
                actor.as_ref()?.account()
            }
            _ => None,
        });
        forced.or_else(|| {
            let commit = &self.commits.iter().next_back()?.commit;
            let mut users =
                commit.committer.iter().chain(&commit.author).filter_map(|signed| signed.user.as_ref());
            // Whatever is done on the website is committed by this account.
            users.find(|user| !matches!(user, Actor::User { login, .. } if login == "web-flow"))?.account()
        })
    }

    pub fn cost(&self, on_default_branch: bool) -> Cost {
        let stack =
            self.base_ref.as_ref().and_then(|base| base.stack.as_ref()).filter(|_| !on_default_branch);
        let below = stack.and_then(|stack| stack.iter().find(|pull| !pull.is_cross_repository));
        Cost {
            additions: self.additions,
            deletions: self.deletions,
            files: self.changed_files,
            conflicts: self.outline.mergeable == "CONFLICTING",
            checks: self.checks.as_ref().map_or(Checks::None, CheckList::summary),
            stacked_on: below.map(|pull| pull.number),
        }
    }

    fn author_commented_at(&self) -> Option<Timestamp> {
        self.comments
            .iter()
            .rfind(|comment| self.is_author(comment.author.as_ref()))
            .map(|own| own.created_at)
    }

    pub fn is_author(&self, actor: Option<&Actor>) -> bool {
        id_of(actor).is_some_and(|id| Some(id) == id_of(self.author.as_ref()))
    }
}
