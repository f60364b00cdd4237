//! Leave and holidays, as the roster states them.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use icalendar::parser::{Component, read_calendar, unfold};
use jiff::ToSpan;
use jiff::civil::Date;

use super::fault::{Consequence, RosterFault};
use crate::config::document::{At, Bad, Node, Value, table};
use crate::config::error::Problem;
use crate::config::read_text;
use crate::domain::base::calendar::Leave;

const FILE_LIMIT: u64 = 2 << 20;
const LONGEST_EVENT: usize = 60;
/// An event that repeats each year is taken to do so until then.
const LAST_YEAR: i16 = 2100;
const DAYS_LIMIT: usize = 20_000;

table! {
    struct Range {
        /// The first day away.
        from (required): Date = "2027-02-01",
        /// The day they are back.
        until (required): Date = "2027-02-08",
    }
}

/// `None` where a key is at fault, which has been reported.
pub struct Booked(pub Option<Leave>);

impl Value for Booked {
    fn read(node: Node) -> Result<Self, Bad> {
        let Range { from, until } = Range::read(node)?;
        match from.zip(until) {
            Some((from, until)) if until <= from => {
                Err(Bad::new(format!("ends on {until}, which is not after {from}"))
                    .fix("let until be the day they are back."))
            }
            days => Ok(Self(days.map(|(from, until)| Leave { from: Some(from), until }))),
        }
    }
}

pub enum Holiday {
    Day(Date),
    File(PathBuf),
}

impl Value for Holiday {
    fn read(node: Node) -> Result<Self, Bad> {
        let is_a_date = node.text()?.chars().all(|c| c.is_ascii_digit() || "-/. ".contains(c));
        if is_a_date { Date::read(node).map(Self::Day) } else { PathBuf::read(node).map(Self::File) }
    }
}

type Days = Arc<BTreeSet<Date>>;

/// Reads each file once, however many people name it.
#[derive(Default)]
pub struct Holidays {
    pub everybodys: Days,
    sets: HashMap<(BTreeSet<PathBuf>, BTreeSet<Date>), Days>,
    files: HashMap<PathBuf, BTreeSet<Date>>,
    pub faults: Vec<RosterFault>,
}

impl Holidays {
    pub fn new(everybodys: Option<Vec<At<Holiday>>>) -> Self {
        let mut holidays = Self::default();
        holidays.everybodys = holidays.with(everybodys);
        holidays.sets.clear();
        holidays
    }

    /// Everybody's, and these.
    pub fn with(&mut self, own: Option<Vec<At<Holiday>>>) -> Days {
        let (mut paths, mut days) = (BTreeSet::new(), BTreeSet::new());
        for At { place, value } in own.into_iter().flatten() {
            match value {
                Holiday::Day(day) => drop(days.insert(day)),
                Holiday::File(path) => {
                    self.files.entry(path.clone()).or_insert_with(|| {
                        days_in(&path).unwrap_or_else(|(cause, fix)| {
                            let problem = Problem::new(
                                place,
                                format!("the holidays in {} {cause}", path.display()),
                                fix,
                            );
                            self.faults.push(RosterFault::new(None, problem, Consequence::LeftOut));
                            BTreeSet::new()
                        })
                    });
                    paths.insert(path);
                }
            }
        }
        let merged = self.sets.entry((paths, days)).or_insert_with_key(|(paths, days)| {
            Arc::new(
                paths
                    .iter()
                    .flat_map(|path| &self.files[path])
                    .chain(days)
                    .chain(&*self.everybodys)
                    .copied()
                    .collect(),
            )
        });
        Arc::clone(merged)
    }
}

/// The cause, and the fix.
type Unusable = (String, &'static str);

fn days_in(path: &std::path::Path) -> Result<BTreeSet<Date>, Unusable> {
    let text = read_text(path, FILE_LIMIT).map_err(|error| {
        let cause = error.problems.first().map_or(String::new(), |problem| problem.cause.clone());
        (
            format!("cannot be read: {cause}"),
            "give the path of an iCalendar file, from the roster's folder, or list the dates.",
        )
    })?;
    let text = unfold(text.trim()).lines().map(str::trim_end).collect::<Vec<_>>().join("\r\n");
    let not_one = || {
        (
            "are not in the iCalendar format".to_owned(),
            "export the calendar as an .ics file, or list the dates.",
        )
    };
    let calendar = read_calendar(&text).map_err(|_| not_one())?;
    let mut days = BTreeSet::new();
    for event in
        calendar.components.iter().filter(|component| component.name.as_str().eq_ignore_ascii_case("VEVENT"))
    {
        days.extend(days_of(event)?);
        if days.len() > DAYS_LIMIT {
            return Err((format!("are more than the limit of {DAYS_LIMIT} days"), "export fewer years."));
        }
    }
    if days.is_empty() {
        Err((
            "have no event that lasts a whole day".to_owned(),
            "export a calendar of all-day events, or list the dates.",
        ))
    } else {
        Ok(days)
    }
}

/// An event with a time of day is a meeting, and no holiday.
fn days_of(event: &Component) -> Result<Vec<Date>, Unusable> {
    let value = |name: &str| {
        let found =
            event.properties.iter().find(|property| property.name.as_str().eq_ignore_ascii_case(name));
        found.map(|property| property.val.as_str().trim().to_ascii_uppercase())
    };
    let date = |name| Date::strptime("%Y%m%d", value(name)?.trim_end_matches("T000000")).ok();
    let Some(start) = date("DTSTART").filter(|_| value("STATUS").as_deref() != Some("CANCELLED")) else {
        return Ok(Vec::new());
    };
    let lasts = value("DURATION").and_then(|span| start.checked_add(span.parse::<jiff::Span>().ok()?).ok());
    let end = date("DTEND").or(lasts).unwrap_or(start);
    let length = start.series(1.day()).take_while(|day| *day < end).take(LONGEST_EVENT + 1).count().max(1);
    if length > LONGEST_EVENT {
        return Err((
            format!("have an event from {start} that is longer than {LONGEST_EVENT} days"),
            "remove it, and state leave with `away`.",
        ));
    }
    let years = match value("RRULE").as_deref() {
        None => 1,
        Some("FREQ=YEARLY" | "FREQ=YEARLY;INTERVAL=1") => (LAST_YEAR - start.year()).clamp(1, 250) as usize,
        Some(_) => {
            return Err((
                format!("have an event from {start} that repeats by a rule other than each year on its date"),
                "export each occurrence as an event of its own, or list the dates.",
            ));
        }
    };
    Ok(start.series(1.year()).take(years).flat_map(|first| first.series(1.day()).take(length)).collect())
}
