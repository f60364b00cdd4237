//! Answers that change seldom, kept for a while. Callers that miss together share one read.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tokio::sync::OnceCell;

use super::error::Error;
use crate::domain::base::time::Later;
use crate::domain::review::sweeping::ANSWERS_KEPT;
use crate::locks::lock;

pub struct Cache<K, V>(Mutex<Entries<K, V>>);

struct Entries<K, V> {
    by_key: HashMap<K, (Timestamp, Arc<OnceCell<V>>)>,
    prune_at: Timestamp,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Entries { by_key: HashMap::new(), prune_at: Timestamp::MIN }))
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// A read that fails is not kept.
    pub async fn get(
        &self,
        key: K,
        now: Timestamp,
        read: impl Future<Output = Result<V, Error>>,
    ) -> Result<V, Error> {
        self.cell(key, now).get_or_try_init(|| read).await.cloned()
    }

    pub fn forget(&self, key: &K) {
        lock(&self.0).by_key.remove(key);
    }

    pub fn clear(&self) {
        lock(&self.0).by_key.clear();
    }

    fn cell(&self, key: K, now: Timestamp) -> Arc<OnceCell<V>> {
        let mut entries = lock(&self.0);
        if entries.prune_at <= now {
            entries.by_key.retain(|_, (expires, _)| now < *expires);
            entries.prune_at = now.later(ANSWERS_KEPT);
        }
        let (expires, cell) = entries.by_key.entry(key).or_insert_with(|| (now, Arc::default()));
        if *expires <= now {
            (*expires, *cell) = (now.later(ANSWERS_KEPT), Arc::default());
        }
        Arc::clone(cell)
    }
}
