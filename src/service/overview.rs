//! What only the pages show: totals, one person's queue, what needs mending, and trends.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::lookup::unknown_person;
use super::views::AskView;
use super::{Actor, Error, Service};
use crate::domain::asks::ask::End;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::base::ids::{Login, Name, NoticeId};
use crate::domain::base::outcome::Cause;
use crate::domain::base::time::Later;
use crate::domain::review::verdict::FindingKind;
use crate::store::{AskQuery, Window};

pub const INSIGHT_DAYS: u32 = 30;
/// How many asks, the newest, a figure rests on at most.
pub const SAMPLE: u32 = 10_000;
const TOP: usize = 10;

pub struct Queue {
    pub name: Name,
    /// Oldest first.
    pub asks: Vec<AskView>,
    pub back_at: Option<Timestamp>,
    pub zone: TimeZone,
}

#[derive(Default)]
pub struct Insights {
    /// From being told of a review to a first word or the review itself, shortest first.
    pub response_times: Vec<SignedDuration>,
    pub unanswered: usize,
    pub oldest: Vec<AskView>,
    /// Open reviews and pings, most first.
    pub loads: Vec<(Login, usize)>,
    pub pings: Vec<(Login, usize)>,
    /// There were more asks than [`SAMPLE`].
    pub cut: bool,
}

impl Service {
    pub async fn finding_counts(&self) -> Result<Vec<(FindingKind, i64)>, Error> {
        Ok(self.store.finding_counts().await?)
    }

    /// The actor's own queue, or for an operator anybody's.
    pub async fn queue(&self, actor: &Actor, person: Option<&str>) -> Result<Queue, Error> {
        let (context, now) = (self.context().await?, self.time.now());
        let map = &context.map;
        let whose = match person.filter(|_| actor.operator) {
            Some(typed) => self.actor(map, map.called(typed).map_err(|_| unknown_person(typed))?),
            None => actor.clone(),
        };
        let entity = map.named(&whose.name).ok();
        let records = self.queue_of(&whose).await?.into_iter().rev().filter(|record| record.pass().is_none());
        Ok(Queue {
            asks: records.map(AskView::from).collect(),
            back_at: entity.and_then(|it| map.back_at(it, now)),
            zone: entity.and_then(|it| it.person()).map_or(TimeZone::UTC, |it| it.calendar.zone().clone()),
            name: whose.name,
        })
    }

    /// What a notice was about. To anybody but its holder or an operator, it does not exist.
    pub async fn asks_behind(&self, actor: &Actor, notice: &NoticeId) -> Result<Vec<AskView>, Error> {
        let mut records = self.store.asks_in(notice).await?;
        records.retain(|record| actor.may_answer(&record.ask));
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
        for record in self.store.troubled_asks(SAMPLE).await? {
            if let Some(trouble) = record.trouble().filter(|trouble| trouble.needs_a_person()) {
                groups.entry(trouble.cause).or_default().push(record.into());
            }
        }
        Ok(groups)
    }

    pub async fn insights(&self) -> Result<Insights, Error> {
        let since = self.time.now().earlier(Duration::from_hours(24) * INSIGHT_DAYS);
        let (recent, open) = (
            AskQuery { since: Some(since), ..AskQuery::default() },
            AskQuery { open: Some(true), ..AskQuery::default() },
        );
        let window = Window::first(SAMPLE);
        let (recent, open) =
            tokio::try_join!(self.store.asks(&recent, &window), self.store.asks(&open, &window))?;
        let mut insights =
            Insights { cut: recent.next.is_some() || open.next.is_some(), ..Insights::default() };

        for record in recent.items.iter().filter(|record| record.ask.is_review()) {
            match (record.told_at(), first_response(record)) {
                (Some(told), Some(answered)) => {
                    insights.response_times.push(answered.duration_since(told).max(SignedDuration::ZERO))
                }
                (Some(_), None) => insights.unanswered += 1,
                _ => {}
            }
        }
        insights.response_times.sort();

        // Asks that shared a notice were one ping.
        let told = recent.items.iter().flat_map(|record| {
            let sent = record.pings.iter().filter(|(_, delivery)| !delivery.told.is_empty());
            sent.map(|(_, delivery)| (&record.ask.holder.login, delivery.told_at))
        });
        insights.pings = tally(told.collect::<BTreeSet<_>>().into_iter().map(|(login, _)| login));
        insights.loads =
            tally(open.items.iter().filter(|it| it.ask.is_review()).map(|it| &it.ask.holder.login));
        let holding = open.items.into_iter().rev().filter(|record| record.ask.turn.kind.holds());
        insights.oldest = holding.take(TOP).map(AskView::from).collect();
        Ok(insights)
    }
}

fn first_response(record: &Record) -> Option<Timestamp> {
    let said =
        record.responses.iter().find(|response| response.act != Act::Bounce).map(|response| response.at);
    said.or(record.ask.ended.filter(|ended| ended.how == End::Answered).map(|ended| ended.at))
}

fn tally<'a>(logins: impl Iterator<Item = &'a Login>) -> Vec<(Login, usize)> {
    let mut counts: BTreeMap<Login, usize> = BTreeMap::new();
    logins.for_each(|login| *counts.entry(login.clone()).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.truncate(TOP);
    counts
}
