//! What has been addressed to each agent and is not yet seen: where to look, never what was said.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::account::HolderId;
use crate::domain::base::ids::{MessageId, Name};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::{Untrusted, digest};
use crate::domain::people::fact::Key;

#[derive(Serialize, Deserialize)]
pub struct Wake {
    pub id: String,
    pub at: Timestamp,
    pub agent: Name,
    pub kind: WakeKind,
    pub from: Option<Name>,
    pub room: Option<Key>,
    pub message_id: Option<MessageId>,
    pub topic: Option<Untrusted>,
    pub request: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WakeKind {
    /// A notice of asks.
    Notice,
    Message,
    /// A request that it sent has been closed.
    Closed,
    /// An owner has answered its tie-break.
    Ruling,
}

impl Wake {
    /// `event` tells it from the agent's others, so that one which is seen twice is one.
    pub fn new(agent: &Name, kind: WakeKind, event: &str, at: Timestamp) -> Self {
        let (from, room, message_id, topic, request) = Default::default();
        let id = digest(&format!("wake {agent} {event}"));
        Self { id, at, agent: agent.clone(), kind, from, room, message_id, topic, request }
    }

    pub fn of_message(
        agent: &Name,
        kind: WakeKind,
        room: &RoomId,
        message: &MessageId,
        at: Timestamp,
    ) -> Self {
        let wake = Self::new(agent, kind, &format!("{room} {message}"), at);
        Self { room: Some(room.into()), message_id: Some(message.clone()), ..wake }
    }
}

impl Store {
    /// Oldest first.
    pub async fn inbox(&self, agent: &Name, limit: u32) -> Result<Vec<Wake>, Error> {
        let select = sql!(
            "SELECT body FROM inbox WHERE agent_id = $1 ORDER BY at, id LIMIT $2",
            HolderId::named(agent),
            limit
        );
        Ok(self.db.all(select).await?.into_iter().map(|(Json(wake),)| wake).collect())
    }

    /// Resolves once this process has added to any inbox since this call.
    pub fn woken(&self) -> impl Future<Output = ()> {
        self.inbox_bell.notified()
    }
}

impl Changes {
    pub fn wake(&mut self, wake: &Wake) {
        let insert =
            "INSERT INTO inbox (id, agent_id, at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql!(insert, wake.id.as_str(), HolderId::named(&wake.agent), wake.at, json(wake)));
        self.wakes = true;
    }

    pub fn move_inbox(&mut self, former: &Name, agent: &Name) {
        let update = "UPDATE inbox SET agent_id = $2 WHERE agent_id = $1";
        self.run(sql!(update, HolderId::named(former), HolderId::named(agent)));
    }

    pub fn see_wakes(&mut self, agent: &Name, ids: &[String]) {
        let mut delete = sql!("DELETE FROM inbox WHERE agent_id = $1", HolderId::named(agent));
        delete.push_in("id", Some(ids.iter().map(String::as_str)));
        self.run(delete);
    }
}
