//! The one lifecycle of every step: its holder is told once, is asked once when it is due, and then it moves on.
//!
//! A plan calls [`fall_due`] on each open ask, works out its steps, gives them to a [`Following`], and ends
//! with [`schedule`].

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::ask::{Ask, Basis, Item};
use super::delivery::Delivery;
use super::end::{End, Ended, Given};
use super::ledger::{PingKind, Record};
use super::pause::{OnPings, Pause, Scope};
use super::reasons::Silence;
use super::step::{Link, Step, Telling};
use super::timing::Timing;
use crate::domain::base::subject::Subject;
use crate::domain::people::map::Map;

/// What differs between a pull request and a request.
pub trait Followed {
    fn subject(&self) -> Subject;
    fn now(&self) -> Timestamp;
    fn map(&self) -> &Map;
    /// Whether a due time can be acted on.
    fn has_passed(&self, due: Timestamp) -> bool;
    fn timing_of(&self, ask: &Ask) -> Timing;
    /// What an ask for this link says as things stand.
    fn particulars(&self, link: &Link) -> Particulars;
    /// How things stand now, against what the holder of `told` has heard.
    fn compare(&self, told: &Ask, present: &Particulars) -> Comparison;
    /// How an ask ends whose step is gone.
    fn ending(&self, ask: &Ask) -> End;
    /// What its holder's review said, if that is what ended it.
    fn review_given(&self, _ask: &Ask) -> Option<Given> {
        None
    }
}

pub struct Particulars {
    pub item: Item,
    pub basis: Option<Basis>,
    pub requested_at: Option<Timestamp>,
    pub backlog: Option<Timestamp>,
}

pub struct Comparison {
    /// It is worth one more ping.
    pub is_news: bool,
    /// What the next comparison starts from.
    pub basis: Option<Basis>,
}

/// When an open ask is due. `None` until it is told, and while no time counts.
pub fn due(subject: &impl Followed, record: &Record) -> Option<Timestamp> {
    let timing = subject.timing_of(&record.ask);
    if timing.stopped_for.is_some() || !record.ask.turn.kind.falls_due() || record.ask.item.traits.optional {
        return None;
    }
    if record.was_told_to_somebody_else(subject.map()) {
        return None;
    }
    record.horizon(&timing)
}

/// Does to an open ask what its holder's pass, their reminder or its `due` time calls for.
pub fn fall_due(subject: &impl Followed, record: &mut Record, due: Option<Timestamp>) {
    let now = subject.now();
    if record.pass().is_some() {
        return record.end(End::Passed, now);
    }
    if !due.is_some_and(|due| subject.has_passed(due)) {
        let is_question_near = due.is_some_and(|due| due <= now);
        let is_reminder_due = record.reminder().is_some_and(|remind_at| remind_at <= now);
        if is_reminder_due && !is_question_near {
            record.add_ping(PingKind::Reminder, now);
        }
        return;
    }
    if record.question().is_some() {
        record.end(End::Lapsed, now);
    } else if record.trouble().is_none() {
        record.add_ping(PingKind::Question, now);
    } else if record.ask.is_standcalls_to_move() {
        record.end(End::Unreached, now);
    }
    // Otherwise nobody was asked, so there is nobody to question. It stays open, to go out if the map heals.
}

/// Brings a ledger into line with the steps that there are.
pub struct Following<'a, S> {
    subject: &'a S,
    ledger: Vec<Record>,
    /// Old asks are dropped from the ledger in time, and no id may be given twice.
    asks_made: u32,
    /// The positions of the asks whose steps go on.
    kept: HashSet<usize>,
}

pub struct Outcome {
    pub ledger: Vec<Record>,
    pub asks_made: u32,
}

impl<'a, S: Followed> Following<'a, S> {
    pub fn new(subject: &'a S, ledger: Vec<Record>, asks_made: u32) -> Self {
        let asks_made = asks_made.max(ledger.len() as u32);
        Self { subject, ledger, asks_made, kept: HashSet::new() }
    }

    /// Opens, updates or reopens the ask of the step's holder.
    pub fn follow(&mut self, step: &Step) {
        let Some(link) = step.held() else { return };
        if matches!(link.telling, Telling::Unasked { .. }) {
            return;
        }
        let same_turn = self.ledger.iter().rposition(|record| record.is_for(link));
        let position = match same_turn {
            Some(position) if self.goes_on(&self.ledger[position]) => {
                let record = &mut self.ledger[position];
                update(self.subject, record, link);
                if record.question().is_some() {
                    record.ask.item.next = step.next().map(|next| next.holder.login.clone());
                }
                position
            }
            _ => self.open(link),
        };
        if link.telling == Telling::AlreadyKnown {
            self.take_as_told(position);
        }
        self.kept.insert(position);
    }

    /// The asks that go on, and whose latest ping has yet to reach anybody.
    pub fn untold(&self) -> impl Iterator<Item = &Ask> {
        let kept = self.ledger.iter().enumerate().filter(|(position, _)| self.kept.contains(position));
        kept.filter(|(_, record)| record.untold_ping().is_some()).map(|(_, record)| &record.ask)
    }

    /// Ends each ask whose step was not followed.
    pub fn finish(mut self) -> Outcome {
        for (position, record) in self.ledger.iter_mut().enumerate() {
            if record.ask.is_open() && !self.kept.contains(&position) {
                let (how, review) =
                    (self.subject.ending(&record.ask), self.subject.review_given(&record.ask));
                record.ask.ended = Some(Ended { at: self.subject.now(), how, review });
            }
        }
        Outcome { ledger: self.ledger, asks_made: self.asks_made }
    }

    fn open(&mut self, link: &Link) -> usize {
        let Particulars { item, basis, requested_at, backlog } = self.subject.particulars(link);
        let subject = self.subject.subject();
        self.asks_made += 1;
        self.ledger.push(Record::new(Ask {
            id: Ask::nth_id(subject, self.asks_made),
            subject,
            holder: link.holder.clone(),
            turn: link.turn.clone(),
            item,
            opened_at: self.subject.now(),
            basis,
            requested_at,
            horizon: None,
            backlog,
            ended: None,
        }));
        self.ledger.len() - 1
    }

    /// Whether the same turn, found again, is still the ask that it was.
    fn goes_on(&self, record: &Record) -> bool {
        let ask = &record.ask;
        let Some(ended) = ask.ended else { return true };
        let was_settled = matches!(ended.how, End::HandedBack | End::Fine | End::TakenBack);
        if was_settled || matches!(ended.how, End::Passed | End::Reassigned | End::Lapsed | End::Unreached) {
            return false;
        }
        if ask.turn.kind.stays_as_said() {
            return true;
        }
        let now = self.subject.now();
        if due(self.subject, record).is_some_and(|due| due <= now) {
            return false;
        }
        let Some(last_told_at) = record.last_told_at() else { return true };
        // Their message says that it is no longer theirs, and they had reason to believe it.
        if matches!(ended.how, End::Away | End::Left | End::LostAccess)
            || self.has_changed_hands(ask, ended.at)
        {
            return false;
        }
        let was_only_interrupted = ask.is_review() || matches!(ended.how, End::Draft | End::Closed);
        let remembered_from = if was_only_interrupted { ended.at } else { last_told_at };
        now < self.subject.timing_of(ask).horizon_from(remembered_from)
    }

    /// Whether somebody else has had the step since then, and let it go.
    fn has_changed_hands(&self, ask: &Ask, since: Timestamp) -> bool {
        self.ledger.iter().any(|other| {
            let is_anothers = other.ask.holder.id != ask.holder.id && other.ask.turn.kind == ask.turn.kind;
            let has_ended_since = other.ask.ended.is_some_and(|ended| ended.at > since);
            is_anothers && has_ended_since && other.ask.was_let_go() && other.told_at().is_some()
        })
    }

    fn take_as_told(&mut self, position: usize) {
        let record = &mut self.ledger[position];
        let Some((ping, delivery)) = record.pings.last_mut() else { return };
        if !ping.kind.announces() || *delivery != Delivery::default() {
            return;
        }
        *delivery = Delivery::taken_as_told(self.subject.now());
        if let Some(basis) = &mut record.ask.basis {
            // Somebody else's next push is news to them, as it is after a ping for a mere reply.
            basis.for_reply = true;
        }
    }
}

fn update(subject: &impl Followed, record: &mut Record, link: &Link) {
    let now = subject.now();
    let present = subject.particulars(link);
    let comparison = subject.compare(&record.ask, &present);
    if record.was_told_to_somebody_else(subject.map()) {
        record.add_ping(PingKind::Turn, now);
    }

    let mut item = present.item;
    item.traits.from_stand = record.note_for_owner().cloned();
    let is_handed_to_owner = item.traits.from_stand.is_some() && record.ask.item.traits.from_stand.is_none();
    if link.turn.kind.stays_as_said() && record.told_at().is_some() {
        // What was said stays as it was said.
        item.why = record.ask.item.why.clone();
    }
    record.ask.holder = link.holder.clone();
    record.ask.item = item;
    record.ask.requested_at = record.ask.requested_at.max(present.requested_at);
    if record.ask.backlog.is_some() {
        record.ask.backlog = present.backlog;
    }
    if !record.ask.is_open() {
        record.reopen(now);
    }

    if !record.is_announced() {
        // Nothing has gone out yet, and what does will say how things stand now.
        record.ask.basis = present.basis;
        return;
    }
    record.ask.basis = comparison.basis;
    if comparison.is_news || is_handed_to_owner {
        record.add_ping(PingKind::News, now);
    } else if record.was_bounced() {
        record.add_ping(PingKind::Bounced, now);
    }
}

/// Times an ask's ping and its due time. Returns what the ping waits for, beyond `settle`.
pub fn schedule(
    subject: &impl Followed,
    record: &mut Record,
    pauses: &[Pause],
    settle: Duration,
) -> Option<Silence> {
    let wait = longest_wait(record, pauses, subject.now());
    let quiet = quiet(record, pauses);
    record.time_pings(wait.map(|(until, _)| until), quiet.map(|(until, _)| until), settle);
    if record.ask.is_open() {
        record.ask.horizon = due(subject, record);
    }
    let (until, why) = wait.into_iter().chain(quiet).max_by_key(|(until, _)| *until)?;
    let is_wanted = record.pending().is_some();
    (is_wanted && until > subject.now()).then_some(why)
}

fn quiet(record: &Record, pauses: &[Pause]) -> Option<(Timestamp, Silence)> {
    let mut its_own = pauses.iter().filter(|pause| pause.applies_to == Scope::Ask(record.ask.id.clone()));
    its_own.find_map(|pause| match pause.why.effect() {
        (_, OnPings::RideAlong(why)) => Some((pause.during.end, why)),
        _ => None,
    })
}

fn longest_wait(record: &Record, pauses: &[Pause], now: Timestamp) -> Option<(Timestamp, Silence)> {
    let ask = &record.ask;
    let ping = record.untold_ping()?;
    if !ask.is_open() {
        return None;
    }
    let mut waits = Vec::new();
    for pause in pauses {
        let is_its_own = pause.applies_to == Scope::Ask(ask.id.clone());
        let is_under_way = pause.covers(ask.turn.kind) && now < pause.during.end;
        if !is_its_own && !is_under_way {
            continue;
        }
        let (_, on_pings) = pause.why.effect();
        match on_pings {
            OnPings::AllWait(why) => waits.push((pause.during.end, why)),
            OnPings::AllButRemindersWait(why) if ping.kind != PingKind::Reminder => {
                waits.push((pause.during.end, why));
            }
            OnPings::AnnouncementsWait(why) if ping.kind.announces() => waits.push((pause.during.end, why)),
            _ => {}
        }
    }
    waits.into_iter().max_by_key(|(until, _)| *until)
}
