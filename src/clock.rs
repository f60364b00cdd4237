//! The one source of time.

use std::future::{Future, pending};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use tokio::sync::watch;

use crate::domain::base::time::Later;

/// Tells the time and wakes sleepers.
///
/// Every schedule runs on it: settling, horizons, leases, retries and sweeps. Only what guards a
/// socket or a file, such as a network timeout, keeps to the operating system's time.
pub trait Clock: Send + Sync + 'static {
    /// The current time.
    fn now(&self) -> SystemTime;

    /// Resolves once [`now`](Clock::now) has reached `deadline`.
    fn sleep_until(&self, deadline: SystemTime) -> Pin<Box<dyn Future<Output = ()> + Send>>;
}

/// Clocks that differ by less than this count as the same.
pub const DRIFT: Duration = Duration::from_secs(30);

/// A shared [`Clock`] that speaks in the timestamps which the rules and the store use.
#[derive(Clone)]
pub struct Time(Arc<Watched>);

struct Watched {
    clock: Box<dyn Clock>,
    /// What it said last, in milliseconds.
    latest: AtomicI64,
    /// How often it has gone back.
    set_backs: watch::Sender<u64>,
}

impl Time {
    pub fn new(clock: impl Clock) -> Self {
        let set_backs = watch::Sender::new(0);
        Self(Arc::new(Watched { clock: Box::new(clock), latest: AtomicI64::new(i64::MIN), set_backs }))
    }

    /// Cut to whole milliseconds, so that a time is equal to itself after being stored.
    pub fn now(&self) -> Timestamp {
        // Read first, so that it is never another thread's later reading.
        let before = self.0.latest.load(Ordering::Relaxed);
        let now = Timestamp::try_from(self.0.clock.now())
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()))
            .unwrap_or(Timestamp::MAX);
        self.0.latest.store(now.as_millisecond(), Ordering::Relaxed);
        if now.later(DRIFT).as_millisecond() < before {
            self.0.set_backs.send_modify(|count| *count += 1);
        }
        now
    }

    /// How often the clock has been set back, up to this moment.
    pub fn set_backs(&self) -> u64 {
        self.now();
        *self.0.set_backs.borrow()
    }

    /// Resolves once some reading has found the clock set back more often than this.
    pub async fn set_back_after(&self, count: u64) {
        self.0.set_backs.subscribe().wait_for(|latest| *latest > count).await.ok();
    }

    pub fn sleep_until(&self, deadline: Timestamp) -> impl Future<Output = ()> + Send + use<> {
        // A time that the system cannot express never comes.
        SystemTime::try_from(deadline)
            .map_or_else(|_| Box::pin(pending()) as _, |at| self.0.clock.sleep_until(at))
    }
}

/// The operating system's clock.
pub struct SystemClock;

impl Clock for SystemClock {
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    fn sleep_until(&self, deadline: SystemTime) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(tokio::time::sleep(deadline.duration_since(self.now()).unwrap_or_default()))
    }
}
