//! The latest test of each Stand.

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::provider::ChatId;
use crate::domain::messaging::stand_test::StandTest;

impl Store {
    pub async fn stand_test(&self, stand: &ChatId) -> Result<Option<StandTest>, Error> {
        let select = sql!("SELECT body FROM stand_tests WHERE stand = $1", json(stand));
        Ok(self.db.first(select).await?.map(|(Json(test),)| test))
    }
}

impl Changes {
    pub fn save_stand_test(&mut self, stand: &ChatId, test: &StandTest) {
        let upsert = "INSERT INTO stand_tests (stand, body) VALUES ($1, $2) ON CONFLICT (stand) DO UPDATE SET body = $2";
        self.run(sql!(upsert, json(stand), json(test)));
    }
}
