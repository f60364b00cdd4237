//! JSON: a list of records, a flat map, or one of the files that agents' tools keep.

use serde_json::Value;

use super::records::Record;
use super::{AgentEntry, Entry, ImportFormat, Listing};
use crate::config::error::quoted;
use crate::domain::base::text::Untrusted;

impl Listing {
    pub(super) fn json(&mut self, format: ImportFormat, text: &str) {
        let file = match serde_json::from_str::<Value>(text) {
            Ok(file) => file,
            Err(why) => {
                let (line, column) = (why.line(), why.column());
                return self
                    .faults
                    .push(format!("It is not JSON: it goes wrong at line {line}, column {column}."));
            }
        };
        if format == ImportFormat::Coordination {
            return self.coordination(&file);
        }
        if let Some(items) = list_in(&file) {
            return self.list(items);
        }
        match file.as_object() {
            Some(file) if file.values().any(Value::is_object) => self.stands(file),
            Some(file) => {
                for (login, id) in file.iter().filter(|(key, _)| !key.starts_with(['_', '$'])) {
                    self.pair(login, login, &text_of(id));
                }
            }
            None => {}
        }
    }

    fn list(&mut self, items: &[Value]) {
        let mut records = Vec::new();
        for (item, number) in items.iter().zip(1..) {
            let fields = item.as_object().into_iter().flatten();
            let cells = fields.map(|(key, value)| (key.clone(), text_of(value))).collect();
            records.push(Record { place: format!("record {number}"), cells });
        }
        self.keyed_records(&records);
    }

    fn coordination(&mut self, file: &Value) {
        let (mut owner, mut none) = (Entry::default(), AgentEntry::default());
        for (column, path) in [
            ("name", "/human_owner/username"),
            ("discord", "/human_owner/user_id"),
            ("room", "/channels/coordination"),
        ] {
            self.set(
                "human_owner",
                &mut owner,
                &mut none,
                column,
                &file.pointer(path).map(text_of).unwrap_or_default(),
            );
        }
        for fields in file["agents"].as_array().into_iter().flatten() {
            let name = Untrusted::new(text_of(&fields["name"])).line(100);
            let mut agent = AgentEntry {
                name: Some(name.clone()).filter(|name| !name.is_empty()),
                ..AgentEntry::default()
            };
            self.set(&name, &mut owner, &mut agent, "stand", &text_of(&fields["bot_id"]));
            match agent.ids.is_empty() {
                true => self.notes.push(format!("The agent {} has no id, and is skipped.", quoted(&name))),
                false => owner.agents.push(agent),
            }
        }
        self.add("human_owner", owner, none);
    }
}

/// The list of records may stand under a key, such as `users`.
fn list_in(file: &Value) -> Option<&Vec<Value>> {
    let Some(object) = file.as_object() else { return file.as_array() };
    let mut lists =
        object.iter().filter(|(key, _)| !key.starts_with('_')).filter_map(|(_, value)| value.as_array());
    lists.find(|items| items.iter().any(Value::is_object))
}

/// A number counts, since ids are often written without quotes.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}
