//! Puts possible reviewers in order, and says why.

use jiff::Timestamp;

use super::expertise::{Counts, Expertise, PerAccount, Shares};
use super::in_flight::InFlight;
use super::workload::Workload;
use crate::domain::asks::ground::Ground;
use crate::domain::base::account::Account;
use crate::domain::base::ids::{RoomName, UserId};
use crate::domain::base::text::Untrusted;

// A point is about one unit of log odds that this person is the reviewer. The weights of the
// shares were fitted to review histories; those for room, hours and load are a choice.
const REVIEWED: f64 = 4.0;
const WROTE: f64 = 2.5;
const REVIEWED_AUTHOR: f64 = 3.0;
const JUST_REVIEWED_AUTHOR: f64 = 2.0;
const IN_FLIGHT: f64 = 3.0;
const LATELY: f64 = 7.0;
/// Taken off, so that someone who has stopped reviewing drops within weeks.
const USUAL: f64 = 4.0;
const IN_ROOM: f64 = 0.6;
const AT_WORK: f64 = 0.3;
const PER_OPEN_ASK: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub account: Account,
    pub responsibility: Option<Responsibility>,
    /// The room where this repository is discussed, if they are in it.
    pub room: Option<RoomName>,
    pub at_work: bool,
    pub open_asks: u32,
    pub workload: Workload,
}

impl Candidate {
    /// Lower for a stronger responsibility.
    pub(super) fn tier(&self) -> u8 {
        match self.responsibility {
            Some(Responsibility::Team(_)) => 0,
            Some(Responsibility::Owns(_)) => 1,
            Some(Responsibility::CodeOwner(_)) => 2,
            None => 3,
        }
    }
}

/// Strongest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Responsibility {
    /// The team whose review is wanted.
    Team(String),
    /// Their entry of `owns` in the roster.
    Owns(String),
    /// The owners on the CODEOWNERS line.
    CodeOwner(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    pub account: Account,
    /// Weightiest first, and never empty.
    pub grounds: Vec<Ground>,
    pub open_asks: u32,
}

/// One change, against what a repository's history and open pull requests say.
pub struct Question<'a> {
    pub(super) expertise: &'a Expertise,
    pub(super) in_flight: &'a InFlight,
    paths: &'a [String],
    author: Option<UserId>,
    now: Timestamp,
    shares: PerAccount<'a, Shares>,
}

impl<'a> Question<'a> {
    pub fn new(
        expertise: &'a Expertise,
        in_flight: &'a InFlight,
        paths: &'a [String],
        author: Option<UserId>,
        now: Timestamp,
    ) -> Self {
        Self { expertise, in_flight, paths, author, now, shares: expertise.shares(paths, author, now) }
    }

    /// The likeliest reviewer first. Nobody is ruled out here, with or without history.
    pub fn rank(&self, candidates: &[Candidate]) -> Vec<Ranked> {
        self.explain(self.order(candidates))
    }

    /// The same order, without the reasons. Responsibility outranks any score.
    pub(super) fn order<'c>(
        &self,
        candidates: impl IntoIterator<Item = &'c Candidate>,
    ) -> Vec<&'c Candidate> {
        let mut order: Vec<_> = candidates.into_iter().collect();
        order.sort_by_cached_key(|candidate| {
            let user = candidate.account.id;
            // Whole millionths, so that rounding in the order of learning cannot break a tie.
            let points = (score(candidate, self.in_flight, self.shares.of(user)) * 1e6).round() as i64;
            (candidate.tier(), -points, user.0)
        });
        order
    }

    pub(super) fn explain<'c>(&self, candidates: impl IntoIterator<Item = &'c Candidate>) -> Vec<Ranked> {
        let counts = self.expertise.counts(self.paths, self.author, self.now);
        let explain = |candidate: &Candidate| Ranked {
            account: candidate.account.clone(),
            open_asks: candidate.open_asks,
            grounds: grounds(candidate, self.in_flight, counts.of(candidate.account.id)),
        };
        candidates.into_iter().map(explain).collect()
    }

    /// How well somebody knows these paths, however active they have been.
    pub(super) fn knowledge(&self, user: UserId) -> f64 {
        let shares = self.shares.of(user);
        REVIEWED * shares.reviewed.sqrt() + WROTE * shares.wrote.sqrt()
    }
}

/// Square roots, because someone's first review of a folder says more than their tenth.
fn score(candidate: &Candidate, in_flight: &InFlight, shares: Shares) -> f64 {
    REVIEWED * shares.reviewed.sqrt()
        + WROTE * shares.wrote.sqrt()
        + REVIEWED_AUTHOR * shares.reviewed_author.sqrt()
        + JUST_REVIEWED_AUTHOR * shares.just_reviewed_author.sqrt()
        + IN_FLIGHT * in_flight.closeness(candidate.account.id).sqrt()
        + LATELY * shares.lately.sqrt()
        - USUAL * shares.usual.sqrt()
        + IN_ROOM * f64::from(candidate.room.is_some())
        + AT_WORK * f64::from(candidate.at_work)
        - PER_OPEN_ASK * f64::from(candidate.open_asks)
}

fn grounds(candidate: &Candidate, in_flight: &InFlight, counts: Counts) -> Vec<Ground> {
    let folder = |path: &str| (!path.is_empty()).then(|| Untrusted::new(path));
    let grounds = [
        candidate.responsibility.as_ref().map(|responsibility| match responsibility {
            Responsibility::Team(team) => Ground::Team { team: Untrusted::new(team) },
            Responsibility::Owns(paths) => Ground::Owns { paths: Untrusted::new(paths) },
            Responsibility::CodeOwner(owners) => Ground::CodeOwner { owners: Untrusted::new(owners) },
        }),
        in_flight.ground(candidate.account.id),
        counts.reviewed.map(|(count, path)| Ground::Reviewed { count, folder: folder(path) }),
        counts.wrote.map(|(count, path)| Ground::Wrote { count, folder: folder(path) }),
        counts.reviewed_author.map(|count| Ground::ReviewedAuthor { count }),
        candidate.room.clone().map(|room| Ground::InRoom { room }),
        Some(Ground::Load { open_asks: candidate.open_asks }),
    ];
    grounds.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::review::snapshot::Merge;

    const PAT: i64 = 9;

    fn days_ago(days: i64) -> Timestamp {
        Timestamp::from_second((1000 - days) * 86_400).unwrap()
    }

    fn candidate(id: i64) -> Candidate {
        let account = Account { id: UserId(id), login: format!("user{id}").into(), bot: false };
        Candidate {
            account,
            responsibility: None,
            room: None,
            at_work: true,
            open_asks: 0,
            workload: Workload::default(),
        }
    }

    /// Each row is six merges: how many days ago, by whom, on what, and who reviewed.
    fn history(rows: &[(i64, i64, &str, i64)]) -> Expertise {
        let mut expertise = Expertise::default();
        for &(age, author, path, reviewer) in rows.iter().flat_map(|row| [row; 6]) {
            let (author, reviewers) = (Some(UserId(author)), vec![UserId(reviewer)]);
            expertise.learn(&Merge {
                number: 1,
                at: days_ago(age),
                author,
                paths: vec![path.into()],
                reviewers,
            });
        }
        expertise
    }

    fn ranked(candidates: Vec<Candidate>, expertise: &Expertise) -> Vec<Ranked> {
        let (in_flight, paths) = (InFlight::default(), ["src/auth/new.rs".into()]);
        Question::new(expertise, &in_flight, &paths, Some(UserId(PAT)), days_ago(0)).rank(&candidates)
    }

    fn ids(candidates: Vec<Candidate>, expertise: &Expertise) -> Vec<i64> {
        ranked(candidates, expertise).iter().map(|pick| pick.account.id.0).collect()
    }

    #[test]
    fn responsibility_comes_before_any_expertise() {
        let with = |id, responsibility| Candidate {
            responsibility: Some(responsibility),
            open_asks: 4,
            ..candidate(id)
        };
        let candidates = vec![
            candidate(1),
            with(2, Responsibility::CodeOwner("user2".into())),
            with(3, Responsibility::Owns("acme/api".into())),
            with(4, Responsibility::Team("acme/auth".into())),
        ];
        assert_eq!(ids(candidates, &history(&[(1, PAT, "src/auth/new.rs", 1)])), [4, 3, 2, 1]);
    }

    #[test]
    fn near_beats_far_and_recent_beats_old() {
        let all = || (1..=3).map(candidate).collect();
        let places = history(&[(5, 8, "docs/a.md", 1), (5, 8, "src/db/a.rs", 2), (5, 8, "src/auth/a.rs", 3)]);
        assert_eq!(ids(all(), &places), [3, 2, 1]);
        let times = history(&[(200, 8, "src/auth/a.rs", 2), (5, 8, "src/auth/a.rs", 3)]);
        assert_eq!(ids(all(), &times), [3, 2, 1]);
    }

    #[test]
    fn writing_the_code_and_reviewing_this_author_both_count() {
        let both = || vec![candidate(1), candidate(2)];
        assert_eq!(ids(both(), &history(&[(5, 2, "src/auth/a.rs", 8)])), [2, 1]);
        assert_eq!(ids(both(), &history(&[(5, 8, "docs/a.md", 1), (5, PAT, "docs/a.md", 2)])), [2, 1]);
    }

    #[test]
    fn with_no_history_room_then_hours_then_load_decide() {
        let candidates = vec![
            Candidate { at_work: false, ..candidate(1) },
            Candidate { open_asks: 1, ..candidate(2) },
            candidate(4),
            candidate(3),
            Candidate { room: Some("reviews".into()), at_work: false, ..candidate(5) },
        ];
        assert_eq!(ids(candidates, &Expertise::default()), [5, 3, 4, 2, 1]);
    }

    #[test]
    fn every_pick_has_grounds_that_name_their_unit_and_window() {
        let expertise = history(&[(5, PAT, "src/auth/a.rs", 1), (200, 1, "README.md", 8)]);
        let picks = ranked(vec![candidate(1), candidate(2)], &expertise);
        let lines =
            |pick: &Ranked| pick.grounds.iter().map(|ground| ground.line().plain()).collect::<Vec<_>>();
        assert_eq!(
            lines(&picks[0]),
            [
                "reviewed 6 PRs under src/auth in the last 90 days",
                "wrote 6 PRs in this repository in the last 365 days",
                "reviewed 6 PRs by this author in the last 90 days",
                "has no other open ask",
            ]
        );
        assert_eq!(lines(&picks[1]), ["has no other open ask"]);

        let stored = serde_json::to_string(&picks[0].grounds).unwrap();
        assert_eq!(serde_json::from_str::<Vec<Ground>>(&stored).unwrap(), picks[0].grounds);
    }
}
