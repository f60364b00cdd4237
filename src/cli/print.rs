//! What goes to the terminal. Nothing that somebody else wrote can move its cursor or forge a line.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::Table;
use comfy_table::presets::NOTHING;
use console::style;
use jiff::Timestamp;
use serde::Serialize;

use super::Format;
use super::failure::Failure;
use crate::domain::base::text::is_inert;

/// A reader that has stopped reading, such as `head`, is no failure and changes no exit code.
pub fn bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("The output cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> Result<(), Failure> {
    bytes(lines.into_iter().map(|line| line + "\n").collect::<String>().as_bytes())
}

/// For the person at the terminal, never for the next program in a pipe.
pub fn note(text: impl Display) {
    let inert: Vec<_> = text.to_string().lines().map(inert).collect();
    // If standard error is closed, there is nowhere left to say so.
    writeln!(io::stderr(), "{}", inert.join("\n")).ok();
}

pub fn inert(text: impl Display) -> String {
    text.to_string().chars().map(|c| if is_inert(c) { c } else { ' ' }).collect()
}

/// Columns with a heading each. Every cell is made inert.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(headings).add_rows(rows.into_iter().map(|row| row.map(inert)));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    let line = |(number, line): (usize, String)| match number {
        0 => style(line.trim_end()).dim().to_string(),
        _ => line.trim_end().to_owned(),
    };
    table.lines().enumerate().map(line).collect()
}

pub fn optional(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

/// In UTC, like everything else that Standcall logs.
pub fn time(at: Timestamp) -> String {
    at.strftime("%F %TZ").to_string()
}

impl Format {
    /// Prints `value` as JSON, or else as the lines that `words` makes of it.
    pub fn print<T: Serialize>(
        self,
        value: &T,
        words: impl FnOnce(&T) -> Vec<String>,
    ) -> Result<(), Failure> {
        lines(if self.json { vec![json(value)?] } else { words(value) })
    }
}

/// JSON itself escapes only the ASCII controls. The other escapes parse to the same text.
fn json(value: &impl Serialize) -> Result<String, Failure> {
    let mut json = String::new();
    for c in serde_json::to_string_pretty(value).map_err(Failure::failed)?.chars() {
        if c == '\n' || is_inert(c) {
            json.push(c);
        } else {
            json.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    Ok(json)
}
