//! The cheap, wide reads: repositories, open pull requests and merged history.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::unless_hidden;
use super::client::Client;
use super::digest;
use super::error::Error;
use super::graphql::{Page, QUERIES};
use super::nodes::{Actor, Count, File, Outline, RepoNode, id_of};
use super::rules::BranchRules;
use super::transport::Call;
use crate::domain::base::ids::{RepoId, RepoName};
use crate::domain::review::snapshot::{Merge, Repo};
use crate::domain::review::sweeping::{Listed, PAGE, Pulse};

/// Pages of 50 have been seen to time out.
const MERGES_AT_ONCE: usize = 25;
const PULSES_AT_ONCE: usize = 40;

/// One page of a repository's pull requests.
#[derive(Clone, Debug)]
pub struct Listing {
    pub repo: Repo,
    pub pulse: Pulse,
    pub pulls: Vec<Listed>,
    pub next: Option<String>,
}

/// A repository of the installation.
pub struct Covered {
    pub repo: Repo,
    node_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PulseNode {
    default_branch_ref: Option<BranchRules>,
    open: Count,
    latest: Page<Updated>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Updated {
    updated_at: Timestamp,
}

impl From<PulseNode> for Pulse {
    fn from(node: PulseNode) -> Self {
        let rules = node.default_branch_ref.map(|branch| (branch.shown(), branch.for_merging()));
        let latest = node.latest.iter().next().map(|pull| pull.updated_at);
        Self { rules: digest(&rules).into(), open: node.open.total_count, latest }
    }
}

#[derive(Deserialize)]
struct RestRepo {
    id: RepoId,
    node_id: String,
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
        Ok(self.covered().await?.into_iter().map(|covered| covered.repo).collect())
    }

    /// The same, fit to be probed.
    pub async fn covered(&self) -> Result<Vec<Covered>, Error> {
        #[derive(Deserialize)]
        struct Found {
            repositories: Vec<RestRepo>,
        }
        let call = Call::get(self.transport.rest(&["installation", "repositories"]), "Metadata: read");
        let repos = self.list(call, |page: Found| page.repositories).await?.into_iter();
        Ok(repos.map(|repo| Covered { node_id: repo.node_id.clone(), repo: repo.into() }).collect())
    }

    /// Every repository of an organisation or a person that these credentials can see.
    pub async fn repos_of(&self, owner: &str) -> Result<Vec<Repo>, Error> {
        let get = |path: &[&str]| Call::get(self.transport.rest(path), "Metadata: read");
        let list = |call| self.list(call, |page: Vec<RestRepo>| page);
        let repos = match list(get(&["orgs", owner, "repos"])).await {
            // A person's own list has only what is public. The rest is in the list of the token's user.
            Err(Error::Gone) => {
                let mut repos = list(get(&["users", owner, "repos"])).await?;
                let mine = list(get(&["user", "repos"]).query("affiliation", "owner,collaborator")).await;
                let is_hidden = |repo: &RestRepo| {
                    repo.private && repo.full_name.owner_and_name().0.eq_ignore_ascii_case(owner)
                };
                repos.extend(unless_hidden(mine)?.into_iter().flatten().filter(is_hidden));
                repos
            }
            repos => repos?,
        };
        Ok(repos.into_iter().map(Repo::from).collect())
    }

    /// Probes the first few of `repos`, and at least one, for one point. `None` where GitHub did not say.
    pub async fn pulses(&self, repos: &[Covered]) -> Result<Vec<Option<Pulse>>, Error> {
        #[derive(Deserialize)]
        struct Found {
            nodes: Vec<Option<PulseNode>>,
        }
        let ask = |size| async move {
            let ids: Vec<_> = repos.iter().take(size).map(|repo| &repo.node_id).collect();
            let mut nodes =
                self.run::<Found>(QUERIES, "Pulses", json!({ "ids": ids })).await?.data.nodes.into_iter();
            Ok(ids.iter().map(|_| nodes.next().flatten().map(Pulse::from)).collect())
        };
        self.sizes.fit("Pulses", PULSES_AT_ONCE, ask).await
    }

    /// A page for one point, oldest first.
    pub async fn open_pulls(&self, repo: &RepoName, after: Option<&str>) -> Result<Listing, Error> {
        self.listing("OpenPulls", repo, json!({ "cursor": after })).await
    }

    /// One page of those in any state, the most recently updated first.
    pub async fn recent_pulls(&self, repo: &RepoName) -> Result<Listing, Error> {
        self.listing("RecentPulls", repo, json!({})).await
    }

    async fn listing(&self, operation: &str, repo: &RepoName, variables: Value) -> Result<Listing, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            #[serde(flatten)]
            repo: RepoNode,
            #[serde(flatten)]
            pulse: PulseNode,
            pull_requests: Page<Outline>,
        }
        let found: Found = self.query_paged(operation, repo, PAGE as usize, variables).await?;
        let listed = |pull: &Outline| Listed {
            number: pull.number,
            open: pull.state == "OPEN",
            updated_at: pull.updated_at,
            unsettled: pull.is_unsettled(),
            fingerprint: pull.fingerprint(),
        };
        Ok(Listing {
            repo: found.repo.into(),
            pulse: found.pulse.into(),
            pulls: found.pull_requests.iter().map(listed).collect(),
            next: found.pull_requests.next(),
        })
    }

    /// A page for one point, the most recently updated first, each with its first 100 paths.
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
        let found: Found =
            self.query_paged("Merges", repo, MERGES_AT_ONCE, json!({ "cursor": after })).await?;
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
