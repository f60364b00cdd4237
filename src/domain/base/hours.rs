//! Times of the week, as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::Weekday;
use serde::{Deserialize, Serialize};

use super::when::time_of_day;

const DAY_MINUTES: i64 = 24 * 60;

/// One shift on some days of the week, such as `Mon-Fri 09:00-18:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hours {
    /// The days on which a shift starts, with Monday as the lowest bit. Never empty.
    pub(super) days: u8,
    /// Minutes after that day's midnight. An overnight shift ends past 24:00.
    pub(super) start: i64,
    pub(super) end: i64,
}

impl Hours {
    pub(super) const WEEKDAYS: Self = Self { days: 0b001_1111, start: 0, end: DAY_MINUTES };
    /// Those of somebody who has a time zone, and has given no hours.
    pub const OFFICE: Self = Self { start: 9 * 60, end: 18 * 60, ..Self::WEEKDAYS };

    /// The working day that follows the most days off. Of several, the first from Monday.
    pub(super) fn first_day(self) -> Weekday {
        let works = |offset: &i8| self.days & (1 << offset.rem_euclid(7)) != 0;
        let days_off_before =
            |offset: &i8| (1..7).map(|back| offset - back).take_while(|day| !works(day)).count();
        let first = (0..7).rev().filter(works).max_by_key(days_off_before);
        Weekday::Monday.wrapping_add(first.unwrap_or(0))
    }

    pub(super) fn length(self) -> Duration {
        Duration::from_mins(self.end.abs_diff(self.start))
    }
}

/// One time of day on some days of the week, such as `Mon-Fri 09:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Daily {
    /// `None` is the working days of whoever it is for.
    pub(super) days: Option<u8>,
    pub(super) minutes: i64,
}

impl FromStr for Daily {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.to_ascii_lowercase().replace(['–', '—'], "-");
        let (days, time) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(())?);
        let days = if days.trim().is_empty() { None } else { Some(day_set(days).ok_or(())?) };
        Ok(Self { days, minutes: minutes(time).filter(|time| *time < DAY_MINUTES).ok_or(())? })
    }
}

/// As it would be typed.
impl fmt::Display for Daily {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days = self.days.map(|days| day_names(days) + " ").unwrap_or_default();
        write!(f, "{days}{}", clock(self.minutes))
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = if self.end > DAY_MINUTES { self.end - DAY_MINUTES } else { self.end };
        let mut to = clock(end);
        if needs_its_half(self.start, end, &to) {
            to.push_str(if end < 12 * 60 { "am" } else { "pm" });
        }
        write!(f, "{} {}-{to}", day_names(self.days), clock(self.start))
    }
}

/// "9:00-5:00" more likely means five in the afternoon than a shift of twenty hours.
fn needs_its_half(start: i64, end: i64, end_as_written: &str) -> bool {
    end < start && start < 13 * 60 && !end_as_written.starts_with('0')
}

fn clock(minutes: i64) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

/// `Sun-Thu`, or `Mon,Wed-Fri`.
fn day_names(days: u8) -> String {
    const NAMES: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    let first = Hours { days, ..Hours::WEEKDAYS }.first_day().to_monday_zero_offset() as usize;
    let worked: Vec<_> = (first..first + 7).filter(|day| days & (1 << (day % 7)) != 0).collect();
    let range = |run: &[usize]| match run {
        [from, .., to] => format!("{}-{}", NAMES[from % 7], NAMES[to % 7]),
        _ => NAMES[run[0] % 7].to_owned(),
    };
    worked.chunk_by(|day, next| day + 1 == *next).map(range).collect::<Vec<_>>().join(",")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadHours {
    #[error("its days are not English day names such as Mon-Fri or Mon,Wed")]
    Days,
    #[error("it does not end in one range of 24-hour times such as 09:00-18:00")]
    Times,
    #[error("it starts and ends at the same time")]
    Empty,
}

impl FromStr for Hours {
    type Err = BadHours;

    fn from_str(text: &str) -> Result<Self, BadHours> {
        let text = text.to_ascii_lowercase().replace(['–', '—'], "-");
        let (days, times) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(BadHours::Times)?);
        let days = if days.trim().is_empty() { Some(Self::WEEKDAYS.days) } else { day_set(days) };
        let (from, to) = times.split_once('-').ok_or(BadHours::Times)?;
        let start = minutes(from).filter(|start| *start < DAY_MINUTES).ok_or(BadHours::Times)?;
        let end = minutes(to).ok_or(BadHours::Times)?;
        if start == end {
            return Err(BadHours::Empty);
        }
        let names_its_half = to.trim().ends_with('m');
        if needs_its_half(start, end, to.trim()) && !names_its_half {
            return Err(BadHours::Times);
        }
        // "2-6pm" more likely begins in the afternoon.
        if names_its_half && !from.trim().ends_with('m') && !from.contains(':') {
            return Err(BadHours::Times);
        }
        let end = if end < start { end + DAY_MINUTES } else { end };
        Ok(Self { days: days.ok_or(BadHours::Days)?, start, end })
    }
}

fn day_set(text: &str) -> Option<u8> {
    const NAMES: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let day = |word: &str| NAMES.iter().position(|name| word.len() >= 2 && name.starts_with(word));
    let mut days = 0;
    for range in text.trim().trim_end_matches([',', ':']).split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (day(first.trim())?, day(last.trim())?);
        for offset in 0..=(last + 7 - first) % 7 {
            days |= 1 << ((first + offset) % 7);
        }
    }
    Some(days)
}

fn minutes(text: &str) -> Option<i64> {
    if text.trim().ends_with('m') {
        let time = time_of_day(&text.replace(' ', ""))?;
        return Some(i64::from(time.hour()) * 60 + i64::from(time.minute()));
    }
    let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "00"));
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|_| minute.len() == 2)?);
    let total = i64::from(hour) * 60 + i64::from(minute);
    (minute < 60 && total <= DAY_MINUTES).then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_shown_as_they_would_be_typed_and_a_week_begins_after_its_weekend() {
        for (text, first_day) in [
            ("Sun-Thu 09:00-17:30", Weekday::Sunday),
            ("Mon,Wed-Fri 22:00-06:00", Weekday::Monday),
            ("Mon-Sun 00:00-24:00", Weekday::Monday),
            ("Mon-Fri 12:00-11:00am", Weekday::Monday),
        ] {
            let hours: Hours = text.parse().unwrap();
            assert_eq!((hours.to_string(), hours.first_day()), (text.to_owned(), first_day));
        }
    }

    #[test]
    fn hours_are_read_as_people_write_them() {
        let office: Hours = "Mon-Fri 09:00-18:00".parse().unwrap();
        for text in ["monday – friday 9:00 – 18:00", " MON-WED, Thu,Fri 9-18 ", "09:00-18:00", "9am-6 pm"]
        {
            assert_eq!(text.parse(), Ok(office), "{text}");
        }
        assert_eq!("Sun-Tue 09:00-18:00".parse::<Hours>().unwrap().days, 0b100_0011);
        assert_eq!("Lun-Ven 09:00-18:00".parse::<Hours>(), Err(BadHours::Days));
        assert_eq!("Mon 09:00-09:00".parse::<Hours>(), Err(BadHours::Empty));
        for text in
            ["Mon-Fri", "Mon 2-6pm", "Mon 9-5", "Mon 09:00-24:01", "Mon 09:60-18:00", "Mon 9-12, 13-17"]
        {
            assert_eq!(text.parse::<Hours>(), Err(BadHours::Times), "{text}");
        }
    }
}
