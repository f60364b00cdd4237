//! What passes, removed requests, reminders and horizons do to open asks.

use jiff::Timestamp;

use super::turns::is_current;
use super::{Memory, Situation};
use crate::domain::asks::ask::{Ask, TurnKind};
use crate::domain::asks::end::{End, Ended};
use crate::domain::asks::ledger::{PingKind, Record, Response};
use crate::domain::asks::why::Why;
use crate::domain::base::account::Holder;
use crate::domain::review::gate::Gate;
use crate::domain::review::verdict::State;

/// Ends the asks that were let go, and questions those at their first horizon. Returns the positions of the latter.
pub fn expire(at: &Situation, memory: &Memory, gate: &Gate, ledger: &mut [Record]) -> Vec<usize> {
    let mut questioned = Vec::new();
    for (position, record) in ledger.iter_mut().enumerate() {
        let ask = &record.ask;
        if !ask.is_open() || !ask.turn.kind.holds() || (ask.is_review() && !is_current(gate, ask)) {
            continue;
        }
        // An urgent label starts a horizon afresh, from the ping that says so.
        let is_news = at.is_urgent() && !ask.basis.urgent;
        let horizon = due(at, memory, gate, record).filter(|_| !is_news);
        let passed = horizon.is_some_and(|horizon| at.has_passed(horizon));
        let how = if let Some(pass) = record.pass() {
            if is_their_own(at, &ask.holder, pass) { End::Passed } else { End::Reassigned }
        } else if record.was_handed_back() {
            record.ask.basis.head = at.pull.head.clone();
            End::HandedBack
        } else if lost_its_request(gate, ask) {
            End::Unrequested
        } else if !passed {
            let is_question_near = horizon.is_some_and(|horizon| horizon <= at.now);
            if record.reminder().is_some_and(|remind_at| remind_at <= at.now) && !is_question_near {
                record.add_ping(PingKind::Reminder, at.now);
            }
            continue;
        } else if record.question().is_some() {
            End::Lapsed
        } else if record.trouble().is_none() {
            record.add_ping(PingKind::Question, at.now);
            questioned.push(position);
            continue;
        } else if ask.item.pick.is_some() {
            End::Unreached
        } else {
            // Nobody was asked, so there is nobody to question. It stays open, to go out if the map heals.
            continue;
        };
        record.ask.ended = Some(Ended { at: at.now, how });
    }
    questioned
}

/// `None` while no horizon runs on it.
pub fn due(at: &Situation, memory: &Memory, gate: &Gate, record: &Record) -> Option<Timestamp> {
    runs(memory, gate, record.ask.turn.kind)
        .then(|| record.horizon(&at.timing_of(memory, &record.ask)))
        .flatten()
}

pub fn runs(memory: &Memory, gate: &Gate, kind: TurnKind) -> bool {
    match kind {
        TurnKind::Review => gate.state == State::Waiting && !memory.reviews_are_on_hold(),
        kind => gate.state.has_holders() && kind.holds(),
    }
}

/// Whether the holder or their Stand said it, and not an operator.
pub fn is_their_own(at: &Situation, holder: &Holder, response: &Response) -> bool {
    match (at.map.behind(holder), at.map.named(&response.by)) {
        (Ok(holder), Ok(speaker)) => at.map.same_person(holder, speaker),
        _ => response.by.as_str() == holder.login.as_str(),
    }
}

fn lost_its_request(gate: &Gate, ask: &Ask) -> bool {
    let is_requested = gate.reviewer(ask.holder.id).is_some_and(|reviewer| reviewer.requested_at.is_some());
    gate.state.has_holders() && ask.item.why == (Why::ReviewRequested { blocking: false }) && !is_requested
}

/// A holder who could not be told for a whole horizon no longer stands in the way of a pick.
pub fn is_unheard(at: &Situation, record: &Record) -> bool {
    record.trouble().is_some() && record.ask.horizon.is_some_and(|horizon| at.has_passed(horizon))
}
