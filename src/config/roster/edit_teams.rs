//! Writing `[teams.NAME]`, and keeping the people that it names when they are renamed.

use toml_edit::{DocumentMut, Item, Key, Value};

use super::form::Fields;
use crate::domain::base::ids::RoomName;

/// What to call the GitHub team `organization/slug` in the roster.
pub fn free_name(github: &str, is_taken: impl Fn(&str) -> bool) -> String {
    match github.split_once('/') {
        Some((_, slug)) if !is_taken(slug) => slug.to_owned(),
        _ => github.replace('/', "-"),
    }
}

pub fn team_text(name: &str, github: &str, room: Option<&RoomName>) -> String {
    let room = room.map(|room| format!("room = {}\n", Value::from(room.as_str()))).unwrap_or_default();
    format!("[teams.{}]\ngithub = {}\n{room}", Key::new(name), Value::from(github))
}

/// A team names somebody by their name or their login. Where that no longer fits them, it gets their new name.
/// `names` are everybody's, after the change.
pub(super) fn follow_person(document: &mut DocumentMut, old: &Fields, new: &Fields, names: &[String]) {
    let fits = |person: &Fields, typed: &str| {
        let typed = typed.trim().trim_start_matches('@').to_lowercase();
        ["name", "github"].iter().any(|key| !typed.is_empty() && person.get(key).to_lowercase() == typed)
    };
    let follow = |value: &mut Value| {
        let Some(typed) = value.as_str() else { return };
        if fits(old, typed) && !fits(new, typed) && !names.iter().any(|name| name == typed) {
            let decor = value.decor().clone();
            *value = new.get("name").into();
            *value.decor_mut() = decor;
        }
    };
    let Some(teams) = document.as_table_mut().get_mut("teams").and_then(Item::as_table_like_mut) else {
        return;
    };
    for team in teams.iter_mut().filter_map(|(_, team)| team.as_table_like_mut()) {
        for key in ["members", "lead", "on_call"] {
            match team.get_mut(key).and_then(Item::as_value_mut) {
                Some(Value::Array(list)) => {
                    for person in list.iter_mut() {
                        follow(person);
                    }
                }
                Some(person) => follow(person),
                None => {}
            }
        }
    }
}
