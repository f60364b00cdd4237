//! One table of either file as the fields of a form. The rest of the file stays as somebody wrote it.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::roster::comments::{self, text_of};
use super::roster::edit::{new_faults, write};
use super::{Config, ConfigError, read_text, roster, settings};
use crate::domain::base::text::digest;

/// What somebody types for a list that is empty, since a blank field is no key at all.
pub const EMPTY_LIST: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum File {
    Config,
    Roster,
}

/// Where in a file a table is.
#[derive(Clone, Debug, PartialEq)]
pub enum Header {
    Top,
    /// `[policy]`
    Single(&'static str),
    /// `[rooms.NAME]`
    Named(&'static str, String),
    /// One of the `[[repos]]`. The position after the last is a new one.
    Nth(&'static str, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Flag,
    /// With commas between.
    List,
    /// It is never shown. What is typed is the path of the file that holds it.
    Secret,
}

/// A key as a form has it. Blank is no key, except that a blank secret stays as it is.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: &'static str,
    pub kind: Kind,
    pub text: String,
}

/// A file as it was when it was opened, with any changes made since.
pub struct Draft {
    file: File,
    path: PathBuf,
    opened_as: String,
    document: DocumentMut,
}

impl Draft {
    pub fn open(file: File, config: &Config) -> Result<Self, ConfigError> {
        let path = file.path_in(config).to_owned();
        let text = match read_text(&path, file.size_limit()) {
            Err(error) if error.is_missing() && file == File::Roster => String::new(),
            text => text?,
        };
        let Ok(document) = text.parse() else {
            // The reader's own errors say what is wrong with the syntax.
            return Err(super::document::Document::new(&path, text, Vec::new()).syntax_error());
        };
        Ok(Self { file, path, opened_as: text, document })
    }

    pub fn has(&self, header: &Header) -> bool {
        self.table(header).is_some()
    }

    pub fn has_key(&self, header: &Header, key: &str) -> bool {
        self.table(header).is_some_and(|table| table.contains_key(key))
    }

    pub fn shown(&self, header: &Header, key: &str, kind: Kind) -> String {
        let value = self.table(header).and_then(|table| table.get(key)?.clone().into_value().ok());
        match value {
            Some(Value::Array(list)) if list.is_empty() => EMPTY_LIST.to_owned(),
            Some(value) if kind != Kind::Secret => text_of(&value),
            _ => String::new(),
        }
    }

    /// Equal for as long as these keys stay as they are in the file.
    pub fn version(&self, header: &Header, entries: &[Entry]) -> String {
        let shown: Vec<_> = entries.iter().map(|entry| self.shown(header, entry.key, entry.kind)).collect();
        digest(&format!("{shown:?}"))
    }

    /// The names under `[rooms.NAME]`, or the like.
    pub fn names(&self, parent: &str) -> Vec<String> {
        let tables = self.document.get(parent).and_then(Item::as_table_like);
        tables.iter().flat_map(|tables| tables.iter()).map(|(name, _)| name.to_owned()).collect()
    }

    pub fn count(&self, list: &'static str) -> usize {
        (0..).take_while(|position| self.has(&Header::Nth(list, *position))).count()
    }

    /// Touches only the keys that differ. Gives the lines that somebody would type to do the same.
    pub fn set(&mut self, header: &Header, entries: &[Entry]) -> Vec<String> {
        let mut entries = entries.to_vec();
        entries.retain(|entry| entry.text != self.shown(header, entry.key, entry.kind));
        let mut lines = Vec::from_iter(header.line());
        if entries.is_empty() {
            return lines;
        }
        let table = self.table_mut(header);
        for entry in entries {
            if entry.text.is_empty() {
                comments::remove(table, entry.key);
                lines.push(format!("# Remove {}.", entry.key));
            } else {
                lines.push(format!("{} = {}", entry.key, entry.value()));
                comments::replace(table, entry.key, entry.value());
            }
        }
        lines
    }

    pub fn remove(&mut self, header: &Header) -> Vec<String> {
        match header {
            Header::Single(name) => {
                self.document.remove(name);
            }
            Header::Named(parent, name) if self.has(header) => {
                table_in(&mut self.document, parent).remove(name);
            }
            Header::Nth(list, position) if self.has(header) => {
                list_in(&mut self.document, list).remove(*position);
            }
            _ => {}
        }
        vec![format!("# Remove {} and its keys.", header.line().unwrap_or_default())]
    }

    /// What a `standcall.toml` with these changes would be.
    pub fn config(&self) -> Result<Config, ConfigError> {
        settings::parse(&self.path, self.document.to_string())
    }

    /// Each with its fix. A fault that the roster has already stops nothing else in it from being changed.
    pub fn faults(&self) -> Vec<String> {
        let faults = match self.file {
            File::Config => self.config().map(|_| Vec::new()),
            File::Roster => new_faults(&self.path, &self.opened_as, &self.document.to_string()),
        };
        faults.unwrap_or_else(|error| error.without_places())
    }

    /// The error is a clause that says why it could not be.
    pub fn save(&self) -> Result<(), String> {
        let path = self.path.display();
        if read_text(&self.path, self.file.size_limit()).unwrap_or_default() != self.opened_as {
            return Err(format!("{path} was changed at the same moment"));
        }
        write(&self.path, &self.document.to_string())
            .map_err(|error| format!("{path} cannot be written ({})", error.kind()))
    }

    fn table(&self, header: &Header) -> Option<&dyn TableLike> {
        match header {
            Header::Top => Some(self.document.as_table()),
            Header::Single(name) => self.document.get(name)?.as_table_like(),
            Header::Named(parent, name) => self.document.get(parent)?.get(name.as_str())?.as_table_like(),
            Header::Nth(list, position) => self.document.get(list)?.get(*position)?.as_table_like(),
        }
    }

    /// It is made if it is not there.
    fn table_mut(&mut self, header: &Header) -> &mut Table {
        let top = self.document.as_table_mut();
        let table = match header {
            Header::Top => top,
            Header::Single(name) => table_in(top, name),
            Header::Named(parent, name) => table_in(table_in(top, parent), name),
            Header::Nth(list, position) => {
                let list = list_in(top, list);
                if list.len() <= *position {
                    list.push(Table::new());
                }
                let position = (*position).min(list.len() - 1);
                list.get_mut(position).expect("the list is that long")
            }
        };
        table.set_implicit(false);
        table
    }
}

/// One that is written inline gets a header.
fn table_in<'a>(parent: &'a mut Table, name: &str) -> &'a mut Table {
    if !parent.contains_table(name) {
        let mut table = parent.remove(name).and_then(|item| item.into_table().ok()).unwrap_or_default();
        table.set_implicit(true);
        table.decor_mut().clear();
        parent.insert(name, Item::Table(table));
    }
    parent[name].as_table_mut().expect("it is a table by now")
}

fn list_in<'a>(parent: &'a mut Table, name: &str) -> &'a mut ArrayOfTables {
    if !parent.contains_array_of_tables(name) {
        let list = parent.remove(name).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default();
        parent.insert(name, Item::ArrayOfTables(list));
    }
    parent[name].as_array_of_tables_mut().expect("it is a list of tables by now")
}

impl File {
    pub fn path_in(self, config: &Config) -> &Path {
        match self {
            Self::Config => config.path(),
            Self::Roster => &config.roster,
        }
    }

    fn size_limit(self) -> u64 {
        match self {
            Self::Config => settings::SIZE_LIMIT,
            Self::Roster => roster::SIZE_LIMIT,
        }
    }
}

impl Header {
    fn line(&self) -> Option<String> {
        match self {
            Self::Top => None,
            Self::Single(name) => Some(format!("[{name}]")),
            Self::Named(parent, name) => Some(format!("[{parent}.{}]", toml_edit::Key::new(name.as_str()))),
            Self::Nth(list, _) => Some(format!("[[{list}]]")),
        }
    }
}

impl Entry {
    /// What is not of its kind stays text, for the file's own reader to name.
    fn value(&self) -> Value {
        let text = self.text.as_str();
        match self.kind {
            Kind::Text => text.into(),
            Kind::Number => text.parse::<i64>().map_or(text.into(), Value::from),
            Kind::Flag => text.parse::<bool>().map_or(text.into(), Value::from),
            Kind::List if text.eq_ignore_ascii_case(EMPTY_LIST) => Array::new().into(),
            Kind::List => {
                let items = text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty());
                Array::from_iter(items.map(date_or_text)).into()
            }
            Kind::Secret => InlineTable::from_iter([("file", text)]).into(),
        }
    }
}

fn date_or_text(item: &str) -> Value {
    let is_a_date = item.parse::<Date>().is_ok_and(|date| date.to_string() == item);
    match item.parse::<toml_edit::Datetime>() {
        Ok(date) if is_a_date => date.into(),
        _ => item.into(),
    }
}
