//! Who is signed in to the pages. Only a digest of each cookie is kept.

use jiff::Timestamp;

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::snapshot::Account;

impl Store {
    /// The inner `None` is somebody who signed in with the admin token.
    pub async fn session(&self, key: &str, now: Timestamp) -> Result<Option<Option<Account>>, Error> {
        let live = sql!("SELECT account FROM sessions WHERE key = $1 AND expires_at > $2", key, now);
        Ok(self.db.first(live).await?.map(|(Json(account),)| account))
    }
}

impl Changes {
    pub fn open_session(&mut self, key: &str, account: Option<&Account>, expires_at: Timestamp) {
        let insert = "INSERT INTO sessions (key, account, expires_at) VALUES ($1, $2, $3)";
        self.run(sql!(insert, key, json(&account), expires_at));
    }

    pub fn close_session(&mut self, key: &str) {
        self.run(sql!("DELETE FROM sessions WHERE key = $1", key));
    }
}
