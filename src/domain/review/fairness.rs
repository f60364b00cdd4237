//! Whose turn it is to be picked. Knowledge chooses the pool, and fairness chooses from it.

use super::rank::{Candidate, Question, Ranked};
use crate::domain::asks::ground::Ground;

/// Somebody knows the code about as well as the best with this much of their knowledge.
const ABOUT_AS_WELL: f64 = 0.5;
const SMALLEST_POOL: usize = 3;
/// Until somebody has reviewed so much, a history shows only who happened to be asked first.
const TELLING_REVIEWS: usize = 3;

/// The candidates in the order in which they would be picked.
pub fn in_turn(candidates: &[Candidate], question: &Question) -> Vec<Ranked> {
    let order = order(candidates, question);
    let mut ranked = question.explain(order.iter().map(|place| place.candidate));
    for (ranked, place) in ranked.iter_mut().zip(&order) {
        if place.takes_turns {
            let after_responsibility = usize::from(place.candidate.responsibility.is_some());
            ranked.grounds.insert(after_responsibility, Ground::Turn);
        }
    }
    ranked
}

pub struct Place<'a> {
    pub candidate: &'a Candidate,
    /// They are one of several in a pool.
    takes_turns: bool,
}

/// The wanted team, the owners and those who know the code are each a pool. The rest follow by knowledge.
pub fn order<'a>(candidates: impl IntoIterator<Item = &'a Candidate>, question: &Question) -> Vec<Place<'a>> {
    let ranking = question.order(candidates);
    let mut places = Vec::new();
    for group in ranking.chunk_by(|one, other| one.tier() == other.tier()) {
        let is_responsible = group.iter().any(|candidate| candidate.responsibility.is_some());
        let (mut pool, rest) =
            if is_responsible { (group.to_vec(), Vec::new()) } else { split_off_pool(group, question) };
        pool.sort_by(|one, other| one.workload.by_rate(other.workload));
        let takes_turns = pool.len() > 1;
        places.extend(pool.into_iter().map(|candidate| Place { candidate, takes_turns }));
        places.extend(rest.into_iter().map(|candidate| Place { candidate, takes_turns: false }));
    }
    let (mut in_stack, others): (Vec<_>, Vec<_>) =
        places.into_iter().partition(|place| question.in_flight.is_in_stack(place.candidate.account.id));
    for place in &mut in_stack {
        place.takes_turns = false;
    }
    in_stack.extend(others);
    in_stack
}

/// Those who know the code about as well as the best, and the others. Both keep their order.
fn split_off_pool<'a>(
    candidates: &[&'a Candidate],
    question: &Question,
) -> (Vec<&'a Candidate>, Vec<&'a Candidate>) {
    if question.expertise.most_reviews() < TELLING_REVIEWS {
        return (candidates.to_vec(), Vec::new());
    }
    let knowledge = |candidate: &Candidate| question.knowledge(candidate.account.id);
    let mut levels: Vec<_> = candidates.iter().map(|candidate| knowledge(candidate)).collect();
    levels.sort_by(|one, other| other.total_cmp(one));
    let best = levels.first().copied().unwrap_or(0.0);
    let last_of_smallest = levels.get(SMALLEST_POOL - 1).copied().unwrap_or(0.0);
    let enough = last_of_smallest.min(best * ABOUT_AS_WELL);
    candidates.iter().partition(|candidate| knowledge(candidate) >= enough)
}
