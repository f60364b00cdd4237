//! Arithmetic on timestamps that cannot overflow.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use std::time::Duration;

use jiff::Timestamp;

pub trait Later {
    fn later(self, by: Duration) -> Timestamp;
    fn earlier(self, by: Duration) -> Timestamp;
}

impl Later for Timestamp {
    fn later(self, by: Duration) -> Timestamp {
        // Stored times have whole milliseconds, and a wait must never come out shorter.
        let by = Duration::from_millis(by.as_micros().div_ceil(1000).try_into().unwrap_or(u64::MAX));
        self.checked_add(by).unwrap_or(Timestamp::MAX)
    }

    fn earlier(self, by: Duration) -> Timestamp {
        self.checked_sub(by).unwrap_or(Timestamp::MIN)
    }
}

/// Whether something has happened since something else, which may never have.
pub fn is_later(this: Option<Timestamp>, than: Option<Timestamp>) -> bool {
    match (this, than) {
        (Some(this), Some(than)) => this > than,
        (Some(_), None) => true,
        (None, _) => false,
    }
}

/// A time, which is in UTC unless it says otherwise, or the start of a day.
pub fn instant_of(typed: &str) -> Option<Timestamp> {
    let in_utc = || TimeZone::UTC.to_timestamp(typed.trim().parse::<DateTime>().ok()?).ok();
    typed.trim().parse().ok().or_else(in_utc)
}

const LONGEST: Duration = Duration::from_hours(90 * 24);

/// A span such as `4h`, from a minute to 90 days.
pub fn horizon_of(typed: &str) -> Option<Duration> {
    humantime::parse_duration(typed.trim())
        .ok()
        .filter(|span| (Duration::from_mins(1)..=LONGEST).contains(span))
}
