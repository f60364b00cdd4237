//! Who owns which paths, by a branch's CODEOWNERS file.

use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::access::unless_hidden;
use super::client::Client;
use super::error::Error;
use super::transport::Call;
use crate::domain::base::account::Account;
use crate::domain::base::codeowners::CodeOwners;
use crate::domain::review::since::Ownership;
use crate::domain::review::snapshot::{Owners, Repo};

/// In the order in which GitHub looks.
const CODEOWNERS_PATHS: [&[&str]; 3] = [&[".github", "CODEOWNERS"], &["CODEOWNERS"], &["docs", "CODEOWNERS"]];

impl Client {
    /// Each distinct set of owners among `paths`, with teams expanded and only writers kept.
    pub async fn code_owners(
        &self,
        repo: &Repo,
        branch: &str,
        paths: &[String],
    ) -> Result<Vec<Owners>, Error> {
        Ok(self.ownership(repo, branch, paths).await?.into_iter().map(|(owners, _)| owners).collect())
    }

    /// The same, each with its paths.
    pub async fn ownership(
        &self,
        repo: &Repo,
        branch: &str,
        paths: &[String],
    ) -> Result<Vec<Ownership>, Error> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let key = (repo.id, branch.to_owned());
        let file = self
            .access
            .code_owners
            .get(key.clone(), self.time.now(), self.read_code_owners(repo, branch))
            .await?;
        let paths = paths.to_vec();
        let distinct = aside(move || by_owners(&file, paths)).await?;
        if distinct.is_empty() {
            return Ok(Vec::new());
        }

        let writers = unless_hidden(self.writers(repo).await)?.unwrap_or_default();
        let names_a_team = distinct.keys().flatten().any(|name| name.contains('/'));
        let rejected = match names_a_team {
            true => {
                self.access
                    .rejected_owners
                    .get(key, self.time.now(), self.rejected_owners(repo, branch))
                    .await?
            }
            false => Arc::default(),
        };
        let mut sets = Vec::new();
        for (names, (label, paths)) in distinct {
            let mut in_teams = HashSet::new();
            for team in names.iter().filter(|name| name.contains('/') && !rejected.contains(*name)) {
                in_teams.extend(self.team(team).await?.members.iter().map(|member| member.id));
            }
            let owns = |writer: &&Account| {
                in_teams.contains(&writer.id) || names.contains(writer.login.folded().as_str())
            };
            sets.push((Owners { label, members: writers.iter().filter(owns).cloned().collect() }, paths));
        }
        Ok(sets)
    }

    /// In lower case. A team must have write access itself, whatever its members have.
    async fn rejected_owners(&self, repo: &Repo, branch: &str) -> Result<Arc<HashSet<String>>, Error> {
        #[derive(Default, Deserialize)]
        struct Found {
            errors: Vec<Fault>,
        }
        #[derive(Deserialize)]
        struct Fault {
            source: Option<String>,
            column: usize,
        }
        let call = Call::get(self.in_repo(&repo.name, &["codeowners", "errors"]), "Contents: read");
        let found: Found = match unless_hidden(self.call(&call.query("ref", branch)).await) {
            Ok(None) | Err(Error::Rejected(_)) => Found::default(),
            Ok(Some(reply)) => reply.json()?,
            Err(error) => return Err(error),
        };
        let owner = |Fault { source, column }| {
            let rest: String = source?.chars().skip(column.checked_sub(1)?).collect();
            Some(rest.split_whitespace().next()?.strip_prefix('@')?.to_ascii_lowercase())
        };
        Ok(Arc::new(found.errors.into_iter().filter_map(owner).collect()))
    }

    async fn read_code_owners(&self, repo: &Repo, branch: &str) -> Result<Arc<CodeOwners>, Error> {
        for path in CODEOWNERS_PATHS {
            let url = self.in_repo(&repo.name, &[&["contents"], path].concat());
            let call = Call { accept: "application/vnd.github.raw+json", ..Call::get(url, "Contents: read") };
            match self.call(&call.query("ref", branch)).await {
                Ok(reply) => {
                    return aside(move || Arc::new(CodeOwners::parse(&String::from_utf8_lossy(&reply.body))))
                        .await;
                }
                Err(Error::Rejected(_)) => break,
                Err(Error::Gone) => {}
                Err(other) => return Err(other),
            }
        }
        Ok(Arc::default())
    }
}

/// For each set of names in lower case, how the file writes them and which paths are theirs.
fn by_owners(file: &CodeOwners, paths: Vec<String>) -> BTreeMap<BTreeSet<String>, (String, Vec<String>)> {
    let mut distinct = BTreeMap::new();
    for path in paths {
        let names = file.owners_of(&path);
        if !names.is_empty() {
            let folded = names.iter().map(|name| name.to_ascii_lowercase()).collect();
            distinct.entry(folded).or_insert_with(|| (names.join(", "), Vec::new())).1.push(path);
        }
    }
    distinct
}

/// The file may be 3 MiB of wildcards, and the threads that run jobs must not wait for it.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|_| Error::Unavailable("its CODEOWNERS file could not be worked through".into()))
}
