//! When each ping may go out, when each horizon falls, and when to look again.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use super::{Memory, Situation};
use crate::domain::asks::ask::{Ask, TurnKind};
use crate::domain::asks::cost::Checks;
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::asks::reasons::{Rule, Silence};
use crate::domain::asks::why::Why;
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{AskId, Login};
use crate::domain::base::policy::Solicit;
use crate::domain::base::time::Later;
use crate::domain::review::gate::Gate;
use crate::domain::review::verdict::State;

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
            let runs = gate.state == State::Waiting && record.ask.turn.kind.holds();
            record.ask.horizon = record.horizon(&at.timing(&record.ask.holder, memory)).filter(|_| runs);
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
    let grace = (announces && waits_for_quiet(ask)).then(|| memory.author_active_at.later(at.policy.grace));
    let unproven =
        at.policy.wait_for_checks && matches!(at.pull.cost.checks, Checks::Pending | Checks::Failing);
    let checks = (announces && unproven && ask.is_review())
        .then(|| at.timing(&ask.holder, memory).horizon_from(ping.created_at));
    let cap = capped_until(at, ledger, ask.holder.id).filter(|_| ask.turn.kind != TurnKind::PingPong);
    [(grace, Silence::Grace), (checks, Silence::WaitingForChecks), (cap, Silence::MaxPings)]
        .into_iter()
        .filter_map(|(until, why)| Some((until?, why)))
        .max_by_key(|(until, _)| *until)
}

/// The author may still be pushing or adding reviewers, unless somebody asked for this review.
fn waits_for_quiet(ask: &Ask) -> bool {
    match (&ask.item.why, &ask.item.pick) {
        (Why::ReviewRequested { .. }, _) => false,
        (Why::Solicited, Some(pick)) => pick.rule != Rule::TeamRequest && pick.passed_by.is_none(),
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

pub fn wake_at(at: &Situation, gate: &Gate, ledger: &[Record]) -> Option<Timestamp> {
    if !gate.state.has_holders() {
        return None;
    }
    let reviews = ledger.iter().filter(|record| record.ask.is_open() && record.ask.is_review());
    let horizons = reviews.filter_map(|record| {
        record.ask.horizon.filter(|horizon| *horizon > at.read_at || record.trouble().is_none())
    });
    let entities = gate.reviewers.iter().filter_map(|reviewer| at.map.behind(reviewer.account).ok());
    let returns = entities.filter_map(|entity| at.map.back_at(entity, at.now));
    let caps = ledger.iter().filter_map(|record| capped_until(at, ledger, record.ask.holder.id));
    let requests = ledger.iter().filter_map(|record| request_at(at, record)).filter(|due| *due > at.now);
    horizons.chain(returns).chain(caps).chain(requests).min()
}
