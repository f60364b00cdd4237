//! Who is who in a conversation.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::domain::base::account::Account;
use crate::domain::base::ids::{CommitId, Login, RemarkId, UserId};
use crate::domain::base::policy::Policy;
use crate::domain::people::map::Map;
use crate::domain::review::comments::Comment;
use crate::domain::review::snapshot::Snapshot;

/// What Standcall knows of a conversation and GitHub does not.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub policy: &'a Policy,
    pub map: &'a Map,
    /// Those whom Standcall asked for a review.
    pub picked: &'a [UserId],
    /// Somebody who has the author's steps, so that their comments are answers.
    pub acts_for_author: Option<UserId>,
    pub handed_back: &'a [HandBack],
}

/// A `not mine`. A reviewer's is a new remark, and the author's answers everything.
#[derive(Clone, Debug)]
pub struct HandBack {
    pub by: Account,
    /// They said it of a review, even if they have taken the author's place since.
    pub as_reviewer: bool,
    pub id: RemarkId,
    pub at: Timestamp,
    pub head: CommitId,
}

#[cfg(test)]
impl<'a> Setting<'a> {
    pub fn new(policy: &'a Policy, map: &'a Map) -> Self {
        Self { policy, map, picked: &[], acts_for_author: None, handed_back: &[] }
    }
}

/// An App, or a plain account that is listed as a bot or is named like one.
pub fn is_bot(account: &Account, policy: &Policy, map: &Map) -> bool {
    let login = stem(&account.login);
    let is_listed = policy.bot_logins.iter().chain(&policy.review_bots).any(|listed| stem(listed) == login);
    if account.bot || is_listed {
        return true;
    }
    let is_named_like_one = login.ends_with("-bot") || login.ends_with("-robot");
    is_named_like_one && !map.behind(account).is_ok_and(|entity| entity.person().is_some())
}

/// In lower case, and without `[bot]`.
pub(super) fn stem(login: &Login) -> String {
    login.folded().as_str().trim_end_matches("[bot]").to_owned()
}

pub(super) struct Parties<'a> {
    pub pull: &'a Snapshot,
    pub setting: Setting<'a>,
    asked: HashSet<UserId>,
}

impl<'a> Parties<'a> {
    pub fn new(pull: &'a Snapshot, setting: &Setting<'a>) -> Self {
        let requested = pull.requests_of_accounts().map(|(account, _)| account.id);
        Self { pull, setting: *setting, asked: requested.chain(setting.picked.iter().copied()).collect() }
    }

    pub fn is_author(&self, user: UserId) -> bool {
        self.pull.author.as_ref().is_some_and(|author| author.id == user)
    }

    pub fn is_authors_side(&self, user: UserId) -> bool {
        self.is_author(user) || self.setting.acts_for_author == Some(user)
    }

    pub fn is_bot(&self, account: &Account) -> bool {
        is_bot(account, self.setting.policy, self.setting.map)
    }

    pub fn is_in_map(&self, account: &Account) -> bool {
        self.setting.map.behind(account).is_ok()
    }

    pub fn was_asked(&self, user: UserId) -> bool {
        self.asked.contains(&user)
    }

    /// Whether the author owes this account an answer at all.
    pub fn has_a_say(&self, account: &Account, can_write: bool) -> bool {
        can_write || self.was_asked(account.id) || self.is_in_map(account)
    }

    pub fn names_author(&self, comment: &Comment) -> bool {
        comment.to.iter().any(|user| self.is_authors_side(*user))
    }
}
