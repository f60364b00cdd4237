//! A clock that moves only when it is told to.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

#[derive(Clone)]
pub struct TestClock(Arc<Mutex<State>>);

struct State {
    now: Timestamp,
    /// By deadline, then by order of arrival.
    sleepers: BTreeMap<(Timestamp, u64), Option<Waker>>,
    arrivals: u64,
}

impl TestClock {
    pub fn at(now: Timestamp) -> Self {
        Self(Arc::new(Mutex::new(State { now, sleepers: BTreeMap::new(), arrivals: 0 })))
    }

    /// Keeps up with the operating system's time, for stand-ins that serve a separate process.
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn following_the_system() -> Self {
        let clock = Self::at(Timestamp::now());
        let weak = Arc::downgrade(&clock.0);
        std::thread::spawn(move || {
            while let Some(state) = weak.upgrade() {
                Self(state).set(Timestamp::now());
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        clock
    }

    pub fn time(&self) -> Timestamp {
        self.0.lock().unwrap().now
    }

    /// Moves forward to `time`, and wakes everyone whose deadline that reaches.
    pub fn set(&self, time: Timestamp) {
        let due = {
            let mut state = self.0.lock().unwrap();
            state.now = state.now.max(time);
            let last_due = (state.now, u64::MAX);
            let later = state.sleepers.split_off(&last_due);
            std::mem::replace(&mut state.sleepers, later)
        };
        due.into_values().flatten().for_each(Waker::wake);
    }

    /// The earliest time that somebody still waits for.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.0.lock().unwrap().sleepers.keys().next().map(|(deadline, _)| *deadline)
    }
}

impl standcall::Clock for TestClock {
    fn now(&self) -> SystemTime {
        self.time().try_into().unwrap()
    }

    /// The sleeper counts from this call, not from its first poll.
    fn sleep_until(&self, deadline: SystemTime) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        let mut state = self.0.lock().unwrap();
        state.arrivals += 1;
        let key = (Timestamp::try_from(deadline).unwrap_or(Timestamp::MAX), state.arrivals);
        if state.now < key.0 {
            state.sleepers.insert(key, None);
        }
        Box::pin(Sleeper { clock: self.clone(), key })
    }
}

struct Sleeper {
    clock: TestClock,
    key: (Timestamp, u64),
}

impl Future for Sleeper {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut state = self.clock.0.lock().unwrap();
        let Some(waker) = state.sleepers.get_mut(&self.key) else { return Poll::Ready(()) };
        *waker = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Sleeper {
    fn drop(&mut self) {
        // The waker is dropped after the lock is released, since it may own another sleeper.
        let _waker = self.clock.0.lock().unwrap().sleepers.remove(&self.key);
    }
}

/// Eight hours ahead of the world's clock, until it is corrected.
#[derive(Clone)]
pub struct FastClock {
    right: TestClock,
    ahead: Arc<Mutex<Duration>>,
}

impl FastClock {
    pub fn beside(right: &TestClock) -> Self {
        Self { right: right.clone(), ahead: Arc::new(Mutex::new(Duration::from_hours(8))) }
    }

    pub fn correct(&self) {
        *self.ahead.lock().unwrap() = Duration::ZERO;
    }
}

impl standcall::Clock for FastClock {
    fn now(&self) -> SystemTime {
        standcall::Clock::now(&self.right) + *self.ahead.lock().unwrap()
    }

    /// A sleep that has begun keeps its length, as the operating system's does.
    fn sleep_until(&self, deadline: SystemTime) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        standcall::Clock::sleep_until(&self.right, deadline - *self.ahead.lock().unwrap())
    }
}
