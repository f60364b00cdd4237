//! The answers to `queue` and `stuck`.

use std::collections::HashSet;

use super::Replies;
use super::commands::Exchange;
use crate::domain::asks::ledger::Record;
use crate::domain::asks::summary::Summary;
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::provider::{Place, RoomId};
use crate::domain::messaging::lists::Digest;
use crate::domain::messaging::wording;
use crate::domain::people::clearance::{Clearance, INCOMPLETE};
use crate::domain::people::disclosure::may_hear;
use crate::people::repos_of;
use crate::shared::{Error, STUCK_PAGE};

impl Exchange<'_> {
    /// Where the answer will be read, and that room if anybody can read it.
    async fn audience(&self) -> (Place, HashSet<RoomId>) {
        let origin = &self.heard.origin;
        if origin.direct || origin.interaction.is_some() {
            return (Place::Direct(self.heard.sender.clone()), HashSet::new());
        }
        let is_public = !self.chats.look(&origin.room, None).await.is_ok_and(|sight| !sight.public);
        (Place::Room(origin.room.clone()), is_public.then(|| origin.room.clone()).into_iter().collect())
    }
}

impl Replies {
    pub(super) async fn show_queue(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let (map, (place, public)) = (&exchange.context.map, exchange.audience().await);
        let mut records = self.asks.queue_of(exchange.actor.holder_ids()).await?;
        records.retain(|record| record.pass().is_none());
        let clearance = self.people.visibility.of(exchange.actor.onlooker(), repos_of(&records)).await?;
        // What answers an interaction is seen by one person, on a provider that has buttons.
        let has_buttons = exchange.heard.origin.interaction.is_some() && exchange.speaker.person().is_some();
        let entry = |record @ Record { ask, .. }: &Record| Entry {
            actions: if has_buttons {
                wording::actions(ask, record.question().is_some())
            } else {
                Vec::new()
            },
            ..wording::queued(
                ask,
                !clearance.covers_subject(&ask.item.subject)
                    || !may_hear(map, &place, ask.item.secret(), &public),
                map.calendar(&ask.holder).zone(),
            )
        };
        let name = &map.owner_if_stand(exchange.speaker).unwrap_or(exchange.speaker).name;
        let headline = if records.is_empty() {
            format!("Nothing is waiting for {name}.")
        } else {
            format!("Waiting for {name}:")
        };
        let message = Message {
            entries: records.iter().rev().map(entry).collect(),
            more: self.links.to("/queue"),
            ..Message::saying(Line::of(headline))
        };
        Ok(with_caveat(message, &clearance))
    }

    /// They hear nothing of a repository that they may not read, not even that something in it is stuck.
    pub(super) async fn show_stuck(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let (map, (place, public)) = (&exchange.context.map, exchange.audience().await);
        let mut stuck = self.storage.store.stuck(None).await?;
        let repos = stuck.iter().filter_map(|summary| summary.pull.repo()).cloned().collect();
        let clearance = self.people.visibility.of(exchange.actor.onlooker(), repos).await?;
        stuck.retain(|summary| clearance.covers_subject(&summary.pull));
        if stuck.is_empty() && clearance.is_incomplete() {
            return Ok(Message::saying(Line::of(INCOMPLETE)));
        }
        let is_bare = |summary: &Summary| !may_hear(map, &place, summary.secret(&HashSet::new()), &public);
        let list = Digest::new(None, stuck).message(is_bare, self.storage.now());
        Ok(with_caveat(Message { more: self.links.to(STUCK_PAGE), ..list }, &clearance))
    }
}

fn with_caveat(mut message: Message, clearance: &Clearance) -> Message {
    if clearance.is_incomplete() {
        message.headline = Line::of(INCOMPLETE).text(" ").then(message.headline);
    }
    message
}
