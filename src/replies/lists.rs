//! The answers to `queue` and `stuck`.

use std::collections::HashSet;

use super::Replies;
use super::commands::Exchange;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::summary::Summary;
use crate::domain::base::message::{Line, Message};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::lists::Digest;
use crate::domain::messaging::wording::{self, Answers, Reader, Shown};
use crate::domain::people::clearance::{Clearance, INCOMPLETE};
use crate::domain::people::disclosure::{Secret, is_among_colleagues, may_hear};
use crate::domain::people::map::Map;
use crate::domain::people::voice::Voice;
use crate::people::repos_of;
use crate::shared::{Error, STUCK_PAGE};

/// Who will read an answer.
pub(super) struct Audience<'a> {
    map: &'a Map,
    place: Place,
    /// Its room, if anybody can read that.
    public: HashSet<RoomId>,
    pub voice: Voice<'a>,
}

impl Audience<'_> {
    pub fn may_hear(&self, secret: Option<Secret>) -> bool {
        may_hear(self.map, &self.place, secret, &self.public)
    }
}

impl<'a> Exchange<'a> {
    pub(super) async fn audience(&self) -> Audience<'a> {
        let (origin, map) = (&self.heard.origin, &self.context.map);
        let mut public = HashSet::new();
        let mut place = Place::Direct(self.heard.sender.clone());
        if !origin.direct && origin.interaction.is_none() {
            place = Place::Room(origin.room.clone());
            if !self.chats.look(&origin.room, None).await.is_ok_and(|sight| !sight.public) {
                public.insert(origin.room.clone());
            }
        }
        let calendar = map.calendar_of(map.person_of(self.speaker).unwrap_or(self.speaker));
        let voice = Voice {
            map: is_among_colleagues(map, &place, &public).then_some(map),
            zone: calendar.zone().clone(),
            said_at: self.changes.now(),
        };
        Audience { map, place, public, voice }
    }
}

impl Replies {
    pub(super) async fn show_queue(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let audience = exchange.audience().await;
        let mut records = self.asks.queue_of(exchange.actor.holder_ids()).await?;
        records.retain(|record| record.pass().is_none());
        records.reverse();
        let clearance = self.people.visibility.of(exchange.actor.onlooker(), repos_of(&records)).await?;
        let is_bare = |Record { ask, .. }: &Record| {
            !clearance.covers_subject(&ask.item.subject) || !audience.may_hear(ask.item.secret())
        };
        let shown: Vec<_> =
            records.iter().map(|record| Shown { record, bare: is_bare(record), line: None }).collect();
        let reader = Reader {
            voice: audience.voice.clone(),
            page: self.links.to("/queue"),
            answers: if exchange.speaker.person().is_some() { Answers::AsAPerson } else { Answers::AsAStand },
        };
        Ok(with_caveat(wording::queue(&reader, &shown), &clearance))
    }

    /// They hear nothing of a repository that they may not read, not even that something in it is stuck.
    pub(super) async fn show_stuck(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let audience = exchange.audience().await;
        let mut stuck = self.storage.store.stuck(None).await?;
        let repos = stuck.iter().filter_map(|summary| summary.pull.repo()).cloned().collect();
        let clearance = self.people.visibility.of(exchange.actor.onlooker(), repos).await?;
        stuck.retain(|summary| clearance.covers_subject(&summary.pull));
        if stuck.is_empty() && clearance.is_incomplete() {
            return Ok(Message::saying(Line::of(INCOMPLETE)));
        }
        let is_bare = |summary: &Summary| !audience.may_hear(summary.secret(&HashSet::new()));
        let list = Digest::new(None, stuck).message(is_bare, &audience.voice);
        Ok(with_caveat(Message { more: self.links.to(STUCK_PAGE), ..list }, &clearance))
    }
}

pub(super) fn with_caveat(mut message: Message, clearance: &Clearance) -> Message {
    if clearance.is_incomplete() {
        message.headline = Line::of(INCOMPLETE).text(" ").then(message.headline);
    }
    message
}
