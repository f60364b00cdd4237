//! A spreadsheet, saved as text.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::Listing;
use super::column::{self, Column};
use super::records::Record;

/// A title, a blank line or a `sep=` line may stand above the headings.
const HEADINGS_WITHIN: usize = 10;

impl Listing {
    pub(super) fn sheet(&mut self, text: &str) {
        let Some((delimiter, position, headings)) = headings(text) else {
            let fault = "One of its first lines must name its columns: name or github, \
                         and any of matrix, discord, slack, stand, room, allowlisted and role.";
            return self.faults.push(fault.into());
        };
        let mut records = Vec::new();
        for row in
            rows(text, delimiter).skip(position + 1).filter(|row| row.iter().any(|cell| !cell.is_empty()))
        {
            let place = format!("line {}", row.position().map_or(0, csv::Position::line));
            if row.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                let delimiter = char::from(delimiter);
                self.faults.push(format!(
                    "{place} has more cells than there are columns. Put a name with {delimiter:?} in quotes."
                ));
            }
            let cells = headings.iter().zip(&row);
            let cells = cells.map(|(heading, cell)| (heading.to_owned(), unguarded(cell).to_owned()));
            records.push(Record { place, cells: cells.collect() });
        }
        self.records(headings.iter().collect(), &records);
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    reader.from_reader(text.as_bytes()).into_records().flatten()
}

/// The delimiter and the row that give the most known headings, with that row's position.
fn headings(text: &str) -> Option<(u8, usize, StringRecord)> {
    let readings = b"|\t;,".iter().flat_map(|&delimiter| {
        rows(text, delimiter)
            .take(HEADINGS_WITHIN)
            .enumerate()
            .map(move |(position, row)| (delimiter, position, row))
    });
    let names_people = |row: &StringRecord| {
        row.iter().any(|heading| {
            matches!(Column::under(heading), Some(Column::Name | Column::GitHub))
                || column::is_a_handle(heading)
        })
    };
    readings.filter(|(.., row)| names_people(row)).max_by_key(|(_, position, row)| {
        (row.iter().filter_map(Column::under).count(), std::cmp::Reverse(*position), row.len())
    })
}

/// Without what keeps a spreadsheet from taking an id for a number or a formula.
fn unguarded(cell: &str) -> &str {
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    formula.unwrap_or(cell.trim_start_matches('\''))
}
