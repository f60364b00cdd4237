//! The answers to `mine` and `status`.

use std::collections::BTreeSet;

use super::Replies;
use super::commands::{Exchange, saying};
use super::lists::{Audience, with_caveat};
use crate::domain::base::message::{Entry, Line, Message};
use crate::domain::base::subject::{PullKey, Subject, SubjectRef};
use crate::domain::base::words::counted;
use crate::domain::people::disclosure::Secret;
use crate::domain::review::progress::Progress;
use crate::shared::Error;

/// More than this would not fit in a message.
const LISTED: usize = 50;
const WHICH: &str = "Say which pull request, as in `status acme/api#7`. `mine` shows all of your own.";
const UNKNOWN: &str = "I follow no such pull request, or GitHub does not let you read it.";

impl Replies {
    pub(super) async fn show_own_pulls(&self, exchange: &Exchange<'_>) -> Result<Message, Error> {
        let own = self.own_pulls(exchange).await?;
        let mut all = Vec::new();
        for pull in own.iter().rev().take(LISTED) {
            all.extend(self.progress_of(*pull).await?);
        }
        let repos = all.iter().map(|progress| progress.verdict.repo.clone()).collect();
        let clearance = self.people.visibility.of(exchange.actor.onlooker(), repos).await?;
        all.retain(|progress| clearance.covers(&progress.verdict.repo));

        let audience = exchange.audience().await;
        let headline = match all.len() {
            0 => "You have no open pull requests".to_owned(),
            _ if own.len() > LISTED => format!("Some of your {} open pull requests", own.len()),
            count => format!("You have {}", counted(count as u32, "open pull request")),
        };
        let message = Message {
            entries: all.iter().map(|progress| entry(exchange, &audience, progress)).collect(),
            more: self.links.to("/mine"),
            ..Message::saying(Line::of(headline))
        };
        Ok(with_caveat(message, &clearance))
    }

    pub(super) async fn show_status(
        &self,
        exchange: &Exchange<'_>,
        named: Option<SubjectRef>,
    ) -> Result<Message, Error> {
        let subject = match (&named, &exchange.notice) {
            (Some(named), _) => self.people.subject_for(exchange.actor, named).await?,
            (None, Some(notice)) => match &self.storage.store.asks_in(&notice.id).await?[..] {
                [only] => Some(only.ask.subject),
                _ => return Ok(saying(WHICH)),
            },
            (None, None) => return self.show_own_pulls(exchange).await,
        };
        let Some(pull) = subject.and_then(Subject::pull) else { return Ok(saying(UNKNOWN)) };
        let Some(progress) = self.progress_of(pull).await? else { return Ok(saying(UNKNOWN)) };
        if !self.people.visibility.may_see(exchange.actor.onlooker(), &progress.verdict.repo).await? {
            return Ok(saying(UNKNOWN));
        }
        Ok(Message::about(entry(exchange, &exchange.audience().await, &progress)))
    }

    /// What `add NAME` is about where nothing else says so.
    pub(super) async fn only_own_pull(&self, exchange: &Exchange<'_>) -> Result<Option<Subject>, Error> {
        let own = self.own_pulls(exchange).await?;
        Ok(own.first().filter(|_| own.len() == 1).map(|pull| (*pull).into()))
    }

    /// With their Stand's, under every login that they have had.
    async fn own_pulls(&self, exchange: &Exchange<'_>) -> Result<BTreeSet<PullKey>, Error> {
        let mut pulls = BTreeSet::new();
        for login in exchange.context.map.aliases(exchange.speaker).logins {
            pulls.extend(self.storage.store.pulls_by(&login).await?.into_iter().filter_map(Subject::pull));
        }
        Ok(pulls)
    }

    async fn progress_of(&self, pull: PullKey) -> Result<Option<Progress>, Error> {
        let store = &self.storage.store;
        let (row, ledger) = tokio::try_join!(store.pull(pull), store.readable_ledger(pull))?;
        Ok(row.map(|row| Progress { verdict: row.verdict, ledger, since: row.since }))
    }
}

fn entry(exchange: &Exchange, audience: &Audience, progress: &Progress) -> Entry {
    let verdict = &progress.verdict;
    if audience.may_hear(verdict.private.then_some(Secret::Repo(&verdict.repo))) {
        return progress.entry(&audience.voice, exchange.actor.holder_ids());
    }
    Entry::new(Line::of("A pull request in a private repository. Ask me in a direct message."), [])
}
