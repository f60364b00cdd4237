//! Taking back a step that has just been given away.

use std::time::Duration;

use jiff::Timestamp;

use super::answer::Declined;
use super::end::End;
use super::ledger::{Act, Record, Response};
use crate::domain::base::time::Later;

/// For how long that can be done.
pub const WINDOW: Duration = Duration::from_mins(10);

/// The asks of their latest giving away, among those that they may take back. An author lets go of two steps at once.
pub fn latest(
    mut records: Vec<Record>,
    is_theirs: impl Fn(&Response) -> bool,
    now: Timestamp,
) -> Result<Vec<Record>, Declined> {
    let given_at = |record: &Record| record.giving_away().map(|response| response.at);
    records.retain(|record| {
        record.giving_away().is_some_and(|response| is_theirs(response) && now <= response.at.later(WINDOW))
    });
    let last = records.iter().max_by_key(|record| given_at(record)).ok_or(Declined::NothingToUndo)?;
    let (subject, at) = (last.ask.subject, given_at(last));
    records.retain(|record| record.ask.subject == subject && given_at(record) == at);
    Ok(records)
}

/// Whether whoever got it has done it, or has let it go in their turn.
pub fn has_moved_on(given: &Record, ledger: &[Record]) -> bool {
    let Some(ended) = given.ask.ended else { return false };
    ledger.iter().any(|later| {
        let is_over = !later.ask.is_open() && !later.ask.ended_as(End::TakenBack);
        later.ask.id > given.ask.id && came_of(later, ended.at) && !later.ask.turn.kind.is_news() && is_over
    })
}

/// Reopens each ask whose giving away was undone, and ends what came of that. Returns their positions.
pub fn take_back(ledger: &mut [Record], now: Timestamp) -> Vec<usize> {
    let mut reopened = Vec::new();
    for position in 0..ledger.len() {
        let Some(given_at) = undone_ending(&ledger[position]) else { continue };
        ledger[position].reopen(now);
        reopened.push(position);
        for later in &mut ledger[position + 1..] {
            if later.ask.is_open() && came_of(later, given_at) {
                later.end(End::TakenBack, now);
            }
        }
    }
    reopened
}

fn undone_ending(record: &Record) -> Option<Timestamp> {
    let ended = record.ask.ended?;
    let was_given_away = matches!(ended.how, End::Passed | End::Reassigned | End::HandedBack);
    let has_an_undo = record.responses.iter().any(|response| response.act == Act::Undo);
    (was_given_away && has_an_undo && record.giving_away().is_none()).then_some(ended.at)
}

/// The plan that ended the ask opened it, or it is a pick that was made since.
fn came_of(later: &Record, given_at: Timestamp) -> bool {
    later.ask.opened_at == given_at || (later.ask.opened_at > given_at && later.ask.item.pick.is_some())
}
