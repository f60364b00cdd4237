//! Which repositories a sweep lists. A cheap probe shows where something has moved, and a bounded
//! rotation finds what moves nothing: checks, conflicts and resolved threads.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::base::ids::{Fingerprint, RepoId};
use crate::domain::base::time::Later;

/// How many pull requests one point lists.
pub const PAGE: u32 = 25;
/// GitHub's times have whole seconds, so a second change in the second of a probe would not show.
const SAME_MOMENT: Duration = Duration::from_secs(2);
/// How much longer than one with checks running a quiet repository may wait for its turn.
const QUIET_WAITS: Duration = Duration::from_hours(1);
/// How long GitHub's answers about a repository, such as its rules and who may write to it, are kept.
pub const ANSWERS_KEPT: Duration = Duration::from_mins(10);
/// Looking for a reviewer costs about four requests for each repository.
const SEARCHED_AN_HOUR: u64 = 150;

/// What a probe sees of a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pulse {
    /// Of the default branch's rules.
    pub rules: Fingerprint,
    pub open: u32,
    /// The last update of a pull request in any state.
    pub latest: Option<Timestamp>,
}

/// What a listing sees of a pull request.
#[derive(Clone, Debug)]
pub struct Listed {
    pub number: u32,
    pub open: bool,
    pub updated_at: Timestamp,
    pub unsettled: bool,
    pub fingerprint: Fingerprint,
}

/// What sweeps have accounted for in a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swept {
    pub pulse: Pulse,
    /// When that was its pulse.
    pub at: Timestamp,
    /// When the last listing of all its open pull requests began.
    pub listed_at: Timestamp,
    /// One of them had checks running, was in the merge queue, or may have changed unseen.
    pub unsettled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Nowhere,
    /// One page of what was updated last.
    Recent,
    All,
}

impl Swept {
    pub fn new(pulse: Pulse, at: Timestamp) -> Self {
        Self { pulse, at, listed_at: at, unsettled: false }
    }

    /// Whether a page of the latest updates, which has more behind it, reaches back to what is accounted for.
    pub fn is_reached_by(&self, page: &[Listed]) -> bool {
        page.last().is_some_and(|oldest| Some(oldest.updated_at) < self.pulse.latest)
    }

    fn pages(&self) -> u32 {
        self.pulse.open.div_ceil(PAGE)
    }
}

/// `tracks_open` says whether any of its pull requests is stored as open.
pub fn look(swept: Option<&Swept>, pulse: &Pulse, tracks_open: bool) -> Look {
    let Some(swept) = swept.filter(|swept| pulse.open > 0 && tracks_open && swept.pulse.rules == pulse.rules)
    else {
        return if pulse.open == 0 && !tracks_open { Look::Nowhere } else { Look::All };
    };
    if swept.pulse == *pulse && pulse.latest.is_none_or(|latest| latest.later(SAME_MOMENT) <= swept.at) {
        Look::Nowhere
    } else if pulse.open > PAGE {
        Look::Recent
    } else {
        Look::All
    }
}

/// The points that one sweep may spend on a rotation: 300 an hour, but from 10 to 100.
pub fn allowance(every: Duration) -> u32 {
    u32::try_from(every.as_secs() / 12).unwrap_or(u32::MAX).clamp(10, 100)
}

/// Those whose turn it is to be listed, though no probe has seen them move.
pub fn rotation(mut repos: Vec<(RepoId, &Swept)>, every: Duration, now: Timestamp) -> Vec<RepoId> {
    // A webhook can start a sweep early, and one huge repository must not take every turn.
    let rest = |swept: &Swept| (every / 2).max(Duration::from_mins(u64::from(swept.pages()) - 1));
    repos.retain(|(_, swept)| swept.pages() > 0 && swept.listed_at.later(rest(swept)) <= now);
    repos.sort_by_key(|(id, swept)| {
        (if swept.unsettled { swept.listed_at } else { swept.listed_at.later(QUIET_WAITS) }, *id)
    });
    let mut left = allowance(every);
    let afford = |(id, swept): (RepoId, &Swept)| {
        let any_left = left > 0;
        left = left.saturating_sub(swept.pages());
        any_left.then_some(id)
    };
    repos.into_iter().map_while(afford).collect()
}

/// Of the repositories where nobody could be picked, those in which this sweep looks again. Many take turns.
pub fn searched_again(vacant: BTreeSet<RepoId>, every: Duration, now: Timestamp) -> BTreeSet<RepoId> {
    let period = every.max(ANSWERS_KEPT).as_secs();
    let at_once = (SEARCHED_AN_HOUR * period.min(3600) / 3600) as usize;
    let turns = vacant.len().div_ceil(at_once).max(1);
    let turn = (now.as_second().unsigned_abs() / period) as usize % turns;
    vacant.into_iter().skip(turn * at_once).take(at_once).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_vacant_repositories_are_searched_at_every_sweep_and_many_in_turn() {
        let searched = |count, second| {
            searched_again((0..count).map(RepoId).collect(), Duration::from_mins(2), at(second))
        };
        assert_eq!([searched(0, 600).len(), searched(25, 0).len(), searched(25, 600).len()], [0, 25, 25]);
        assert_eq!(searched(60, 0), searched(60, 480), "their answers are still kept");
        let in_half_an_hour: Vec<_> =
            [0, 600, 1200].into_iter().flat_map(|second| searched(60, second)).collect();
        assert_eq!(in_half_an_hour, (0..60).map(RepoId).collect::<Vec<_>>());
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn pulse(rules: &str, open: u32, latest: i64) -> Pulse {
        Pulse { rules: rules.into(), open, latest: Some(at(latest)) }
    }

    #[test]
    fn a_repository_is_listed_as_far_as_it_has_moved() {
        let swept = Swept::new(pulse("a", 30, 10), at(100));
        for (now, tracks_open, expected) in [
            (pulse("a", 30, 10), true, Look::Nowhere),
            (pulse("a", 30, 110), true, Look::Recent),
            (pulse("a", 25, 110), true, Look::All),
            (pulse("b", 30, 10), true, Look::All),
            (pulse("a", 30, 10), false, Look::All),
            (pulse("a", 0, 110), true, Look::All),
            (pulse("b", 0, 110), false, Look::Nowhere),
        ] {
            assert_eq!(look(Some(&swept), &now, tracks_open), expected, "{now:?}");
        }
        let just_then = Swept::new(pulse("a", 1, 100), at(100));
        assert_eq!(look(Some(&just_then), &just_then.pulse, true), Look::All);
    }

    #[test]
    fn the_rotation_takes_running_checks_first_and_keeps_to_its_allowance() {
        let swept = |open, listed_at, unsettled| Swept {
            unsettled,
            ..Swept::new(pulse("a", open, 0), at(listed_at))
        };
        let repos = [
            swept(0, 0, false),
            swept(200, 10, false),
            swept(1, 20, false),
            swept(1, 30, false),
            swept(1, 900, true),
            swept(1, 990, true),
            swept(1000, 0, true),
        ];
        let turns = rotation((0..).map(RepoId).zip(&repos).collect(), Duration::from_mins(2), at(1000));
        assert_eq!(turns, [4, 1, 2].map(RepoId));
    }
}
