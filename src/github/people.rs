//! Who has lately been at work in a repository, by login.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::error::Error;
use super::graphql::Page;
use super::nodes::Actor;
use super::transport::Call;
use crate::domain::base::ids::{Login, RepoName};

/// The people behind one merged pull request. Bots are left out.
pub struct Credits {
    pub author: Option<Login>,
    pub reviewers: BTreeSet<Login>,
}

impl Client {
    /// The installation's repositories that are not archived, each with the time of its last push.
    pub async fn live_repos(&self) -> Result<Vec<(RepoName, Option<Timestamp>)>, Error> {
        #[derive(Deserialize)]
        struct Covered {
            repositories: Vec<Pushed>,
        }
        #[derive(Deserialize)]
        struct Pushed {
            full_name: RepoName,
            archived: bool,
            pushed_at: Option<Timestamp>,
        }
        let call = Call::get(self.transport.rest(&["installation", "repositories"]), "Metadata: read");
        let repos = self.list(call, |page: Covered| page.repositories).await?.into_iter();
        Ok(repos.filter(|repo| !repo.archived).map(|repo| (repo.full_name, repo.pushed_at)).collect())
    }

    /// The address on their profile. GitHub lets only one that they have verified stand there.
    pub async fn public_email(&self, login: &Login) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Profile {
            email: Option<String>,
        }
        let call = Call::get(self.transport.rest(&["users", login.as_str()]), "Metadata: read");
        Ok(self.call(&call).await?.json::<Profile>()?.email)
    }

    /// An account is the one member of itself.
    pub async fn is_member(&self, organisation: &str, login: &Login) -> Result<bool, Error> {
        if organisation.eq_ignore_ascii_case(login.as_str()) {
            return Ok(true);
        }
        let call = Call::get(
            self.transport.rest(&["orgs", organisation, "members", login.as_str()]),
            "Members: read",
        );
        match self.call(&call).await {
            Err(Error::Gone) => Ok(false),
            reply => Ok(reply?.status == http::StatusCode::NO_CONTENT),
        }
    }

    /// Of the latest 25 merged pull requests, those that were merged after `since`. It costs one point.
    pub async fn credits(&self, repo: &RepoName, since: Timestamp) -> Result<Vec<Credits>, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            pull_requests: Page<Work>,
        }
        /// A pull request, or a review of one.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Work {
            author: Option<Actor>,
            merged_at: Option<Timestamp>,
            reviews: Option<Page<Work>>,
        }
        let person =
            |work: &Work| Some(work.author.as_ref()?.account().filter(|account| !account.bot)?.login);
        let credits = |pull: &Work| {
            let author = person(pull);
            let reviewers = pull.reviews.iter().flat_map(Page::iter).filter_map(person);
            Credits { reviewers: reviewers.filter(|login| Some(login) != author.as_ref()).collect(), author }
        };
        let found: Found = self.query_paged("Merges", repo, 25, json!({})).await?;
        Ok(found.pull_requests.iter().filter(|pull| pull.merged_at > Some(since)).map(credits).collect())
    }
}
