//! Which pull requests have a card in which rooms. A row is made once, and so a card is.

use jiff::Timestamp;

use super::sql::{sql, time};
use super::{Changes, Error, Job, Lane, Store};
use crate::domain::base::ids::{NoticeId, RepoId};
use crate::domain::base::subject::PullKey;

impl Store {
    pub async fn card_lanes(&self, pull: PullKey) -> Result<Vec<Lane>, Error> {
        let select =
            sql!("SELECT lane FROM cards WHERE repo_id = $1 AND number = $2", pull.repo, pull.number);
        let rows: Vec<(String,)> = self.db.all(select).await?;
        Ok(rows.iter().filter_map(|(lane,)| Lane::parse(lane)).collect())
    }

    /// The first that has yet to be sent, and when it is due.
    pub async fn next_card(&self, lane: Lane) -> Result<Option<(PullKey, Timestamp)>, Error> {
        let select = "SELECT repo_id, number, due_at FROM cards WHERE notice_id IS NULL AND lane = $1
                      ORDER BY due_at, repo_id, number LIMIT 1";
        let row: Option<(i64, i64, i64)> = self.db.first(sql!(select, lane.to_string())).await?;
        Ok(row.map(|(repo, number, at)| (PullKey { repo: RepoId(repo), number: number as u32 }, time(at))))
    }
}

impl Changes {
    pub fn add_card(&mut self, pull: PullKey, lane: Lane, due_at: Timestamp) {
        let insert = "INSERT INTO cards (repo_id, number, lane, due_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql!(insert, pull.repo, pull.number, lane.to_string(), due_at));
        self.mark_at(Job::Deliver(lane), due_at);
    }

    pub fn drop_card(&mut self, pull: PullKey, lane: Lane) {
        let delete = "DELETE FROM cards WHERE repo_id = $1 AND number = $2 AND lane = $3";
        self.run(sql!(delete, pull.repo, pull.number, lane.to_string()));
    }

    /// Asks for an edit of each of its cards, which are in these lanes.
    pub fn outdate_cards(&mut self, pull: PullKey, lanes: &[Lane]) {
        let update = "UPDATE notices SET stale = stale + 1
                      WHERE id IN (SELECT notice_id FROM cards WHERE repo_id = $1 AND number = $2)";
        self.run(sql!(update, pull.repo, pull.number));
        for lane in lanes {
            self.mark(Job::Deliver(*lane));
        }
    }

    pub(super) fn set_card_notice(&mut self, pull: PullKey, lane: Lane, notice: &NoticeId) {
        let update = "UPDATE cards SET notice_id = $4 WHERE repo_id = $1 AND number = $2 AND lane = $3";
        self.run(sql!(update, pull.repo, pull.number, lane.to_string(), notice.as_str()));
    }
}
