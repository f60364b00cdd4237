//! The days off in an iCalendar file. An event that cannot be used costs only itself.

mod event;
mod label;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use icalendar::parser::unfold;
use jiff::civil::{Date, Weekday};

use self::event::Event;
use self::label::Label;
use crate::config::read_text;

const FILE_LIMIT: u64 = 2 << 20;
const DAYS_LIMIT: usize = 20_000;
/// No country has as many holidays, so a file with more lists other days too.
const WEEKDAYS_A_YEAR: usize = 40;

#[derive(Default)]
pub struct DaysOff {
    pub days: BTreeSet<Date>,
    /// How many events say of themselves that they are not everybody's day off.
    pub observances: u32,
    /// The events that cannot be used.
    pub flaws: Vec<Flaw>,
}

pub struct Flaw {
    /// It goes on from "the holidays in FILE".
    pub cause: String,
    pub fix: &'static str,
}

/// An error means that no day of the file is taken.
pub fn read(path: &Path) -> Result<DaysOff, Flaw> {
    let text = read_text(path, FILE_LIMIT).map_err(|error| Flaw {
        cause: format!("cannot be read: {}", error.problems.first().map_or("", |problem| &problem.cause)),
        fix: "give the path of an iCalendar file, from the roster's folder, or list the dates.",
    })?;
    let (events, mut off) = events_in(&text)?;
    if events.is_empty() && off.flaws.is_empty() {
        return Err(Flaw {
            cause: "have no event that lasts a whole day".into(),
            fix: "export a calendar of all-day events, or list the dates.",
        });
    }

    let mut moved: HashMap<&str, Vec<Date>> = HashMap::new();
    for event in &events {
        if let Some(day) = event.replaces {
            moved.entry(&event.uid).or_default().push(day);
        }
    }
    let names_public_holidays = events.iter().any(|event| event.label == Label::Public);
    for event in events.iter().filter(|event| !event.is_cancelled) {
        if event.label == Label::Observance || (names_public_holidays && event.label == Label::Other) {
            off.observances += 1;
            continue;
        }
        let moved = moved.get(&*event.uid).filter(|_| event.replaces.is_none());
        match event.days(moved.map_or(&[], Vec::as_slice)) {
            Ok(days) => off.days.extend(days),
            Err(flaw) => off.flaws.push(flaw),
        }
        if off.days.len() > DAYS_LIMIT {
            let cause = format!("are more than the limit of {DAYS_LIMIT} days");
            return Err(Flaw { cause, fix: "export fewer years." });
        }
    }
    refuse_too_many(&off.days)?;
    Ok(off)
}

/// Those that last whole days. Each is parsed by itself, so that a broken one hides no other.
fn events_in(text: &str) -> Result<(Vec<Event>, DaysOff), Flaw> {
    let text = unfold(text.trim());
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if !lines.iter().any(|line| line.eq_ignore_ascii_case("BEGIN:VCALENDAR")) {
        return Err(Flaw {
            cause: "are not in the iCalendar format".into(),
            fix: "export the calendar as an .ics file, or list the dates.",
        });
    }
    let (mut events, mut off) = (Vec::new(), DaysOff::default());
    for (number, rest) in lines.split(|line| line.eq_ignore_ascii_case("BEGIN:VEVENT")).enumerate().skip(1) {
        let Some(end) = rest.iter().position(|line| line.eq_ignore_ascii_case("END:VEVENT")) else {
            let cause = format!("have an event, number {number}, that is cut short");
            off.flaws.push(Flaw { cause, fix: "export or download the calendar again." });
            continue;
        };
        match Event::read(number, &rest[..end]) {
            Ok(event) => events.extend(event),
            Err(flaw) => off.flaws.push(flaw),
        }
    }
    Ok((events, off))
}

fn refuse_too_many(days: &BTreeSet<Date>) -> Result<(), Flaw> {
    let mut weekdays = BTreeMap::new();
    for day in days.iter().filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)) {
        *weekdays.entry(day.year()).or_insert(0) += 1;
    }
    match weekdays.into_iter().find(|(_, count)| *count > WEEKDAYS_A_YEAR) {
        None => Ok(()),
        Some((year, count)) => Err(Flaw {
            cause: format!(
                "would take {count} weekdays off {year}, and one file may take {WEEKDAYS_A_YEAR} a year"
            ),
            fix: "use a calendar that has only the days off, or list the dates. State leave with `away`, \
                  and a shorter week with `hours`.",
        }),
    }
}
