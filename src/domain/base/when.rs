//! A time to come, as people say it.

use std::time::Duration;

use jiff::civil::{Date, Time, Weekday};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    In(Duration),
    On(Day),
    /// Without a day, the next time that their clock shows it.
    At(Option<Day>, Time),
}

/// Their calendar says which date each is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    Date(Date),
    Today,
    Tomorrow,
    /// The first working day after today.
    NextAtWork,
    /// The first after today.
    Weekday(Weekday),
    /// The day on which their next working week begins.
    NextWeek,
}

impl Day {
    /// `words` are in lower case.
    pub fn read(words: &[&str]) -> Option<Self> {
        const NAMES: [&str; 7] =
            ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        Some(match words {
            ["today"] => Self::Today,
            ["tomorrow" | "tmrw"] => Self::Tomorrow,
            ["next", "week"] => Self::NextWeek,
            [word] => match NAMES.iter().position(|name| word.len() >= 3 && name.starts_with(word)) {
                Some(offset) => Self::Weekday(Weekday::from_monday_zero_offset(offset as i8).ok()?),
                None => Self::Date(word.parse().ok()?),
            },
            _ => return None,
        })
    }
}

impl When {
    /// With or without its preposition.
    pub fn read(words: &[&str]) -> Option<Self> {
        let words = match words {
            ["for" | "in" | "until" | "till" | "til" | "to" | "on", rest @ ..] => rest,
            all => all,
        };
        Day::read(words).map(Self::On).or_else(|| day_and_time(words)).or_else(|| span(words).map(Self::In))
    }
}

fn span(words: &[&str]) -> Option<Duration> {
    let typed = words.iter().map(|word| if matches!(*word, "a" | "an" | "one") { "1" } else { word });
    humantime::parse_duration(&typed.collect::<Vec<_>>().join(" ")).ok().filter(|span| !span.is_zero())
}

/// `at 3pm`, `tomorrow at 15:00` or `3 pm tomorrow`.
fn day_and_time(words: &[&str]) -> Option<When> {
    let words: Vec<_> = words.iter().copied().filter(|word| !matches!(*word, "at" | "on")).collect();
    let (day, time) = match words[..] {
        [first, ref time @ ..] if let Some(day) = Day::read(&[first]) => (Some(day), time),
        [ref time @ .., last] if let Some(day) = Day::read(&[last]) => (Some(day), time),
        ref time => (None, time),
    };
    Some(When::At(day, time_of_day(&time.concat())?))
}

/// A bare "3" could be either half of the day, and is none.
pub fn time_of_day(typed: &str) -> Option<Time> {
    if typed == "noon" {
        return Some(Time::constant(12, 0, 0, 0));
    }
    ["%I%P", "%I:%M%P", "%H:%M"].into_iter().find_map(|format| Time::strptime(format, typed).ok())
}
