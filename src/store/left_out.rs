//! Accounts that have the App installed, and that `allow` leaves out.

use jiff::Timestamp;

use super::sql::sql;
use super::{Changes, Error, Store};
use crate::domain::base::ids::InstallationId;

impl Store {
    /// Those that a sweep has seen since then, in order.
    pub async fn left_out(&self, since: Timestamp) -> Result<Vec<String>, Error> {
        let select = sql!("SELECT account FROM left_out WHERE seen_at >= $1 ORDER BY account", since);
        Ok(self.db.all(select).await?.into_iter().map(|(account,)| account).collect())
    }
}

impl Changes {
    /// `None` says that this installation is not left out.
    pub fn set_left_out(&mut self, installation: InstallationId, account: Option<&str>) {
        self.run(sql!("DELETE FROM left_out WHERE installation = $1", installation));
        if let Some(account) = account {
            let insert = "INSERT INTO left_out (installation, account, seen_at) VALUES ($1, $2, $3)";
            self.run(sql!(insert, installation, account, self.now));
        }
    }
}
