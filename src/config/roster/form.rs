//! A person and their Stand as the fields of a form, read from and written to their entries.

use std::collections::BTreeMap;

use jiff::civil::Date;
use toml_edit::{Array, InlineTable, Item, Table, Value};

use super::comments::{remove, replace, text_of};
use crate::domain::base::provider::bare_id;

/// The keys that a form has, in the order in which a new entry gets them.
pub const PERSON_KEYS: [&str; 12] = [
    "name", "github", "matrix", "discord", "slack", "reach", "role", "notify", "timezone", "hours", "away",
    "active",
];
pub const STAND_KEYS: [&str; 7] = ["name", "matrix", "discord", "slack", "reach", "allowlisted", "active"];

/// Each key's value as text. A list has commas, and leave is `FROM..UNTIL`. Blank is no key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(BTreeMap<&'static str, String>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PersonForm {
    pub person: Fields,
    pub stand: Fields,
}

impl Fields {
    pub fn new(keys: &[&'static str], value: impl Fn(&str) -> String) -> Self {
        let tidy = |key: &str, text: String| match key {
            "matrix" | "discord" | "slack" => bare_id(&text),
            // A form shows these defaults as no key.
            "active" if text == "true" => String::new(),
            "role" if text == "internal" => String::new(),
            "github" => bare_id(&text).trim_start_matches('@').to_owned(),
            _ => text.trim().to_owned(),
        };
        Self(keys.iter().map(|key| (*key, tidy(key, value(key)))).collect())
    }

    pub(super) fn of(keys: &[&'static str], entry: Option<&Table>) -> Self {
        Self::new(keys, |key| entry.and_then(|entry| entry.get(key)).map(shown).unwrap_or_default())
    }

    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    pub fn set(&mut self, key: &'static str, text: impl ToString) {
        self.0.insert(key, text.to_string());
    }

    pub fn has_a_chat_id(&self) -> bool {
        ["matrix", "discord", "slack"].iter().any(|key| !self.get(key).is_empty())
    }

    pub fn reach(&self) -> impl Iterator<Item = &str> {
        items(self.get("reach"))
    }

    /// Each range of `away`.
    pub fn leave(&self) -> Vec<(&str, &str)> {
        items(self.get("away")).map(|range| range.split_once("..").unwrap_or((range, ""))).collect()
    }

    /// Touches only the keys that differ, and keeps the comments beside those.
    pub(super) fn write(&self, keys: &[&'static str], entry: &mut Table) {
        let old = Self::of(keys, Some(entry));
        for key in keys.iter().filter(|key| self.get(key) != old.get(key)) {
            match self.get(key) {
                "" => remove(entry, key),
                _ => replace(entry, key, self.value(key)),
            }
        }
    }

    fn value(&self, key: &str) -> Value {
        let text = self.get(key);
        let range = |(from, until): (&str, &str)| {
            InlineTable::from_iter([("from", date(from)), ("until", date(until))])
        };
        match key {
            "reach" => Array::from_iter(items(text)).into(),
            "away" => Array::from_iter(self.leave().into_iter().map(range)).into(),
            "active" | "allowlisted" => text.parse::<bool>().map_or(text.into(), Value::from),
            _ => text.into(),
        }
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// What is no date stays text, for the roster's own check to name.
fn date(text: &str) -> Value {
    text.parse::<Date>().ok().and_then(|date| date.to_string().parse().ok()).unwrap_or(text.into())
}

pub(super) fn shown(item: &Item) -> String {
    item.clone().into_value().as_ref().map(text_of).unwrap_or_default()
}
