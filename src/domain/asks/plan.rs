//! From a request and its ledger to the next of both. Its asks follow the rules of reviews: one ping a
//! turn, one more for news, and one question at the horizon.

use std::ops::Range;

use jiff::Timestamp;

use super::alert::Alert;
use super::ask::{Ask, Item, Traits, Turn, TurnKind};
use super::cost::Cost;
use super::end::{End, Ended};
use super::ledger::{Act, PingKind, Record, Timing};
use super::request::{Change, Event, Request};
use super::why::Why;
use crate::domain::base::account::Holder;
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Policy;
use crate::domain::base::text::Untrusted;
use crate::domain::people::map::Map;

pub struct Situation<'a> {
    pub now: Timestamp,
    pub policy: &'a Policy,
    pub map: &'a Map,
    pub downtime: &'a [Range<Timestamp>],
    /// The address of the request's page. Empty if there is no public one.
    pub url: String,
}

pub struct Planned {
    pub request: Request,
    pub ledger: Vec<Record>,
    pub alerts: Vec<Alert>,
    pub wake_at: Option<Timestamp>,
}

pub fn plan(at: &Situation, mut request: Request, mut ledger: Vec<Record>) -> Planned {
    let held = turn(&request, TurnKind::Request);
    if let Some(record) = ledger.iter_mut().find(|record| record.ask.is_open() && record.ask.turn == held) {
        follow_holder(at, &mut request, record);
    }
    let wanted = wanted(at, &request);
    for Record { ask, .. } in ledger.iter_mut().filter(|record| record.ask.is_open()) {
        if wanted.as_ref().is_none_or(|(_, turn, _)| *turn != ask.turn) {
            let did_it = !request.is_open() || ask.turn.kind == TurnKind::FindHolder;
            ask.ended = Some(Ended { at: at.now, how: if did_it { End::Answered } else { End::NotNeeded } });
        }
    }
    if let Some((holder, turn, why)) = wanted {
        keep(at, &request, &mut ledger, holder, turn, why);
    }
    let due = request.update_due(at.map);
    for record in &mut ledger {
        if record.ask.is_open() && record.ask.turn.kind == TurnKind::Request {
            if due.is_some_and(|(_, remind_at)| needs_reminding(record, remind_at, at.now))
                || record.reminder().is_some_and(|remind_at| remind_at <= at.now)
            {
                record.add_ping(PingKind::Reminder, at.now);
            }
            record.ask.horizon = record.horizon(&timing(at, &record.ask));
        }
        record.time_pings(None, at.policy.settle);
    }
    let horizons = ledger
        .iter()
        .filter(|record| record.ask.is_open())
        .flat_map(|record| [record.ask.horizon, record.reminder()])
        .flatten();
    let wake_at =
        horizons.chain(due.into_iter().flat_map(<[_; 2]>::from)).filter(|time| *time > at.now).min();
    Planned { alerts: alerts(at, &request), request, ledger, wake_at }
}

fn turn(request: &Request, kind: TurnKind) -> Turn {
    Turn { kind, after: Some(request.hands().to_string()) }
}

fn timing(at: &Situation, ask: &Ask) -> Timing {
    let (calendar, span) = (at.map.calendar(&ask.holder), ask.item.span(at.policy));
    Timing { calendar, span, downtime: at.downtime.to_vec(), not_before: None }
}

/// What the holder's words, absence or silence do to the request.
fn follow_holder(at: &Situation, request: &mut Request, record: &mut Record) {
    let Some(name) = request.holder.clone().filter(|_| request.is_open()) else { return };
    if let Some(done) = record.responses.iter().find(|response| response.act == Act::Done) {
        return request.events.push(Event::new(done.at, done.by.clone(), Change::Closed));
    }
    let overdue = record.horizon(&timing(at, &record.ask)).is_some_and(|horizon| horizon <= at.now);
    let how = match at.map.named(&name) {
        _ if record.pass().is_some() => End::Passed,
        Err(Cause::UnknownRecipient) => End::Unreached,
        Ok(holder) if at.map.back_at(holder, at.now).is_some() => End::Away,
        _ if !overdue => return,
        _ if record.question().is_some() => End::Lapsed,
        _ if record.trouble().is_some() => End::Unreached,
        _ => return record.add_ping(PingKind::Question, at.now),
    };
    record.ask.ended = Some(Ended { at: at.now, how });
    request.holder = match record.pass().map(|pass| &pass.act) {
        Some(Act::Pass { to: Some(account) }) => {
            at.map.behind(account).ok().map(|entity| entity.name.clone())
        }
        _ => None,
    };
    let change = if request.holder.is_some() { Change::HandedOver } else { Change::LetGo };
    request
        .events
        .push(Event { note: Some(Untrusted::new(how.to_string())), ..Event::new(at.now, name, change) });
}

/// With no holder, it is the sender's turn to find one.
fn wanted(at: &Situation, request: &Request) -> Option<(Holder, Turn, Why)> {
    let (who, kind, why) = match &request.holder {
        _ if !request.is_open() => return None,
        Some(holder) => {
            let news = request.events.iter().rfind(|event| event.change.is_news()).cloned();
            let update_due = request.update_due(at.map).map(|(due, _)| due);
            (holder, TurnKind::Request, Why::Asked { news, customer: request.customer.clone(), update_due })
        }
        None => {
            let why = Why::NeedsHolder { let_go: request.latest(Change::LetGo).cloned() };
            (request.source.sender.as_ref()?, TurnKind::FindHolder, why)
        }
    };
    Some((at.map.holder_named(who), turn(request, kind), why))
}

fn keep(at: &Situation, request: &Request, ledger: &mut Vec<Record>, holder: Holder, turn: Turn, why: Why) {
    let Some(record) = ledger.iter_mut().find(|record| record.ask.turn == turn) else {
        let item = Item {
            subject: request.reference(),
            private: true,
            title: request.subject.clone(),
            url: at.url.clone(),
            author: None,
            why,
            pick: None,
            difference: None,
            own_files: None,
            cost: Cost::default(),
            priority: false,
            next: None,
            request: Some(request.source.clone()),
            traits: Traits::default(),
        };
        return ledger.push(Record::open(request.key(), ledger.len() as u32 + 1, holder, turn, item, at.now));
    };
    let news = |why: &Why| if let Why::Asked { news, .. } = why { news.clone() } else { None };
    if news(&why) != news(&record.ask.item.why)
        && record.announcement().is_some_and(|(_, delivery)| delivery.told_at.is_some())
    {
        record.add_ping(PingKind::News, at.now);
    } else if record.was_bounced() {
        record.add_ping(PingKind::Bounced, at.now);
    }
    record.ask.item.why = why;
}

/// Any ping since the time for it has said the same, and a reminder would cut short one that is under way.
fn needs_reminding(record: &Record, remind_at: Timestamp, now: Timestamp) -> bool {
    let is_quiet = record.pending().is_none() && record.question().is_none();
    remind_at <= now && is_quiet && record.pings.iter().all(|(ping, _)| ping.created_at < remind_at)
}

/// An agent hears of its own requests. The operator hears of customers', and of their own.
fn alerts(at: &Situation, request: &Request) -> Vec<Alert> {
    let concerns_them = request.customer.is_some() || request.source.sender.is_none();
    let unowned = (request.is_unowned() && concerns_them)
        .then(|| Alert::Unowned { pull: request.reference(), hands: request.hands() });
    let overdue = request.update_due(at.map).filter(|(due, _)| *due <= at.now && !request.is_unowned());
    unowned
        .into_iter()
        .chain(overdue.map(|(due, _)| Alert::Overdue { pull: request.reference(), due }))
        .collect()
}
