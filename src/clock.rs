//! The one source of time.

use std::future::{Future, pending};
use std::pin::Pin;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;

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

/// A shared [`Clock`] that speaks in the timestamps which the rules and the store use.
#[derive(Clone)]
pub struct Time(Arc<dyn Clock>);

impl Time {
    pub fn new(clock: impl Clock) -> Self {
        Self(Arc::new(clock))
    }

    /// Cut to whole milliseconds, so that a time is equal to itself after being stored.
    pub fn now(&self) -> Timestamp {
        Timestamp::try_from(self.0.now())
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()))
            .unwrap_or(Timestamp::MAX)
    }

    pub fn sleep_until(&self, deadline: Timestamp) -> impl Future<Output = ()> + Send + use<> {
        // A time that the system cannot express never comes.
        SystemTime::try_from(deadline).map_or_else(|_| Box::pin(pending()) as _, |at| self.0.sleep_until(at))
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
