//! One column of JSON, and how its old shapes become the present one.

use serde_json::Value;

pub use crate::store::rows::Key;

#[derive(Clone, Copy)]
pub struct Rewrite {
    pub table: &'static str,
    pub key: Key,
    pub column: &'static str,
    /// An upgrade that was stopped starts again, so this must leave the present shape as it is.
    pub change: fn(&mut Value),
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
