//! Walks a TOML file and collects every problem in it.
//!
//! Each key is declared once, in [`table!`]. That declaration gives the reader, the fix in an error
//! and the JSON Schema. Serde would stop at the first fault, and quote secrets in its messages.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{ConfigError, Place, Problem, nearest, quoted};

pub struct Key {
    pub name: &'static str,
    pub about: &'static str,
    pub example: Example,
    pub absence: Absence,
    #[cfg(test)]
    pub schema: fn() -> serde_json::Value,
}

/// What it means to leave a key out.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    IsAFault,
    MeansItsExample,
    MeansNone,
}

/// What a fix shows for a key.
pub enum Example {
    /// A valid value as TOML, or a table's header.
    Typed(&'static str),
    Default(fn() -> toml::Value),
}

impl Key {
    fn header(&self) -> Option<&'static str> {
        match self.example {
            Example::Typed(text) if text.starts_with('[') && text.contains(self.name) => Some(text),
            _ => None,
        }
    }

    fn usage(&self) -> String {
        if let Some(header) = self.header() {
            return header.to_owned();
        }
        match self.example {
            Example::Typed(text) => format!("{} = {text}", self.name),
            Example::Default(default) => format!("{} = {}", self.name, default()),
        }
    }
}

/// A set of keys. A pair of tables reads as one table with the keys of both.
pub trait Table: Sized {
    fn keys() -> Vec<&'static Key>;
    fn take(fields: &Fields) -> Self;
}

impl<A: Table, B: Table> Table for (A, B) {
    fn keys() -> Vec<&'static Key> {
        [A::keys(), B::keys()].concat()
    }

    fn take(fields: &Fields) -> Self {
        (A::take(fields), B::take(fields))
    }
}

/// Declares a [`Table`] whose fields are `None` when their key is absent or at fault. A key is marked
/// `(required)`, or `(default)` if its example is that.
macro_rules! table {
    ($(struct $table:ident {
        $($(#[doc = $about:literal])+ $key:ident $(($absence:ident))?: $kind:ty = $example:literal,)+
    })+) => {$(
        pub(super) struct $table {
            $(pub $key: Option<$kind>,)+
        }

        const _: () = {
            use $crate::config::document::{Absence, Example, Fields, Key, Table};

            #[allow(non_upper_case_globals)]
            impl $table {
                $(const $key: &'static Key = &Key {
                    name: match stringify!($key).as_bytes() {
                        b"r#match" => "match",
                        _ => stringify!($key),
                    },
                    about: concat!($($about),+).trim_ascii(),
                    example: Example::Typed($example),
                    absence: match stringify!($($absence)?).as_bytes() {
                        b"required" => Absence::IsAFault,
                        b"default" => Absence::MeansItsExample,
                        _ => Absence::MeansNone,
                    },
                    #[cfg(test)]
                    schema: <$kind as $crate::config::schema::Described>::schema,
                };)+
            }

            impl Table for $table {
                fn keys() -> Vec<&'static Key> {
                    vec![$(Self::$key),+]
                }

                fn take(fields: &Fields) -> Self {
                    Self { $($key: fields.get(Self::$key),)+ }
                }
            }
        };
    )+};
}
pub(super) use table;

/// Something that one TOML value can hold.
pub trait Value: Sized {
    fn read(node: Node) -> Result<Self, Bad>;
}

/// Why a value cannot be used.
pub struct Bad {
    /// Follows the key's name: "is empty".
    cause: String,
    /// Without one, the fix is the key's example.
    fix: Option<String>,
}

impl Bad {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: None }
    }

    pub fn value(text: &str, but: impl std::fmt::Display) -> Self {
        Self::new(format!("is {}, but {but}", quoted(text)))
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

pub struct Document {
    place: Place,
    folder: PathBuf,
    text: String,
    line_starts: Vec<usize>,
    /// Where each key belongs, for one that is found under the wrong header.
    homes: Vec<(&'static str, Vec<&'static Key>)>,
    problems: RefCell<Vec<Problem>>,
}

impl Document {
    /// As if the file at `path` held this text.
    pub fn new(path: &Path, text: String, homes: Vec<(&'static str, Vec<&'static Key>)>) -> Self {
        let mut folder = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        folder.pop();
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { place: Place::file(path), folder, text, line_starts, homes, problems: RefCell::default() }
    }

    /// Reads the keys of `T` from a file that may hold those of `All`. Only bad syntax is an error.
    pub fn read<T: Table, All: Table>(&self) -> Result<T, ConfigError> {
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax(&error))?;
        let fields =
            Fields { document: self, table: root.get_ref(), place: self.place.clone(), header: None };
        fields.reject_all_but(&All::keys());
        Ok(T::take(&fields))
    }

    /// `value`, unless a problem was found. It is `None` only after one.
    pub fn finish<T>(&self, value: Option<T>) -> Result<T, ConfigError> {
        let problems = self.problems();
        value.filter(|_| problems.is_empty()).ok_or(ConfigError { problems, missing: false })
    }

    /// Hands over the problems found so far, in the order of the file.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.take();
        problems.sort_by_key(|problem| problem.place.line);
        problems
    }

    pub fn report(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    pub fn has_problem_with(&self, key: &str) -> bool {
        self.problems.borrow().iter().any(|problem| problem.key == Some(key))
    }

    /// Relative paths start at the file.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    fn place_of<T>(&self, item: &Spanned<T>) -> Place {
        self.place.at(self.line_of(item.span().start))
    }

    /// For a text that is known not to be TOML.
    pub fn syntax_error(&self) -> ConfigError {
        match DeTable::parse(&self.text) {
            Err(error) => self.syntax(&error),
            Ok(_) => ConfigError::new(self.place.clone(), "a form cannot change it", "edit it by hand."),
        }
    }

    /// The line itself is not shown, since it may hold a secret.
    fn syntax(&self, error: &toml::de::Error) -> ConfigError {
        let number = error.span().map(|span| self.line_of(span.start));
        let line = number.and_then(|number| self.text.lines().nth(number - 1)).unwrap_or_default();
        let fix = if line.contains(['“', '”', '‘', '’']) {
            "replace the curly quotes on this line with straight ones."
        } else if line.contains('\u{a0}') {
            "replace the no-break spaces on this line with ordinary ones."
        } else if line.starts_with("```") {
            "remove the Markdown fence around the text."
        } else if line.contains('\\') {
            "put text that holds a backslash in 'single quotes'."
        } else if error.message().contains("duplicate") {
            "keep one of the two. Each entry of a list needs its own header, in [[double brackets]]."
        } else {
            "write each line as key = value, with text in \"double quotes\", and true and false in lower case."
        };
        let place = number.map_or_else(|| self.place.clone(), |number| self.place.at(number));
        ConfigError::new(place, format!("this is not valid TOML: {}", error.message().trim()), fix)
    }
}

/// One table of a document.
pub struct Fields<'a> {
    document: &'a Document,
    table: &'a DeTable<'a>,
    place: Place,
    /// `None` at the top of the file.
    header: Option<&'static str>,
}

impl Fields<'_> {
    pub fn get<T: Value>(&self, key: &'static Key) -> Option<T> {
        let Some(value) = self.table.get(key.name) else {
            if key.absence == Absence::IsAFault {
                let cause = format!("{} has no {}", self.header.unwrap_or("the file"), key.name);
                let fix = format!("add `{}`. {}", key.usage(), key.about);
                self.document.report(Problem::new(self.place.clone(), cause, fix));
            }
            return None;
        };
        Node { document: self.document, key, value }.read()
    }

    fn reject_all_but(&self, keys: &[&'static Key]) {
        let names = || keys.iter().map(|key| key.name);
        for (name, value) in
            self.table.iter().filter(|(name, _)| names().all(|known| known != name.get_ref()))
        {
            let (place, name) = (self.document.place_of(name), name.get_ref().as_ref());
            let home = self.document.homes.iter().find(|(_, keys)| keys.iter().any(|key| key.name == name));
            let is_stray_header = holds_tables(value.get_ref());
            let fix = match (home, nearest(name, names())) {
                (_, Some(known)) if is_stray_header => format!("did you mean `{known}`?"),
                (Some((home, _)), _) => format!("it belongs {home}."),
                (None, Some(known)) => format!("did you mean `{known}`?"),
                (None, None) => {
                    format!("remove it, or use one of: {}.", names().collect::<Vec<_>>().join(", "))
                }
            };
            let cause = format!("{} is not a key of {}", quoted(name), self.header.unwrap_or("this file"));
            self.document.report(Problem { is_stray_header, ..Problem::new(place, cause, fix) });
        }
    }
}

fn holds_tables(value: &DeValue) -> bool {
    match value {
        DeValue::Table(_) => true,
        DeValue::Array(items) => items.iter().any(|item| item.get_ref().is_table()),
        _ => false,
    }
}

/// One value of a document, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub document: &'a Document,
    pub key: &'static Key,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn raw(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn place(self) -> Place {
        self.document.place_of(self.value)
    }

    /// The value as trimmed text, so that quotes around a number, a date or a boolean never matter.
    pub fn text(self) -> Result<String, Bad> {
        let text = match self.raw() {
            DeValue::String(text) => text.trim().to_owned(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.as_str().to_owned(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(date) => date.to_string(),
            DeValue::Array(_) => return Err(Bad::new("is a list, but takes one value")),
            DeValue::Table(_) => return Err(Bad::new("is a table, but takes one value")),
        };
        if text.is_empty() { Err(Bad::new("is empty")) } else { Ok(text) }
    }

    pub fn child(self, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { value, ..self }
    }

    pub fn read<T: Value>(self) -> Option<T> {
        let report = |Bad { cause, fix }| {
            let fix = fix.unwrap_or_else(|| format!("write it like `{}`.", self.key.usage()));
            let problem = Problem::new(self.place(), format!("{} {cause}", self.key.name), fix);
            self.document.report(Problem { key: Some(self.key.name), ..problem });
        };
        T::read(self).map_err(report).ok()
    }
}

impl<T: Table> Value for T {
    fn read(node: Node) -> Result<Self, Bad> {
        let table = node.raw().as_table().ok_or_else(|| Bad::new("is not a table of keys"))?;
        let fields =
            Fields { document: node.document, table, place: node.place(), header: node.key.header() };
        fields.reject_all_but(&T::keys());
        Ok(T::take(&fields))
    }
}

/// A lone value is a list of one.
impl<T: Value> Value for Vec<T> {
    fn read(node: Node) -> Result<Self, Bad> {
        match node.raw().as_array() {
            Some(items) => Ok(items.iter().filter_map(|item| node.child(item).read()).collect()),
            None => Ok(vec![T::read(node)?]),
        }
    }
}

/// A list that would silently match nothing if it were empty.
pub struct OneOrMore<T>(pub Vec<T>);

impl<T: Value> Value for OneOrMore<T> {
    fn read(node: Node) -> Result<Self, Bad> {
        if node.raw().as_array().is_some_and(|items| items.is_empty()) {
            return Err(
                Bad::new("is empty, so it matches nothing").fix("name one or more, or leave the key out.")
            );
        }
        Vec::read(node).map(Self)
    }
}

/// Values under names that the operator chose, in the order of the file.
pub struct Named<T>(pub Vec<(String, T)>);

impl<T: Value> Value for Named<T> {
    fn read(node: Node) -> Result<Self, Bad> {
        let table =
            node.raw().as_table().ok_or_else(|| Bad::new("has an entry with no name in its header"))?;
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        let read = |(name, value): (&Spanned<_>, _)| {
            let name: &std::borrow::Cow<str> = name.get_ref();
            Some((name.trim().to_owned(), node.child(value).read()?))
        };
        Ok(Self(entries.into_iter().filter_map(read).collect()))
    }
}

/// A value and its line, for a check that comes later.
pub struct At<T> {
    pub place: Place,
    pub value: T,
}

impl<T: Value> Value for At<T> {
    fn read(node: Node) -> Result<Self, Bad> {
        Ok(Self { place: node.place(), value: T::read(node)? })
    }
}

/// A value that keeps its problems to itself, so that they do not count against the whole file.
pub struct Apart<T> {
    pub place: Place,
    pub value: T,
    pub problems: Vec<Problem>,
}

impl<T: Value> Value for Apart<T> {
    fn read(node: Node) -> Result<Self, Bad> {
        let before = node.document.problems.borrow().len();
        let value = T::read(node)?;
        Ok(Self {
            place: node.place(),
            value,
            problems: node.document.problems.borrow_mut().split_off(before),
        })
    }
}
