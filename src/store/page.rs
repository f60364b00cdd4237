//! Pages of rows.

use crate::api::Page;

/// `rows` are cursors with their items, fetched with one more than `limit` to tell whether there is a next page.
/// An item that could not be read keeps its place, so that the list goes on after it.
pub fn page<T>(mut rows: Vec<(String, Option<T>)>, limit: u32) -> Page<T> {
    let more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    let next = rows.last().filter(|_| more).map(|(cursor, _)| cursor.clone());
    Page { items: rows.into_iter().filter_map(|(_, item)| item).collect(), next }
}
