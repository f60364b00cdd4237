//! A length of working time, with its days and its hours apart.

use std::time::Duration;

const DAY: Duration = Duration::from_hours(24);

/// How long a day is depends on whose it is. So half of `1d` is half of their day, and three times `8h` is
/// 24 of their hours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorkSpan {
    /// Each 24 hours of this is one working day.
    days: Duration,
    hours: Duration,
}

/// As it is typed: each whole 24 hours is a working day.
impl From<Duration> for WorkSpan {
    fn from(typed: Duration) -> Self {
        let days = Duration::from_secs(typed.as_secs() - typed.as_secs() % DAY.as_secs());
        Self { days, hours: typed - days }
    }
}

impl WorkSpan {
    pub fn times(self, factor: u32) -> Self {
        Self { days: self.days.saturating_mul(factor), hours: self.hours.saturating_mul(factor) }
    }

    pub fn divided_by(self, parts: u32) -> Self {
        Self { days: self.days / parts, hours: self.hours / parts }
    }

    /// In the hours of somebody whose working day is `day` long.
    pub fn length(self, day: Duration) -> Duration {
        let in_days = self.days.as_millis() * day.as_millis() / DAY.as_millis();
        Duration::from_millis(in_days.try_into().unwrap_or(u64::MAX)).saturating_add(self.hours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_and_hours_stay_apart_when_halved_or_tripled() {
        let hours = Duration::from_hours;
        let (day, shift) = (WorkSpan::from(hours(24)), WorkSpan::from(hours(8)));
        assert_eq!(day.divided_by(2).length(hours(8)), hours(4));
        assert_eq!(shift.times(3).length(hours(8)), hours(24));
        assert_eq!(WorkSpan::from(hours(28)).length(hours(8)), hours(12));
    }
}
