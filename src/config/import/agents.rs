//! The JSON files of agents' tools: `reviewer-stands.json` and `.discord-coordination.json`.

use super::column::Column;
use serde_json::{Map, Value};

use super::{AgentEntry, Entry, ImportFormat, Listing};
use crate::config::error::quoted;
use crate::domain::base::text::Untrusted;

impl Listing {
    pub(super) fn json(&mut self, format: ImportFormat, text: &str) {
        match serde_json::from_str::<Map<String, Value>>(text) {
            Err(why) => self.faults.push(format!(
                "It is not a JSON object: it goes wrong at line {}, column {}.",
                why.line(),
                why.column()
            )),
            Ok(file) if format == ImportFormat::Coordination => self.coordination(&file.into()),
            Ok(file) if file.values().any(Value::is_object) => self.stands(&file),
            Ok(file) => {
                let pairs = file.iter().filter(|(key, _)| !key.starts_with(['_', '$']));
                pairs.for_each(|(login, id)| self.pair(login, login, &text_of(id)));
            }
        }
    }

    fn stands(&mut self, file: &Map<String, Value>) {
        let same_actor =
            |entry: &Value| entry["same_actor_as"].as_str().is_some_and(|other| file.contains_key(other));
        for (nickname, fields) in file {
            let Some(object) = fields.as_object().filter(|_| !same_actor(fields)) else {
                self.notes.push(format!("{} is no entry of its own, and is skipped.", quoted(nickname)));
                continue;
            };
            let (mut entry, mut stand) =
                (Entry { name: nickname.clone(), ..Entry::default() }, AgentEntry::default());
            for (key, value) in object {
                let human = if key == "human" {
                    value.as_object().into_iter().flatten().collect()
                } else {
                    Vec::new()
                };
                for (key, value) in if human.is_empty() { vec![(key, value)] } else { human } {
                    let text = text_of(value);
                    let column = match key.as_str() {
                        "gh" => "github",
                        "human" | "mxid" | "id" => {
                            if text.starts_with('@') {
                                "matrix"
                            } else {
                                "name"
                            }
                        }
                        "discord_id" => "discord",
                        "stand_discord_id" => "stand",
                        "home_channel" => "room",
                        "note" | "refusal_basis" | "same_actor_as" => continue,
                        other if Column::is_own(other) => other,
                        other => {
                            self.skip(other);
                            continue;
                        }
                    };
                    self.set(nickname, &mut entry, &mut stand, column, &text);
                }
            }
            self.add(entry, stand);
        }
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
        self.add(owner, none);
    }
}

/// A number counts, since ids are often written without quotes.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}
