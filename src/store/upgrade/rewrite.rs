//! One column of JSON, and how its old shapes become the present one.

use serde_json::Value;

use crate::store::sql::Arg;

#[derive(Clone, Copy)]
pub struct Rewrite {
    pub table: &'static str,
    pub key: Key,
    pub column: &'static str,
    /// An upgrade that was stopped starts again, so this must leave the present shape as it is.
    pub change: fn(&mut Value),
}

/// A table's primary key.
#[derive(Clone, Copy)]
pub enum Key {
    Text(&'static str),
    Number(&'static str),
    /// `repo_id` and `number`.
    Pull,
}

impl Key {
    /// Its columns, and as many parameters.
    pub fn in_sql(self) -> (&'static str, &'static str) {
        match self {
            Self::Text(column) | Self::Number(column) => (column, "$1"),
            Self::Pull => ("repo_id, number", "$1, $2"),
        }
    }

    /// Every key is read as a text and two numbers, so that one type holds any row.
    pub fn selected(self) -> String {
        match self {
            Self::Text(column) => format!("{column}, CAST(0 AS BIGINT), CAST(0 AS BIGINT)"),
            Self::Number(column) => format!("CAST('' AS TEXT), {column}, CAST(0 AS BIGINT)"),
            Self::Pull => "CAST('' AS TEXT), repo_id, number".to_owned(),
        }
    }

    pub fn lowest(self) -> Vec<Arg> {
        match self {
            Self::Text(_) => vec![Arg::from("")],
            Self::Number(_) => vec![Arg::from(i64::MIN)],
            Self::Pull => vec![Arg::from(i64::MIN), Arg::from(i64::MIN)],
        }
    }
}

/// Gives an object a field that it lacks.
pub fn fill(object: &mut Value, name: &str, value: impl Into<Value>) {
    if let Some(fields) = object.as_object_mut() {
        fields.entry(name).or_insert(value.into());
    }
}

/// Takes a field out of an object.
pub fn take(object: &mut Value, name: &str) -> Option<Value> {
    object.as_object_mut()?.remove(name)
}

pub fn rename(object: &mut Value, old: &str, new: &str) {
    if let Some(value) = take(object, old) {
        fill(object, new, value);
    }
}
