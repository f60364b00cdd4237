//! The cheap, wide reads: repositories, open pull requests and merged history.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::digest;
use super::error::Error;
use super::graphql::Page;
use super::nodes::{Actor, File, Outline, RepoNode, id_of};
use super::rules::BranchRules;
use super::transport::RouteQuery;
use crate::domain::base::ids::{Fingerprint, RepoId, RepoName};
use crate::domain::review::snapshot::{Merge, Repo};

/// One page of a repository's open pull requests.
#[derive(Clone, Debug)]
pub struct Listing {
    pub repo: Repo,
    /// Of the default branch's review rules.
    pub rules: Fingerprint,
    /// Oldest first.
    pub pulls: Vec<(u32, Fingerprint)>,
    pub next: Option<String>,
}

#[derive(Deserialize)]
struct RestRepo {
    id: RepoId,
    full_name: RepoName,
    private: bool,
    archived: bool,
}

impl From<RestRepo> for Repo {
    fn from(repo: RestRepo) -> Self {
        Self { id: repo.id, name: repo.full_name, private: repo.private, archived: repo.archived }
    }
}

impl Client {
    /// Every repository that the installation covers.
    pub async fn repos(&self) -> Result<Vec<Repo>, Error> {
        #[derive(Deserialize)]
        struct Covered {
            repositories: Vec<RestRepo>,
        }
        let call = RouteQuery::get(self.transport.rest(&["installation", "repositories"]), "Metadata: read");
        let repos = self.list(call, |page: Covered| page.repositories).await?;
        Ok(repos.into_iter().map(Repo::from).collect())
    }

    /// Every repository of an organisation or a person that these credentials can see.
    pub async fn repos_of(&self, owner: &str) -> Result<Vec<Repo>, Error> {
        let list = |kind| {
            self.list(
                RouteQuery::get(self.transport.rest(&[kind, owner, "repos"]), "Metadata: read"),
                |page: Vec<RestRepo>| page,
            )
        };
        let repos = match list("orgs").await {
            Err(Error::Gone) => list("users").await,
            repos => repos,
        };
        Ok(repos?.into_iter().map(Repo::from).collect())
    }

    /// Up to 100, for two points.
    pub async fn open_pulls(&self, repo: &RepoName, after: Option<&str>) -> Result<Listing, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            #[serde(flatten)]
            repo: RepoNode,
            default_branch_ref: Option<BranchRules>,
            pull_requests: Page<Outline>,
        }
        let found: Found = self.query("OpenPulls", repo, json!({ "cursor": after })).await?;
        Ok(Listing {
            repo: found.repo.into(),
            rules: digest(
                &found.default_branch_ref.as_ref().map(|branch| (branch.shown(), branch.for_merging())),
            )
            .into(),
            pulls: found.pull_requests.iter().map(|pull| (pull.number, pull.fingerprint())).collect(),
            next: found.pull_requests.next(),
        })
    }

    /// Up to 50 for one point, the most recently updated first, each with its first 100 paths.
    pub async fn merges(
        &self,
        repo: &RepoName,
        after: Option<&str>,
    ) -> Result<(Vec<Merge>, Option<String>), Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            pull_requests: Page<Merged>,
        }
        let found: Found = self.query("Merges", repo, json!({ "cursor": after })).await?;
        Ok((found.pull_requests.iter().filter_map(Merged::merge).collect(), found.pull_requests.next()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Merged {
    number: u32,
    merged_at: Option<Timestamp>,
    author: Option<Actor>,
    files: Option<Page<File>>,
    reviews: Option<Page<Reviewed>>,
}

#[derive(Deserialize)]
struct Reviewed {
    author: Option<Actor>,
}

impl Merged {
    fn merge(&self) -> Option<Merge> {
        let author = id_of(self.author.as_ref());
        let reviews = self.reviews.iter().flat_map(Page::iter);
        let reviewers: BTreeSet<_> = reviews.filter_map(|review| id_of(review.author.as_ref())).collect();
        Some(Merge {
            number: self.number,
            at: self.merged_at?,
            author,
            paths: self.files.iter().flat_map(Page::iter).map(|file| file.path.clone()).collect(),
            reviewers: reviewers.into_iter().filter(|id| Some(*id) != author).collect(),
        })
    }
}
