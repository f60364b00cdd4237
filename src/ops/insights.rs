//! How reviews have been moving.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::Ops;
use crate::api::{AskView, Window};
use crate::domain::asks::end::End;
use crate::domain::asks::ledger::{Act, Record};
use crate::domain::base::ids::Login;
use crate::domain::base::time::Later;
use crate::shared::Error;
use crate::store::AskQuery;

pub const INSIGHT_DAYS: u32 = 30;
/// How many asks, the newest, a figure rests on at most.
pub const SAMPLE: u32 = 10_000;
const TOP: usize = 10;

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

impl Ops {
    pub async fn insights(&self) -> Result<Insights, Error> {
        let since = self.storage.now().earlier(Duration::from_hours(24) * INSIGHT_DAYS);
        let (recent, open) = (
            AskQuery { since: Some(since), ..AskQuery::default() },
            AskQuery { open: Some(true), ..AskQuery::default() },
        );
        let window = Window::first(SAMPLE);
        let (recent, open) = tokio::try_join!(
            self.storage.store.asks(&recent, &window),
            self.storage.store.asks(&open, &window)
        )?;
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
        insights.loads = tally(
            open.items.iter().filter(|record| record.ask.is_review()).map(|record| &record.ask.holder.login),
        );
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
