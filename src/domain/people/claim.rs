//! What an agent says that it is working on.

use crate::domain::base::subject::PullRef;
use crate::domain::base::text::Untrusted;

/// A path such as `acme/api:src/auth`, a pull request, or an area in a few words.
#[derive(Debug, PartialEq)]
pub struct Area(Vec<String>);

impl Area {
    /// `None` if it names nothing, or steps out of a folder.
    pub fn new(typed: &str) -> Option<Self> {
        let text = typed
            .parse::<PullRef>()
            .map_or(typed.to_owned(), |pull| format!("{}/#{}", pull.repo, pull.number));
        let parts =
            text.split(['/', '\\', ':']).map(|part| Untrusted::new(part.to_lowercase()).line(usize::MAX));
        let parts: Vec<_> = parts.filter(|part| !matches!(&**part, "" | "." | "*" | "**")).collect();
        (!parts.is_empty() && !parts.iter().any(|part| part == "..")).then_some(Self(parts))
    }

    /// One lies within the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_overlap_when_one_lies_within_the_other() {
        let overlap = |one, other| Area::new(one).unwrap().overlaps(&Area::new(other).unwrap());
        assert!(overlap("acme/api:/src/auth/", "Acme/API:./src/auth/token.rs"));
        assert!(overlap("acme/api:src/**", "acme/api"));
        assert!(overlap("acme/api#7", "https://github.com/acme/api/pull/7"));
        assert!(overlap("Sign-in  page", "sign-in page"));
        assert!(!overlap("acme/api:src/auth", "acme/api:src/author.rs"));
        assert!(!overlap("acme/api#7", "acme/api#70"));
        assert_eq!((Area::new(" / "), Area::new("src/../etc")), (None, None));
    }
}
