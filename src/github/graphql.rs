//! Runs the operations in `queries.graphql`, and reads the errors that come inside a 200.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::Client;
use super::error::{Error, asks_for_upgrade, quoted};
use super::sizes::SMALLEST;
use super::transport::Call;
use crate::domain::base::ids::RepoName;
use crate::locks::lock;

pub(super) const QUERIES: &str = include_str!("queries.graphql");
const NEEDS: &str = "read access to Pull requests and Contents";

/// Fields that a missing permission may hide, with all that is in them, without failing the read. All
/// are mere detail, except a branch's rules, which are then asked of REST.
const OPTIONAL: [&str; 22] = [
    "actor",
    "afterCommit",
    "assignees",
    "autoMergeRequest",
    "baseRef",
    "beforeCommit",
    "below",
    "checks",
    "commit",
    "dequeued",
    "drafting",
    "labelling",
    "mergeQueueEntry",
    "of",
    "pullRequestCommit",
    "queueing",
    "ref",
    "refUpdateRule",
    "requestedReviewer",
    "resolvedBy",
    "rules",
    "statusCheckRollup",
];

pub(super) struct Answered<T> {
    pub data: T,
    /// The optional fields that were refused.
    pub forbidden: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Outcome {
    errors: Option<Vec<Fault>>,
}

#[derive(Deserialize)]
struct Fault {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    message: String,
    path: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Answer<T> {
    data: Option<T>,
}

#[derive(Deserialize)]
struct InRepository<T> {
    repository: Option<T>,
}

impl Client {
    /// The `repository` of one operation.
    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        operation: &str,
        repo: &RepoName,
        variables: Value,
    ) -> Result<T, Error> {
        self.query_in(QUERIES, operation, repo, variables).await
    }

    /// The same for an operation that takes a `$size`, which is `usual` unless that has timed out.
    pub(super) async fn query_paged<T: DeserializeOwned>(
        &self,
        operation: &str,
        repo: &RepoName,
        usual: usize,
        variables: Value,
    ) -> Result<T, Error> {
        Ok(self.query_paged_in_part(operation, repo, usual, variables).await?.data)
    }

    /// The same for a caller that must tell a null from a refusal.
    pub(super) async fn query_paged_in_part<T: DeserializeOwned>(
        &self,
        operation: &str,
        repo: &RepoName,
        usual: usize,
        variables: Value,
    ) -> Result<Answered<T>, Error> {
        let ask = |size: usize| {
            let mut variables = variables.clone();
            variables["size"] = size.into();
            self.run_in_repository(QUERIES, operation, repo, variables)
        };
        self.sizes.fit(&format!("{operation} {repo}"), usual, ask).await
    }

    pub(super) async fn query_in<T: DeserializeOwned>(
        &self,
        document: &str,
        operation: &str,
        repo: &RepoName,
        variables: Value,
    ) -> Result<T, Error> {
        Ok(self.run_in_repository(document, operation, repo, variables).await?.data)
    }

    async fn run_in_repository<T: DeserializeOwned>(
        &self,
        document: &str,
        operation: &str,
        repo: &RepoName,
        mut variables: Value,
    ) -> Result<Answered<T>, Error> {
        let (owner, name) = repo.owner_and_name();
        variables["owner"] = owner.into();
        variables["name"] = name.into();
        let Answered { data, forbidden } =
            self.run::<InRepository<T>>(document, operation, variables).await?;
        Ok(Answered { data: data.repository.ok_or_else(empty)?, forbidden })
    }

    /// A null that an error explains never gets past here as "empty", outside the optional fields.
    pub(super) async fn run<T: DeserializeOwned>(
        &self,
        document: &str,
        operation: &str,
        variables: Value,
    ) -> Result<Answered<T>, Error> {
        let size = variables["size"]
            .as_u64()
            .map(|size| size as usize)
            .or(variables["ids"].as_array().map(Vec::len));
        let body = json!({ "query": document, "operationName": operation, "variables": variables });
        let call =
            Call { can_shrink: size > Some(SMALLEST), ..Call::post(self.transport.graphql(), body, NEEDS) };
        let reply = self.answer(&call).await?;
        if reply.is_timeout() {
            return Err(Error::TimedOut);
        }
        let reply = reply.ok(&call).map_err(|error| match error {
            // Only the answer itself can say that a repository is gone.
            Error::Gone => Error::Unavailable(format!("there is no GraphQL API at {}", call.url)),
            other => other,
        })?;

        let faults = reply.json::<Outcome>()?.errors.unwrap_or_default();
        if faults.iter().any(Fault::is_rate_limit) {
            return Err(lock(&self.limits).limited(&reply, self.time.now()));
        }
        if faults.iter().any(Fault::is_too_much) {
            return Err(Error::TimedOut);
        }
        if let Some(fault) = faults.iter().find(|fault| !fault.is_harmless(operation)) {
            return Err(fault.error());
        }
        let forbidden = faults.iter().filter_map(|fault| Some(fault.fields().last()?.to_string())).collect();
        Ok(Answered { data: reply.json::<Answer<T>>()?.data.ok_or_else(empty)?, forbidden })
    }
}

fn empty() -> Error {
    Error::Unavailable("its answer is empty".into())
}

impl Fault {
    fn fields(&self) -> Vec<&str> {
        self.path.iter().flatten().filter_map(Value::as_str).collect()
    }

    fn is_rate_limit(&self) -> bool {
        matches!(self.kind.as_deref(), Some("RATE_LIMITED" | "RATE_LIMIT"))
            || self.message.contains("secondary rate limit")
    }

    fn is_too_much(&self) -> bool {
        self.kind.as_deref() == Some("RESOURCE_LIMITS_EXCEEDED")
            || (self.path.is_none() && self.message.contains("timeout"))
    }

    fn is_harmless(&self, operation: &str) -> bool {
        let under = |names: &[&str]| self.fields().iter().any(|field| names.contains(field));
        (self.kind.as_deref() == Some("FORBIDDEN") && under(&OPTIONAL))
            || under(&["branchProtectionRule"])
            || (asks_for_upgrade(&self.message) && under(&["rules", "refUpdateRule"]))
            // A repository that a probe cannot show is listed by itself, and then its error counts.
            || (operation == "Pulses" && under(&["nodes"]))
            // One old diff that GitHub cannot produce must not end the learning of history.
            || (operation == "Merges" && under(&["files"]))
    }

    fn error(&self) -> Error {
        let fields = self.fields();
        match (self.kind.as_deref(), fields.as_slice()) {
            (Some("NOT_FOUND"), ["repository"] | ["repository", "pullRequest"]) => Error::Gone,
            (Some("FORBIDDEN"), _) => Error::lacks(NEEDS, &self.message),
            (Some("INSUFFICIENT_SCOPES"), _) => Error::lacks("the scopes repo and read:org", &self.message),
            (_, []) => Error::Unavailable(quoted(&self.message)),
            (_, [.., field]) => Error::Unavailable(format!("{field} is missing: {}", quoted(&self.message))),
        }
    }
}

/// One page of a connection. The queries alias `pageInfo`, so that both directions read alike.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    nodes: Vec<Option<T>>,
    page_info: Option<PageInfo>,
}

#[derive(Deserialize)]
struct PageInfo {
    more: bool,
    cursor: Option<String>,
}

impl<T> Page<T> {
    pub fn next(&self) -> Option<String> {
        self.page_info.as_ref().filter(|info| info.more)?.cursor.clone()
    }

    /// Where it ends, even if nothing is beyond.
    pub fn edge(&self) -> Option<&str> {
        self.page_info.as_ref()?.cursor.as_deref()
    }

    /// Whether it is the whole list, with no item withheld.
    pub fn is_whole(&self) -> bool {
        self.next().is_none() && self.nodes.iter().all(Option::is_some)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.nodes.iter().flatten()
    }

    /// Takes in the page that this one's cursor led to.
    pub fn absorb(&mut self, further: Self) {
        self.nodes.extend(further.nodes);
        self.page_info = further.page_info;
    }

    /// As [`absorb`](Self::absorb), for a connection that is read backwards.
    pub fn absorb_earlier(&mut self, mut earlier: Self) {
        earlier.nodes.append(&mut self.nodes);
        *self = earlier;
    }
}
