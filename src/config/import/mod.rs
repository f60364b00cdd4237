//! The lists of people that teams already have.

mod column;
mod json;
mod pairs;
mod records;
mod sheet;
mod stands;
mod yaml;

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::column::Column;
use self::records::Cell;
use super::error::quoted;
use crate::domain::base::ids::Login;
use crate::domain::base::provider::{ChatId, Provider, RoomId, bare_id};
use crate::domain::base::text::Untrusted;
use crate::domain::people::roster::{Role, Room};

pub const SIZE_LIMIT: u64 = 512 << 10;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ImportFormat {
    /// JSON: `reviewer-stands.json`, a list of records, or a flat map from login to chat id.
    Stands,
    Coordination,
    /// With commas, semicolons or tabs.
    Csv,
    /// A list of records, or a flat map from login to chat id.
    Yaml,
    /// The same as `login:id`, a line each or with commas between.
    Lines,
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
    /// The logins that the file has, and of which no entry is made.
    pub passed_over: Vec<Login>,
    /// What was skipped, which does no harm.
    pub notes: Vec<String>,
    /// What makes the file unfit to import.
    pub faults: Vec<String>,
    unknown_keys: HashSet<String>,
    /// By their names in the roster, in lower case.
    rooms: HashMap<String, RoomId>,
}

pub fn read(format: ImportFormat, text: &str, rooms: &[Room]) -> Listing {
    let rooms = rooms.iter().map(|room| (room.name.as_str().to_lowercase(), room.id.clone())).collect();
    let (mut listing, text) = (Listing { rooms, ..Listing::default() }, text.trim_start_matches('\u{feff}'));
    match format {
        ImportFormat::Csv => listing.sheet(text),
        ImportFormat::Yaml => listing.yaml(text),
        ImportFormat::Lines => listing.lines(text),
        ImportFormat::Stands | ImportFormat::Coordination => listing.json(format, text),
    }
    if listing.entries.is_empty() && listing.faults.is_empty() {
        listing.faults.push("It lists nobody.".into());
        listing.faults.append(&mut listing.notes);
    }
    listing
}

impl Listing {
    /// Takes one value, under a heading or key as the file writes it.
    fn set(&mut self, place: &str, entry: &mut Entry, stand: &mut AgentEntry, heading: &str, text: &str) {
        let text = text.trim();
        if text.is_empty() {
            return;
        }
        match Column::under(heading) {
            Some(column) => self.take(place, entry, stand, Cell { column, heading, text }),
            None => self.skip(heading),
        }
    }

    fn take(&mut self, place: &str, entry: &mut Entry, stand: &mut AgentEntry, cell: Cell) {
        let Cell { column, heading, text } = cell;
        let id = bare_id(text);
        let read = match column {
            Column::Name => {
                entry.name = Untrusted::new(text).line(100);
                Some(())
            }
            Column::GitHub => Login::typed(&id).map(|login| entry.login = Some(login)),
            Column::Chat(on) => chat_id(on, &id).map(|id| entry.ids.push(id)),
            Column::Stand => chat_id(None, &id).map(|id| stand.ids.push(id)),
            Column::Room => {
                let named = self.rooms.get(&text.trim_start_matches('#').to_lowercase()).cloned();
                named.or_else(|| RoomId::new(Provider::of_bare(&id), &id)).map(|room| entry.rooms.push(room))
            }
            Column::Allowlisted => yes_or_no(text).map(|allowed| stand.allowlisted = Some(allowed)),
            Column::Status => Some(()),
            Column::Role => {
                text.to_lowercase().replace([' ', '-'], "_").parse().ok().map(|role| entry.role = Some(role))
            }
        };
        if read.is_none() {
            let (place, heading) = (Untrusted::new(place).line(60), Untrusted::new(heading).line(60));
            self.faults.push(format!(
                "{place}: {heading} is {}, but must be {}.",
                quoted(text),
                column.form()
            ));
        }
    }

    fn skip(&mut self, heading: &str) {
        if self.unknown_keys.insert(heading.to_owned()) {
            self.notes.push(format!("The key {} is not known, and is skipped.", quoted(heading)));
        }
    }

    fn add(&mut self, place: &str, mut entry: Entry, stand: AgentEntry) {
        entry.agents.extend((!stand.ids.is_empty()).then_some(stand));
        if entry.name.is_empty() {
            entry.name = entry.login.as_ref().map(ToString::to_string).unwrap_or_default();
        }
        entry.name = Untrusted::new(entry.name).line(100);
        if entry.name.is_empty() {
            self.notes.push(format!("{place} has neither a name nor a login, and is skipped."));
        } else {
            self.entries.push(entry);
        }
    }
}

/// People write an `@` before a Slack or Discord id too.
fn chat_id(provider: Option<Provider>, id: &str) -> Option<ChatId> {
    let id = if id.contains(':') { id } else { id.trim_start_matches('@') };
    ChatId::new(provider.unwrap_or(Provider::of_bare(id)), id)
}

fn yes_or_no(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "x" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}
