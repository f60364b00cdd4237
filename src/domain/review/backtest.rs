//! Replays a review history through the ranker, to see how often it names a real reviewer.

use std::collections::{BTreeMap, VecDeque};

use jiff::SignedDuration;
use serde::Serialize;

use super::expertise::Expertise;
use super::in_flight::{InFlight, Related};
use super::rank::{self, Candidate};
use super::snapshot::Merge;
use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;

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
        let order = rank::order(others, &expertise, &in_flight, &change.paths, change.author, change.at);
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

    let mean = |sum: f64| (sum / scored.len().max(1) as f64 * 1e4).round() / 1e4;
    let within = |top| mean(ranks.iter().filter(|rank| **rank <= top).count() as f64);
    Scores {
        top1: within(1),
        top3: within(3),
        top5: within(5),
        mrr: mean(ranks.iter().fold(0.0, |sum, rank| sum + 1.0 / *rank as f64)),
        busiest: mean(firsts.into_values().max().unwrap_or(0) as f64),
    }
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
    Candidate { account, responsibility: None, room: None, at_work: true, open_asks: 0 }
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
        assert_eq!(score(&history(23), false), Scores::default());
        assert_eq!(score(&history(24), false).top1, 1.0);
        assert_eq!(score(&[], true), Scores::default());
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
