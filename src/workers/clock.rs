//! Watches for a clock that was ahead: this one before it was set back, or another replica's.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::rest::Probe;
use crate::ops::Features;
use crate::shared::Error;

/// These keep to the operating system's steady time, since the clock is what is in doubt.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A replica that goes on running ahead must not have everything swept again at every look.
const REST_AFTER_REWIND: Duration = Duration::from_mins(1);

struct Watch {
    features: Arc<Features>,
    /// How many of this clock's set-backs have been dealt with.
    set_backs: u64,
    rests_until: Instant,
}

pub async fn run(features: Arc<Features>, mut probe: Probe) {
    let time = features.storage.time.clone();
    let is_shared = features.storage.store.is_shared();
    let mut watch = Watch { features, set_backs: 0, rests_until: Instant::now() };
    loop {
        let next_look = async { if is_shared { sleep(LOOK_EVERY).await } else { pending().await } };
        let _question = tokio::select! {
            () = time.set_back_after(watch.set_backs) => None,
            () = next_look => None,
            Some(question) = probe.asked() => Some(question),
        };
        match watch.look().await {
            Ok(false) => {}
            Ok(true) => probe.stir(),
            Err(error) => {
                tracing::error!("the clocks could not be compared: {error}");
                sleep(LOOK_EVERY).await;
            }
        }
    }
}

impl Watch {
    /// Returns whether it rewound anything.
    async fn look(&mut self) -> Result<bool, Error> {
        let storage = &self.features.storage;
        let set_backs = storage.time.set_backs();
        let was_set_back = set_backs > self.set_backs;
        let looks_at_others = storage.store.is_shared() && self.rests_until <= Instant::now();
        let was_ahead = was_set_back || (looks_at_others && storage.store.is_ahead_of(storage.now()).await?);
        if was_ahead {
            self.features.ops.rewind().await?;
            self.set_backs = set_backs;
            self.rests_until = Instant::now() + REST_AFTER_REWIND;
        }
        Ok(was_ahead)
    }
}
