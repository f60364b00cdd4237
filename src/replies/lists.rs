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
use crate::domain::people::disclosure::may_hear;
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
                !may_hear(map, &place, ask.item.secret(), &public),
                map.calendar(&ask.holder).zone(),
            )
        };
        let name = &map.owner_if_stand(exchange.speaker).unwrap_or(exchange.speaker).name;
        let headline = if records.is_empty() {
            format!("Nothing is waiting for {name}.")
        } else {
            format!("Waiting for {name}:")
        };
        Ok(Message {
            entries: records.iter().rev().map(entry).collect(),
            more: self.links.to("/queue"),
            ..Message::saying(Line::of(headline))
        })
    }

    /// Somebody from outside hears nothing of a private repository, not even that it is stuck.
    pub(super) async fn show_stuck(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let (map, (place, public)) = (&exchange.context.map, exchange.audience().await);
        let mut stuck = self.storage.store.stuck().await?;
        stuck.retain(|summary| !(summary.private && map.is_outside(exchange.speaker)));
        let is_bare = |summary: &Summary| !may_hear(map, &place, summary.secret(&HashSet::new()), &public);
        Ok(Message {
            more: self.links.to(STUCK_PAGE),
            ..Digest::new(None, stuck).message(is_bare, self.storage.now())
        })
    }
}
