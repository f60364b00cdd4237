//! Who is signed in to the pages. Only a digest of each cookie is kept.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::account::Account;
use crate::domain::base::ids::Name;
use crate::domain::base::provider::ChatId;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Session {
    /// They gave the admin token.
    Admin,
    #[serde(rename = "github")]
    GitHub {
        account: Account,
        /// They were not in the map, and were let in to link themselves.
        guest: bool,
    },
    /// They followed a link that was sent to this account, while it was that person's.
    Chat { id: ChatId, name: Name },
    /// Such a link, until it is followed. It opens no page.
    Link { id: ChatId, name: Name },
}

impl Store {
    pub async fn session(&self, key: &str, now: Timestamp) -> Result<Option<Session>, Error> {
        let live = sql!("SELECT body FROM sessions WHERE key = $1 AND expires_at > $2", key, now);
        Ok(self.db.first(live).await?.map(|(Json(session),)| session))
    }

    /// Each with its key.
    pub async fn sessions(&self) -> Result<Vec<(String, Session)>, Error> {
        let rows: Vec<(String, Json<Session>)> = self.db.all(sql!("SELECT key, body FROM sessions")).await?;
        Ok(rows.into_iter().map(|(key, Json(session))| (key, session)).collect())
    }
}

impl Changes {
    pub fn open_session(&mut self, key: &str, session: &Session, expires_at: Timestamp) {
        let insert = "INSERT INTO sessions (key, body, expires_at) VALUES ($1, $2, $3)";
        self.run(sql!(insert, key, json(session), expires_at));
    }

    pub fn rewrite_session(&mut self, key: &str, session: &Session) {
        self.run(sql!("UPDATE sessions SET body = $2 WHERE key = $1", key, json(session)));
    }

    pub fn close_session(&mut self, key: &str) {
        self.run(sql!("DELETE FROM sessions WHERE key = $1", key));
    }
}
