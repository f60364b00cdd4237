//! One event, as whole days. Times and zones are dropped before its rule is expanded, so that the days are
//! the same on every machine.

use icalendar::parser::{Component, read_calendar_simple};
use icalendar::{Frequency, RRuleSet};
use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, ToSpan};

use super::label::Label;
use super::{DAYS_LIMIT, Flaw};
use crate::config::error::quoted;

const LONGEST_EVENT: i64 = 60;
/// An event that repeats without end is taken to do so until then.
const LAST_DAY: Date = jiff::civil::date(2100, 12, 31);
const DAY_MINUTES: i64 = 24 * 60;
/// A day may be an hour short or long where the clocks change, and is often written to end at 23:59.
const LEEWAY_MINUTES: i64 = 61;
/// A midnight that is written in UTC is at most this much before the day that it starts.
const FARTHEST_EAST: SignedDuration = SignedDuration::from_hours(13);

pub struct Event {
    pub uid: String,
    pub label: Label,
    pub is_cancelled: bool,
    /// The occurrence of another event with this `uid` that it moves or cancels.
    pub replaces: Option<Date>,
    /// How a message names it.
    name: String,
    first: Date,
    length: i64,
    rule: Option<String>,
    also_on: Vec<Date>,
    except_on: Vec<Date>,
}

impl Event {
    /// `None` for a meeting, which has a time of day.
    pub fn read(number: usize, lines: &[&str]) -> Result<Option<Self>, Flaw> {
        let text = format!("BEGIN:VEVENT\r\n{}\r\nEND:VEVENT\r\n", lines.join("\r\n"));
        let parsed = read_calendar_simple(&text).unwrap_or_default();
        let Some(event) = parsed.first() else {
            return Err(flaw(&format!("number {number}"), "that is not in the iCalendar format"));
        };
        let value = |name| values(event, name).next();
        let name = value("SUMMARY").map_or_else(|| format!("number {number}"), quoted);
        let moment = |text: &str| {
            Moment::read(text).ok_or_else(|| flaw(&name, &format!("whose date {} is not one", quoted(text))))
        };
        let days = |key| -> Result<Vec<Date>, Flaw> {
            let listed = values(event, key).flat_map(|list| list.split(','));
            listed.map(|text| Ok(moment(text)?.day())).collect()
        };

        let start = moment(value("DTSTART").ok_or_else(|| flaw(&name, "without a date"))?)?;
        let end = match (value("DTEND"), value("DURATION")) {
            (Some(end), _) => moment(end)?.at,
            (None, Some(span)) => {
                let end = span.parse::<Span>().and_then(|span| start.at.checked_add(span));
                end.map_err(|_| flaw(&name, "whose length cannot be read"))?
            }
            (None, None) => start.at,
        };
        let Some(length) = start.whole_days_until(end) else { return Ok(None) };
        Ok(Some(Self {
            uid: value("UID").unwrap_or_default().to_owned(),
            label: Label::of(value("DESCRIPTION").unwrap_or_default()),
            is_cancelled: value("STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED")),
            replaces: days("RECURRENCE-ID")?.pop(),
            first: start.day(),
            length,
            rule: value("RRULE").map(in_whole_days),
            also_on: days("RDATE")?,
            except_on: days("EXDATE")?,
            name,
        }))
    }

    /// Every day of every occurrence, but for those that other events have `moved`.
    pub fn days(&self, moved: &[Date]) -> Result<Vec<Date>, Flaw> {
        if self.length > LONGEST_EVENT {
            return Err(Flaw {
                fix: "remove it, and state leave with `away`.",
                ..flaw(&self.name, &format!("that is longer than {LONGEST_EVENT} days"))
            });
        }
        let set = self.recurrence(moved).parse::<RRuleSet>();
        let set = set.map_err(|_| flaw(&self.name, "whose rule of repetition cannot be read"))?;
        if set.get_rrule().iter().any(|rule| rule.get_freq() > Frequency::Daily) {
            return Err(flaw(&self.name, "that repeats more than once a day"));
        }
        let mut days = Vec::new();
        for start in set.limit().into_iter().take(DAYS_LIMIT + 1) {
            match start.date_naive().to_string().parse::<Date>() {
                Ok(first) if first <= LAST_DAY => {
                    days.extend(first.series(1.day()).take(self.length as usize))
                }
                _ => break,
            }
        }
        Ok(days)
    }

    fn recurrence(&self, moved: &[Date]) -> String {
        let line = |key: &str, day: &Date| format!("{key}:{}T000000Z", day.strftime("%Y%m%d"));
        // The first day counts even where the rule would not give it.
        let mut lines = vec![line("DTSTART", &self.first), line("RDATE", &self.first)];
        lines.extend(self.rule.iter().map(|rule| format!("RRULE:{rule}")));
        lines.extend(self.also_on.iter().map(|day| line("RDATE", day)));
        lines.extend(self.except_on.iter().chain(moved).map(|day| line("EXDATE", day)));
        lines.join("\n")
    }
}

/// Those that are not empty.
fn values<'a>(event: &'a Component, name: &'a str) -> impl Iterator<Item = &'a str> {
    let named =
        event.properties.iter().filter(move |property| property.name.as_str().eq_ignore_ascii_case(name));
    named.map(|property| property.val.as_str().trim()).filter(|value| !value.is_empty())
}

fn flaw(name: &str, what: &str) -> Flaw {
    Flaw {
        cause: format!("have an event, {name}, {what}"),
        fix: "correct or remove that event. The file's other days are taken.",
    }
}

/// The rule, with an end that takes in its whole last day.
fn in_whole_days(rule: &str) -> String {
    let mut parts = Vec::new();
    for part in rule.to_ascii_uppercase().split(';').filter(|part| !part.is_empty()) {
        match part.strip_prefix("UNTIL=").and_then(|until| until.get(..8)) {
            Some(day) => parts.push(format!("UNTIL={day}T235959Z")),
            None => parts.push(part.to_owned()),
        }
    }
    parts.join(";")
}

/// A date, or a date with a time. A time in a named zone is read as the clock there shows it.
struct Moment {
    at: DateTime,
    is_utc: bool,
}

impl Moment {
    fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_uppercase();
        Some(Self { at: text.trim_end_matches('Z').parse().ok()?, is_utc: text.ends_with('Z') })
    }

    fn day(&self) -> Date {
        if self.is_utc { self.at.saturating_add(FARTHEST_EAST).date() } else { self.at.date() }
    }

    /// `None` unless it runs from one midnight to another.
    fn whole_days_until(&self, end: DateTime) -> Option<i64> {
        let is_midnight = self.at.time() == Time::midnight();
        let minutes = end.duration_since(self.at).as_mins();
        if minutes <= 0 {
            return is_midnight.then_some(1);
        }
        let days = (minutes + DAY_MINUTES / 2) / DAY_MINUTES;
        let is_whole = days > 0 && (minutes - days * DAY_MINUTES).abs() <= LEEWAY_MINUTES;
        (is_whole && (is_midnight || self.is_utc)).then_some(days)
    }
}
