//! What an ask is about.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::ids::{RepoId, RepoName};

/// A pull request, across renames of its repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PullKey {
    pub repo: RepoId,
    pub number: u32,
}

/// A pull request as people write it: `acme/api#7`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PullRef {
    pub repo: RepoName,
    pub number: u32,
}

/// A request is no pull request, but its asks are in the same ledger. So it is kept as one of a
/// repository that cannot exist, and reads `request#12`.
const REQUESTS: (RepoId, &str) = (RepoId(0), "request");

impl PullKey {
    pub fn request(number: u32) -> Self {
        Self { repo: REQUESTS.0, number }
    }

    pub fn is_request(self) -> bool {
        self.repo == REQUESTS.0
    }
}

impl PullRef {
    pub fn request(number: u32) -> Self {
        Self { repo: REQUESTS.1.into(), number }
    }

    pub fn is_request(&self) -> bool {
        self.repo.as_str() == REQUESTS.1
    }

    /// Where Standcall shows it.
    pub fn page(&self) -> String {
        match self.is_request() {
            true => format!("/requests/{}", self.number),
            false => format!("/pulls/{}/{}", self.repo, self.number),
        }
    }
}

impl fmt::Display for PullRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.repo, self.number)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a pull request. Write it as acme/api#7, or give its address.")]
pub struct BadPullRef(String);

impl FromStr for PullRef {
    type Err = BadPullRef;

    fn from_str(text: &str) -> Result<Self, BadPullRef> {
        let bad = || BadPullRef(text.chars().take(80).collect());
        let (repo, number) = match text.trim().split_once("://") {
            Some((_, address)) => {
                let (_host, path) = address.split_once('/').ok_or_else(bad)?;
                let (repo, rest) = path.split_once("/pull/").ok_or_else(bad)?;
                (repo, rest.split(['/', '#', '?']).next().unwrap_or(rest))
            }
            None => text.trim().split_once('#').ok_or_else(bad)?,
        };
        match (repo.split_once('/'), number.parse()) {
            (Some((owner, name)), Ok(number)) if RepoName::is_part(owner) && RepoName::is_part(name) => {
                Ok(Self { repo: repo.into(), number })
            }
            (None, Ok(number)) if repo.eq_ignore_ascii_case(REQUESTS.1) => Ok(Self::request(number)),
            _ => Err(bad()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_request_is_read_from_its_short_form_or_its_address() {
        for text in ["acme/api#7", " acme/api#7 ", "https://github.com/acme/api/pull/7/files#diff-1"] {
            assert_eq!(text.parse::<PullRef>().unwrap().to_string(), "acme/api#7");
        }
        for text in ["acme#7", "acme/api", "acme/api#x", "../..#7", "a/b/c#7", "https://github.com/acme/api"]
        {
            assert!(text.parse::<PullRef>().is_err(), "{text}");
        }
    }
}
