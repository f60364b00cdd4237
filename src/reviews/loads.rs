//! What each candidate has had to review.
//!
//! Counting that goes through every open review. A pick always counts afresh, but when thousands fall due together,
//! their questions share one count.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use tokio::sync::Mutex;

use crate::domain::base::account::Account;
use crate::domain::base::ids::UserId;
use crate::domain::base::time::Later;
use crate::domain::review::plan::{Search, Writer};
use crate::domain::review::workload;
use crate::store::{Error, Store};

const SHARED_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Loads(Mutex<Count>);

#[derive(Default)]
struct Count {
    began_at: Timestamp,
    /// By account, and by whether it is of bots' pull requests.
    loads: HashMap<(UserId, bool), Load>,
}

struct Load {
    open_asks: u32,
    reviews_by_day: Vec<(Date, u32)>,
    /// A message to them was refused.
    is_unreached: bool,
}

impl Loads {
    /// Those of `accounts` who can be told, each with their load.
    pub async fn of(
        &self,
        store: &Store,
        accounts: &[&Account],
        by_bot: bool,
        search: Search,
        now: Timestamp,
    ) -> Result<Vec<Writer>, Error> {
        let mut count = self.0.lock().await;
        let is_recent = (count.began_at..count.began_at.later(SHARED_FOR)).contains(&now);
        if search == Search::ToPick || !is_recent {
            *count = Count { began_at: now, loads: HashMap::new() };
        }
        let ids = accounts.iter().map(|account| account.id);
        let missing: Vec<_> = ids.filter(|id| !count.loads.contains_key(&(*id, by_bot))).collect();
        if !missing.is_empty() {
            count.add(store, &missing, by_bot, now).await?;
        }

        let mut writers = Vec::new();
        for &account in accounts {
            if let Some(load) = count.loads.get(&(account.id, by_bot)).filter(|load| !load.is_unreached) {
                let (open_asks, reviews_by_day) = (load.open_asks, load.reviews_by_day.clone());
                writers.push(Writer { account: account.clone(), open_asks, reviews_by_day });
            }
        }
        if search == Search::ToPick {
            // The pick is about to add to somebody's load.
            count.loads.clear();
        }
        Ok(writers)
    }
}

impl Count {
    async fn add(
        &mut self,
        store: &Store,
        ids: &[UserId],
        by_bot: bool,
        now: Timestamp,
    ) -> Result<(), Error> {
        let (open, mut reviews, refusing) = tokio::try_join!(
            store.loads(ids),
            store.reviews_by_day(ids, by_bot, now.earlier(2 * workload::WINDOW)),
            store.refusing()
        )?;
        for id in ids {
            let load = Load {
                open_asks: open.get(id).copied().unwrap_or(0),
                reviews_by_day: reviews.remove(id).unwrap_or_default(),
                is_unreached: refusing.contains(id),
            };
            self.loads.insert((*id, by_bot), load);
        }
        Ok(())
    }
}
