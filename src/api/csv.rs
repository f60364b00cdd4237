//! The audit log as CSV, which a spreadsheet opens as plain text.

use std::fmt::Display;

use crate::domain::base::ids::Name;
use crate::domain::base::text::Untrusted;
use crate::domain::messaging::audit::AuditEntry;

const COLUMNS: [&str; 13] = [
    "at",
    "kind",
    "subjects",
    "requested",
    "recipient",
    "via",
    "target",
    "room",
    "message_id",
    "outcome",
    "reason",
    "notice",
    "senders",
];

/// A spreadsheet keeps no more digits of a number than this.
const EXACT_DIGITS: usize = 15;

/// A header and one row for each entry, with the fields of the JSON.
pub fn audit<'a>(entries: impl IntoIterator<Item = &'a AuditEntry>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for record in [COLUMNS.map(str::to_owned)].into_iter().chain(entries.into_iter().map(row)) {
        writer.write_record(record).expect("rows of one length can be written to memory");
    }
    writer.into_inner().expect("memory can be flushed")
}

fn row(entry: &AuditEntry) -> [String; COLUMNS.len()] {
    fn optional(value: Option<impl Display>) -> String {
        value.map(cell).unwrap_or_default()
    }
    [
        cell(entry.at),
        cell(entry.kind),
        cell(entry.subjects.join(" ")),
        optional(entry.requested.as_ref()),
        optional(entry.recipient.as_ref()),
        optional(entry.via),
        optional(entry.target.as_ref()),
        optional(entry.room.as_ref()),
        optional(entry.message_id.as_ref()),
        cell(entry.outcome),
        optional(entry.reason),
        optional(entry.notice.as_ref()),
        cell(entry.senders.iter().map(Name::as_str).collect::<Vec<_>>().join(", ")),
    ]
}

/// An apostrophe leads whatever would be run as a formula, or rounded as a number like a Discord id.
fn cell(value: impl Display) -> String {
    const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = Untrusted::new(value.to_string()).line(usize::MAX);
    let rounded = text.len() > EXACT_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    // Where lists are written with semicolons, a spreadsheet starts a new cell at each.
    let guard = |part: &str| {
        let runs = part.trim_start_matches([' ', '"']).starts_with(FORMULA);
        if runs || rounded { format!("'{part}") } else { part.to_owned() }
    };
    text.split(';').map(guard).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn a_cell_is_never_a_formula_or_a_rounded_number() {
        assert_eq!(cell("Ada Example"), "Ada Example");
        assert_eq!(cell("@ada:example.org"), "'@ada:example.org");
        assert_eq!(cell("\t\u{200b} =1+1"), "'=1+1");
        assert_eq!(cell("Ada;=1+1; Bo"), "Ada;'=1+1; Bo");
        assert_eq!(cell("two\r\n-lines"), "two -lines");
        assert_eq!(cell("100000000000000001"), "'100000000000000001");
    }
}
