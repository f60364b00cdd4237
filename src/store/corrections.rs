//! The operator's corrections of the map, kept so that they can be undone.

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::people::correction::Corrected;

const LISTED: u32 = 50;

impl Store {
    /// The latest, newest first, each with its id.
    pub async fn corrections(&self) -> Result<Vec<(String, Corrected)>, Error> {
        let rows =
            self.db.all(sql!("SELECT id, body FROM corrections ORDER BY id DESC LIMIT $1", LISTED)).await?;
        Ok(rows.into_iter().map(|(id, Json(corrected))| (id, corrected)).collect())
    }
}

impl Changes {
    pub fn save_correction(&mut self, id: &str, corrected: &Corrected) {
        let upsert =
            "INSERT INTO corrections (id, body) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET body = $2";
        self.run(sql!(upsert, id, json(corrected)));
    }

    pub fn drop_correction(&mut self, id: &str) {
        self.require(sql!("DELETE FROM corrections WHERE id = $1", id));
    }
}
