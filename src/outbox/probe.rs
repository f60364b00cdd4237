//! Asks each provider whether it is there, so that an outage shows even when nothing is being sent.

use std::time::Duration;

use super::Outbox;
use crate::chat::ChatError;
use crate::domain::asks::alert::Alert;
use crate::domain::base::outcome::Cause;
use crate::domain::base::time::Later;
use crate::shared::Error;
use crate::store::{Lease, Next};

/// A provider is down once it has missed this many checks in a row.
const MISSES: u32 = 3;
const FIRST_RECHECK: Duration = Duration::from_mins(1);
const RECHECK: Duration = Duration::from_mins(10);
/// How many pings in trouble are searched for one that a provider still fails.
const SEARCHED: u32 = 200;

impl Outbox {
    /// Its hint is how many checks in a row have found something wrong.
    pub async fn probe(&self, lease: &Lease) -> Result<(), Error> {
        let (chats, missed) = (self.leader.chats()?, lease.hint::<u32>().unwrap_or(0));
        let mut answers = Vec::new();
        for provider in self.map.providers() {
            answers.push((provider, chats.on(provider)?.whoami().await.err()));
        }
        // A provider may answer this and still fail every send.
        let troubled = self.storage.store.troubled_asks(SEARCHED).await?;
        let sends_fail = troubled
            .iter()
            .filter_map(|record| record.pending()?.1.trouble())
            .any(|trouble| trouble.is_an_outage());

        let (context, mut changes) = (self.map.context().await?, self.storage.changes());
        for &(provider, ref error) in &answers {
            match error {
                Some(error) if missed + 1 >= MISSES || *error == ChatError::Unauthorized => {
                    let cause = if error.cause().is_an_outage() { error.cause() } else { Cause::Unreachable };
                    context.raise(&mut changes, &Alert::Provider { provider, cause });
                }
                Some(_) => {}
                None => context.heal(&mut changes, |alert| {
                    matches!(*alert, Alert::Provider { provider: down, cause } if down == provider && (cause == Cause::Unauthorized || !sends_fail))
                }),
            }
        }
        let all_answer = answers.iter().all(|(_, error)| error.is_none());
        let wait = if missed + 1 < MISSES { FIRST_RECHECK } else { RECHECK };
        changes.finish(
            lease,
            if all_answer {
                Next::default()
            } else {
                Next::at(self.storage.now().later(wait)).with(&(missed + 1))
            },
        );
        self.storage.store.commit(changes).await?;
        if all_answer && missed > 0 { self.storage.retry_unsent().await } else { Ok(()) }
    }
}
