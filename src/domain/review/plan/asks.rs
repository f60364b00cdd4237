//! One ping per turn: brings the ledger into line with whose turn it is.

use super::handover::ending_for;
use std::collections::HashSet;

use jiff::Timestamp;

use super::candidates::is_by_a_bot;
use super::schedule::capped_until;
use super::turns::{Held, Turns, absence, is_current};
use super::{Memory, Situation, horizon};
use crate::domain::asks::ask::{Ask, Basis, Item, Traits, Turn, TurnKind};
use crate::domain::asks::delivery::Delivery;
use crate::domain::asks::end::{End, Ended};
use crate::domain::asks::ledger::{PingKind, Record};
use crate::domain::asks::why::Why;
use crate::domain::base::ids::PingId;
use crate::domain::base::policy::Solicit;
use crate::domain::base::subject::SubjectRef;
use crate::domain::review::gate::Gate;
use crate::domain::review::snapshot::Status;
use crate::domain::review::verdict::State;

/// Returns the pings that are taken as told.
pub fn reconcile(
    at: &Situation,
    gate: &Gate,
    turns: &Turns,
    idle: bool,
    memory: &mut Memory,
    ledger: &mut Vec<Record>,
) -> Vec<PingId> {
    let (mut kept, mut adopted) = (HashSet::new(), Vec::new());
    for held in turns.held.iter().filter(|held| !idle && held.unasked.is_none()) {
        let position = keep(at, gate, held, memory, ledger);
        adopted.extend(held.knows.then(|| adopt(&mut ledger[position], at.now)).flatten());
        kept.insert(position);
    }
    for held in ping_pong(at, turns, ledger, &kept) {
        kept.insert(keep(at, gate, &held, memory, ledger));
    }
    for position in (0..ledger.len()).filter(|position| !kept.contains(position)) {
        if ledger[position].ask.is_open() {
            ledger[position].ask.ended =
                Some(Ended { at: at.now, how: ending(at, gate, ledger, &ledger[position].ask) });
        }
    }
    adopted
}

fn adopt(record: &mut Record, now: Timestamp) -> Option<PingId> {
    let (ping, delivery) = record.pings.last_mut().filter(|(ping, delivery)| {
        matches!(ping.kind, PingKind::Turn | PingKind::News) && *delivery == Delivery::default()
    })?;
    *delivery = Delivery::adopted(now);
    // Somebody else's next push is news to them, as it is after a ping for a mere reply.
    record.ask.basis.for_reply = true;
    Some(ping.id.clone())
}

/// Updates, reopens or opens the ask for a turn, and returns its position.
fn keep(at: &Situation, gate: &Gate, held: &Held, memory: &mut Memory, ledger: &mut Vec<Record>) -> usize {
    let requested_at = gate.reviewer(held.by.id).and_then(|reviewer| reviewer.requested_at);
    let basis = Basis {
        head: at.pull.head.clone(),
        author_replied_at: at.pull.author_replied_at,
        requested_at,
        for_reply: matches!(held.why, Why::AuthorReplied { .. }),
        urgent: at.is_urgent(),
    };
    let item = item(at, memory, gate, held);
    let backlog =
        (memory.backlog || (memory.inherited && held.inherits_a_step())).then_some(at.pull.created_at);

    let same_turn =
        ledger.iter().rposition(|record| record.ask.holder.id == held.by.id && record.ask.turn == held.turn);
    let Some(position) = same_turn.filter(|position| goes_on(at, memory, &ledger[*position])) else {
        // The count is lost with a row that cannot be read, and no id may be given twice.
        memory.asks_made = memory.asks_made.max(ledger.len() as u32) + 1;
        let mut record = Record::open(
            at.pull.key().into(),
            memory.asks_made,
            (&held.by).into(),
            held.turn.clone(),
            item,
            at.now,
        );
        record.ask = Ask { basis, requested_at, backlog, ..record.ask };
        ledger.push(record);
        return ledger.len() - 1;
    };

    let record = &mut ledger[position];
    let next = record.question().and(record.ask.item.next.clone());
    // What was said of a hand-over stays as it was said.
    let said = (held.turn.kind == TurnKind::Reassigned && record.told_at().is_some())
        .then(|| record.ask.item.why.clone());
    let ask = &mut record.ask;
    // The request that Standcall makes for its own pick is no request anew.
    if at.policy.solicit == Solicit::Request && ask.item.pick.is_some() && ask.requested_at.is_none() {
        ask.basis.requested_at = requested_at;
    }
    ask.holder = (&held.by).into();
    ask.item = Item { next, why: said.unwrap_or(item.why), ..item };
    ask.requested_at = ask.requested_at.max(requested_at);
    ask.backlog = ask.backlog.and(backlog);
    if ask.ended.take().is_some()
        && let Some((ping, delivery)) = record.pings.last_mut()
        && delivery.told_at.is_none()
    {
        ping.created_at = at.now;
    }
    ping_again_on_news(at, record, basis);
    position
}

/// Whether the same turn, found again, is still the ask that it was.
fn goes_on(at: &Situation, memory: &Memory, record: &Record) -> bool {
    let Some(ended) = record.ask.ended else { return true };
    let last_told = record.pings.iter().rev().find_map(|(_, delivery)| delivery.told_at);
    let since = match ended.how {
        End::Passed | End::Reassigned | End::Lapsed | End::Unreached | End::HandedBack => return false,
        // Whoever was away gets one notice on their return.
        End::Away if last_told.is_some() && !record.ask.is_review() => {
            return record.ask.turn.kind == TurnKind::Reassigned;
        }
        End::Draft | End::Closed => last_told.map(|_| ended.at),
        _ if record.ask.is_review() => last_told.map(|_| ended.at),
        _ => last_told,
    };
    record.ask.turn.kind == TurnKind::Reassigned
        || since.is_none_or(|since| at.now < at.timing_of(memory, &record.ask).horizon_from(since))
}

fn ping_again_on_news(at: &Situation, record: &mut Record, now: Basis) {
    let Some((_, delivery)) = record.announcement() else { return };
    let then = &record.ask.basis;
    if delivery.told_at.is_none() {
        // Nothing has gone out yet, and what does will say how things stand now.
        record.ask.basis = now;
    } else if now.urgent && !then.urgent && record.ask.turn.kind.holds() && !record.ask.item.traits.optional {
        record.ask.basis = now;
        record.add_ping(PingKind::News, at.now);
    } else if record.ask.is_review()
        && (then.for_reply || now.requested_at > then.requested_at)
        && at.pull.changed_since(Some(&then.head))
    {
        record.ask.basis = Basis { urgent: then.urgent, ..now };
        record.add_ping(PingKind::News, at.now);
    } else if record.was_bounced() {
        record.add_ping(PingKind::Bounced, at.now);
    }
}

fn item(at: &Situation, memory: &Memory, gate: &Gate, held: &Held) -> Item {
    let pull = at.pull;
    let last_look = gate.reviewer(held.by.id).and_then(|reviewer| reviewer.latest);
    let difference = last_look.and_then(|review| {
        let seen = review.commit.as_ref().filter(|commit| **commit != pull.head)?;
        // A pull request's own diff view knows only the commits that are still on its branch.
        Some(match pull.url.rsplit_once("/pull/") {
            Some((repo, _)) if pull.force_pushed_at > Some(review.at) => {
                format!("{repo}/compare/{seen}..{}", pull.head)
            }
            _ => format!("{}/files/{seen}..{}", pull.url, pull.head),
        })
    });
    Item {
        subject: SubjectRef::Pull(pull.reference()),
        private: pull.repo.private,
        title: pull.title.clone(),
        url: pull.url.clone(),
        author: pull.author.as_ref().map(|author| author.login.clone()),
        why: held.why.clone(),
        pick: held.pick.clone(),
        difference,
        own_files: last_look.and_then(|review| pull.since_review.get(&review.id)?.own_files.clone()),
        cost: pull.cost,
        priority: at.has_priority(&held.by),
        next: None,
        request: None,
        traits: Traits {
            urgent: at.is_urgent(),
            by_bot: is_by_a_bot(at.map, pull),
            optional: held.optional,
            on_hold: !horizon::runs(memory, gate, held.turn.kind),
            pusher_login: pull
                .pusher_login
                .clone()
                .filter(|_| pull.pusher != pull.author.as_ref().map(|author| author.id)),
        },
    }
}

/// Once `max_pings` holds an ask back, the people on both sides of the exchange should know.
fn ping_pong(at: &Situation, turns: &Turns, ledger: &[Record], kept: &HashSet<usize>) -> Vec<Held> {
    let unsent =
        |record: &&Record| record.pings.last().is_some_and(|(_, delivery)| delivery.told_at.is_none());
    let waiting = (0..)
        .zip(ledger)
        .filter(|(position, _)| kept.contains(position))
        .map(|(_, record)| record)
        .filter(unsent);
    let capped: Vec<_> = waiting
        .map(|record| record.ask.holder.account())
        .filter(|holder| capped_until(at, ledger, holder.id).is_some())
        .collect();
    if capped.is_empty() {
        return Vec::new();
    }
    let other_side = turns.unanswered.iter().map(|unanswered| &unanswered.review.by).chain(&at.pull.author);
    let mut sides: Vec<_> = capped.iter().chain(other_side).filter(|side| !at.is_stranger(side)).collect();
    sides.sort_by_key(|side| side.id);
    sides.dedup_by_key(|side| side.id);
    let why = Why::PingPong { of: capped.iter().map(|holder| holder.login.clone()).collect() };
    let turn = Turn { kind: TurnKind::PingPong, after: None };
    sides.into_iter().map(|side| Held::new(side, turn.clone(), why.clone())).collect()
}

fn ending(at: &Situation, gate: &Gate, ledger: &[Record], ask: &Ask) -> End {
    match (ask.turn.kind, at.pull.status) {
        (TurnKind::Review, _) if !is_current(gate, ask) => End::Answered,
        (TurnKind::Merge, Status::Merged) => End::Answered,
        (_, Status::Merged) => End::Merged,
        (_, Status::Closed) => End::Closed,
        _ if gate.state == State::Ignored => End::Untracked,
        _ if gate.state == State::Draft => End::Draft,
        _ if let Some(how) = absence(at, gate, ledger, &ask.holder.account()).and_then(ending_for) => how,
        (TurnKind::Decide, _) if at.taker().is_some_and(|taker| ask.holder.id == taker.id) => End::Answered,
        (TurnKind::Answer | TurnKind::Fix, _)
            if at.owner().is_some_and(|owner| ask.holder.id == owner.id) =>
        {
            End::Answered
        }
        _ => End::NotNeeded,
    }
}
