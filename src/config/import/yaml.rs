//! YAML: a list of records, or a flat map from login to chat id. Either may stand under a key, such as `users`.

use yaml_rust2::parser::{Event, Parser};

use super::Listing;
use super::column::Column;
use super::records::Record;

impl Listing {
    /// It is read as events, which keep a long id as it was written and expand no alias.
    pub(super) fn yaml(&mut self, text: &str) {
        let mut parser = Parser::new_from_str(text);
        let (mut key, mut records) = (None::<String>, Vec::<Record>::new());
        // How deep the parser is in the outermost list. At 2 it is among a record's own keys.
        let mut depth = 0_usize;
        loop {
            let (event, at) = match parser.next_token() {
                Ok(next) => next,
                Err(why) => {
                    let line = why.marker().line();
                    return self.faults.push(format!(
                        "It is not YAML: it goes wrong at line {line}. An id that starts with @ needs quotes."
                    ));
                }
            };
            let place = format!("line {}", at.line());
            match (event, key.take()) {
                (Event::StreamEnd, _) => return self.listed(&records),
                (Event::SequenceStart(..), _) => depth += 1,
                (Event::MappingStart(..), _) if depth > 0 => {
                    depth += 1;
                    if depth == 2 {
                        records.push(Record { place, cells: Vec::new() });
                    }
                }
                (Event::SequenceEnd | Event::MappingEnd, _) => depth = depth.saturating_sub(1),
                (Event::Scalar(text, ..), None) if depth == 0 || depth == 2 => key = Some(text),
                (Event::Scalar(value, ..), Some(key)) => {
                    let value = if matches!(value.as_str(), "~" | "null") { String::new() } else { value };
                    if let Some(record) = records.last_mut().filter(|_| depth == 2) {
                        record.cells.push((key, value));
                    } else if Column::under(&key).is_some() {
                        return self.faults.push(format!(
                            "{place}: it must be a list of records, or a flat map from login to chat id, such as \
                             ada: U024BE7LH."
                        ));
                    } else {
                        self.pair(&place, &key, &value);
                    }
                }
                _ => {}
            }
        }
    }

    /// A flat map is also written as a list, with a dash before each login.
    fn listed(&mut self, records: &[Record]) {
        let is_a_pair =
            |record: &Record| matches!(&record.cells[..], [(key, _)] if Column::under(key).is_none());
        if !records.iter().all(is_a_pair) {
            return self.keyed_records(records);
        }
        for Record { place, cells } in records {
            self.pair(place, &cells[0].0, &cells[0].1);
        }
    }
}
