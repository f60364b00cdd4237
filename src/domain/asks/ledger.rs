//! An ask with its history: the pings made for it, and what came back.
//!
//! Each part has one writer. The planner owns the ask and the pings' timing, the sender owns
//! their [`Delivery`], and the listener only appends responses.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ask::Ask;
use super::delivery::{Delivery, Trouble};
use super::end::{End, Ended};
use super::step::Link;
use super::timing::Timing;
use crate::domain::base::account::Holder;
use crate::domain::base::ids::{MessageId, Name, PingId};
use crate::domain::base::outcome::Outcome;
use crate::domain::base::provider::{ChatId, RoomId};
use crate::domain::base::text::Untrusted;
use crate::domain::base::time::Later;
use crate::domain::people::map::Map;
use crate::domain::people::routing::Addressee;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub ask: Ask,
    /// Oldest first, like the responses.
    pub pings: Vec<(Ping, Delivery)>,
    pub responses: Vec<Response>,
}

/// One reason to wake a holder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ping {
    pub id: PingId,
    pub kind: PingKind,
    pub created_at: Timestamp,
    /// From here on it only waits out `settle`, so another ask's notice may take it along.
    pub ready_at: Timestamp,
    pub due_at: Timestamp,
    /// False while its turn is over, or once something newer has replaced it.
    pub wanted: bool,
    /// How many responses came before it.
    pub after_responses: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PingKind {
    Turn,
    /// The code changed after a ping for a mere reply, or the review was requested anew.
    News,
    /// The horizon passed: keep it, or pass it on?
    Question,
    /// The Stand bounced it, so it goes to the owner.
    Bounced,
    /// Its holder asked for it, or a customer is soon owed an update.
    Reminder,
}

/// What a holder, their Stand or an operator said about an ask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub at: Timestamp,
    pub by: Name,
    pub act: Act,
    /// Where it was said, if in chat.
    pub said: Option<Utterance>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    pub speaker: ChatId,
    pub room: RoomId,
    /// `None` for a reaction or a slash command, which cannot be replied to.
    pub message: Option<MessageId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Act {
    /// Words that were no command. They acknowledge the ask and change nothing.
    Reply,
    /// The same from a Stand, which acknowledges nothing: it may be an error message.
    Prose,
    /// A Stand's words that may have been meant as a command. It has been told what to send.
    Unclear,
    Keep,
    Snooze {
        span: Duration,
    },
    #[strum(to_string = "snooze")]
    SnoozeUntil {
        at: Timestamp,
    },
    Remind {
        at: Timestamp,
    },
    NotMine,
    /// Their approval holds for the code as it is now.
    Fine,
    Pass {
        to: Option<Holder>,
    },
    /// A Stand has left it to its owner.
    ToOwner {
        note: Untrusted,
    },
    Bounce,
    /// A request has been carried out.
    Done,
    /// Takes back every pass and `not mine` before it.
    Undo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AskState {
    /// Its ping is not due, or is on its way.
    Pending,
    /// Its ping was refused, failed or has an unknown outcome.
    NotTold,
    Told,
    Acknowledged,
    Answered,
    /// It ended in any other way.
    Ended,
}

impl Act {
    /// Somebody, or a model, chose to say it.
    pub fn is_deliberate(&self) -> bool {
        !matches!(self, Self::Prose | Self::Unclear | Self::Bounce)
    }

    pub fn gives_away(&self) -> bool {
        matches!(self, Self::Pass { .. } | Self::NotMine)
    }
}

impl PingKind {
    /// It tells of a turn or of news in it.
    pub fn announces(self) -> bool {
        matches!(self, Self::Turn | Self::News)
    }
}

impl Record {
    /// A new ask, with its first ping.
    pub fn new(ask: Ask) -> Self {
        let opened_at = ask.opened_at;
        let mut record = Self { ask, pings: Vec::new(), responses: Vec::new() };
        record.add_ping(PingKind::Turn, opened_at);
        record
    }

    pub fn is_for(&self, link: &Link) -> bool {
        self.ask.holder.id == link.holder.id && self.ask.turn == link.turn
    }

    pub fn end(&mut self, how: End, at: Timestamp) {
        self.ask.ended = Some(Ended { at, how, review: None });
    }

    /// A ping that never went out waits for `settle` again.
    pub fn reopen(&mut self, now: Timestamp) {
        self.ask.ended = None;
        if let Some((ping, delivery)) = self.pings.last_mut()
            && delivery.told_at().is_none()
        {
            ping.created_at = now;
        }
    }

    /// The latest ping, if it has reached nobody.
    pub fn untold_ping(&self) -> Option<&Ping> {
        let (ping, delivery) = self.pings.last()?;
        delivery.told_at().is_none().then_some(ping)
    }

    /// Whether the holder has heard how the turn stands.
    pub fn is_announced(&self) -> bool {
        self.announcement().is_some_and(|(_, delivery)| delivery.told_at().is_some())
    }

    /// Whether the turn was announced only to accounts that are not the holder's, as the map now has it.
    pub fn was_told_to_somebody_else(&self, map: &Map) -> bool {
        let Some((_, delivery)) = self.announcement() else { return false };
        if delivery.hearers().is_empty() || self.ask.turn.kind.is_news() {
            return false;
        }
        let Some(theirs) = map.accounts_of(&self.ask.holder) else { return false };
        !delivery.hearers().iter().any(|hearer| theirs.iter().any(|account| hearer.is(account)))
    }

    pub fn last_told_at(&self) -> Option<Timestamp> {
        self.pings.iter().rev().find_map(|(_, delivery)| delivery.told_at())
    }

    /// The latest ping that announced the turn, as opposed to questioning it or reminding of it.
    pub fn announcement(&self) -> Option<&(Ping, Delivery)> {
        self.pings.iter().rfind(|(ping, _)| !matches!(ping.kind, PingKind::Question | PingKind::Reminder))
    }

    /// The reassignment question, while nobody has answered it.
    pub fn question(&self) -> Option<&(Ping, Delivery)> {
        let renews = |response: &Response| {
            matches!(
                response.act,
                Act::Keep | Act::Snooze { .. } | Act::SnoozeUntil { .. } | Act::Remind { .. }
            )
        };
        self.pings.last().filter(|(ping, _)| ping.kind == PingKind::Question && !self.since(ping).any(renews))
    }

    /// The ping that is still to go out, to everyone or to somebody.
    pub fn pending(&self) -> Option<&(Ping, Delivery)> {
        self.pings.last().filter(|(ping, delivery)| ping.wanted && !delivery.is_done())
    }

    pub fn since(&self, ping: &Ping) -> impl Iterator<Item = &Response> {
        self.responses.iter().skip(ping.after_responses)
    }

    /// When the holder first heard of this turn.
    pub fn told_at(&self) -> Option<Timestamp> {
        self.pings.iter().find_map(|(_, delivery)| delivery.told_at())
    }

    /// What keeps the latest news from the holder.
    pub fn trouble(&self) -> Option<Trouble> {
        let (_, delivery) = self.announcement()?;
        delivery
            .trouble()
            .filter(|trouble| delivery.told_at().is_none() && trouble.outcome != Outcome::Withheld)
    }

    pub fn pass(&self) -> Option<&Response> {
        self.standing().find(|response| matches!(response.act, Act::Pass { .. }))
    }

    /// The pass or the `not mine` that stands.
    pub fn giving_away(&self) -> Option<&Response> {
        self.standing().find(|response| response.act.gives_away())
    }

    /// The responses that have not been undone.
    fn standing(&self) -> impl Iterator<Item = &Response> {
        let undone_before =
            self.responses.iter().rposition(|response| response.act == Act::Undo).unwrap_or(0);
        let numbered = self.responses.iter().enumerate();
        numbered
            .filter(move |(place, response)| *place >= undone_before || !response.act.gives_away())
            .map(|(_, response)| response)
    }

    /// `None` until it is told or refused, and while no time counts.
    pub fn horizon(&self, timing: &Timing) -> Option<Timestamp> {
        let (ping, delivery) = self.question().or(self.announcement())?;
        let mut horizon = timing.horizon_from(delivery.counts_from()?);
        for response in self.since(ping) {
            horizon = match response.act {
                Act::Keep => horizon.max(timing.horizon_from(response.at)),
                Act::Snooze { span } => timing.after(horizon.max(response.at), span.into()),
                Act::SnoozeUntil { at } | Act::Remind { at } => horizon.max(at),
                _ => horizon,
            };
        }
        (horizon < Timestamp::MAX).then_some(horizon)
    }

    /// When its holder asked to be reminded, until any ping has been made from then on.
    pub fn reminder(&self) -> Option<Timestamp> {
        let at = self
            .responses
            .iter()
            .rev()
            .find_map(|response| if let Act::Remind { at } = response.act { Some(at) } else { None });
        at.filter(|at| self.pings.iter().all(|(ping, _)| ping.created_at < *at))
    }

    /// The ping for a review that only the person has had, and that nobody has answered.
    pub fn owed_to_a_new_stand(&self) -> Option<&(Ping, Delivery)> {
        let is_waiting = self.ask.is_review() && self.responses.is_empty() && self.pending().is_none();
        self.announcement().filter(|(_, delivery)| is_waiting && delivery.told() == [Addressee::Person])
    }

    pub fn was_handed_back(&self) -> bool {
        self.response(&Act::NotMine).is_some()
    }

    pub fn response(&self, act: &Act) -> Option<&Response> {
        self.standing().find(|response| response.act == *act)
    }

    pub fn state(&self) -> AskState {
        match self.ask.ended {
            Some(ended) if ended.how == End::Answered => AskState::Answered,
            Some(_) => AskState::Ended,
            None if self.trouble().is_some() => AskState::NotTold,
            None if self.responses.iter().any(|response| response.act.is_deliberate()) => {
                AskState::Acknowledged
            }
            None if self.told_at().is_some() => AskState::Told,
            None => AskState::Pending,
        }
    }

    /// The Stand turned the latest call away, and its owner has not had it.
    pub fn was_bounced(&self) -> bool {
        self.announcement().is_some_and(|(ping, delivery)| {
            delivery.is_done()
                && delivery.told_at().is_some()
                && !delivery.has_told(Addressee::Person)
                && self.since(ping).any(|response| response.act == Act::Bounce)
        })
    }

    /// Says which ping is wanted, and when. Only the latest can be. Until `alone_from`, it only goes along
    /// with others.
    pub fn time_pings(
        &mut self,
        not_before: Option<Timestamp>,
        alone_from: Option<Timestamp>,
        settle: Duration,
    ) {
        let is_questioned = self.question().is_some();
        let count = self.pings.len();
        for (position, (ping, delivery)) in self.pings.iter_mut().enumerate() {
            if delivery.is_done() {
                continue;
            }
            let is_answered = ping.kind == PingKind::Question && !is_questioned;
            ping.wanted = self.ask.is_open() && position + 1 == count && !is_answered;
            if ping.wanted && delivery.told_at().is_none() {
                ping.ready_at = not_before.map_or(ping.created_at, |until| until.max(ping.created_at));
                let settled_at = ping.ready_at.max(ping.created_at.later(settle));
                ping.due_at = alone_from.map_or(settled_at, |from| from.max(settled_at));
            }
        }
    }

    /// Adds a ping, which replaces any that have not gone out. The planner times it afterwards.
    pub fn add_ping(&mut self, kind: PingKind, now: Timestamp) {
        let ping = Ping {
            id: format!("{}.{:04}", self.ask.id, self.pings.len() + 1).into(),
            kind,
            created_at: now,
            ready_at: now,
            due_at: now,
            wanted: true,
            after_responses: self.responses.len(),
        };
        self.pings.push((ping, Delivery::default()));
    }
}
