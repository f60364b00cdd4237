//! Somebody who requested changes can no longer act.

use super::reviews::Reviews;
use super::undone::{Undone, continued_through_pushes, following, logins};
use crate::domain::asks::turn::TurnKind;
use crate::domain::asks::why::Why;
use crate::domain::review::plan::facts::Facts;

pub fn step(facts: &Facts, reviews: &Reviews) -> Option<Undone> {
    if reviews.stuck.is_empty() {
        return None;
    }
    let blocks = || reviews.stuck.iter().copied();
    let returns: Option<Vec<_>> = blocks().map(|block| facts.back_on(&block.by)).collect();
    let all_back_on = returns.and_then(|days| days.into_iter().max());
    let why = Why::BlockStuck { by: logins(blocks().map(|block| &block.by)), back_on: all_back_on };
    Some(Undone::new(continued_through_pushes(facts, following(TurnKind::Unblock, blocks())), why))
}
