//! A time to come, as people say it.

use std::time::Duration;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    In(Duration),
    On(Day),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    Date(Date),
    Today,
    Tomorrow,
    /// The first after today.
    Weekday(Weekday),
}

impl Day {
    /// `words` are in lower case.
    pub fn read(words: &[&str]) -> Option<Self> {
        const NAMES: [&str; 7] =
            ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
        Some(match words {
            ["today"] => Self::Today,
            ["tomorrow" | "tmrw"] => Self::Tomorrow,
            ["next", "week"] => Self::Weekday(Weekday::Monday),
            [word] => match NAMES.iter().position(|name| word.len() >= 3 && name.starts_with(word)) {
                Some(offset) => Self::Weekday(Weekday::from_monday_zero_offset(offset as i8).ok()?),
                None => Self::Date(word.parse().ok()?),
            },
            _ => return None,
        })
    }

    pub fn after(self, today: Date) -> Date {
        match self {
            Self::Date(date) => date,
            Self::Today => today,
            Self::Tomorrow => today.checked_add(1.day()).unwrap_or(today),
            Self::Weekday(weekday) => today.nth_weekday(1, weekday).unwrap_or(today),
        }
    }
}

impl When {
    /// With or without its preposition.
    pub fn read(words: &[&str]) -> Option<Self> {
        let words = match words {
            ["for" | "in" | "until" | "till" | "til" | "to" | "on", rest @ ..] => rest,
            all => all,
        };
        let span = || {
            let typed = words.iter().map(|word| if matches!(*word, "a" | "an" | "one") { "1" } else { word });
            humantime::parse_duration(&typed.collect::<Vec<_>>().join(" "))
                .ok()
                .filter(|span| !span.is_zero())
        };
        Day::read(words).map(Self::On).or_else(|| span().map(Self::In))
    }
}
