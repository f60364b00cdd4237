//! What passes and horizons do to open reviews.

use super::{Memory, Situation};
use crate::domain::asks::end::{End, Ended};
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::review::gate::Gate;
use crate::domain::review::verdict::State;

/// Ends the asks that were passed or have lapsed, and questions those at their first horizon.
/// Returns the positions of the latter.
pub fn expire(at: &Situation, memory: &Memory, gate: &Gate, ledger: &mut [Record]) -> Vec<usize> {
    let mut questioned = Vec::new();
    for (position, record) in ledger.iter_mut().enumerate() {
        if !record.ask.is_open() || !super::turns::is_current(gate, &record.ask) {
            continue;
        }
        let horizon = record.horizon(&at.timing(&record.ask.holder, memory));
        let passed = gate.state == State::Waiting && horizon.is_some_and(|horizon| horizon <= at.read_at);
        let how = if record.pass().is_some() {
            End::Passed
        } else if !passed {
            continue;
        } else if record.question().is_some() {
            End::Lapsed
        } else if record.trouble().is_none() {
            record.add_ping(PingKind::Question, at.now);
            questioned.push(position);
            continue;
        } else if record.ask.item.pick.is_some() {
            End::Unreached
        } else {
            // Nobody was asked, so there is nobody to question. It stays open, to go out if the map heals.
            continue;
        };
        record.ask.ended = Some(Ended { at: at.now, how });
    }
    questioned
}

/// A holder who could not be told for a whole horizon no longer stands in the way of a pick.
pub fn is_unheard(at: &Situation, record: &Record) -> bool {
    record.trouble().is_some() && record.ask.horizon.is_some_and(|horizon| horizon <= at.read_at)
}
