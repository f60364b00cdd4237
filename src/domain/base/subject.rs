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

/// A pull request, or a request that an agent has made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Stored<RepoId>", into = "Stored<RepoId>")]
pub enum Subject {
    Request(u32),
    Pull(PullKey),
}

/// A subject as people write it: `acme/api#7` or `request#12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored<RepoName>", into = "Stored<RepoName>")]
pub enum SubjectRef {
    Request(u32),
    Pull(PullRef),
}

/// A request is stored under a repository that cannot exist. Ask ids and job keys hold the same two parts.
#[derive(Serialize, Deserialize)]
pub struct Stored<Repo> {
    pub repo: Repo,
    pub number: u32,
}

const NO_REPO: RepoId = RepoId(0);
const REQUEST: &str = "request";

impl From<Stored<RepoId>> for Subject {
    fn from(Stored { repo, number }: Stored<RepoId>) -> Self {
        if repo == NO_REPO { Self::Request(number) } else { Self::Pull(PullKey { repo, number }) }
    }
}

impl From<Subject> for Stored<RepoId> {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::Request(number) => Self { repo: NO_REPO, number },
            Subject::Pull(PullKey { repo, number }) => Self { repo, number },
        }
    }
}

impl From<Stored<RepoName>> for SubjectRef {
    fn from(Stored { repo, number }: Stored<RepoName>) -> Self {
        if repo.as_str() == REQUEST { Self::Request(number) } else { Self::Pull(PullRef { repo, number }) }
    }
}

impl From<SubjectRef> for Stored<RepoName> {
    fn from(subject: SubjectRef) -> Self {
        match subject {
            SubjectRef::Request(number) => Self { repo: REQUEST.into(), number },
            SubjectRef::Pull(PullRef { repo, number }) => Self { repo, number },
        }
    }
}

impl From<PullKey> for Subject {
    fn from(pull: PullKey) -> Self {
        Self::Pull(pull)
    }
}

impl Subject {
    pub fn pull(self) -> Option<PullKey> {
        if let Self::Pull(pull) = self { Some(pull) } else { None }
    }

    pub fn stored(self) -> Stored<RepoId> {
        self.into()
    }
}

impl SubjectRef {
    pub fn repo(&self) -> Option<&RepoName> {
        if let Self::Pull(pull) = self { Some(&pull.repo) } else { None }
    }

    /// Where Standcall shows it.
    pub fn page(&self) -> String {
        match self {
            Self::Request(number) => format!("/requests/{number}"),
            Self::Pull(PullRef { repo, number }) => format!("/pulls/{repo}/{number}"),
        }
    }
}

impl fmt::Display for SubjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(number) => write!(f, "{REQUEST}#{number}"),
            Self::Pull(pull) => pull.fmt(f),
        }
    }
}

impl FromStr for SubjectRef {
    type Err = BadPullRef;

    fn from_str(text: &str) -> Result<Self, BadPullRef> {
        let request = text.trim().split_once('#').filter(|(word, _)| word.eq_ignore_ascii_case(REQUEST));
        match request.and_then(|(_, number)| number.parse().ok()) {
            Some(number) => Ok(Self::Request(number)),
            None => text.parse().map(Self::Pull),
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

    #[test]
    fn a_request_is_stored_as_the_first_release_stored_it() {
        let request = Subject::Request(12);
        assert_eq!(serde_json::to_string(&request).unwrap(), r#"{"repo":0,"number":12}"#);
        let written: SubjectRef = serde_json::from_str(r#"{"repo":"request","number":12}"#).unwrap();
        assert_eq!(written, "Request#12".parse().unwrap());
        assert!("request#12".parse::<PullRef>().is_err());
    }
}
