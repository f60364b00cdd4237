//! What takes a further call, and only for a few pull requests.

use serde::Deserialize;
use serde_json::json;

use super::wire::Pull;
use crate::domain::base::ids::RepoName;
use crate::domain::review::snapshot::Owners;
use crate::github::access::unless_hidden;
use crate::github::client::Client;
use crate::github::error::Error;
use crate::github::graphql::Page;
use crate::github::nodes::Actor;
use crate::github::rules::BranchRules;
use crate::github::transport::Call;

const NEEDS: &str = "Pull requests: read";

pub struct Changed {
    /// A file that was moved is here under both its paths.
    pub paths: Vec<String>,
    pub files: u32,
    pub are_all: bool,
}

impl Client {
    /// The branch at the bottom of its stack, with its rules. It is asked of REST, where a server that
    /// has no stacks just leaves the field out.
    pub(super) async fn stack_base(
        &self,
        repo: &RepoName,
        number: u32,
    ) -> Result<Option<(String, BranchRules)>, Error> {
        #[derive(Deserialize)]
        struct Stacked {
            stack: Option<Stack>,
        }
        #[derive(Deserialize)]
        struct Stack {
            base: Ref<String>,
        }
        #[derive(Deserialize)]
        struct Ref<T> {
            r#ref: T,
        }
        let call = Call::get(self.in_repo(repo, &["pulls", &number.to_string()]), NEEDS);
        let Some(stack) = self.call(&call).await?.json::<Stacked>()?.stack else { return Ok(None) };
        let branch = stack.base.r#ref;
        let found: Ref<Option<BranchRules>> =
            self.query("Branch", repo, json!({ "branch": format!("refs/heads/{branch}") })).await?;
        Ok(Some((branch, found.r#ref.unwrap_or_default())))
    }

    /// The enterprise teams among the requests, in their order, each with its first 100 members.
    pub(super) async fn enterprise_teams(&self, repo: &RepoName, number: u32) -> Result<Vec<Owners>, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Found {
            pull_request: Requests,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Requests {
            review_requests: Page<Request>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Request {
            requested_reviewer: Option<Team>,
        }
        /// Empty for any other kind of reviewer.
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Team {
            combined_slug: Option<String>,
            members: Option<Page<Actor>>,
        }
        let (document, variables) = (include_str!("../newer.graphql"), json!({ "number": number }));
        let found = self.query_in::<Found>(document, "EnterpriseTeams", repo, variables).await;
        let Some(found) = unless_hidden(found)? else { return Ok(Vec::new()) };
        let owners = |request: &Request| {
            let team = request.requested_reviewer.as_ref()?;
            let members = team.members.iter().flat_map(Page::iter).filter_map(Actor::account).collect();
            Some(Owners { label: team.combined_slug.clone()?, members })
        };
        Ok(found.pull_request.review_requests.iter().filter_map(owners).collect())
    }

    /// For a huge diff GraphQL has no list and counts no files, and it never says where a file was moved from.
    pub(super) async fn paths(&self, repo: &RepoName, pull: &Pull) -> Result<Changed, Error> {
        #[derive(Deserialize)]
        struct Listed {
            filename: String,
            previous_filename: Option<String>,
        }
        const MOST_LISTED: usize = 3000;
        let shown = || pull.files.iter().flat_map(Page::iter);
        let mut listed = Vec::new();
        if pull.files.is_none() || shown().any(|file| file.change.as_deref() == Some("RENAMED")) {
            let url = self.in_repo(repo, &["pulls", &pull.outline.number.to_string(), "files"]);
            listed = match unless_hidden(self.list(Call::get(url, NEEDS), |page: Vec<Listed>| page).await) {
                Err(Error::Rejected(_)) => Vec::new(),
                listed => listed?.unwrap_or_default(),
            };
        }
        if listed.is_empty() {
            let paths: Vec<_> = shown().map(|file| file.path.clone()).collect();
            let are_all = pull.files.is_some() && paths.len() >= pull.changed_files as usize;
            return Ok(Changed { files: paths.len() as u32, paths, are_all });
        }
        let (files, are_all) = (listed.len() as u32, listed.len() < MOST_LISTED);
        let paths =
            listed.into_iter().flat_map(|file| [Some(file.filename), file.previous_filename]).flatten();
        Ok(Changed { paths: paths.collect(), files, are_all })
    }
}
