//! Changes one person in `roster.toml`, and leaves the rest of the file as somebody wrote it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, Item, Table};

use super::comments::{self, remove, replace};
use super::edit_teams::follow_person;
use super::form::{Fields, PERSON_KEYS, PersonForm, STAND_KEYS, shown};
use super::{SIZE_LIMIT, parse};
use crate::config::{ConfigError, read_text};
use crate::domain::base::text::digest;

/// The file as it was when it was opened.
pub struct Editor {
    path: PathBuf,
    text: String,
    document: DocumentMut,
}

/// Why a form was not saved.
#[derive(Debug, thiserror::Error)]
pub enum Unsaved {
    #[error(transparent)]
    Unreadable(#[from] ConfigError),
    #[error("Nothing was saved.\n{}", .0.join("\n"))]
    Faulty(Vec<String>),
    #[error(
        "Nothing was saved, because this entry was changed in the file meanwhile.\nFix: open it again in another tab, and make your change there."
    )]
    ChangedMeanwhile,
    /// With the lines to put in the file by hand.
    #[error(
        "Nothing was saved, because {0}. Put these lines in the roster yourself, in place of any that are there for them."
    )]
    ByHand(String, String),
}

impl PersonForm {
    /// Equal for as long as the keys of the form stay as they are in the file.
    pub fn version(&self) -> String {
        digest(&format!("{self:?}"))
    }
}

impl Editor {
    pub fn open(path: &Path) -> Result<Self, ConfigError> {
        let text = match read_text(path, SIZE_LIMIT) {
            Err(error) if error.is_missing() => String::new(),
            text => text?,
        };
        // The reader's own errors say what is wrong with the syntax.
        parse(path, text.clone())?;
        Ok(Self { path: path.to_owned(), document: text.parse().unwrap_or_default(), text })
    }

    /// `None` if nobody has that name in the file.
    pub fn form(&self, name: &str) -> Option<PersonForm> {
        let person = entries(&self.document, "people").find(|entry| says(entry, "name", name))?;
        let stand = stand_of(&self.document, person).and_then(|at| entries(&self.document, "agents").nth(at));
        Some(PersonForm {
            person: Fields::of(&PERSON_KEYS, Some(person)),
            stand: Fields::of(&STAND_KEYS, stand),
        })
    }

    /// `earlier` is the name and the version that the form was opened with, unless it is for somebody new.
    pub fn save(self, earlier: Option<(&str, &str)>, form: &PersonForm) -> Result<(), Unsaved> {
        let old = earlier.and_then(|(name, _)| self.form(name));
        if old.as_ref().map(PersonForm::version).as_deref() != earlier.map(|(_, version)| version) {
            return Err(Unsaved::ChangedMeanwhile);
        }
        let Some((document, lines)) = edited(&self.text, old.as_ref(), form) else {
            let lines = edited("", None, form).map(|(_, lines)| lines).unwrap_or_default();
            return Err(Unsaved::ByHand(
                "the file does not list people under [[people]] headers".into(),
                lines,
            ));
        };
        self.replace_with(&document, lines)
    }

    /// Adds a table of its own at the end.
    pub fn append(self, lines: String) -> Result<(), Unsaved> {
        let whole = format!("{}\n\n{lines}", self.text.trim_end());
        let Ok(document) = whole.trim_start_matches('\n').parse::<DocumentMut>() else {
            return Err(Unsaved::ByHand("they do not fit the way that the file is written".into(), lines));
        };
        self.replace_with(&document, lines)
    }

    /// `lines` are what is new in it.
    fn replace_with(&self, document: &DocumentMut, lines: String) -> Result<(), Unsaved> {
        let text = document.to_string();
        self.check(&text)?;
        if read_text(&self.path, SIZE_LIMIT).unwrap_or_default() != self.text {
            return Err(Unsaved::ChangedMeanwhile);
        }
        write(&self.path, &text).map_err(|error| {
            Unsaved::ByHand(format!("{} cannot be written ({})", self.path.display(), error.kind()), lines)
        })
    }

    fn check(&self, text: &str) -> Result<(), Unsaved> {
        let faults = new_faults(&self.path, &self.text, text)?;
        if faults.is_empty() { Ok(()) } else { Err(Unsaved::Faulty(faults)) }
    }
}

/// Each with its fix. A fault that the file has already stops nothing else in it from being edited.
pub(in crate::config) fn new_faults(path: &Path, old: &str, new: &str) -> Result<Vec<String>, ConfigError> {
    let known: HashSet<_> = parse(path, old.to_owned())?.1.into_iter().map(|fault| fault.cause).collect();
    let faults = parse(path, new.to_owned())?.1.into_iter().filter(|fault| !known.contains(&fault.cause));
    Ok(faults.map(|fault| format!("{}. Fix: {}", fault.cause, fault.fix)).collect())
}

fn entries<'a>(document: &'a DocumentMut, list: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    document.get(list).and_then(Item::as_array_of_tables).into_iter().flatten()
}

fn entries_mut<'a>(
    document: &'a mut DocumentMut,
    list: &str,
) -> impl Iterator<Item = &'a mut Table> + use<'a> {
    let list = document.as_table_mut().get_mut(list).and_then(Item::as_array_of_tables_mut);
    list.into_iter().flat_map(|entries| entries.iter_mut())
}

fn says(entry: &Table, key: &str, text: &str) -> bool {
    entry.get(key).is_some_and(|item| shown(item) == text)
}

/// Its position among the agents. As in the map, one that is active comes first.
fn stand_of(document: &DocumentMut, person: &Table) -> Option<usize> {
    let (name, chosen) = (shown(person.get("name")?), person.get("stand").map(shown));
    let is_theirs = |agent: &Table| {
        says(agent, "owner", &name) && chosen.as_ref().is_none_or(|chosen| says(agent, "name", chosen))
    };
    let agents = entries(document, "agents").enumerate().filter(|(_, agent)| is_theirs(agent));
    agents.min_by_key(|(_, agent)| says(agent, "active", "false")).map(|(position, _)| position)
}

/// The whole file with the form in it, and the lines of the entries concerned.
fn edited(text: &str, old: Option<&PersonForm>, form: &PersonForm) -> Option<(DocumentMut, String)> {
    let (old_name, old_stand) =
        old.map(|old| (old.person.get("name"), old.stand.get("name"))).unwrap_or_default();
    let (name, has_a_stand) = (form.person.get("name"), !form.stand.get("name").is_empty());
    let mut text = text.to_owned();
    for (header, is_new) in [("people", old.is_none()), ("agents", old_stand.is_empty() && has_a_stand)] {
        if is_new {
            text = format!("{}\n\n[[{header}]]\n", text.trim_end_matches('\n'))
                .trim_start_matches('\n')
                .to_owned();
        }
    }
    let mut document: DocumentMut = text.parse().ok()?;
    for (was, is) in [(old_name, name), (old_stand, form.stand.get("name"))] {
        if !was.is_empty() && !is.is_empty() && was != is {
            rename_references(&mut document, was, is);
        }
    }
    let loses_its_stand = !old_stand.is_empty() && !has_a_stand;
    let left_behind = if loses_its_stand { remove_agent(&mut document, old_stand)? } else { Vec::new() };
    // A new entry is the last of its list, and has no name yet.
    let is_it = |entry: &&mut Table, name: &str| {
        if name.is_empty() { entry.is_empty() } else { says(entry, "name", name) }
    };
    let person = entries_mut(&mut document, "people").filter(|entry| is_it(entry, old_name)).last()?;
    form.person.write(&PERSON_KEYS, person);
    comments::put_under_header(person, left_behind);
    let mut lines = lines_of("people", person);
    if has_a_stand {
        let stand = entries_mut(&mut document, "agents").filter(|entry| is_it(entry, old_stand)).last()?;
        form.stand.write(&STAND_KEYS, stand);
        if !says(stand, "owner", name) {
            replace(stand, "owner", name.into());
        }
        lines = [lines, lines_of("agents", stand)].join("\n");
    }
    if let Some(old) = old {
        let names: Vec<_> =
            entries(&document, "people").filter_map(|entry| entry.get("name")).map(shown).collect();
        follow_person(&mut document, &old.person, &form.person, &names);
    }
    Some((document, lines))
}

/// With all that names it. Gives the comments that it had.
fn remove_agent(document: &mut DocumentMut, name: &str) -> Option<Vec<String>> {
    let agents = document.get_mut("agents")?.as_array_of_tables_mut()?;
    let position = agents.iter().position(|agent| says(agent, "name", name))?;
    let left_behind = comments::of_table(agents.get(position)?);
    agents.remove(position);
    for person in entries_mut(document, "people") {
        if says(person, "stand", name) {
            remove(person, "stand");
        }
    }
    for agent in entries_mut(document, "agents") {
        let Some(accepts) = agent.get("accepts").and_then(Item::as_array) else { continue };
        let others: Array =
            accepts.iter().filter_map(|sender| sender.as_str()).filter(|sender| *sender != name).collect();
        if others.len() < accepts.len() {
            replace(agent, "accepts", others.into());
        }
    }
    Some(left_behind)
}

fn rename_references(document: &mut DocumentMut, was: &str, is: &str) {
    for (list, key) in [("people", "stand"), ("agents", "owner")] {
        entries_mut(document, list)
            .filter(|entry| says(entry, key, was))
            .for_each(|entry| replace(entry, key, is.into()));
    }
    for accepts in
        entries_mut(document, "agents").filter_map(|agent| agent.get_mut("accepts")?.as_array_mut())
    {
        let position = accepts.iter().position(|sender| sender.as_str() == Some(was));
        if let Some(position) = position {
            accepts.replace(position, is);
        }
    }
}

fn lines_of(header: &str, entry: &Table) -> String {
    format!("[[{header}]]\n{entry}")
}

/// All at once, with the mode and the line endings that the file has. A link stays a link.
pub(in crate::config) fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut old = File::options().append(true).read(true).create(true).open(path)?;
    let (path, permissions) = (fs::canonicalize(path)?, old.metadata()?.permissions());
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut old, &mut bytes)?;
    let text = if bytes.contains(&b'\r') { text.replace('\n', "\r\n") } else { text.to_owned() };
    let fresh = path.with_added_extension(format!("{:x}", fastrand::u64(..)));
    let written = File::create_new(&fresh).and_then(|mut file| {
        file.set_permissions(permissions)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&fresh, &path)
    });
    written.inspect_err(|_| drop(fs::remove_file(&fresh)))
}
