//! Replays a review history, to see how often the ranking names a real reviewer, and how picks would spread.

use std::collections::{BTreeMap, HashSet, VecDeque};

use jiff::SignedDuration;
use serde::Serialize;

use super::expertise::Expertise;
use super::in_flight::{InFlight, Related};
use super::rank::{Candidate, Question};
use super::snapshot::Merge;
use super::workload::Workload;
use super::{fairness, workload};
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;
use crate::domain::base::time::Later;

/// A history has no open changes. The author's own that landed within this time stand in for them.
const IN_FLIGHT_FOR: SignedDuration = SignedDuration::from_hours(24);
/// A history does not say how long a review took, so a pick is load for as long as the default horizon.
const OPEN_FOR: SignedDuration = SignedDuration::from_hours(48);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    /// How often a real reviewer was among the first one, three or five.
    pub top1: f64,
    pub top3: f64,
    pub top5: f64,
    /// The mean reciprocal rank of the first real reviewer.
    pub mrr: f64,
    /// The share of first places that went to the person with the most.
    pub busiest: f64,
    pub picks: Picks,
}

/// Standcall's own picks, each taken as the review that then happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Picks {
    /// The share that went to the person with the most.
    pub busiest: f64,
    /// The same for the reviews that really happened.
    pub really_busiest: f64,
    /// How often the pick had really written or reviewed something in a folder of the change.
    pub knew_the_folders: f64,
}

/// Scores the last quarter of `history`, which is oldest first. The candidates for a change are
/// all who had written or reviewed one by `gap` earlier, except its author. With a gap of a day, a
/// series that lands together cannot predict itself.
pub fn score(history: &[Merge], gap: SignedDuration, balance_load: bool) -> Scores {
    let mut expertise = Expertise::default();
    let mut candidates = BTreeMap::new();
    let mut learned = 0;
    let mut open: VecDeque<(&Merge, UserId)> = VecDeque::new();
    let mut firsts: BTreeMap<UserId, usize> = BTreeMap::new();
    let mut ranks = Vec::new();

    let scored = &history[history.len() * 3 / 4..];
    for (place, change) in (history.len() - scored.len()..).zip(scored) {
        let age = |merge: &Merge| change.at.duration_since(merge.at);
        while let Some(merge) = history[learned..place].first().filter(|merge| age(merge) >= gap) {
            learned += 1;
            expertise.learn(merge);
            for id in merge.author.iter().chain(&merge.reviewers) {
                candidates.entry(*id).or_insert_with(|| candidate(*id));
            }
        }
        while let Some((_, id)) = open.pop_front_if(|(ask, _)| change.at.duration_since(ask.at) >= OPEN_FOR) {
            candidates.entry(id).and_modify(|holder| holder.open_asks -= 1);
        }

        let lately = history[..learned].iter().rev().take_while(|merge| age(merge) < IN_FLIGHT_FOR);
        let own = lately.filter(|merge| merge.author.is_some() && merge.author == change.author);
        let in_flight =
            InFlight::of(&change.paths, &own.take(Related::MOST).map(related).collect::<Vec<_>>());
        let others = candidates.values().filter(|candidate| Some(candidate.account.id) != change.author);
        let order =
            Question::new(&expertise, &in_flight, &change.paths, change.author, change.at).order(others);
        ranks.extend(
            order.iter().position(|pick| change.reviewers.contains(&pick.account.id)).map(|at| at + 1),
        );
        let Some(first) = order.first().map(|pick| pick.account.id) else { continue };
        *firsts.entry(first).or_default() += 1;
        if balance_load {
            open.push_back((change, first));
            candidates.entry(first).and_modify(|holder| holder.open_asks += 1);
        }
    }

    let mean = |sum: f64| share(sum, scored.len());
    let within = |top| mean(ranks.iter().filter(|rank| **rank <= top).count() as f64);
    Scores {
        top1: within(1),
        top3: within(3),
        top5: within(5),
        mrr: mean(ranks.iter().fold(0.0, |sum, rank| sum + 1.0 / *rank as f64)),
        busiest: mean(firsts.into_values().max().unwrap_or(0) as f64),
        picks: replay_picks(history, gap),
    }
}

fn replay_picks(history: &[Merge], gap: SignedDuration) -> Picks {
    let first_scored = history.len() * 3 / 4;
    let mut expertise = Expertise::default();
    let mut candidates = BTreeMap::new();
    let mut worked_in = HashSet::new();
    let mut learned = 0;
    let mut picks: Vec<Option<UserId>> = Vec::new();
    let mut forgotten = 0;
    let mut knew_the_folders = 0;

    for (place, change) in history.iter().enumerate().skip(first_scored) {
        while learned < place && change.at.duration_since(history[learned].at) >= gap {
            let merge = &history[learned];
            match learned.checked_sub(first_scored) {
                Some(scored) => {
                    expertise.learn(&Merge { reviewers: Vec::from_iter(picks[scored]), ..merge.clone() })
                }
                None => expertise.learn(merge),
            }
            for id in merge.author.iter().chain(&merge.reviewers) {
                candidates.entry(*id).or_insert_with(|| candidate(*id));
                worked_in.extend(folders(merge).map(|folder| (*id, folder)));
            }
            learned += 1;
        }
        while forgotten < picks.len()
            && history[first_scored + forgotten].at.later(workload::WINDOW) <= change.at
        {
            if let Some(picked) = picks[forgotten].and_then(|id| candidates.get_mut(&id)) {
                picked.workload.reviews -= 1;
            }
            forgotten += 1;
        }

        let in_flight = InFlight::default();
        let question = Question::new(&expertise, &in_flight, &change.paths, change.author, change.at);
        let others = candidates.values().filter(|candidate| Some(candidate.account.id) != change.author);
        let pick = fairness::order(others, &question).first().map(|place| place.candidate.account.id);
        picks.push(pick);
        let Some(picked) = pick.and_then(|id| candidates.get_mut(&id)) else { continue };
        picked.workload.reviews += 1;
        if folders(change).any(|folder| worked_in.contains(&(picked.account.id, folder))) {
            knew_the_folders += 1;
        }
    }

    let real_reviews = history[first_scored..].iter().flat_map(|merge| merge.reviewers.iter().copied());
    Picks {
        busiest: busiest(picks.iter().flatten().copied()),
        really_busiest: busiest(real_reviews),
        knew_the_folders: share(f64::from(knew_the_folders), picks.len()),
    }
}

fn folders(merge: &Merge) -> impl Iterator<Item = &str> {
    merge.paths.iter().map(|path| path.rsplit_once('/').map_or("", |(folder, _)| folder))
}

fn busiest(reviews: impl Iterator<Item = UserId>) -> f64 {
    let mut counts: BTreeMap<UserId, usize> = BTreeMap::new();
    for reviewer in reviews {
        *counts.entry(reviewer).or_default() += 1;
    }
    share(counts.values().max().copied().unwrap_or(0) as f64, counts.values().sum())
}

/// To four places.
fn share(part: f64, whole: usize) -> f64 {
    (part / whole.max(1) as f64 * 1e4).round() / 1e4
}

fn related(merge: &Merge) -> Related {
    Related {
        number: merge.number,
        in_stack: false,
        paths: merge.paths.clone(),
        reviewers: merge.reviewers.clone(),
    }
}

fn candidate(id: UserId) -> Candidate {
    let account = Account { id, login: id.to_string().into(), bot: false };
    Candidate {
        account,
        responsibility: None,
        room: None,
        at_work: true,
        open_asks: 0,
        workload: Workload::default(),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    fn score(history: &[Merge], balance_load: bool) -> Scores {
        super::score(history, SignedDuration::from_hours(24), balance_load)
    }

    fn change(hour: i64, path: &str, reviewer: i64) -> Merge {
        let at = Timestamp::from_second(hour * 3600).unwrap();
        Merge {
            number: 1,
            at,
            author: Some(UserId(9)),
            paths: vec![path.into()],
            reviewers: vec![UserId(reviewer)],
        }
    }

    #[test]
    fn only_the_last_quarter_is_scored_and_a_miss_is_zero() {
        let mut history: Vec<_> =
            (0..9).map(|n| change(n, ["a/x", "b/x", "c/x"][n as usize % 3], n % 3)).collect();
        history.extend([change(100, "a/x", 0), change(100, "a/x", 1), change(100, "a/x", 7)]);
        let scores = score(&history, false);
        assert_eq!((scores.top1, scores.top3, scores.top5, scores.busiest), (0.3333, 0.6667, 0.6667, 1.0));
        // Reviewer 2 comes second, having reviewed an hour more recently than reviewer 1.
        assert_eq!(scores.mrr, 0.4444);
    }

    #[test]
    fn nothing_is_learned_from_the_last_day() {
        let history = |last| [0, 1, 2, last].map(|hour| change(hour, "a/x", 1));
        assert_eq!(score(&history(23), false).top5, 0.0);
        assert_eq!(score(&history(24), false).top1, 1.0);
        assert_eq!(score(&[], true), Scores::default());
    }

    #[test]
    fn picks_go_round_those_who_know_the_folder_though_one_did_most_of_its_reviews() {
        let mut history: Vec<_> = (0..36).map(|n| change(n, "a/x", [0, 0, 1, 2][n as usize % 4])).collect();
        history.extend((0..12).map(|n| change(100 + 24 * n, "a/x", 0)));
        let picks = score(&history, false).picks;
        assert_eq!((picks.busiest, picks.really_busiest, picks.knew_the_folders), (0.3333, 1.0, 1.0));
    }

    #[test]
    fn balancing_load_spreads_a_burst_at_a_cost() {
        let mut history: Vec<_> = (0..30).map(|n| change(0, "a/x", i64::from(n >= 17))).collect();
        history.extend((0..10).map(|_| change(100, "a/x", 0)));
        let (plain, balanced) = (score(&history, false), score(&history, true));
        assert_eq!((plain.top1, plain.busiest), (1.0, 1.0));
        assert!(balanced.busiest < 0.8 && balanced.top1 == balanced.busiest, "{balanced:?}");
    }
}
