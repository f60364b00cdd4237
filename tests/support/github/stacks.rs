//! Stacked pull requests, and bases that move.

use serde_json::json;

use super::GitHub;
use super::pr::{NewPr, Pr};
use super::state::Event;

impl GitHub {
    /// Opens a pull request on the branch of `lower`, and makes a stack of the two.
    pub async fn open_above(&self, lower: &Pr, new: NewPr<'_>) -> Pr {
        let (below, base_branch) = (lower.with(|pull| pull.head.clone()), &format!("topic-{}", lower.number));
        let (repo, number) = self.state().open(&NewPr { base_branch, ..new });
        let upper = Pr { github: self.clone(), repo, number };
        let head = upper.with(|pull| {
            (pull.head.base, pull.head.below, pull.stacked) = (below.oid, below.paths, true);
            pull.head.clone()
        });
        self.state().commits.insert(head.oid.clone(), head);
        upper.announce(&mut self.state(), "pull_request", json!({ "action": "stacked" }));
        self.flush_webhooks().await;
        upper
    }
}

impl Pr {
    /// `lower` has been force-pushed, and this is rebased onto it with the same change.
    pub async fn restack(&self, lower: &Pr) {
        let below = lower.with(|pull| pull.head.clone());
        self.with(|pull| {
            pull.events.push((pull.updated_at, Event::BaseForcePushed { from: pull.head.base.clone() }));
        });
        self.commit(true, |commit| (commit.base, commit.below) = (below.oid, below.paths)).await;
    }

    /// The one below has been squashed into `main`, so GitHub rebases this and points it there.
    pub async fn retarget(&self) {
        let base = self.github.state().next_hash();
        self.with(|pull| pull.base_branch = "main".into());
        self.commit(true, |commit| (commit.base, commit.below) = (base, [].into())).await;
    }

    /// GitHub dismisses every approval, with no push.
    pub async fn change_merge_base(&self) {
        self.act(|state| {
            let pull = state.repos[self.repo].pull_mut(self.number);
            for review in pull.reviews.iter_mut().filter(|review| review.state == "APPROVED") {
                review.state = "DISMISSED";
                pull.events.push((pull.updated_at, Event::DismissedForBase { review: review.id }));
            }
            self.announce(state, "pull_request_review", json!({ "action": "dismissed" }));
        })
        .await;
    }
}
