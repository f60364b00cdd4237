//! The chat events that have been acted on.

use super::sql::sql;
use super::{Error, Store};
use crate::domain::base::text::digest;

impl Store {
    /// Whether a commit has had [`hear_once`](super::Changes::hear_once) with this key.
    pub async fn was_heard(&self, key: &str) -> Result<bool, Error> {
        let row: Option<(i64,)> =
            self.db.first(sql!("SELECT at FROM heard WHERE key = $1", digest(key))).await?;
        Ok(row.is_some())
    }
}
