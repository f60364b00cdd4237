//! How far each discussion has got. What was said is in its room.

use serde::{Deserialize, Serialize};

use super::sql::{Json, json, sql};
use super::{Changes, Error, Store};
use crate::domain::base::ids::{MessageId, Name};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::{Untrusted, digest};

#[derive(Clone, Serialize, Deserialize)]
pub struct Discussion {
    pub room: RoomId,
    pub topic: Untrusted,
    /// Its first message, under which the rest is a thread.
    pub root: MessageId,
    pub has_thread: bool,
    pub latest: MessageId,
    /// Who spoke last between two agents, and to whom.
    pub from: Option<Name>,
    pub to: Option<Name>,
    /// Messages between agents since the latest agreement or ruling.
    pub exchanges: u32,
    /// The message that put it to the owners, until one of them answers.
    pub tie_break: Option<MessageId>,
}

impl Discussion {
    pub fn new(room: RoomId, topic: Untrusted, root: MessageId) -> Self {
        Self {
            room,
            topic,
            latest: root.clone(),
            root,
            has_thread: false,
            from: None,
            to: None,
            exchanges: 0,
            tie_break: None,
        }
    }

    pub fn opponent_of(&self, agent: &Name) -> Option<&Name> {
        let (from, to) = self.from.as_ref().zip(self.to.as_ref())?;
        if from == agent { Some(to) } else { (to == agent).then_some(from) }
    }

    pub fn key(room: &RoomId, topic: &Untrusted) -> String {
        digest(&format!("discussion {room} {}", topic.line(usize::MAX).to_lowercase()))
    }

    pub fn thread(&self) -> Option<MessageId> {
        self.has_thread.then(|| self.root.clone())
    }
}

impl Store {
    pub async fn discussion(&self, room: &RoomId, topic: &Untrusted) -> Result<Option<Discussion>, Error> {
        let select = sql!("SELECT body FROM discussions WHERE key = $1", Discussion::key(room, topic));
        Ok(self.db.first(select).await?.map(|(Json(discussion),)| discussion))
    }

    /// Those that wait for an owner's ruling.
    pub async fn tied_discussions(&self) -> Result<Vec<Discussion>, Error> {
        let rows = self.db.all(sql!("SELECT body FROM discussions WHERE tied = 1")).await?;
        Ok(rows.into_iter().map(|(Json(discussion),)| discussion).collect())
    }

    pub async fn discussion_under(&self, root: &str) -> Result<Option<Discussion>, Error> {
        let select = sql!("SELECT body FROM discussions WHERE root = $1", root);
        Ok(self.db.first(select).await?.map(|(Json(discussion),)| discussion))
    }
}

impl Changes {
    pub fn save_discussion(&mut self, discussion: &Discussion) {
        self.run(sql!(
            "INSERT INTO discussions (key, root, at, body, tied) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (key) DO UPDATE SET at = $3, body = $4, tied = $5",
            Discussion::key(&discussion.room, &discussion.topic),
            discussion.root.as_str(),
            self.now,
            json(discussion),
            discussion.tie_break.is_some()
        ));
    }
}
