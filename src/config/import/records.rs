//! People as the rows of a sheet, or as a list of records.

use std::collections::{BTreeSet, HashMap};

use super::column::{self, Column};
use super::{AgentEntry, Entry, Listing};
use crate::config::error::quoted;
use crate::domain::base::ids::Login;
use crate::domain::base::provider::{Provider, bare_id};

pub struct Record {
    pub place: String,
    /// Each with its heading or key.
    pub cells: Vec<(String, String)>,
}

/// What a file's headings mean.
struct Layout {
    columns: HashMap<String, Column>,
    /// It lists a whole workspace, and most of that never uses GitHub.
    is_slacks_export: bool,
}

impl Listing {
    /// For records that each name their own keys.
    pub(super) fn keyed_records(&mut self, records: &[Record]) {
        let keys = records.iter().flat_map(|record| &record.cells).map(|(key, _)| key.as_str());
        self.records(keys.collect(), records);
    }

    pub(super) fn records(&mut self, headings: BTreeSet<&str>, records: &[Record]) {
        let layout = self.layout(&headings);
        let has_logins = layout.columns.values().any(|column| *column == Column::GitHub);
        if let Some(handle) = headings.iter().find(|heading| column::is_a_handle(heading))
            && !has_logins
        {
            return self.faults.push(format!(
                "It has no GitHub column, and {} may be any service's name for somebody. Add a column github \
                 with their logins, or give that heading to this one if it holds them.",
                quoted(handle)
            ));
        }
        for record in records {
            self.record(record, &layout);
        }
    }

    fn layout(&mut self, headings: &BTreeSet<&str>) -> Layout {
        let has = |wanted: &str| headings.iter().any(|heading| column::letters_of(heading) == wanted);
        let is_slacks_export = has("userid") && (has("billingactive") || has("has2fa"));
        let mut meanings = Vec::new();
        for &heading in headings {
            match Column::under(heading) {
                Some(column) => meanings.push((heading, column)),
                None if is_slacks_export && column::letters_of(heading) == "userid" => {
                    meanings.push((heading, Column::Chat(Some(Provider::Slack))));
                }
                None if is_slacks_export || heading.is_empty() => {}
                None => self.skip(heading),
            }
        }
        let mut nearest = HashMap::new();
        for &(heading, column) in &meanings {
            let least = nearest.entry(column).or_insert(u8::MAX);
            *least = column.distance(heading).min(*least);
        }
        let mut columns = HashMap::new();
        for (heading, column) in meanings {
            if column.distance(heading) == nearest[&column] {
                columns.insert(heading.to_owned(), column);
            } else {
                self.notes
                    .push(format!("The column {} is skipped, since another says the same.", quoted(heading)));
            }
        }
        Layout { columns, is_slacks_export }
    }

    fn record(&mut self, Record { place, cells }: &Record, layout: &Layout) {
        let mut filled = Vec::new();
        for (heading, text) in cells.iter().filter(|(_, text)| !text.trim().is_empty()) {
            if let Some(&column) = layout.columns.get(heading) {
                filled.push(Cell { column, heading, text: text.trim() });
            }
        }
        if let Some(why) = why_nobody(&filled, layout) {
            let login = filled.iter().find(|cell| cell.column == Column::GitHub);
            self.passed_over.extend(login.and_then(|cell| Login::typed(&bare_id(cell.text))));
            let shown = login.or(filled.first()).map(|cell| format!(" ({})", quoted(cell.text)));
            return self.notes.push(format!("{place}{} {why}, and is skipped.", shown.unwrap_or_default()));
        }
        let (mut entry, mut stand) = (Entry::default(), AgentEntry::default());
        for cell in filled {
            self.take(place, &mut entry, &mut stand, cell);
        }
        self.add(place, entry, stand);
    }
}

/// One value, under a heading or key as the file writes it.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub column: Column,
    pub heading: &'a str,
    pub text: &'a str,
}

fn why_nobody(filled: &[Cell], layout: &Layout) -> Option<&'static str> {
    let says = |cell: &Cell, words: &[&str]| words.iter().any(|word| cell.text.eq_ignore_ascii_case(word));
    let status = filled.iter().find(|cell| cell.column == Column::Status);
    let has_login = filled.iter().any(|cell| cell.column == Column::GitHub);
    let is_a_total = filled.first().is_some_and(|cell| says(cell, &["total", "total:"]));
    let repeats_the_headings = filled.iter().all(|cell| cell.text == cell.heading);

    if status.is_some_and(|cell| says(cell, &["deactivated", "inactive", "suspended", "deleted"])) {
        Some("is deactivated")
    } else if status.is_some_and(|cell| says(cell, &["bot"])) || is_a_total || repeats_the_headings {
        Some("is no person")
    } else if layout.is_slacks_export && !has_login {
        Some("has no GitHub login")
    } else if filled.len() == 1 && layout.columns.len() > 1 {
        Some("has nothing else to go with it")
    } else {
        None
    }
}
