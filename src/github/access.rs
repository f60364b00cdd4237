//! Who may read and review: readers, writers and teams. All of it is cached.

use crate::locks::lock;
use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::busy::Busy;
use super::cache::Cache;
use super::client::Client;
use super::error::Error;
use super::people::Questions;
use super::rules::ListedRules;
use super::transport::Call;
use crate::domain::base::account::Account;
use crate::domain::base::codeowners::CodeOwners;
use crate::domain::base::ids::{Login, RepoId, RepoName, UserId};
use crate::domain::people::clearance::GitHubUser;
use crate::domain::review::snapshot::{Owners, Repo};

/// Of a hundred collaborators each. Anybody after those is asked about singly.
const READER_PAGES: usize = 3;

#[derive(Default)]
pub struct Access {
    pub rules: Cache<(RepoId, String), Arc<ListedRules>>,
    /// A refusal is kept too, so that it is not asked for again at every read.
    writers: Cache<RepoId, Result<Vec<Account>, Error>>,
    write_access: Cache<(RepoId, UserId), Option<bool>>,
    first_readers: Cache<RepoId, Arc<Vec<Account>>>,
    other_readers: Cache<(RepoId, GitHubUser), bool>,
    pub memberships: Cache<(String, GitHubUser), bool>,
    pub questions: Questions,
    pub busy: Cache<String, Busy>,
    members: Cache<String, Vec<Account>>,
    team_slugs: Cache<i64, Option<String>>,
    pub code_owners: Cache<(RepoId, String), Arc<CodeOwners>>,
    pub rejected_owners: Cache<(RepoId, String), Arc<HashSet<String>>>,
}

#[derive(Deserialize)]
pub struct User {
    id: UserId,
    login: Login,
    #[serde(rename = "type")]
    kind: String,
    permissions: Option<Permissions>,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
struct Granted {
    /// Every role is reduced to `admin`, `write`, `read` or `none`.
    permission: String,
}

impl From<User> for Account {
    fn from(user: User) -> Self {
        Self { id: user.id, login: user.login, bot: user.kind == "Bot" }
    }
}

impl Client {
    /// Drops the cached members, readers, writers, rules and CODEOWNERS files.
    pub fn forget_access(&self) {
        let Access {
            rules,
            writers,
            write_access,
            first_readers,
            other_readers,
            memberships,
            questions: _,
            busy,
            members,
            team_slugs,
            code_owners,
            rejected_owners,
        } = &self.access;
        rules.clear();
        writers.clear();
        write_access.clear();
        first_readers.clear();
        other_readers.clear();
        memberships.clear();
        busy.clear();
        members.clear();
        team_slugs.clear();
        code_owners.clear();
        rejected_owners.clear();
    }

    /// One list answers for most people. It lacks those who read an internal repository through the enterprise.
    pub async fn may_read(&self, repo: &Repo, user: &GitHubUser) -> Result<bool, Error> {
        let now = self.time.now();
        let listed = self.access.first_readers.get(repo.id, now, self.first_readers(repo)).await?;
        if listed.iter().any(|reader| user.is(reader)) {
            return Ok(true);
        }
        let read = async {
            let route = |login: &Login| {
                let url = self.in_repo(&repo.name, &["collaborators", login.as_str(), "permission"]);
                Call::get(url, "Metadata: read")
            };
            let Some(reply) = self.ask_about(user, route).await? else { return Ok(false) };
            Ok(matches!(&*reply.json::<Granted>()?.permission, "admin" | "write" | "read"))
        };
        self.access.other_readers.get((repo.id, user.clone()), now, read).await
    }

    async fn first_readers(&self, repo: &Repo) -> Result<Arc<Vec<Account>>, Error> {
        let url = self.in_repo(&repo.name, &["collaborators"]);
        let mut call = Call::get(url, "Metadata: read").query("per_page", "100");
        let mut readers = Vec::new();
        for _ in 0..READER_PAGES {
            let Some(reply) = self.ask(&call).await? else { break };
            readers.extend(reply.json::<Vec<User>>()?.into_iter().map(Account::from));
            let Some(next) = reply.next_page(&call) else { break };
            call = next;
        }
        Ok(Arc::new(readers))
    }

    /// The collaborators who may push.
    pub async fn writers(&self, repo: &Repo) -> Result<Vec<Account>, Error> {
        let read = async {
            let call = Call::get(self.in_repo(&repo.name, &["collaborators"]), "Metadata: read");
            let can_push = |user: &User| user.permissions.as_ref().is_some_and(|may| may.push);
            match self.list(call.query("permission", "push"), |page: Vec<User>| page).await {
                Ok(users) => Ok(Ok(users.into_iter().filter(can_push).map(Account::from).collect())),
                Err(refusal @ Error::Forbidden(_)) => Ok(Err(refusal)),
                Err(other) => Err(other),
            }
        };
        self.access.writers.get(repo.id, self.time.now(), read).await?
    }

    /// The same, whatever is cached.
    pub async fn writers_now(&self, repo: &Repo) -> Result<Vec<Account>, Error> {
        self.access.writers.forget(&repo.id);
        self.writers(repo).await
    }

    /// `None` if these credentials are not told.
    pub(super) async fn can_write(&self, repo: &Repo, account: &Account) -> Result<Option<bool>, Error> {
        let read = async {
            let url = self.in_repo(&repo.name, &["collaborators", account.login.as_str(), "permission"]);
            let Some(reply) = unless_hidden(self.call(&Call::get(url, "Metadata: read")).await)? else {
                return Ok(None);
            };
            Ok(Some(!matches!(&*reply.json::<Granted>()?.permission, "read" | "none")))
        };
        self.access.write_access.get((repo.id, account.id), self.time.now(), read).await
    }

    pub async fn request_review(&self, repo: &RepoName, number: u32, of: &Login) -> Result<(), Error> {
        let url = self.in_repo(repo, &["pulls", &number.to_string(), "requested_reviewers"]);
        lock(&self.limits).admit_request(self.time.now())?;
        self.call(&Call::post(url, json!({ "reviewers": [of] }), "Pull requests: write")).await.map(drop)
    }

    /// `name` is `organization/slug`.
    pub async fn team(&self, name: &str) -> Result<Owners, Error> {
        let read = async { Ok(unless_hidden(self.team_members(name).await)?.unwrap_or_default()) };
        let members = self.access.members.get(name.to_ascii_lowercase(), self.time.now(), read).await?;
        Ok(Owners { label: name.to_owned(), members })
    }

    /// Rulesets name a team only by its number.
    pub(super) async fn team_by_id(
        &self,
        repo: &Repo,
        organization: Option<i64>,
        id: i64,
    ) -> Result<Owners, Error> {
        #[derive(Deserialize)]
        struct Team {
            slug: String,
        }
        let read = async {
            let Some(organization) = organization else { return Ok(None) };
            let url =
                self.transport.rest(&["organizations", &organization.to_string(), "team", &id.to_string()]);
            let reply = unless_hidden(self.call(&Call::get(url, "Members: read")).await)?;
            reply.map(|reply| reply.json().map(|team: Team| team.slug)).transpose()
        };
        match self.access.team_slugs.get(id, self.time.now(), read).await? {
            Some(slug) => self.team(&format!("{}/{slug}", repo.name.owner_and_name().0)).await,
            None => Ok(Owners { label: format!("team {id}"), members: Vec::new() }),
        }
    }
}

/// `None` for what these credentials will never see, so that it does not block a read for ever.
pub(super) fn unless_hidden<T>(outcome: Result<T, Error>) -> Result<Option<T>, Error> {
    match outcome {
        Err(Error::Forbidden(_) | Error::Gone) => Ok(None),
        other => other.map(Some),
    }
}
