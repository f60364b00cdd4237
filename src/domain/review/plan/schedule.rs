//! When each ping may go out, when each horizon falls, and when to look again.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use super::picks::removals;
use super::turns::Turns;
use super::{Memory, Situation, horizon};
use crate::domain::asks::ask::{Ask, TurnKind};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::ledger::{PingKind, Record, Timing};
use crate::domain::asks::reasons::{Rule, Silence};
use crate::domain::asks::why::Why;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{AskId, Login};
use crate::domain::base::policy::Solicit;
use crate::domain::base::time::Later;
use crate::domain::review::gate::Gate;

const PING_WINDOW: Duration = Duration::from_hours(24);

/// Times every ping and horizon. Returns what each waiting ask waits for, beyond `settle`.
pub fn pings(at: &Situation, memory: &Memory, gate: &Gate, ledger: &mut [Record]) -> HashMap<AskId, Silence> {
    let mut waits = HashMap::new();
    for position in 0..ledger.len() {
        let wait = longest_wait(at, memory, ledger, &ledger[position]);
        let record = &mut ledger[position];
        if record.time_pings(wait.map(|(until, _)| until), at.policy.settle) {
            waits.extend(
                wait.filter(|(until, _)| *until > at.now).map(|(_, why)| (record.ask.id.clone(), why)),
            );
        }
        if record.ask.is_open() {
            record.ask.horizon = horizon::due(at, memory, gate, record);
        }
    }
    waits
}

fn longest_wait(
    at: &Situation,
    memory: &Memory,
    ledger: &[Record],
    record: &Record,
) -> Option<(Timestamp, Silence)> {
    let ask = &record.ask;
    let (ping, _) =
        record.pings.last().filter(|(_, delivery)| ask.is_open() && delivery.told_at.is_none())?;
    let announces = matches!(ping.kind, PingKind::Turn | PingKind::News);
    // Whoever has removed a request may be about to make another.
    let removed_at =
        removals(ledger).max().filter(|_| ask.item.pick.is_some() || ask.turn.kind == TurnKind::FindReviewer);
    let quiet_from = waits_for_quiet(ask).then_some(memory.author_active_at).max(removed_at);
    let grace = quiet_from.filter(|_| announces && !at.is_urgent()).map(|from| from.later(at.policy.grace));
    let unproven =
        at.policy.wait_for_checks && matches!(at.pull.cost.checks, Checks::Pending | Checks::Failing);
    let checks = (announces && unproven && ask.is_review()).then(|| {
        Timing { downtime: at.downtime.to_vec(), ..at.timing_of(memory, ask) }.horizon_from(ping.created_at)
    });
    let cap = capped_until(at, ledger, ask.holder.id).filter(|_| ask.turn.kind != TurnKind::PingPong);
    let parked = memory.parked_until(at).filter(|_| ping.kind != PingKind::Reminder);
    [
        (parked, Silence::Parked),
        (at.back_at(&ask.holder), Silence::Away),
        (grace, Silence::Grace),
        (checks, Silence::WaitingForChecks),
        (cap, Silence::MaxPings),
    ]
    .into_iter()
    .filter_map(|(until, why)| Some((until?, why)))
    .max_by_key(|(until, _)| *until)
}

/// The author may still be pushing or adding reviewers, unless somebody asked for this review.
fn waits_for_quiet(ask: &Ask) -> bool {
    match (&ask.item.why, &ask.item.pick) {
        (Why::ReviewRequested { .. }, _) => false,
        (Why::Solicited, Some(pick)) => {
            pick.rule != Rule::TeamRequest && pick.passed_by.is_none() && !pick.assigned
        }
        (why, _) => ask.is_review() || matches!(why, Why::NeedsReviewer { .. }),
    }
}

/// While somebody has reached `max_pings`: the time at which they may be pinged again.
pub fn capped_until(at: &Situation, ledger: &[Record], id: impl Into<HolderId>) -> Option<Timestamp> {
    let id = id.into();
    let theirs = ledger
        .iter()
        .filter(|record| record.ask.holder.id == id && record.ask.turn.kind != TurnKind::PingPong);
    let told = theirs.flat_map(|record| &record.pings).filter_map(|(_, delivery)| delivery.told_at);
    let mut expiries: Vec<_> =
        told.map(|told| told.later(PING_WINDOW)).filter(|expiry| *expiry > at.now).collect();
    // Asks that shared a notice were one ping.
    expiries.sort();
    expiries.dedup();
    expiries.get(expiries.len().checked_sub(at.policy.max_pings as usize)?).copied()
}

/// When a pick's review should be requested on GitHub: as its ping falls due, and no sooner.
fn request_at(at: &Situation, record: &Record) -> Option<Timestamp> {
    let ask = &record.ask;
    let requests = at.policy.solicit == Solicit::Request && !at.policy.dry_run;
    if !requests || !ask.is_open() || ask.item.pick.is_none() || ask.requested_at.is_some() {
        return None;
    }
    record.told_at().or(record.announcement().filter(|_| ask.backlog.is_none()).map(|(ping, _)| ping.due_at))
}

pub fn requests(at: &Situation, ledger: &[Record]) -> Vec<Login> {
    let due = ledger.iter().filter(|record| request_at(at, record).is_some_and(|due| due <= at.now));
    due.map(|record| record.ask.holder.login.clone()).collect()
}

/// The next time at which the plan changes, once a fresh snapshot agrees, though no ask falls due.
pub fn next_due(at: &Situation, memory: &Memory, turns: &Turns) -> Option<Timestamp> {
    let unasked = turns.held.iter().filter_map(|held| held.unasked?.1);
    let overdue = memory.overdue_at(at, turns).into_iter().map(|(_, due)| due);
    let dues = unasked.chain(overdue).chain(memory.github_due(at)).chain(turns.awaits_bot);
    dues.filter(|due| !at.has_passed(*due) && *due < Timestamp::MAX).min()
}

pub fn wake_at(
    at: &Situation,
    memory: &Memory,
    gate: &Gate,
    turns: &Turns,
    ledger: &[Record],
) -> Option<Timestamp> {
    if !gate.state.has_holders() {
        return None;
    }
    let open = || ledger.iter().filter(|record| record.ask.is_open());
    let horizons = open().filter_map(|record| {
        record.ask.horizon.filter(|horizon| !at.has_passed(*horizon) || record.trouble().is_none())
    });
    let owner = at.owner();
    let people = gate
        .reviewers
        .iter()
        .map(|reviewer| reviewer.account)
        .chain(turns.held.iter().map(|held| &held.by))
        .chain(&owner);
    let leave = people
        .filter_map(|account| at.back_at(account).or_else(|| at.map.calendar(account).next_leave(at.now)));
    let caps = ledger.iter().filter_map(|record| capped_until(at, ledger, record.ask.holder.id));
    let timers = ledger
        .iter()
        .filter_map(|record| request_at(at, record))
        .chain(open().filter_map(Record::reminder))
        .chain(memory.parked_until(at))
        .chain(memory.flags.alert_at(at.policy));
    horizons.chain(memory.next_due).chain(leave).chain(caps).chain(timers.filter(|due| *due > at.now)).min()
}
