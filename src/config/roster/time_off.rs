//! Leave and holidays, as the roster states them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;

use super::fault::{Consequence, RosterFault};
use super::ical::{self, DaysOff};
use crate::config::document::{At, Bad, Node, Value, table};
use crate::config::error::{Place, Problem};
use crate::domain::base::calendar::Leave;
use crate::domain::people::roster::{CalendarFile, Holidays};

/// Of one file.
const FLAWS_SHOWN: usize = 5;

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
pub struct HolidayReader {
    pub everybodys: Days,
    sets: HashMap<(BTreeSet<PathBuf>, BTreeSet<Date>), Days>,
    files: BTreeMap<PathBuf, DaysOff>,
    faults: Vec<RosterFault>,
}

impl HolidayReader {
    pub fn new(everybodys: Option<Vec<At<Holiday>>>) -> Self {
        let mut reader = Self::default();
        reader.everybodys = reader.with(everybodys);
        reader.sets.clear();
        reader
    }

    /// Everybody's, and these.
    pub fn with(&mut self, own: Option<Vec<At<Holiday>>>) -> Days {
        let (mut paths, mut days) = (BTreeSet::new(), BTreeSet::new());
        for At { place, value } in own.into_iter().flatten() {
            match value {
                Holiday::Day(day) => {
                    days.insert(day);
                }
                Holiday::File(path) => {
                    self.read(&path, &place);
                    paths.insert(path);
                }
            }
        }
        let merged = self.sets.entry((paths, days)).or_insert_with_key(|(paths, days)| {
            let from_files = paths.iter().flat_map(|path| &self.files[path].days);
            Arc::new(from_files.chain(days).chain(&*self.everybodys).copied().collect())
        });
        Arc::clone(merged)
    }

    fn read(&mut self, path: &Path, named_at: &Place) {
        if self.files.contains_key(path) {
            return;
        }
        let off = ical::read(path).unwrap_or_else(|flaw| DaysOff { flaws: vec![flaw], ..DaysOff::default() });
        for flaw in off.flaws.iter().take(FLAWS_SHOWN) {
            let cause = format!("the holidays in {} {}", path.display(), flaw.cause);
            let fault =
                RosterFault::new(None, Problem::new(named_at.clone(), cause, flaw.fix), Consequence::LeftOut);
            self.faults.push(RosterFault { is_about_holidays: true, ..fault });
        }
        self.files.insert(path.to_owned(), off);
    }

    pub fn finish(self, faults: &mut Vec<RosterFault>) -> Holidays {
        faults.extend(self.faults);
        let file = |(path, off): (PathBuf, DaysOff)| CalendarFile {
            path,
            last_day: off.days.last().copied(),
            observances: off.observances,
        };
        Holidays { everybodys: self.everybodys, files: self.files.into_iter().map(file).collect() }
    }
}
