//! Lists, a page at a time.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One page of a list.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The `cursor` for the next page, or null on the last.
    #[schema(required)]
    pub next: Option<String>,
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}

/// Which part of a list is wanted.
#[derive(Clone, Debug)]
pub struct Window {
    pub limit: u32,
    pub cursor: Option<String>,
}

impl Window {
    pub fn first(limit: u32) -> Self {
        Self { limit, cursor: None }
    }
}
