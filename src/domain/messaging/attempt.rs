//! What to do about a notice that may or may not be in its room, and when to try again.

use std::time::Duration;

use jiff::Timestamp;

use super::notice::{Notice, RetryState};
use crate::domain::base::time::Later;

/// A request that timed out may still land. Until this has passed, not finding it proves nothing.
const LANDING: Duration = Duration::from_secs(30);
/// After this many failed resends, the room's history is asked instead.
const RESENDS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attempt {
    Send,
    /// Look for it in the room.
    Search,
    /// Until then, or until the next sweep.
    Wait(Option<Timestamp>),
}

/// `deduplicated` says that the provider would take another send for the same one, and `swept` that a sweep
/// has come since the last attempt.
pub fn next_attempt(notice: &Notice, now: Timestamp, deduplicated: bool, swept: bool) -> Attempt {
    match notice.retry {
        Some(retry) if !retry.is_due(now, swept) => Attempt::Wait(retry.retry_at),
        retry if deduplicated && retry.is_none_or(|retry| retry.failures <= RESENDS) => Attempt::Send,
        _ => Attempt::Search,
    }
}

/// How much longer the latest attempt could still land, if it could.
pub fn still_landing(notice: &Notice, now: Timestamp) -> Option<Duration> {
    let left = notice.attempted_at.later(LANDING).duration_since(now);
    left.is_positive().then(|| left.unsigned_abs())
}

impl RetryState {
    pub fn is_due(self, now: Timestamp, swept: bool) -> bool {
        self.retry_at.map_or(swept, |at| at <= now)
    }

    /// Further tries are left to the sweeps.
    pub fn is_spent(self) -> bool {
        self.retry_at.is_none()
    }

    /// One more attempt has settled nothing. `delay` gives the wait after so many failures, if another
    /// try could help. Once the tries are left to the sweeps, they stay there.
    pub fn after(earlier: Option<Self>, now: Timestamp, delay: impl FnOnce(u32) -> Option<Duration>) -> Self {
        let failures = earlier.map_or(0, |retry| retry.failures).saturating_add(1);
        if earlier.is_some_and(Self::is_spent) {
            return Self { failures, retry_at: None };
        }
        Self { failures, retry_at: delay(failures).map(|delay| now.later(delay)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::base::provider::Place;
    use crate::domain::messaging::notice::Content;
    use crate::domain::people::samples::room_id;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;
    const MINUTE: Duration = Duration::from_mins(1);

    fn notice(retry: Option<RetryState>) -> Notice {
        let room = room_id("reviews");
        Notice { retry, ..Notice::new("n".into(), Place::Room(room.clone()), room, Content::Relayed, NOW) }
    }

    #[test]
    fn a_notice_is_sent_again_only_while_that_is_the_same_send() {
        assert_eq!(next_attempt(&notice(None), NOW, true, false), Attempt::Send);
        assert_eq!(next_attempt(&notice(None), NOW, false, false), Attempt::Search);
        let tried_often = notice(Some(RetryState { failures: 4, retry_at: Some(NOW) }));
        assert_eq!(next_attempt(&tried_often, NOW, true, false), Attempt::Search);
        assert_eq!(
            (still_landing(&tried_often, NOW), still_landing(&tried_often, NOW.later(LANDING))),
            (Some(LANDING), None)
        );
    }

    #[test]
    fn retries_wait_their_time_and_then_wait_for_sweeps() {
        let first = RetryState::after(None, NOW, |_| Some(MINUTE));
        assert_eq!(
            next_attempt(&notice(Some(first)), NOW, true, true),
            Attempt::Wait(Some(NOW.later(MINUTE)))
        );
        let spent = RetryState::after(Some(first), NOW, |_| None);
        assert_eq!(
            RetryState::after(Some(spent), NOW, |_| Some(MINUTE)),
            RetryState { failures: 3, retry_at: None }
        );
        assert_eq!([false, true].map(|swept| spent.is_due(NOW, swept)), [false, true]);
    }
}
