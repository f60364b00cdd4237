//! Sutando's `reviewer-stands.json`: an object for each nickname, of which one person may have several.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::column::Column;
use super::json::text_of;
use super::{AgentEntry, Entry, Listing};
use crate::config::error::quoted;

type Object = Map<String, Value>;

impl Listing {
    pub(super) fn stands(&mut self, file: &Object) {
        let mut rows = BTreeMap::new();
        for (nickname, fields) in file.iter().filter(|(key, _)| !key.starts_with('_')) {
            match fields.as_object() {
                Some(fields) => drop(rows.insert(nickname.as_str(), fields)),
                None => self.notes.push(format!("{} is no person, and is skipped.", quoted(nickname))),
            }
        }
        for nicknames in actors(&rows) {
            let read =
                nicknames.iter().map(|nickname| self.row(nickname, rows[nickname])).collect::<Vec<_>>();
            let is_refused = |nickname: &&&str| rows[**nickname].get("refusal_basis").is_some_and(is_stated);
            if let Some(refused) = nicknames.iter().find(is_refused) {
                self.passed_over.extend(read.into_iter().filter_map(|(entry, _)| entry.login));
                self.notes.push(format!(
                    "{} has a refusal_basis, so that person and their Stand are skipped.",
                    quoted(refused)
                ));
            } else {
                self.one_person(read);
            }
        }
    }

    fn row<'a>(&mut self, nickname: &'a str, fields: &Object) -> (Entry, Stand<'a>) {
        let (mut entry, mut agent) = (Entry::default(), AgentEntry::default());
        for (key, value) in fields {
            let text = text_of(value);
            let heading = match key.as_str() {
                "human" => {
                    self.human(nickname, value, &mut entry);
                    continue;
                }
                "gh" => "github",
                "human_discord_id" => "discord",
                "stand_discord_id" => "stand",
                "home_channel" => "room",
                "discord_id" if is_stated(value) => {
                    let said_whose =
                        ["human_discord_id", "stand_discord_id"].map(|key| fields.get(key).map(text_of));
                    if !said_whose.contains(&Some(text)) {
                        self.notes.push(format!(
                            "The discord_id of {} may be the person's or their Stand's, and is skipped. \
                             Call it human_discord_id or stand_discord_id.",
                            quoted(nickname)
                        ));
                    }
                    continue;
                }
                "other_stand_discord_ids" if is_stated(value) => {
                    self.notes.push(further_stands(nickname));
                    continue;
                }
                "discord_id" | "other_stand_discord_ids" | "note" | "refusal_basis" | "same_actor_as" => {
                    continue;
                }
                own if Column::is_own(own) => own,
                other => {
                    self.skip(other);
                    continue;
                }
            };
            self.set(nickname, &mut entry, &mut agent, heading, &text);
        }
        (entry, Stand { nickname, agent })
    }

    /// A name, a Matrix id, or an object with some of those.
    fn human(&mut self, nickname: &str, human: &Value, entry: &mut Entry) {
        let alone = Map::from_iter([("name".to_owned(), human.clone())]);
        for (key, value) in human.as_object().unwrap_or(&alone) {
            let text = text_of(value);
            let heading = match key.as_str() {
                "name" | "id" | "mxid" if text.starts_with('@') && text.contains(':') => "matrix",
                // A bare handle does not say where it is one.
                "name" | "id" | "mxid" if text.starts_with('@') => continue,
                key => key,
            };
            self.set(nickname, entry, &mut AgentEntry::default(), heading, &text);
        }
    }

    /// A person has one login, one id on each provider and one Stand. The first that is given counts.
    fn one_person(&mut self, mut rows: Vec<(Entry, Stand)>) {
        rows.sort_by_key(|(entry, _)| entry.login.is_none());
        let Some(first) = rows.first().map(|(_, stand)| stand.nickname) else { return };
        let (mut person, mut their_stand) = (Entry::default(), AgentEntry::default());
        for (entry, Stand { nickname, agent }) in rows {
            if person.name.is_empty() {
                person.name = entry.name;
            }
            person.role = person.role.or(entry.role);
            match (&person.login, entry.login) {
                (None, login) => person.login = login,
                (Some(kept), Some(other)) if kept.folded() != other.folded() => {
                    self.notes.push(format!("{kept} has a second login, {other}, which is skipped."));
                    self.passed_over.push(other);
                }
                _ => {}
            }
            for id in entry.ids {
                if person.ids.iter().all(|known| known.provider != id.provider) {
                    person.ids.push(id);
                }
            }
            let is_another_stand = !their_stand.ids.is_empty()
                && !agent.ids.is_empty()
                && !agent.ids.iter().any(|id| their_stand.ids.contains(id));
            if is_another_stand {
                self.notes.push(further_stands(nickname));
                continue;
            }
            for id in agent.ids {
                if their_stand.ids.iter().all(|known| known.provider != id.provider) {
                    their_stand.ids.push(id);
                }
            }
            if their_stand.allowlisted != Some(false) {
                their_stand.allowlisted = agent.allowlisted.or(their_stand.allowlisted);
            }
            for room in entry.rooms {
                if !person.rooms.contains(&room) {
                    person.rooms.push(room);
                }
            }
        }
        if person.name.is_empty() {
            person.name = first.to_owned();
        }
        self.add(first, person, their_stand);
    }
}

struct Stand<'a> {
    nickname: &'a str,
    agent: AgentEntry,
}

fn further_stands(nickname: &str) -> String {
    format!("A further Stand of {} is skipped, since a person is asked through one.", quoted(nickname))
}

fn is_stated(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

/// The nicknames of each person. Links go either way, and form chains.
fn actors<'a>(rows: &BTreeMap<&'a str, &'a Object>) -> Vec<Vec<&'a str>> {
    let mut links: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (&nickname, &fields) in rows {
        let other = fields.get("same_actor_as").and_then(Value::as_str);
        if let Some(other) = other.filter(|other| rows.contains_key(other)) {
            links.entry(nickname).or_default().push(other);
            links.entry(other).or_default().push(nickname);
        }
    }
    let (mut actors, mut seen) = (Vec::new(), BTreeSet::new());
    for &first in rows.keys() {
        let (mut actor, mut waiting) = (Vec::new(), vec![first]);
        while let Some(nickname) = waiting.pop() {
            if seen.insert(nickname) {
                actor.push(nickname);
                waiting.extend(links.get(nickname).into_iter().flatten());
            }
        }
        if !actor.is_empty() {
            actors.push(actor);
        }
    }
    actors
}
