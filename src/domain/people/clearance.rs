//! Who may see a repository: whoever GitHub lets read it. A room has its own guard, in `disclosure.rs`.

use std::collections::HashSet;

use super::map::Map;
use super::roster::Entity;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{Login, RepoName, UserId};
use crate::domain::base::subject::SubjectRef;

/// A GitHub account, by as much as is known of it. The login may be one that it has given up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GitHubUser {
    pub id: Option<UserId>,
    pub login: Option<Login>,
}

impl GitHubUser {
    pub fn of(map: &Map, entity: &Entity) -> Option<Self> {
        let user = Self { id: map.user_id(entity), login: entity.github.as_ref().map(Login::folded) };
        (user.id.is_some() || user.login.is_some()).then_some(user)
    }

    /// A login counts only until its number is known.
    pub fn is(&self, account: &Account) -> bool {
        match self.id {
            Some(id) => id == account.id,
            None => self.has_login(&account.login),
        }
    }

    pub fn has_login(&self, login: &Login) -> bool {
        self.login == Some(login.folded())
    }
}

impl From<&Account> for GitHubUser {
    fn from(account: &Account) -> Self {
        Self { id: Some(account.id), login: Some(account.login.folded()) }
    }
}

/// Whoever is to be shown something.
#[derive(Clone, Debug, PartialEq)]
pub enum Onlooker {
    Operator,
    /// They see what any of these may read. With none, that is what is public.
    Users(Vec<GitHubUser>),
}

impl Onlooker {
    /// An agent sees what its owner may, besides what its own account may.
    pub fn of(map: &Map, entity: &Entity) -> Self {
        let mut users = Vec::from_iter(GitHubUser::of(map, entity));
        if entity.agent().is_some()
            && let Ok(owner) = map.person_of(entity)
        {
            users.extend(GitHubUser::of(map, owner));
        }
        Self::Users(users)
    }
}

/// The repositories that an onlooker was found to be allowed. One that nobody asked about is not among them.
#[derive(Debug)]
pub struct Clearance {
    everything: bool,
    repos: HashSet<RepoName>,
    incomplete: bool,
}

impl Clearance {
    /// Before GitHub has been asked anything.
    pub fn new(onlooker: &Onlooker) -> Self {
        Self { everything: *onlooker == Onlooker::Operator, repos: HashSet::new(), incomplete: false }
    }

    pub fn allow(&mut self, repo: RepoName) {
        self.repos.insert(repo);
    }

    pub fn note_no_answer(&mut self) {
        self.incomplete = true;
    }

    pub fn add(&mut self, other: Self) {
        self.repos.extend(other.repos);
        self.incomplete |= other.incomplete;
    }

    pub fn covers(&self, repo: &RepoName) -> bool {
        self.everything || self.repos.contains(repo)
    }

    /// A request is in no repository.
    pub fn covers_subject(&self, subject: &SubjectRef) -> bool {
        subject.repo().is_none_or(|repo| self.covers(repo))
    }

    /// Some repository is left out only because GitHub did not answer.
    pub fn is_incomplete(&self) -> bool {
        self.incomplete
    }
}

/// What to say beside a list that rests on an incomplete clearance.
pub const INCOMPLETE: &str = "GitHub did not say what you may read, so private repositories may be missing. Try again in a few minutes.";
