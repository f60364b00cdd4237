//! The database, and what it says of the service.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::Notes;
use crate::api::{Readiness, Window};
use crate::config::{Config, Database, from_here};
use crate::domain::base::account::Account;
use crate::domain::base::provider::ChatId;
use crate::domain::people::map::Learned;
use crate::store::{self, AskQuery, DataDir, Inspected, Setting, Settings, Store};

const PATIENCE: Duration = Duration::from_secs(10);
/// How many of the newest open asks are searched for holders who are not in the map.
const ASKS: u32 = 1000;

/// What the other checks need from the database. It is empty if there is none to read.
#[derive(Default)]
pub struct Stored {
    pub learned: Learned,
    pub silent_stands: HashSet<ChatId>,
    /// Whoever has an open ask for a review.
    pub holders: Vec<Account>,
    settings: Settings,
}

pub async fn database(config: &Config, now: Timestamp, notes: &mut Notes) -> Stored {
    let (name, fix) = match &config.database {
        Database::Sqlite(path) => (
            path.display().to_string(),
            "check that this user may read the file. If it is damaged, move it away and run `standcall restore FILE`.",
        ),
        Database::Postgres(_) => {
            ("PostgreSQL".to_owned(), "check `database` in the configuration, and that the server is up.")
        }
    };
    match read(config, now, &name, notes).await {
        Ok(stored) => stored,
        Err(error) => {
            notes.error(format!("{name}: {error}"), fix);
            Stored::default()
        }
    }
}

async fn read(
    config: &Config,
    now: Timestamp,
    name: &str,
    notes: &mut Notes,
) -> Result<Stored, store::Error> {
    store::refuse_to_start_afresh(&config.database, &DataDir::at(&config.data_dir)).await?;
    let store = match Store::inspect(&config.database).await? {
        Inspected::Current(store) => store,
        Inspected::Unused => {
            notes.ok(format!("{name} holds nothing yet. The first start sets it up."));
            return Ok(Stored::default());
        }
        Inspected::Earlier => {
            notes.ok(format!("{name} is from an earlier release. The next start migrates it."));
            return Ok(Stored::default());
        }
    };
    let open =
        store.asks(&AskQuery { open: Some(true), ..AskQuery::default() }, &Window::first(ASKS)).await?;
    let reviews = open.items.into_iter().filter(|record| record.ask.is_review());
    let stored = Stored {
        learned: store.learned(now).await?,
        silent_stands: store.silent_stands().await?,
        holders: reviews.map(|record| record.ask.holder.account()).collect(),
        settings: store.settings().await?,
    };
    store.close().await;
    notes.ok(format!("{name} can be read, and this version knows its schema."));
    Ok(stored)
}

pub async fn service(config: &Config, stored: &Stored, now: Timestamp, notes: &mut Notes) {
    let address = from_here(config.listen);
    let probe = async {
        let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build()?;
        client.get(format!("http://{address}/readyz")).send().await
    };
    let paused = stored.settings.get(Setting::PausedAt).map(|_| crate::ops::status::paused());
    let mut problems = Vec::from_iter(paused);
    match probe.await {
        Ok(reply) if reply.status().is_success() => {
            problems = reply.json::<Readiness>().await.map_or(problems, |ready| ready.problems);
            notes.ok(format!("It is running at {address}."));
            if let Some(due) = stored.settings.get(Setting::AliveUntil).filter(|due| *due < now) {
                let detail = format!("A sweep of GitHub is overdue since {due:.0}.");
                notes.warn(detail, "see the service's log for what holds it up.");
            }
        }
        Ok(reply) => notes.fail(
            format!("{address} answers {} when asked whether it is ready.", reply.status()),
            "see the service's log, and check that no other program has that address.",
        ),
        Err(_) => notes.warn(format!("Nothing answers at {address}."), "start it with `standcall serve`."),
    }
    problems.into_iter().for_each(|problem| notes.warn(problem.detail, problem.fix));
    if config.policies.base.dry_run {
        notes.warn(
            "This is a dry run, so nobody is pinged.",
            "see who would be with `standcall audit`, then go live on the Settings page, or set `dry_run = false`.",
        );
    }
}
