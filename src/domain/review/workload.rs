//! Somebody's share of the recent reviews.

use std::cmp::Ordering;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::domain::base::calendar::Calendar;
use crate::domain::base::time::Later;

pub const WINDOW: Duration = Duration::from_hours(28 * 24);

/// How many reviews somebody has had lately, and on how many days they were there to get any.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    pub reviews: u32,
    pub days: u32,
}

impl Default for Workload {
    fn default() -> Self {
        Self { reviews: 0, days: 1 }
    }
}

impl Workload {
    /// `by_day` counts their reviews. It reaches back beyond the window, to show who is new.
    pub fn of(by_day: &[(Date, u32)], calendar: &Calendar, now: Timestamp) -> Self {
        let Some(first_review) = by_day.iter().map(|(date, _)| *date).min() else { return Self::default() };
        let today = calendar.today(now);
        let since = first_review.max(calendar.today(now.earlier(WINDOW)));
        let counted = by_day.iter().filter(|(date, _)| *date >= since && !calendar.is_on_leave(*date));
        let dates = std::iter::successors(Some(since), |date| date.tomorrow().ok());
        let days =
            dates.take_while(|date| *date <= today).filter(|date| calendar.is_at_work_on(*date)).count();
        Self { reviews: counted.map(|(_, count)| count).sum(), days: days.max(1) as u32 }
    }

    pub fn by_rate(self, other: Self) -> Ordering {
        (u64::from(self.reviews) * u64::from(other.days))
            .cmp(&(u64::from(other.reviews) * u64::from(self.days)))
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::domain::base::calendar::Leave;

    #[test]
    fn leave_and_the_time_before_somebody_joined_are_no_days_to_catch_up_on() {
        let now = "2027-01-29T12:00Z".parse().unwrap();
        let daily = |days: std::ops::RangeInclusive<i8>| -> Vec<_> {
            let dates = days.map(|day| date(2027, 1, day));
            dates.filter(|date| Calendar::default().is_at_work_on(*date)).map(|date| (date, 1)).collect()
        };
        let two_weeks = Leave { from: Some(date(2027, 1, 11)), until: date(2027, 1, 25) };
        let back_from_leave = Calendar::default().with_leave([two_weeks]);
        let workloads = [
            Workload::of(&daily(1..=29), &Calendar::default(), now),
            Workload::of(&[daily(1..=10), daily(25..=29)].concat(), &back_from_leave, now),
            Workload::of(&daily(27..=29), &Calendar::default(), now),
        ];
        assert_eq!(workloads.map(|load| (load.reviews, load.days)), [(21, 21), (11, 11), (3, 3)]);
    }
}
