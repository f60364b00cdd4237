//! What the timeline says of pushes, requests, drafts and labels.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::wire::{Event, Mark, Pull, Signed};
use crate::domain::base::account::Account;
use crate::domain::review::comments::Deed;
use crate::domain::review::pushes::{Push, put_in_order};
use crate::domain::review::snapshot::{Asked, Review};
use crate::github::nodes::Actor;

const REQUESTS_KEPT: usize = 100;
/// Whatever is done on the website is committed by this account.
const WEBSITE: &str = "web-flow";

impl Pull {
    /// Each force push with the head that it replaced, and then the commits since the last of them.
    pub fn pushes(&self, reviews: &[Review]) -> Vec<Push> {
        let mut pushes = Vec::new();
        for event in self.timeline_items.iter() {
            let Event::ForcePushed { created_at, actor, before_commit, after_commit } = event else {
                continue;
            };
            if let Some(before) = before_commit {
                pushes.push(Push { at: before.committed_date.min(*created_at), ..before.as_push() });
            }
            if let Some(after) = after_commit {
                pushes.push(Push { commit: after.oid.clone(), by: account(actor), at: *created_at });
            }
        }
        let commits: Vec<_> = self.commits.iter().map(|listed| &listed.commit).collect();
        let forced =
            pushes.last().and_then(|push| commits.iter().position(|commit| commit.oid == push.commit));
        pushes
            .extend(commits.iter().skip(forced.map_or(0, |place| place + 1)).map(|commit| commit.as_push()));

        let head = &self.outline.head_ref_oid;
        if pushes.last().is_none_or(|push| push.commit != *head) {
            pushes.push(Push { commit: head.clone(), by: None, at: self.created_at });
        }
        let reviewed: HashMap<_, _> =
            reviews.iter().filter_map(|review| Some((review.commit.as_ref()?, review.at))).collect();
        put_in_order(&mut pushes, self.outline.updated_at, |commit| reviewed.get(commit).copied());
        pushes
    }

    pub fn force_pushed_at(&self) -> Option<Timestamp> {
        self.timeline_items.iter().rev().find_map(|event| match event {
            Event::ForcePushed { created_at, .. } => Some(*created_at),
            _ => None,
        })
    }

    pub fn asked(&self) -> Vec<Asked> {
        let mut asked = Vec::new();
        for event in self.timeline_items.iter() {
            if let Event::Requested { created_at, requested_reviewer, .. } = event
                && let Some(who) = account(requested_reviewer)
            {
                asked.push(Asked { who, at: *created_at });
            }
        }
        asked.split_off(asked.len().saturating_sub(REQUESTS_KEPT))
    }

    pub fn drafted(&self) -> Option<Deed> {
        match self.drafting.iter().next_back()? {
            Mark::Drafted { created_at, actor } if self.outline.is_draft => {
                Some(Deed { by: account(actor), at: *created_at })
            }
            _ => None,
        }
    }

    pub fn ready_at(&self) -> Option<Timestamp> {
        match self.drafting.iter().next_back()? {
            Mark::Ready { created_at } if !self.outline.is_draft => Some(*created_at),
            _ => None,
        }
    }

    pub fn labelled(&self) -> BTreeMap<String, Deed> {
        let mut labelled = BTreeMap::new();
        for mark in self.labelling.iter() {
            if let Mark::Labelled { created_at, actor, label } = mark
                && self.labels.iter().any(|present| present.name == label.name)
            {
                labelled.insert(label.name.clone(), Deed { by: account(actor), at: *created_at });
            }
        }
        labelled
    }
}

impl Signed {
    /// GitHub records who pushed only for a force push. Otherwise the commit has to say.
    fn as_push(&self) -> Push {
        let mut signers =
            self.committer.iter().chain(&self.author).filter_map(|signed| account(&signed.user));
        let by = signers.find(|signer| signer.login.as_str() != WEBSITE);
        Push { commit: self.oid.clone(), by, at: self.committed_date }
    }
}

fn account(actor: &Option<Actor>) -> Option<Account> {
    actor.as_ref()?.account()
}
