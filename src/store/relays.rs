//! Messages that carry a caller's words. The words are not kept.

use std::collections::HashMap;

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::ids::{MessageId, Name};
use crate::domain::messaging::audit::AuditEntry;
use crate::domain::messaging::notice::Notice;

impl Store {
    /// What was relayed under an idempotency key, with its audit entry once it has been sent.
    pub async fn relay(&self, key: &str) -> Result<Option<(Notice, Option<AuditEntry>)>, Error> {
        let row: Option<(Json<_>, Option<Json<_>>)> =
            self.db.first(sql!("SELECT notice, result FROM relays WHERE key = $1", key)).await?;
        Ok(row.map(|(notice, result)| (notice.0, result.map(|result| result.0))))
    }

    /// The agent behind each of these messages that has one.
    pub async fn senders(&self, messages: &[&MessageId]) -> Result<HashMap<MessageId, Name>, Error> {
        let mut select = sql!("SELECT notice FROM relays WHERE 1 = 1");
        select.push_in("message_id", Some(messages.iter().map(|id| id.as_str())));
        let rows: Vec<(Json<Notice>,)> = self.db.all(select).await?;
        Ok(rows.into_iter().filter_map(|(Json(notice),)| notice.message_id.zip(notice.sender)).collect())
    }
}

impl Changes {
    pub fn save_relay(&mut self, key: &str, notice: &Notice, result: Option<&AuditEntry>) {
        self.run(sql!(
            "INSERT INTO relays (key, at, message_id, notice, result) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (key) DO UPDATE SET message_id = $3, notice = $4, result = $5",
            key,
            self.now,
            notice.message_id.as_ref().map(MessageId::as_str),
            json(notice),
            result.map(json)
        ));
    }

    pub fn discard_relay(&mut self, key: &str) {
        self.run(sql!("DELETE FROM relays WHERE key = $1", key));
    }
}
