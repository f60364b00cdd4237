//! The paths that a person or a team owns.

use crate::domain::base::codeowners::Pattern;
use crate::domain::base::ids::RepoName;
use crate::domain::base::policy::RepoPattern;

/// One entry of `owns`: `acme/api:/src/auth/`, `acme/api` or `acme/*`.
#[derive(Clone, Debug)]
pub struct Owned {
    text: String,
    repos: RepoPattern,
    /// `None` is every path.
    paths: Option<Pattern>,
}

impl Owned {
    /// `None` unless `text` is a repository pattern, then optionally `:` and a CODEOWNERS pattern.
    pub fn new(text: &str) -> Option<Self> {
        let (repos, paths) = text.split_once(':').unwrap_or((text, "/"));
        let paths = match paths.trim() {
            "/" => None,
            paths => Some(Pattern::new(paths)?),
        };
        Some(Self { text: text.to_owned(), repos: RepoPattern::new(repos.trim())?, paths })
    }

    pub fn covers(&self, repo: &RepoName, path: &str) -> bool {
        self.repos.matches(repo) && self.paths.as_ref().is_none_or(|paths| paths.matches(path))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ownership_covers_paths_a_repository_or_several() {
        let covers = |owned, repo: &str, path| Owned::new(owned).unwrap().covers(&repo.into(), path);
        assert!(covers("acme/api:/src/auth/", "Acme/API", "src/auth/token.rs"));
        assert!(!covers("acme/api:/src/auth/", "acme/api", "src/db.rs"));
        assert!(!covers("acme/api:/src/auth/", "acme/web", "src/auth/token.rs"));
        assert!(covers("acme/api", "acme/api", "README.md"));
        assert!(covers("acme/*: *.sql", "acme/web", "db/1.sql"));
        for text in ["/src/auth/", "api", "acme/api:", "acme/api:!vendor"] {
            assert!(Owned::new(text).is_none(), "{text}");
        }
    }
}
