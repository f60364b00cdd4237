//! Notices, from before their first attempt until their last edit.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::sql::{Json, Sql, json, sql};
use super::{Changes, Error, Lane, Store};
use crate::domain::base::ids::{MessageId, NoticeId};
use crate::domain::base::provider::RoomId;
use crate::domain::base::text::digest;
use crate::domain::messaging::notice::{Content, Notice};
use crate::domain::review::snapshot::Repo;

impl Store {
    /// A lane's notices that are unsettled or out of date, each with how often it was marked so.
    pub async fn unfinished_notices(&self, lane: Lane) -> Result<Vec<(Notice, i64)>, Error> {
        let select = "SELECT body, stale FROM notices WHERE lane = $1 AND (settled = 0 OR stale > 0)";
        let rows: Vec<(Json<Notice>, i64)> = self.db.all(sql!(select, lane.to_string())).await?;
        Ok(rows.into_iter().map(|(Json(notice), stale)| (notice, stale)).collect())
    }

    /// Every lane that has anything left to do.
    pub async fn unfinished_lanes(&self) -> Result<Vec<Lane>, Error> {
        let select = sql!(
            "SELECT CAST(holder_id AS TEXT) FROM pings WHERE wanted = 1 AND done = 0
             UNION SELECT lane FROM notices WHERE settled = 0 OR stale > 0
             UNION SELECT lane FROM cards WHERE notice_id IS NULL
             UNION SELECT lane FROM bulletins
             UNION SELECT lane FROM alerts WHERE sent = 0"
        );
        let rows: Vec<(String,)> = self.db.all(select).await?;
        Ok(rows.iter().filter_map(|(lane,)| Lane::parse(lane)).collect())
    }

    pub async fn notice_sent_as(&self, room: &RoomId, message: &MessageId) -> Result<Option<Notice>, Error> {
        self.select_notice(sql!(
            "SELECT body FROM notices WHERE message_id = $1 AND room = $2",
            message.as_str(),
            room.id.as_str()
        ))
        .await
    }

    pub async fn latest_notice(
        &self,
        lane: Lane,
        room: &RoomId,
        as_of: Option<Timestamp>,
    ) -> Result<Option<Notice>, Error> {
        let mut select = sql!(
            "SELECT body FROM notices WHERE lane = $1 AND room = $2",
            lane.to_string(),
            room.id.as_str()
        );
        select.push_some(" AND created_at <= ?", as_of);
        select.text.to_mut().push_str(" ORDER BY created_at DESC LIMIT 1");
        self.select_notice(select).await
    }

    /// The latest of a lane's notices in a room that have an open ask, newest first.
    pub async fn open_notices(&self, lane: Lane, room: &RoomId, limit: u32) -> Result<Vec<Notice>, Error> {
        let select = "SELECT body FROM notices WHERE lane = $1 AND room = $2 AND EXISTS
                      (SELECT 1 FROM notice_asks JOIN asks ON asks.id = ask_id WHERE notice_id = notices.id AND open = 1)
                      ORDER BY created_at DESC LIMIT $3";
        let rows = self.db.all(sql!(select, lane.to_string(), room.id.as_str(), limit)).await?;
        Ok(rows.into_iter().map(|(Json(notice),)| notice).collect())
    }

    pub async fn has_notice_since(&self, lane: Lane, since: Timestamp) -> Result<bool, Error> {
        let select = sql!(
            "SELECT created_at FROM notices WHERE lane = $1 AND created_at >= $2 LIMIT 1",
            lane.to_string(),
            since
        );
        Ok(self.db.first::<(i64,)>(select).await?.is_some())
    }

    /// Their ids, without the provider.
    pub async fn rooms_told_since(&self, since: Timestamp) -> Result<Vec<String>, Error> {
        let select = sql!("SELECT DISTINCT room FROM notices WHERE created_at >= $1 ORDER BY room", since);
        Ok(self.db.all::<(String,)>(select).await?.into_iter().map(|(room,)| room).collect())
    }

    /// Each with its room's id.
    pub async fn messages_of_open_asks(&self) -> Result<Vec<(String, MessageId)>, Error> {
        let select = sql!(
            "SELECT DISTINCT notices.room, notices.message_id FROM asks
             JOIN notice_asks ON notice_asks.ask_id = asks.id JOIN notices ON notices.id = notice_asks.notice_id
             WHERE asks.open = 1 AND notices.message_id IS NOT NULL ORDER BY 1, 2"
        );
        let rows: Vec<(String, String)> = self.db.all(select).await?;
        Ok(rows.into_iter().map(|(room, message)| (room, message.into())).collect())
    }

    async fn select_notice(&self, select: Sql) -> Result<Option<Notice>, Error> {
        Ok(self.db.first(select).await?.map(|(Json(notice),)| notice))
    }
}

impl Changes {
    pub fn save_notice(&mut self, lane: Lane, notice: &Notice) {
        self.run(sql!(
            "INSERT INTO notices (id, lane, room, message_id, settled, stale, created_at, body) VALUES ($1, $2, $3, $4, $5, 0, $6, $7)
             ON CONFLICT (id) DO UPDATE SET message_id = $4, settled = $5, body = $7",
            notice.id.as_str(),
            lane.to_string(),
            notice.room.id.as_str(),
            notice.message_id.as_ref().map(MessageId::as_str),
            notice.outcome.is_some(),
            notice.created_at,
            json(notice)
        ));
    }

    /// Stores a notice before its first attempt.
    pub fn add_notice(&mut self, lane: Lane, notice: &Notice) {
        self.save_notice(lane, notice);
        self.note_repos_in(notice);
        match &notice.content {
            // An ask may have changed since it was read, with no notice yet to mark. So may an alert.
            Content::Asks(_) => self.count_stale(&notice.id, 1),
            Content::Alerts(alerts) => {
                self.count_stale(&notice.id, 1);
                self.set_sent(lane, alerts, true);
            }
            Content::Bulletins(bulletins) => {
                bulletins.iter().for_each(|bulletin| self.drop_bulletin(bulletin))
            }
            Content::Card(card) => {
                self.count_stale(&notice.id, 1);
                self.set_card_notice(card.pull, lane, &notice.id);
            }
            Content::Digest(_) | Content::Standup(_) | Content::Relayed => {}
        }
        for line in notice.lines() {
            self.run(sql!(
                "INSERT INTO notice_asks (notice_id, ask_id) VALUES ($1, $2)",
                notice.id.as_str(),
                line.ask.as_str()
            ));
        }
    }

    /// Those that its alerts or its digest name.
    pub(super) fn note_repos_in(&mut self, notice: &Notice) {
        let listed = notice.listed();
        let names = listed.iter().filter_map(|subject| Some(subject.repo()?.as_str().to_lowercase()));
        for name in BTreeSet::from_iter(names) {
            let insert =
                "INSERT INTO notice_repos (notice_id, folded_name) VALUES ($1, $2) ON CONFLICT DO NOTHING";
            self.run(sql!(insert, notice.id.as_str(), name));
        }
    }

    /// For a notice that certainly was not sent.
    pub fn discard_notice(&mut self, id: &NoticeId) {
        self.run(sql!("DELETE FROM notices WHERE id = $1", id.as_str()));
    }

    /// Negative clears the marks that an edit has seen; positive asks for an edit.
    pub fn count_stale(&mut self, id: &NoticeId, by: i64) {
        self.run(sql!("UPDATE notices SET stale = stale + $2 WHERE id = $1", id.as_str(), by));
    }

    /// Asks for an edit of every message that names this repository.
    pub fn outdate_notices_of(&mut self, repo: &Repo) {
        let with_asks = "UPDATE notices SET stale = stale + 1 WHERE id IN
                         (SELECT notice_id FROM notice_asks JOIN asks ON asks.id = ask_id WHERE repo_id = $1)";
        self.run(sql!(with_asks, repo.id));
        let with_lists = "UPDATE notices SET stale = stale + 1 WHERE id IN (SELECT notice_id FROM notice_repos
                          WHERE folded_name = $1 OR folded_name IN (SELECT alias FROM aliases WHERE kind = 'repo' AND id = $2))";
        self.run(sql!(with_lists, repo.name.as_str().to_lowercase(), repo.id));
    }

    /// Commits only if this chat event has not been acted on before.
    pub fn hear_once(&mut self, key: &str) {
        let insert = "INSERT INTO heard (key, at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.require_or(sql!(insert, digest(key), self.now), Error::AlreadyHeard);
    }
}
