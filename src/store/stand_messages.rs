//! Stands' messages, from when they are heard until they have stopped changing.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql, time};
use super::{Changes, Error, Job, Store};
use crate::domain::asks::command::Gist;
use crate::domain::base::ids::MessageId;
use crate::domain::base::provider::{ChatId, Provider, RoomId};
use crate::domain::base::time::Later;
use crate::domain::messaging::stand_answer::SETTLES_IN;

/// What it comes to so far, and enough of where it was said to answer it.
#[derive(Serialize, Deserialize)]
pub struct Unsettled {
    pub gist: Gist,
    pub speaker: ChatId,
    pub room: RoomId,
    pub message: MessageId,
    pub about: Option<MessageId>,
    pub under: Option<MessageId>,
    pub thread: Option<MessageId>,
    pub addressed: bool,
    pub direct: bool,
    pub flooded: bool,
    pub missed_at: Option<Timestamp>,
}

impl Store {
    /// Each with when it last changed, earliest first.
    pub async fn unsettled(&self, limit: u32) -> Result<Vec<(Unsettled, Timestamp)>, Error> {
        let select = "SELECT body, changed_at FROM unsettled ORDER BY changed_at, arrival LIMIT $1";
        let rows = self.db.all(sql!(select, limit)).await?;
        Ok(rows.into_iter().map(|(Json(unsettled), at)| (unsettled, time(at))).collect())
    }

    pub async fn unsettled_as(
        &self,
        provider: Provider,
        message: &MessageId,
    ) -> Result<Option<Unsettled>, Error> {
        let select = sql!("SELECT body FROM unsettled WHERE message = $1", key(provider, message));
        Ok(self.db.first(select).await?.map(|(Json(unsettled),)| unsettled))
    }
}

impl Changes {
    /// A message that is delivered again does not undo its edits.
    pub fn add_unsettled(&mut self, unsettled: &Unsettled) {
        self.run(sql!(
            "INSERT INTO unsettled (message, arrival, changed_at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            key(unsettled.room.provider, &unsettled.message),
            self.row_id(),
            self.now,
            json(unsettled)
        ));
        self.mark_at(Job::Settle, self.now.later(SETTLES_IN));
    }

    /// Its time starts again.
    pub fn edit_unsettled(&mut self, unsettled: &Unsettled) {
        let update = "UPDATE unsettled SET changed_at = $2, body = $3 WHERE message = $1";
        self.run(sql!(update, key(unsettled.room.provider, &unsettled.message), self.now, json(unsettled)));
    }

    pub fn drop_unsettled(&mut self, unsettled: &Unsettled) {
        self.run(sql!(
            "DELETE FROM unsettled WHERE message = $1",
            key(unsettled.room.provider, &unsettled.message)
        ));
    }
}

/// Without the room, which on Discord an edit gives as the thread.
fn key(provider: Provider, message: &MessageId) -> String {
    format!("{provider} {message}")
}
