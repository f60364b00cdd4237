//! A person's working time.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::hours::{Daily, Hours};
use super::when::Day;
use super::work_span::WorkSpan;

/// Without hours, a day is taken to begin and end at these minutes.
const OFFICE_DAY: (i64, i64) = (9 * 60, 17 * 60);

/// When somebody works: a time zone, and optionally hours, holidays and leave.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    zone: TimeZone,
    hours: Option<Hours>,
    holidays: Arc<BTreeSet<Date>>,
    leave: Vec<Leave>,
}

/// Days away. `until` is the day that they are back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leave {
    /// `None` where nobody said when it began.
    pub from: Option<Date>,
    pub until: Date,
}

impl Default for Calendar {
    fn default() -> Self {
        Self::new(TimeZone::UTC, None)
    }
}

impl Calendar {
    pub fn new(zone: TimeZone, hours: Option<Hours>) -> Self {
        Self { zone, hours, holidays: Arc::default(), leave: Vec::new() }
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn hours(&self) -> Option<Hours> {
        self.hours
    }

    /// Holidays and leave stay as they are.
    pub fn working(self, zone: TimeZone, hours: Option<Hours>) -> Self {
        Self { zone, hours, ..self }
    }

    /// The date that is meant by somebody who says `day` on the date `today`.
    pub fn date_of(&self, day: Day, today: Date) -> Date {
        let hours = self.hours.unwrap_or(Hours::WEEKDAYS);
        let next = |weekday: Weekday| today.nth_weekday(1, weekday).unwrap_or(today);
        match day {
            Day::Date(date) => date,
            Day::Today => today,
            Day::Tomorrow => today.tomorrow().unwrap_or(today),
            Day::NextAtWork => {
                self.days(hours.days, self.start_of(today)).find(|date| *date > today).unwrap_or(today)
            }
            Day::Weekday(weekday) => next(weekday),
            Day::NextWeek => next(hours.first_day()),
        }
    }

    pub fn with_holidays(self, holidays: Arc<BTreeSet<Date>>) -> Self {
        Self { holidays, ..self }
    }

    /// Those of this year and the next.
    pub fn holidays_in_sight(&self, now: Timestamp) -> Vec<Date> {
        let year = self.zone.to_datetime(now).year();
        self.holidays.iter().copied().filter(|day| (year..=year + 1).contains(&day.year())).collect()
    }

    pub fn with_leave(mut self, leave: impl IntoIterator<Item = Leave>) -> Self {
        self.leave.extend(leave);
        self.leave.sort_by_key(|leave| leave.from);
        self
    }

    /// For somebody who is on call.
    pub fn around_the_clock(self) -> Self {
        Self { hours: Some(Hours { days: u8::MAX, ..Hours::WEEKDAYS }), holidays: Arc::default(), ..self }
    }

    pub fn without_leave(self) -> Self {
        Self { leave: Vec::new(), ..self }
    }

    /// When they will be back, if they are away. Leave that begins as another ends is one absence.
    pub fn back_at(&self, now: Timestamp) -> Option<Timestamp> {
        let back = self.absences().fold(now, |back, away| if away.contains(&back) { away.end } else { back });
        (back > now).then_some(back)
    }

    pub fn is_on_leave(&self, date: Date) -> bool {
        self.leave.iter().any(|leave| leave.from.is_none_or(|from| from <= date) && date < leave.until)
    }

    pub fn is_at_work_on(&self, date: Date) -> bool {
        self.is_one_of(self.hours.unwrap_or(Hours::WEEKDAYS).days, date) && !self.is_on_leave(date)
    }

    /// Whether it is on one of these weekdays, and no holiday.
    fn is_one_of(&self, weekdays: u8, date: Date) -> bool {
        weekdays & (1 << date.weekday().to_monday_zero_offset()) != 0 && !self.holidays.contains(&date)
    }

    /// What has not begun yet.
    pub fn leave_ahead(&self, now: Timestamp) -> Vec<Leave> {
        self.leave.iter().copied().filter(|leave| leave.from > Some(self.today(now))).collect()
    }

    pub fn next_leave(&self, now: Timestamp) -> Option<Timestamp> {
        self.absences().map(|away| away.start).find(|start| *start > now)
    }

    fn absences(&self) -> impl Iterator<Item = Range<Timestamp>> {
        self.leave.iter().map(|leave| {
            leave.from.map_or(Timestamp::MIN, |day| self.start_of(day))..self.start_of(leave.until)
        })
    }

    pub fn today(&self, now: Timestamp) -> Date {
        self.zone.to_datetime(now).date()
    }

    /// When work begins on that day, and when it ends.
    pub fn working_day(&self, date: Date) -> Range<Timestamp> {
        let (start, end) = self.hours.map_or(OFFICE_DAY, |hours| (hours.start, hours.end));
        let at = |minutes| self.wall_time(date, minutes).unwrap_or(Timestamp::MAX);
        at(start)..at(end)
    }

    /// When work begins on the first working day after that of `then`.
    pub fn next_morning(&self, then: Timestamp) -> Timestamp {
        let days = self.hours.unwrap_or(Hours::WEEKDAYS).days;
        let next = self.days(days, then).find(|date| *date > self.today(then));
        next.map_or(Timestamp::MAX, |date| self.working_day(date).start)
    }

    /// Each time that `daily` comes round from yesterday on, holidays aside.
    pub fn occurrences(&self, daily: Daily, now: Timestamp) -> impl Iterator<Item = Timestamp> {
        let days = daily.days.unwrap_or(self.hours.unwrap_or(Hours::WEEKDAYS).days);
        self.days(days, now).filter_map(move |date| self.wall_time(date, daily.minutes))
    }

    /// How many of their hours that is.
    pub fn length_of(&self, span: WorkSpan) -> Duration {
        span.length(self.hours.unwrap_or(Hours::WEEKDAYS).length())
    }

    /// When `span` has gone by since `from`. Holidays, leave and `downtime`, which may be unsorted and
    /// overlap, do not count.
    pub fn horizon(
        &self,
        from: Timestamp,
        span: impl Into<WorkSpan>,
        downtime: &[Range<Timestamp>],
    ) -> Timestamp {
        let mut left = self.length_of(span.into());
        if left.is_zero() {
            return from;
        }
        let hours = self.hours.unwrap_or(Hours::WEEKDAYS);

        let mut downtime: Vec<_> =
            downtime.iter().cloned().chain(self.absences()).filter(|gap| !gap.is_empty()).collect();
        downtime.sort_by_key(|gap| gap.start);
        let mut downtime = downtime.into_iter().peekable();

        let mut at = from;
        while let Some(shift) = self.shift_from(hours, at) {
            at = at.max(shift.start);
            while at < shift.end {
                if let Some(gap) = downtime.next_if(|gap| gap.start <= at) {
                    at = at.max(gap.end);
                    continue;
                }
                let until = downtime.peek().map_or(shift.end, |gap| gap.start.min(shift.end));
                let worked = at.duration_until(until).unsigned_abs();
                if left <= worked {
                    return at.checked_add(left).unwrap_or(Timestamp::MAX);
                }
                left -= worked;
                at = until;
            }
        }
        Timestamp::MAX
    }

    /// The first moment from `now` on when a ping is welcome. Without hours, that is any but a holiday.
    pub fn opens_at(&self, now: Timestamp) -> Timestamp {
        let hours = self.hours.unwrap_or(Hours { days: u8::MAX, ..Hours::WEEKDAYS });
        self.shift_from(hours, now).map_or(now, |shift| shift.start.max(now))
    }

    /// The first moment of `date` in this zone.
    pub fn start_of(&self, date: Date) -> Timestamp {
        self.wall_time(date, 0).unwrap_or(if date.year() < 0 { Timestamp::MIN } else { Timestamp::MAX })
    }

    /// The shift that is running, or else the next.
    fn shift_from(&self, hours: Hours, at: Timestamp) -> Option<Range<Timestamp>> {
        let shift = |date| Some(self.wall_time(date, hours.start)?..self.wall_time(date, hours.end)?);
        self.days(hours.days, at).filter_map(shift).find(|shift| shift.end > at)
    }

    /// Starts a day early, because last night's shift may still be running.
    fn days(&self, weekdays: u8, from: Timestamp) -> impl Iterator<Item = Date> {
        let today = self.today(from);
        let dates =
            std::iter::successors(Some(today.yesterday().unwrap_or(today)), |date| date.tomorrow().ok());
        dates.filter(move |date| self.is_one_of(weekdays, *date))
    }

    fn wall_time(&self, date: Date, minutes: i64) -> Option<Timestamp> {
        let time = date.to_datetime(Time::midnight()).checked_add(SignedDuration::from_mins(minutes)).ok()?;
        self.zone.to_timestamp(time).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_hours(24);

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    fn berlin(hours: &str) -> Calendar {
        Calendar::new(TimeZone::get("Europe/Berlin").unwrap(), Some(hours.parse().unwrap()))
    }

    #[test]
    fn a_working_day_from_friday_ends_on_monday_across_a_clock_change() {
        let due = berlin("Mon-Fri 09:00-17:00").horizon(at("2026-10-23T16:00+02:00"), DAY, &[]);
        assert_eq!(due, at("2026-10-26T16:00+01:00"));
    }

    #[test]
    fn without_hours_all_of_monday_to_friday_counts_and_pings_never_wait() {
        let calendar = Calendar::default();
        assert_eq!(calendar.horizon(at("2027-01-07T15:00Z"), 2 * DAY, &[]), at("2027-01-11T15:00Z"));
        let saturday = at("2027-01-09T15:00Z");
        assert_eq!(calendar.horizon(saturday, Duration::from_secs(6), &[]), at("2027-01-11T00:00:06Z"));
        assert_eq!(calendar.horizon(saturday, Duration::ZERO, &[]), saturday);
        assert_eq!(calendar.opens_at(saturday), saturday);
    }

    #[test]
    fn what_is_left_over_whole_days_is_working_time() {
        let span = DAY + Duration::from_hours(4);
        let due = berlin("Mon-Fri 09:00-17:00").horizon(at("2027-01-04T15:00+01:00"), span, &[]);
        assert_eq!(due, at("2027-01-06T11:00+01:00"));
    }

    #[test]
    fn downtime_counts_once_and_only_inside_working_hours() {
        let downtime = [
            at("2027-01-04T16:00+01:00")..at("2027-01-05T10:00+01:00"),
            at("2027-01-01T00:00+01:00")..at("2027-01-02T00:00+01:00"),
            at("2027-01-04T15:00+01:00")..at("2027-01-04T16:30+01:00"),
            at("2027-01-05T15:00+01:00")..at("2027-01-05T16:00+01:00"),
        ];
        let due = berlin("Mon-Fri 09:00-17:00").horizon(at("2027-01-04T11:00+01:00"), DAY, &downtime);
        assert_eq!(due, at("2027-01-05T14:00+01:00"));
    }

    #[test]
    fn holidays_and_leave_do_not_count_and_leave_that_touches_is_one_absence() {
        let day = |day| jiff::civil::date(2027, 1, day);
        let leave =
            [(13, 15), (11, 13)].map(|(from, until)| Leave { from: Some(day(from)), until: day(until) });
        let calendar =
            berlin("Mon-Fri 09:00-17:00").with_holidays(Arc::new([day(5), day(6)].into())).with_leave(leave);
        assert_eq!(calendar.horizon(at("2027-01-04T15:00+01:00"), DAY, &[]), at("2027-01-07T15:00+01:00"));
        assert_eq!(calendar.horizon(at("2027-01-08T15:00+01:00"), DAY, &[]), at("2027-01-15T15:00+01:00"));
        assert_eq!(calendar.back_at(at("2027-01-08T15:00Z")), None);
        assert_eq!(calendar.back_at(at("2027-01-12T15:00Z")), Some(at("2027-01-15T00:00+01:00")));
        assert_eq!(calendar.next_morning(at("2027-01-04T15:00Z")), at("2027-01-07T09:00+01:00"));
    }

    #[test]
    fn a_night_shift_belongs_to_the_day_it_starts_on() {
        let nights = berlin("Mon-Fri 22:00-06:00");
        let saturday = at("2027-01-09T05:00+01:00");
        assert_eq!(nights.opens_at(saturday), saturday);
        assert_eq!(nights.opens_at(at("2027-01-09T06:00+01:00")), at("2027-01-11T22:00+01:00"));
        assert_eq!(nights.horizon(saturday, DAY, &[]), at("2027-01-12T05:00+01:00"));
    }

    #[test]
    fn a_short_horizon_in_a_repeated_hour_never_lies_in_the_past() {
        let always = berlin("Mon-Sun 00:00-24:00");
        let due = always.horizon(at("2026-10-25T02:30+01:00"), Duration::from_mins(5), &[]);
        assert_eq!(due, at("2026-10-25T02:35+01:00"));
    }

    #[test]
    fn a_date_starts_at_local_midnight_and_the_end_of_time_is_no_panic() {
        let calendar = berlin("Mon-Fri 09:00-17:00");
        assert_eq!(calendar.start_of(jiff::civil::date(2027, 7, 1)), at("2027-07-01T00:00+02:00"));
        assert_eq!(calendar.start_of(Date::MAX), Timestamp::MAX);
        assert_eq!(calendar.horizon(Timestamp::MAX, DAY, &[]), Timestamp::MAX);
    }
}
