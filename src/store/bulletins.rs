//! Published context that waits to go to its room.

use super::sql::{Json, json, sql};
use super::{Changes, Error, Lane, Store};
use crate::domain::messaging::notice::Bulletin;

impl Store {
    /// Oldest first.
    pub async fn bulletins(&self, lane: Lane, limit: u32) -> Result<Vec<Bulletin>, Error> {
        let select = sql!(
            "SELECT body FROM bulletins WHERE lane = $1 ORDER BY at, id LIMIT $2",
            lane.to_string(),
            limit
        );
        Ok(self.db.all(select).await?.into_iter().map(|(Json(bulletin),)| bulletin).collect())
    }
}

impl Changes {
    pub fn add_bulletin(&mut self, bulletin: &Bulletin) {
        let insert =
            "INSERT INTO bulletins (id, lane, at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql!(
            insert,
            bulletin.id.as_str(),
            Lane::of(&bulletin.room).to_string(),
            bulletin.due_at,
            json(bulletin)
        ));
    }

    pub fn drop_bulletin(&mut self, bulletin: &Bulletin) {
        self.run(sql!("DELETE FROM bulletins WHERE id = $1", bulletin.id.as_str()));
    }
}
