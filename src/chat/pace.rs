//! Deadlines, rate-limit holds and reconnection, shared by the providers.

use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::{ChatError, DEADLINE, Effect, Event, Incoming};
use crate::clock::Time;
use crate::locks::lock;

const FIRST_GUESS: Duration = Duration::from_secs(10);
const LONGEST_GUESS: Duration = Duration::from_secs(640);
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// When a call must have ended, however many requests it takes.
#[derive(Clone, Copy)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn start() -> Self {
        Self(Instant::now() + DEADLINE)
    }

    pub async fn run<T>(
        self,
        effect: Effect,
        work: impl Future<Output = Result<T, ChatError>>,
    ) -> Result<T, ChatError> {
        if Instant::now() >= self.0 {
            return Err(ChatError::Unavailable("timed out".into()));
        }
        tokio::time::timeout_at(self.0, work).await.unwrap_or_else(|_| Err(effect.unanswered("timed out")))
    }
}

/// The rate limits being waited out, each under the name of what it covers.
pub struct Holds {
    time: Time,
    held: Mutex<HashMap<String, Hold>>,
}

struct Hold {
    until: Timestamp,
    /// The wait to assume if the provider refuses again without naming one.
    next_guess: Duration,
}

impl Holds {
    pub fn new(time: Time) -> Self {
        Self { time, held: Mutex::default() }
    }

    pub fn check(&self, scope: &str) -> Result<(), ChatError> {
        let now = self.time.now();
        match lock(&self.held).get(scope) {
            Some(hold) if hold.until > now => {
                Err(ChatError::RateLimited(hold.until.duration_since(now).unsigned_abs()))
            }
            _ => Ok(()),
        }
    }

    /// Starts a hold of `wait`, or of a guess that doubles each time.
    pub fn impose(&self, scope: &str, wait: Option<Duration>) -> ChatError {
        let now = self.time.now();
        let mut held = lock(&self.held);
        held.retain(|_, hold| now.duration_since(hold.until).as_secs_f64() < LONGEST_GUESS.as_secs_f64());
        let hold = held.entry(scope.to_owned()).or_insert(Hold { until: now, next_guess: FIRST_GUESS });
        // Requests that were in flight together and are refused together count once.
        if wait.is_some() || hold.until <= now {
            let until = now.checked_add(wait.unwrap_or(hold.next_guess)).unwrap_or(Timestamp::MAX);
            *hold =
                Hold { until: until.max(hold.until), next_guess: (hold.next_guess * 2).min(LONGEST_GUESS) };
        }
        ChatError::RateLimited(hold.until.duration_since(now).unsigned_abs())
    }

    /// A message went through, so guessing starts afresh.
    pub fn relax(&self, scope: &str) {
        if let Some(hold) = lock(&self.held).get_mut(scope) {
            hold.next_guess = FIRST_GUESS;
        }
    }
}

/// A listener's state of connection: reported when it changes, and retried ever more slowly.
pub struct Link {
    events: mpsc::Sender<Incoming>,
    reported: Option<Result<(), ChatError>>,
    pause: Duration,
    longest_pause: Duration,
}

impl Link {
    pub fn new(events: mpsc::Sender<Incoming>, longest_pause: Duration) -> Self {
        Self { events, reported: None, pause: FIRST_PAUSE, longest_pause }
    }

    pub async fn report(&mut self, state: Result<(), ChatError>) {
        let is_the_same = match (&self.reported, &state) {
            (Some(Ok(())), Ok(())) => true,
            (Some(Err(ChatError::Deaf { fix: earlier, .. })), Err(ChatError::Deaf { fix, .. })) => {
                earlier == fix
            }
            (Some(Err(earlier)), Err(error)) => discriminant(earlier) == discriminant(error),
            _ => false,
        };
        if !is_the_same {
            self.reported = Some(state.clone());
            emit(&self.events, Event::Connection(state)).await;
        }
    }

    /// The connection has proved itself, so the next pause is short again.
    pub fn steady(&mut self) {
        self.pause = FIRST_PAUSE;
    }

    pub fn next_pause(&mut self) -> Duration {
        let pause = self.pause;
        self.pause = (pause * 2).min(self.longest_pause);
        pause
    }
}

/// The receiver only goes away when the listener is about to be dropped too.
pub async fn emit(events: &mpsc::Sender<Incoming>, event: Event) {
    events.send(Incoming { event, stored: None }).await.ok();
}

/// Reports `events` in order. The future tells whether all that they lead to has been stored.
pub async fn emit_all(
    to: &mpsc::Sender<Incoming>,
    events: Vec<Event>,
) -> impl Future<Output = bool> + Send + use<> {
    let mut receipts = Vec::new();
    for event in events {
        let (stored, receipt) = oneshot::channel();
        to.send(Incoming { event, stored: Some(stored) }).await.ok();
        receipts.push(receipt);
    }
    async move {
        for receipt in receipts {
            if receipt.await.is_err() {
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::pin::Pin;
    use std::sync::Arc;
    use std::time::SystemTime;

    use super::*;
    use crate::clock::Clock;

    struct Manual(Arc<Mutex<SystemTime>>);

    impl Clock for Manual {
        fn now(&self) -> SystemTime {
            *lock(&self.0)
        }

        fn sleep_until(&self, _: SystemTime) -> Pin<Box<dyn Future<Output = ()> + Send>> {
            Box::pin(std::future::pending())
        }
    }

    #[test]
    fn a_hidden_wait_doubles_until_a_message_goes_through() {
        let now = Arc::new(Mutex::new(SystemTime::UNIX_EPOCH));
        let holds = Holds::new(Time::new(Manual(now.clone())));
        let pass = |seconds| *lock(&now) += Duration::from_secs(seconds);
        let limited = |seconds| ChatError::RateLimited(Duration::from_secs(seconds));

        assert_eq!(holds.impose("a", None), limited(10));
        pass(4);
        assert_eq!(holds.impose("a", None), limited(6));
        assert_eq!((holds.check("a"), holds.check("b")), (Err(limited(6)), Ok(())));
        pass(6);
        assert_eq!(holds.check("a"), Ok(()));
        assert_eq!(holds.impose("a", None), limited(20));
        pass(20);
        holds.relax("a");
        assert_eq!(holds.impose("a", None), limited(10));
    }

    #[tokio::test]
    async fn only_a_change_of_state_is_reported() {
        let (events, mut heard) = mpsc::channel(8);
        let mut link = Link::new(events, Duration::from_secs(1));
        let down = |why: &str| Err(ChatError::Unavailable(why.into()));
        for state in
            [Ok(()), Ok(()), down("refused"), down("timed out"), Err(ChatError::Unauthorized), Ok(())]
        {
            link.report(state).await;
        }
        assert_eq!(heard.recv_many(&mut Vec::new(), 8).await, 4);
    }
}
