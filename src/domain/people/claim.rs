//! What an agent says that it is working on.

use std::time::Duration;

use super::fact::{Fact, Key};
use crate::domain::base::denied::Denied;
use crate::domain::base::subject::PullRef;
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::horizon_of;

const USUAL: Duration = Duration::from_hours(2);

const LONGEST: Duration = Duration::from_hours(24);

const FOR_EACH_AGENT: usize = 50;

pub enum Weighed {
    /// The claims of others that are in the way.
    Taken(Vec<Fact>),
    /// `respelled` are the claimant's own on the same area in other words, which the new one replaces.
    Free { respelled: Vec<Fact>, rest: Vec<Fact> },
}

pub fn claim_span(typed: Option<&str>) -> Result<Duration, Denied> {
    let span = typed.map_or(Some(USUAL), |typed| horizon_of(typed).filter(|span| *span <= LONGEST));
    span.ok_or_else(|| {
        Denied::Invalid("A claim lasts from a minute to 24h. Give a span such as 2h, or none.".into())
    })
}

/// A path such as `acme/api:src/auth`, a pull request, or an area in a few words.
#[derive(Debug, PartialEq)]
pub struct Area {
    parts: Vec<String>,
    /// Its first two parts are known to be a repository.
    has_repo: bool,
}

impl Area {
    /// `None` if it names nothing, or steps out of a folder.
    pub fn new(typed: &str) -> Option<Self> {
        let text = typed
            .parse::<PullRef>()
            .map_or(typed.to_owned(), |pull| format!("{}/#{}", pull.repo, pull.number));
        let has_repo = text.split_once(':').is_some_and(|(repo, _)| repo.matches('/').count() == 1);
        let parts =
            text.split(['/', '\\', ':']).map(|part| Untrusted::new(part.to_lowercase()).line(usize::MAX));
        let parts: Vec<_> = parts.filter(|part| !matches!(&**part, "" | "." | "*" | "**")).collect();
        (!parts.is_empty() && !parts.iter().any(|part| part == "..")).then_some(Self { parts, has_repo })
    }

    /// One lies within the other. A path that names no repository could be in any.
    pub fn overlaps(&self, other: &Self) -> bool {
        let nested = |one: &[String], other: &[String]| {
            !one.is_empty() && !other.is_empty() && (one.starts_with(other) || other.starts_with(one))
        };
        let in_its_repo = |full: &Self, bare: &Self| {
            full.has_repo && !bare.has_repo && nested(full.parts.get(2..).unwrap_or_default(), &bare.parts)
        };
        nested(&self.parts, &other.parts) || in_its_repo(self, other) || in_its_repo(other, self)
    }

    pub fn is_in(&self, claim: &Fact) -> bool {
        Self::new(&claim.object).is_some_and(|claimed| claimed.overlaps(self))
    }

    /// Agents are equals, so the first claim stands and none can be taken over.
    pub fn weigh(&self, typed: &str, claimant: &Key, claims: Vec<Fact>) -> Result<Weighed, Denied> {
        let is_own = |claim: &Fact| claim.subject == *claimant;
        let in_the_way: Vec<_> =
            claims.iter().filter(|claim| !is_own(claim) && self.is_in(claim)).cloned().collect();
        if !in_the_way.is_empty() {
            return Ok(Weighed::Taken(in_the_way));
        }
        let (mut respelled, rest): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| {
            is_own(claim) && Self::new(&claim.object).is_some_and(|claimed| claimed.parts == self.parts)
        });
        if rest.iter().filter(|claim| is_own(claim)).count() >= FOR_EACH_AGENT {
            return Err(Denied::Invalid(format!(
                "You have {FOR_EACH_AGENT} claims. Release some, or claim their folder."
            )));
        }
        respelled.retain(|claim| claim.object != typed);
        Ok(Weighed::Free { respelled, rest })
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

    #[test]
    fn the_first_claim_stands_against_all_but_its_own_agent() {
        use crate::domain::people::fact::{FactOrigin, Predicate, Scope, Source};
        let [first, second] = ["name:A", "name:B"].map(|name| Key::parse(name).unwrap());
        let held = FactOrigin::new(Source::Agent, Scope::Internal, jiff::Timestamp::UNIX_EPOCH).says(
            first.clone(),
            Predicate::Claims,
            "src/",
        );
        let weigh = |claimant| Area::new("src").unwrap().weigh("src", claimant, vec![held.clone()]).unwrap();
        assert!(matches!(weigh(&second), Weighed::Taken(claims) if claims == [held.clone()]));
        assert!(matches!(weigh(&first), Weighed::Free { respelled, .. } if respelled == [held.clone()]));
    }
}
