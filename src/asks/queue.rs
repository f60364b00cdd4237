//! What waits for one person, and what has not reached anybody.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Asks;
use crate::api::{AskView, Window};
use crate::domain::asks::ledger::Record;
use crate::domain::base::account::HolderId;
use crate::domain::base::calendar::Leave;
use crate::domain::base::ids::{AskId, Name, NoticeId};
use crate::domain::base::outcome::Cause;
use crate::domain::people::principal::Principal;
use crate::shared::{Error, unknown_person};
use crate::store::AskQuery;

/// How many asks are searched for trouble.
const UNTOLD_SHOWN: u32 = 10_000;
const QUEUE_SHOWN: u32 = 1000;

pub struct Queue {
    pub name: Name,
    /// It is the queue of whoever asked.
    pub own: bool,
    /// Oldest first.
    pub asks: Vec<AskView>,
    pub back_at: Option<Timestamp>,
    /// The leave that has not begun.
    pub leave: Vec<Leave>,
    pub zone: TimeZone,
}

impl Asks {
    /// Their open asks that have something to do, newest first.
    pub async fn queue_of(&self, holders: &[HolderId]) -> Result<Vec<Record>, Error> {
        let query = AskQuery { holders: Some(holders.to_vec()), open: Some(true), ..AskQuery::default() };
        let mut records = self.storage.store.asks(&query, &Window::first(QUEUE_SHOWN)).await?.items;
        records.retain(|record| !record.ask.turn.kind.is_news());
        Ok(records)
    }

    /// The actor's own queue, or for an operator anybody's.
    pub async fn queue(&self, actor: &Principal, person: Option<&str>) -> Result<Queue, Error> {
        let (context, now) = (self.map.context().await?, self.storage.now());
        let map = &context.map;
        let other = person
            .filter(|_| actor.is_operator())
            .map(|typed| map.called(typed).map_err(|_| unknown_person(typed)))
            .transpose()?;
        let holders = other.map_or_else(|| actor.holder_ids().to_vec(), |other| map.answers_for(other));
        let entity = other.or(actor.entity());
        let records =
            self.queue_of(&holders).await?.into_iter().rev().filter(|record| record.pass().is_none());
        let calendar = entity.map(|entity| map.calendar_of(entity)).unwrap_or_default();
        Ok(Queue {
            asks: records.map(AskView::from).collect(),
            back_at: calendar.back_at(now),
            leave: calendar.leave_ahead(now),
            zone: calendar.zone().clone(),
            name: entity.map_or_else(|| actor.label(), |entity| entity.name.clone()),
            own: !holders.is_empty() && holders == actor.holder_ids(),
        })
    }

    /// Does something about one ask, or else about the actor's whole queue, and waits for what follows from it.
    pub async fn and_replan<T>(
        &self,
        actor: &Principal,
        ask: Option<&AskId>,
        act: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let records = match ask {
            Some(ask) => Vec::from_iter(self.storage.store.ask(ask).await?),
            None => self.queue_of(actor.holder_ids()).await?,
        };
        let outcome = act.await?;
        self.storage.until_planned(records.iter().map(|record| record.ask.subject)).await?;
        Ok(outcome)
    }

    /// What a notice was about. To anybody but its holder or an operator, it does not exist.
    pub async fn asks_behind(&self, actor: &Principal, notice: &NoticeId) -> Result<Vec<AskView>, Error> {
        let mut records = self.storage.store.asks_in(notice).await?;
        records.retain(|record| actor.may_answer(record.ask.holder.id));
        if records.is_empty() {
            return Err(Error::NotFound(
                "That link is for somebody else, or what it was about is long over.".into(),
            ));
        }
        Ok(records.into_iter().map(AskView::from).collect())
    }

    /// Open asks that have not reached their holder, by what would mend that.
    pub async fn untold(&self) -> Result<BTreeMap<Cause, Vec<AskView>>, Error> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in self.storage.store.troubled_asks(UNTOLD_SHOWN).await? {
            if let Some(trouble) = record.trouble().filter(|trouble| trouble.needs_a_person()) {
                groups.entry(trouble.cause).or_default().push(record.into());
            }
        }
        Ok(groups)
    }
}
