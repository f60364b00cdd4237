//! From a request and its ledger to the next of both. Its one step has the lifecycle of any other.

use std::ops::Range;

use jiff::Timestamp;

use super::alert::Alert;
use super::ask::{Ask, Item, Traits};
use super::cost::Cost;
use super::end::End;
use super::follow::{self, Comparison, Followed, Following, Particulars};
use super::ledger::{Act, PingKind, Record};
use super::pause::{Pause, PauseReason};
use super::request::{Change, Event, Request};
use super::step::{Link, Step};
use super::timing::Timing;
use super::turn::{After, Turn, TurnKind};
use super::undo;
use super::why::Why;
use crate::domain::base::account::Holder;
use crate::domain::base::ids::Name;
use crate::domain::base::outcome::Cause;
use crate::domain::base::policy::Policy;
use crate::domain::base::subject::Subject;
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

struct Facts<'a> {
    situation: &'a Situation<'a>,
    request: Request,
    pauses: Vec<Pause>,
}

pub fn plan(situation: &Situation, mut request: Request, mut ledger: Vec<Record>) -> Planned {
    let Situation { now, policy, map, downtime, .. } = *situation;
    for name in request.holder.iter_mut().chain(&mut request.source.sender) {
        *name = map.now_called(name).clone();
    }
    let pauses = downtime.iter().map(|during| Pause::of_everything(PauseReason::Downtime, during.clone()));
    let mut facts = Facts { situation, request, pauses: pauses.collect() };

    for position in undo::take_back(&mut ledger, now) {
        facts.return_to(&ledger[position].ask);
    }
    let held = turn(&facts.request, TurnKind::Request);
    if let Some(record) = ledger.iter_mut().find(|record| record.ask.is_open() && record.ask.turn == held) {
        facts.hear_from_holder(record);
    }
    let step = facts.step(&ledger);
    let mut following = Following::new(&facts, ledger, 0);
    if let Some(step) = &step {
        following.follow(step);
    }
    let mut ledger = following.finish().ledger;

    let update_due = facts.request.update_due(map);
    let mut timers = Vec::new();
    for record in &mut ledger {
        if update_due.is_some_and(|(_, remind_at)| needs_reminding(record, remind_at, now)) {
            record.add_ping(PingKind::Reminder, now);
        }
        follow::schedule(&facts, record, &facts.pauses, policy.settle);
        if record.ask.is_open() {
            timers.extend(record.ask.horizon);
            timers.extend(record.reminder());
        }
    }
    if let Some((due, remind_at)) = update_due {
        timers.extend([due, remind_at]);
    }
    let wake_at = timers.into_iter().filter(|time| *time > now).min();
    Planned { alerts: facts.alerts(), request: facts.request, ledger, wake_at }
}

fn turn(request: &Request, kind: TurnKind) -> Turn {
    Turn { kind, after: Some(After::HandOvers(request.hands())) }
}

/// Any ping since the time for it has said the same, and a reminder would cut short one that is under way.
fn needs_reminding(record: &Record, remind_at: Timestamp, now: Timestamp) -> bool {
    let is_held = record.ask.is_open() && record.ask.turn.kind == TurnKind::Request;
    let is_quiet = record.pending().is_none() && record.question().is_none();
    let is_unsaid = record.pings.iter().all(|(ping, _)| ping.created_at < remind_at);
    is_held && is_quiet && is_unsaid && remind_at <= now
}

impl Facts<'_> {
    /// The hand-over that was undone leaves the request's history, so that the turn is the one that it was.
    fn return_to(&mut self, ask: &Ask) {
        let is_a_hand_over = |event: &Event| matches!(event.change, Change::HandedOver | Change::LetGo);
        let is_the_latest = ask.turn.after == self.request.hands().checked_sub(1).map(After::HandOvers);
        if is_the_latest && let Some(position) = self.request.events.iter().rposition(is_a_hand_over) {
            self.request.holder = Some(self.request.events.remove(position).by);
        }
    }

    /// What the holder's words, absence or silence do to the request.
    fn hear_from_holder(&mut self, record: &mut Record) {
        let now = self.situation.now;
        let Some(holder) = self.request.holder.clone() else { return };
        if !self.request.is_open() {
            return;
        }
        if let Some(done) = record.responses.iter().find(|response| response.act == Act::Done) {
            self.request.events.push(Event::new(done.at, done.by.clone(), Change::Closed));
            return;
        }
        match self.absence(&holder) {
            Some(how) if record.pass().is_none() => record.end(how, now),
            _ => follow::fall_due(self, record, follow::due(self, record)),
        }
        let Some(ended) = record.ask.ended else { return };

        self.request.holder = self.passed_to(record);
        let change = if self.request.holder.is_some() { Change::HandedOver } else { Change::LetGo };
        let note = Some(Untrusted::new(ended.how.to_string()));
        self.request.events.push(Event { note, ..Event::new(now, holder, change) });
    }

    fn absence(&self, holder: &Name) -> Option<End> {
        let Situation { map, now, .. } = *self.situation;
        match map.named(holder) {
            Err(Cause::UnknownRecipient) => Some(End::Left),
            Ok(entity) if !entity.active || map.is_deactivated(entity) => Some(End::Left),
            Ok(entity) if map.back_at(entity, now).is_some() => Some(End::Away),
            _ => None,
        }
    }

    fn passed_to(&self, record: &Record) -> Option<Name> {
        let Act::Pass { to: Some(holder) } = &record.pass()?.act else { return None };
        Some(self.situation.map.behind(holder).ok()?.name.clone())
    }

    /// Its holder has it. After them, it is the sender's turn to find another.
    fn step(&self, ledger: &[Record]) -> Option<Step> {
        let request = &self.request;
        if !request.is_open() {
            return None;
        }
        let link = |name: &Name, kind, why| {
            let turn = turn(request, kind);
            let asked = ledger.iter().rfind(|record| record.ask.turn == turn);
            Link::new(self.holder(name, asked), turn, why)
        };
        let asked = Why::Asked {
            news: request.events.iter().rfind(|event| event.change.is_news()).cloned(),
            customer: request.customer.clone(),
            update_due: request.update_due(self.situation.map).map(|(due, _)| due),
        };
        let mut chain = Vec::new();
        if let Some(holder) = &request.holder {
            chain.push(link(holder, TurnKind::Request, asked.clone()));
        }
        if let Some(sender) = &request.source.sender {
            let why = Why::NeedsHolder { let_go: request.latest(Change::LetGo).cloned() };
            chain.push(link(sender, TurnKind::FindHolder, why));
        }
        Some(Step { why: asked, chain })
    }

    /// An ask keeps the id that it began under, unless that has come to mean somebody else.
    fn holder(&self, name: &Name, asked: Option<&Record>) -> Holder {
        let map = self.situation.map;
        let present = map.holder_named(name);
        let Some(Record { ask, .. }) = asked else { return present };
        match map.behind(&ask.holder) {
            Ok(entity) if entity.name != *name => present,
            _ => Holder { id: ask.holder.id, ..present },
        }
    }

    /// An agent hears of its own requests. The operator hears of customers', and of those with no sender to hear.
    fn alerts(&self) -> Vec<Alert> {
        let request = &self.request;
        if request.is_unowned() {
            let sender = request.source.sender.as_ref();
            let has_a_sender = sender.is_some_and(|sender| self.absence(sender) != Some(End::Left));
            let concerns_operator = request.customer.is_some() || !has_a_sender;
            if !concerns_operator {
                return Vec::new();
            }
            return vec![Alert::Unowned { pull: request.reference(), hands: request.hands() }];
        }
        match request.update_due(self.situation.map) {
            Some((due, _)) if due <= self.situation.now => {
                vec![Alert::Overdue { pull: request.reference(), due }]
            }
            _ => Vec::new(),
        }
    }
}

impl Followed for Facts<'_> {
    fn subject(&self) -> Subject {
        self.request.key()
    }

    fn now(&self) -> Timestamp {
        self.situation.now
    }

    fn map(&self) -> &Map {
        self.situation.map
    }

    fn has_passed(&self, due: Timestamp) -> bool {
        due <= self.situation.now
    }

    fn timing_of(&self, ask: &Ask) -> Timing {
        Timing::new(self.situation.map.calendar(&ask.holder), self.request.source.span.into(), &self.pauses)
    }

    fn particulars(&self, link: &Link) -> Particulars {
        let item = Item {
            subject: self.request.reference(),
            branch: None,
            private: true,
            title: self.request.subject.clone(),
            url: self.situation.url.clone(),
            author: None,
            why: link.why.clone(),
            pick: None,
            difference: None,
            own_files: None,
            cost: Cost::default(),
            priority: false,
            next: None,
            request: Some(self.request.source.clone()),
            traits: Traits::default(),
        };
        Particulars { item, basis: None, requested_at: None, backlog: None }
    }

    fn compare(&self, told: &Ask, present: &Particulars) -> Comparison {
        let is_news = match (&told.item.why, &present.item.why) {
            (Why::Asked { news: heard, .. }, Why::Asked { news: latest, .. }) => heard != latest,
            _ => false,
        };
        Comparison { is_news, basis: None }
    }

    fn ending(&self, ask: &Ask) -> End {
        let did_it = !self.request.is_open() || ask.turn.kind == TurnKind::FindHolder;
        if did_it { End::Answered } else { End::NotNeeded }
    }
}
