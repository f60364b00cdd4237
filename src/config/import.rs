//! Other tools' lists of people: `reviewer-stands.json`, `.discord-coordination.json`, and CSV.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::error::quoted;
use crate::domain::base::ids::Login;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::text::Untrusted;
use crate::domain::people::roster::Role;

pub const SIZE_LIMIT: u64 = 512 << 10;
const COLUMNS: [&str; 9] =
    ["name", "github", "matrix", "discord", "slack", "stand", "room", "allowlisted", "role"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ImportFormat {
    Stands,
    Coordination,
    Csv,
}

/// One person, as a file has them.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub login: Option<Login>,
    pub ids: Vec<ChatId>,
    pub role: Option<Role>,
    pub rooms: Vec<RoomId>,
    pub agents: Vec<AgentEntry>,
}

#[derive(Default)]
pub struct AgentEntry {
    pub name: Option<String>,
    pub ids: Vec<ChatId>,
    pub allowlisted: Option<bool>,
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// What was skipped, which does no harm.
    pub notes: Vec<String>,
    /// What makes the file unfit to import.
    pub faults: Vec<String>,
    unknown_keys: HashSet<String>,
}

pub fn read(format: ImportFormat, text: &str) -> Listing {
    let mut listing = Listing::default();
    match (format, serde_json::from_str::<Map<String, Value>>(text)) {
        (ImportFormat::Csv, _) => listing.csv(text),
        (_, Err(why)) => listing.faults.push(format!(
            "It is not a JSON object: it goes wrong at line {}, column {}.",
            why.line(),
            why.column()
        )),
        (ImportFormat::Stands, Ok(file)) => listing.stands(&file),
        (ImportFormat::Coordination, Ok(file)) => listing.coordination(&file.into()),
    }
    if listing.entries.is_empty() && listing.faults.is_empty() {
        listing.faults.push("It lists nobody.".into());
    }
    listing
}

/// A number counts, since ids are often written without quotes.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

impl Listing {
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
                        other => other,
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

    fn csv(&mut self, text: &str) {
        let mut reader =
            csv::ReaderBuilder::new().flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
        let headings: Vec<_> = reader.headers().into_iter().flatten().map(str::to_lowercase).collect();
        if !headings.iter().any(|heading| heading == "name" || heading == "github") {
            let fault = format!(
                "Its first line must name its columns, with commas between them: name or github, and any of {}.",
                COLUMNS[2..].join(", ")
            );
            return self.faults.push(fault);
        }
        for row in reader.records().flatten().filter(|row| row.iter().any(|cell| !cell.is_empty())) {
            let place = format!("line {}", row.position().map_or(0, csv::Position::line));
            if row.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
                self.faults.push(format!(
                    "{place} has more cells than there are columns. Put a name with a comma in quotes."
                ));
            }
            let (mut entry, mut stand) = Default::default();
            for (heading, cell) in headings.iter().zip(&row) {
                self.set(&place, &mut entry, &mut stand, heading, cell.trim_start_matches('\''));
            }
            self.add(entry, stand);
        }
    }

    fn set(&mut self, place: &str, entry: &mut Entry, stand: &mut AgentEntry, column: &str, text: &str) {
        let text = text.trim();
        let provider = Provider::of_bare(text);
        let read = match column {
            _ if text.is_empty() => Some(()),
            "name" => {
                entry.name = Untrusted::new(text).line(100);
                Some(())
            }
            "github" => Login::typed(text).map(|login| entry.login = Some(login)),
            "matrix" | "discord" | "slack" => {
                column.parse().ok().and_then(|on| ChatId::new(on, text)).map(|id| entry.ids.push(id))
            }
            "stand" => ChatId::new(provider, text).map(|id| stand.ids.push(id)),
            "room" => RoomId::new(provider, text).map(|room| entry.rooms.push(room)),
            "allowlisted" => {
                text.to_lowercase().parse().ok().map(|allowed| stand.allowlisted = Some(allowed))
            }
            "role" => text.to_lowercase().parse().ok().map(|role| entry.role = Some(role)),
            _ => {
                if self.unknown_keys.insert(column.to_owned()) {
                    self.notes.push(format!("The key {} is not known, and is skipped.", quoted(column)));
                }
                Some(())
            }
        };
        if read.is_none() {
            let form = match column {
                "allowlisted" => "true or false",
                "role" => "internal, customer, external_collaborator or unknown",
                "github" => "a login",
                _ => "a whole id. A spreadsheet spoils long numbers unless their column is text",
            };
            self.faults.push(format!(
                "{}: {column} is {}, but must be {form}.",
                Untrusted::new(place).line(60),
                quoted(text)
            ));
        }
    }

    fn add(&mut self, mut entry: Entry, stand: AgentEntry) {
        entry.agents.extend((!stand.ids.is_empty()).then_some(stand));
        if entry.name.is_empty() {
            entry.name = entry.login.as_ref().map(ToString::to_string).unwrap_or_default();
        }
        entry.name = Untrusted::new(entry.name).line(100);
        match entry.name.is_empty() {
            true => self.faults.push("An entry has neither a name nor a login.".into()),
            false => self.entries.push(entry),
        }
    }
}
