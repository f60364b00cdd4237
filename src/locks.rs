//! Locks within one process.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::OwnedMutexGuard;

/// Nothing is left half-written under a lock, so a poisoned one is still good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock for each key, which exists only while somebody holds it or waits for it.
pub struct Locks<K>(Mutex<HashMap<K, Weak<tokio::sync::Mutex<()>>>>);

impl<K> Default for Locks<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash> Locks<K> {
    pub async fn lock(&self, key: &K) -> OwnedMutexGuard<()> {
        let shared = {
            let mut locks = lock(&self.0);
            locks.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
                let fresh = Arc::default();
                locks.retain(|_, lock| lock.strong_count() > 0);
                locks.insert(key.clone(), Arc::downgrade(&fresh));
                fresh
            })
        };
        shared.lock_owned().await
    }
}
