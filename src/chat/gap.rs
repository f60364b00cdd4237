//! Times in which a provider was not listened to, until what was said in them has been read.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::{Provider, RoomId};
use crate::locks::lock;

/// A room, or the thread under one of its messages.
pub type Spot = (RoomId, Option<MessageId>);

#[derive(Default)]
pub struct Gaps(Mutex<BTreeMap<Provider, Arc<Gap>>>);

/// It knows where it has been read.
#[derive(Default)]
pub struct Gap(Mutex<HashSet<Spot>>);

impl Gaps {
    /// If one is open already, reading begins again.
    pub fn open(&self, provider: Provider) {
        lock(&self.0).insert(provider, Arc::default());
    }

    pub fn all(&self) -> BTreeMap<Provider, Arc<Gap>> {
        lock(&self.0).clone()
    }

    /// One that has been opened meanwhile stays.
    pub fn close(&self, read: &Arc<Gap>) {
        lock(&self.0).retain(|_, gap| !Arc::ptr_eq(gap, read));
    }
}

impl Gap {
    pub fn is_read_in(&self, spot: &Spot) -> bool {
        lock(&self.0).contains(spot)
    }

    pub fn note_read(&self, spot: Spot) {
        lock(&self.0).insert(spot);
    }
}
